"""Control images that keep some of an image's statistics and lose the rest."""

from __future__ import annotations

import zlib

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.images.contrast import Field


def image_rng(field: Field, seed: int) -> np.random.Generator:
    """Random numbers that depend on the picture, and not on its name, format, gain or place in the set."""
    fingerprint = zlib.crc32(np.packbits(field.values[::3, ::3] > 1e-3).tobytes())
    return np.random.default_rng([seed, fingerprint])


def scramble(field: Field, seed: int = 0) -> Field:
    """The same power spectrum with random phases: a Gaussian image without edges."""
    from scipy import fft

    shape = field.values.shape
    phases = fft.rfft2(image_rng(field, seed).standard_normal(shape, np.float32))
    phases /= np.maximum(np.abs(phases), 1e-30)
    return _standardised(fft.irfft2(np.abs(_periodic_spectrum(filled(field))) * phases, shape), field.mask)


def whiten(field: Field) -> Field:
    """ĉ multiplied by f, with the image mirrored at its borders so that they do not become edges."""
    from scipy import fft

    down, across = (np.arange(length, dtype=np.float32) / length for length in field.values.shape)
    return _standardised(fft.idctn(fft.dctn(filled(field)) * np.hypot(down[:, None], across)), field.mask)


def filled(field: Field) -> Array:
    """The contrast with each masked pixel copied from the nearest other one, so that a mask is not an edge."""
    if field.mask is None:
        return field.values
    from scipy import ndimage

    return field.values[tuple(ndimage.distance_transform_edt(field.mask, return_distances=False, return_indices=True))]


def _periodic_spectrum(image: Array) -> Array:
    """Of the image less the smooth surface that has its jumps between opposite borders.

    The jumps would become streaks, and fading the borders out instead would steepen the spectrum.
    """
    from scipy import fft

    jumps = np.zeros_like(image)
    down, across = image[-1] - image[0], image[:, -1] - image[:, 0]
    if np.mean(down**2) < 3 * np.mean((image[1] - image[0]) ** 2) and np.mean(across**2) < 3 * np.mean(
        (image[:, 1] - image[:, 0]) ** 2
    ):
        # So rough that the borders meet as well as any two rows do; the correction would only add power.
        return fft.rfft2(image)
    jumps[0] += down
    jumps[-1] -= down
    jumps[:, 0] += across
    jumps[:, -1] -= across
    return fft.rfft2(image) - fft.rfft2(jumps) / laplacian_spectrum(image.shape).astype(image.dtype)


def laplacian_spectrum(shape: tuple[int, ...]) -> Array:
    """The periodic five-point Laplacian on the grid of a real FFT, to divide by: it is infinite at f = 0."""
    down, across = np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])
    laplacian = -4 * (np.sin(np.pi * down) ** 2 + np.sin(np.pi * across) ** 2)
    laplacian[0, 0] = np.inf
    return laplacian


def _standardised(values: Array, mask: Array | None) -> Field:
    used = values if mask is None else values[~mask]
    values = (values - used.mean()) / (used.std() or 1)
    if mask is not None:
        values[mask] = 0
    return Field(values, mask)
