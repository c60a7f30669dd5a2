"""Control images that keep some of an image's statistics and lose the rest."""

from __future__ import annotations

import zlib

import numpy as np

from scaleinv.maths.arrays import Array, blocks, energy, strips
from scaleinv.maths.images.contrast import Field

LIGHTING_BLOCKS = 16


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
    return _standardised(fft.irfft2(np.abs(periodic_spectrum(filled(field))) * phases, shape), field.mask)


def scramble_keeping_histogram(field: Field, seed: int = 0) -> Field:
    """Random phases, and then the image's own values, dealt out in the order of the scrambled ones."""
    values = np.ascontiguousarray(scramble(field, seed).values)
    used = np.s_[:] if field.mask is None else ~field.mask.ravel()
    dealt = values.ravel()[used]
    # Sorting each value with its place in the low bits is several times quicker than argsort.
    order = np.sort((dealt * 2**18).astype(np.int64) << 32 | np.arange(len(dealt))) & 0xFFFFFFFF
    dealt[order] = np.sort(field.values.ravel()[used])
    values.ravel()[used] = dealt
    return Field(values, field.mask)


def without_lighting(field: Field) -> Field:
    """Less the gradient that runs across the whole picture, at the same gain.

    It is the median step between neighbouring blocks. A fitted plane would take most of a sharp horizon too.
    """
    side = max(int(field.short_side) // LIGHTING_BLOCKS, 1)
    coarse, values = blocks(field.with_nan(), side).mean(axis=1).mean(axis=2), field.values.copy()
    for axis, length in enumerate(values.shape):
        steps = np.diff(coarse, axis=axis)
        if len(steps := steps[~np.isnan(steps)]):
            ramp = (np.arange(length) - (length - 1) / 2) * np.median(steps) / side
            values -= np.expand_dims(ramp, 1 - axis).astype(values.dtype)
    if field.mask is not None:
        values[field.mask] = 0
    return Field(values, field.mask)


def whiten(field: Field) -> Field:
    """ĉ multiplied by f, with the image mirrored at its borders so that they do not become edges."""
    from scipy import fft

    down, across = (np.arange(length, dtype=np.float32) / length for length in field.values.shape)
    spectrum = fft.dctn(filled(field))
    for rows in strips(spectrum):
        spectrum[rows] *= np.sqrt(down[rows, None] ** 2 + across**2)
    return _standardised(fft.idctn(spectrum, overwrite_x=True), field.mask)


def filled(field: Field) -> Array:
    """The contrast with each masked pixel copied from the nearest other one, so that a mask is not an edge."""
    if field.mask is None:
        return field.values
    from scipy import ndimage

    return field.values[tuple(ndimage.distance_transform_edt(field.mask, return_distances=False, return_indices=True))]


def periodic_spectrum(image: Array) -> Array:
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
    """`values` is overwritten."""
    used = values.size - (0 if mask is None else np.count_nonzero(mask))
    values -= (values if mask is None else values[~mask]).mean()
    if mask is not None:
        values[mask] = 0
    values /= float(np.sqrt(energy(values) / used)) or 1
    return Field(values, mask)
