"""The image that has given coefficients, for a complete family: two edges and the corner (Eq. 7)."""

import numpy as np

from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array, shrink
from scaleinv.maths.family import Family, haar
from scaleinv.maths.transform import add_blocks, project


def haar_parts(patterns: Array) -> Array:
    """How much of each Haar wavelet of the same side is in each pattern, as [pattern, Haar wavelet]."""
    return shrink(patterns, 2).reshape(-1, 4) @ Family(haar(2), 2, True).patterns()[2].reshape(3, 4).T / 4


def restore(coefficients: dict[int, Array], family: Family) -> Array:
    """Up to each window's mean. A wavelet sees only Haar wavelets of its own side and finer, so going
    from fine to coarse leaves three unknowns a block.
    """
    dtype = coefficients[2].dtype
    patterns, haars = family.patterns(dtype), Family(haar(family.mother.size), 2, True).patterns(dtype)
    image = np.zeros(2 * np.array(coefficients[2].shape[1:]), dtype)
    for side in sorted(coefficients):
        parts = haar_parts(patterns[side])
        if np.linalg.svd(parts, compute_uv=False)[-1] < 1e-4:
            raise ScaleinvError("this wavelet holds no edge, so it cannot make a complete basis; choose Haar")
        rest = coefficients[side] - project(image, patterns[side])
        add_blocks(image, haars[side], np.tensordot(np.linalg.inv(parts).astype(dtype), rest, 1))
    return image
