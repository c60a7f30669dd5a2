"""The image that has given coefficients, for a complete family: two edges and the corner (Eq. 7)."""

import numpy as np
from numpy.typing import DTypeLike

from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array, shrink
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.transform import add_blocks, project


def haar_parts(patterns: Array) -> Array:
    """How much of each Haar wavelet of the same side is in each pattern, as [pattern, Haar wavelet]."""
    return shrink(patterns, 2).reshape(-1, 4) @ _haars(2, np.float64).reshape(3, 4).T / 4


def restore(coefficients: dict[int, Array], family: Family) -> Array:
    """Up to each window's mean. A wavelet sees only Haar wavelets of its own side and finer, so going
    from fine to coarse leaves three unknowns a block.
    """
    dtype = coefficients[2].dtype
    patterns = family.patterns(dtype)
    image = np.zeros(2 * np.array(coefficients[2].shape[1:]), dtype)
    for side in sorted(coefficients):
        parts = haar_parts(patterns[side])
        if np.linalg.svd(parts, compute_uv=False)[-1] < 1e-4:
            raise ScaleinvError("this wavelet holds no edge, so it cannot make a complete basis; choose Haar")
        rest = coefficients[side] - project(image, patterns[side])
        add_blocks(image, _haars(side, dtype), np.tensordot(np.linalg.inv(parts).astype(dtype), rest, 1))
    return image


def _haars(side: int, dtype: DTypeLike) -> Array:
    """The Haar edge, its quarter turn and the corner."""
    step, flat = np.repeat(np.array([1, -1], dtype), side // 2), np.ones(side, dtype)
    return np.array([np.outer(step, flat), np.outer(flat, step), np.outer(step, step)])
