"""Control images that keep some of an image's statistics and lose the rest."""

import zlib

import numpy as np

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
    values = fft.irfft2(np.abs(fft.rfft2(field.values)) * phases, shape)
    if field.mask is not None:
        values[field.mask] = 0
    return Field(values, field.mask)
