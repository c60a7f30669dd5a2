"""The block wavelet transform (Eq. 5–6): α_rjk is the mean over block k of c · φ_r."""

import numpy as np

from scaleinv.maths.arrays import Array, blocks, box_sums, unit
from scaleinv.maths.contrast import Field


def project(image: Array, patterns: Array) -> Array:
    """The coefficients [r, row, column] of every complete block, for patterns [r, B, B]."""
    from scaleinv.maths import kernels

    side = patterns.shape[-1]
    image = np.ascontiguousarray(image)
    out = np.empty((len(patterns), image.shape[0] // side, image.shape[1] // side), image.dtype)
    for pattern, target in zip(patterns, out, strict=True):
        kernels.project(image, _laid_out(pattern, image) * image.dtype.type(side**-2), target)
    return out


def add_blocks(image: Array, patterns: Array, coefficients: Array) -> None:
    """Add Σ_r α_rk φ_r to each block of `image`, in place."""
    from scaleinv.maths import kernels

    for pattern, weights in zip(patterns, coefficients, strict=True):
        kernels.add_blocks(image, _laid_out(pattern, image), np.ascontiguousarray(weights, image.dtype))


def analyse(image: Array, patterns: dict[int, Array]) -> dict[int, Array]:
    """The coefficients for each block side."""
    return {side: project(image, level) for side, level in patterns.items()}


def synthesise(coefficients: dict[int, Array], patterns: dict[int, Array]) -> Array:
    """The sum of the wavelets, each weighted by its coefficient."""
    finest = min(coefficients)
    _, rows, columns = coefficients[finest].shape
    image = np.zeros((rows * finest, columns * finest), coefficients[finest].dtype)
    for side, level in coefficients.items():
        add_blocks(image, patterns[side], level)
    return image


def project_field(field: Field, patterns: Array) -> Array:
    """`project`, with NaN for each block that touches a masked pixel."""
    coefficients = project(field.values, patterns)
    if field.mask is not None:
        coefficients[:, blocks(field.mask, patterns.shape[-1]).any(axis=(1, 3))] = np.nan
    return coefficients


def project_everywhere(field: Field, wavelet: Array, side: int) -> Array:
    """Eq. 2: the coefficient of a side×side copy of the wavelet centred on each pixel, or NaN if it does not fit."""
    from scipy.signal import fftconvolve

    # Each new pixel is the mean of the old ones over its area, so any side will do.
    edges = np.linspace(0, len(wavelet), side + 1)[:, None]
    shares = np.diff(np.clip(edges - np.arange(len(wavelet)), 0, 1), axis=0)
    pattern = unit(shares @ wavelet @ shares.T * (side / len(wavelet)) ** 2) / side**2
    inner = fftconvolve(field.values, pattern[::-1, ::-1].astype(field.values.dtype), "valid")
    if field.mask is not None:
        inner[box_sums(field.mask, side, side) > 0.5] = np.nan
    return np.pad(inner, (side // 2, side - 1 - side // 2), constant_values=np.nan)


def _laid_out(pattern: Array, image: Array) -> Array:
    from scaleinv.maths.kernels import WIDE

    side = len(pattern)
    pattern = pattern.astype(image.dtype)
    return pattern if side >= WIDE else np.tile(pattern, max(1, image.shape[1] // side))
