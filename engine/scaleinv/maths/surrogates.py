"""Control images that keep some of an image's statistics and lose the rest."""

import zlib

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.contrast import Field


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
    return _standardised(fft.irfft2(np.abs(fft.rfft2(_faded(filled(field)))) * phases, shape), field.mask)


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


def _faded(image: Array) -> Array:
    """Faded out over the outer tenth of each side: a jump between opposite borders would become streaks."""
    down, across = (
        np.sin(np.pi / 2 * np.minimum((0.5 - np.abs((np.arange(n, dtype=np.float32) + 0.5) / n - 0.5)) * 10, 1)) ** 2
        for n in image.shape
    )
    taper = np.outer(down, across)
    return (image - np.vdot(image, taper) / taper.sum()) * taper


def _standardised(values: Array, mask: Array | None) -> Field:
    used = values if mask is None else values[~mask]
    values = (values - used.mean()) / (used.std() or 1)
    if mask is not None:
        values[mask] = 0
    return Field(values, mask)
