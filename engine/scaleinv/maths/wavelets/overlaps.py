"""How far the rotated, rescaled wavelets are from orthogonal (Eq. 10 and 14)."""

from functools import cache

import numpy as np

from scaleinv.maths.arrays import Array, halve, shrink, unit
from scaleinv.maths.wavelets.family import MAX_ORIENTATIONS, rotate
from scaleinv.maths.wavelets.transform import project

TABLE_LEVELS = 8
ROTATION_SIDE = 128


def orthogonality_errors(psi: Array, orientations: int) -> tuple[Array, Array]:
    """ε_nj for j = 0, 1, …: the magnitude of the sum over k, and the sum of the magnitudes."""
    copy = psi if orientations == 1 else rotate(psi, 180 / orientations)
    signed: list[float] = []
    absolute = []
    while len(copy) >= 2 and len(signed) < TABLE_LEVELS:
        overlaps = project(psi, unit(copy)[None])
        signed.append(abs(overlaps.mean()))
        absolute.append(np.abs(overlaps).mean())
        copy = halve(copy)
    return np.array(signed), np.array(absolute)


def first_detector_overlaps(psi: Array) -> Array:
    """∫φ₀Ψ for n = 1 … 8, where the φ_r are the rotated copies after symmetric orthogonalisation."""
    small = shrink(psi, ROTATION_SIDE)
    turned = cache(lambda degrees: unit(rotate(small, degrees)).ravel())
    overlaps = []
    for n in range(1, MAX_ORIENTATIONS + 1):
        copies = np.array([turned(180 * r / n) for r in range(n)])
        energies, directions = np.linalg.eigh(copies @ copies.T / small.size)
        overlaps.append(directions[0] ** 2 @ np.sqrt(np.maximum(energies, 0)))
    return np.array(overlaps)
