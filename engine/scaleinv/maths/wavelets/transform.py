"""The block wavelet transform (Eq. 5–6): α_rjk is the mean over block k of c · φ_r."""

import numpy as np

from scaleinv.maths.arrays import Array, blocks, box_sums, unit
from scaleinv.maths.images.contrast import Field


def project(image: Array, patterns: Array) -> Array:
    """The coefficients [r, row, column] of every complete block, for patterns [r, B, B] of mean 0."""
    from scaleinv.maths import kernels

    side = patterns.shape[-1]
    image = np.ascontiguousarray(image)
    pairs = _paired(patterns, image.dtype)
    out = np.empty((len(pairs), image.shape[0] // side, image.shape[1] // side), image.dtype)
    kernel = {2: kernels.project_smallest, 4: kernels.project_small}.get(side, kernels.project)
    for r in range(0, len(pairs), 2):
        kernel(image, pairs[r : r + 2], image.dtype.type(side**-2), out[r : r + 2])
    return out[: len(patterns)]


def add_blocks(image: Array, patterns: Array, coefficients: Array) -> None:
    """Add Σ_r α_rk φ_r to each block of `image`, in place."""
    from scaleinv.maths import kernels

    pairs, weights = _paired(patterns, image.dtype), _paired(coefficients, image.dtype)
    for r in range(0, len(pairs), 2):
        kernels.add_blocks(image, pairs[r : r + 2], weights[r : r + 2])


def analyse(image: Array, patterns: dict[int, Array]) -> dict[int, Array]:
    """The coefficients for each block side."""
    return {side: project(image, level) for side, level in patterns.items()}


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


def _paired(stack: Array, dtype: np.dtype) -> Array:
    """The kernels take two orientations at a time, so an odd one gets a partner of zeros."""
    stack = np.ascontiguousarray(stack, dtype)
    return np.concatenate([stack, np.zeros_like(stack[:1])]) if len(stack) % 2 else stack
