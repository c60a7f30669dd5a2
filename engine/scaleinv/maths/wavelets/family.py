"""A mother wavelet, its rotated copies, and their copies at every block size (Eq. 10)."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import xxhash
from numpy.typing import DTypeLike

from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array, floor_power_of_two, haar_edge, halve, octave_of, unit

MAX_ORIENTATIONS = 8


class Mother:
    """An N×N wavelet Ψ. Equal values compare equal, so it can key a cache."""

    def __init__(self, values: Array) -> None:
        values = np.asarray(values, np.float64)
        side = floor_power_of_two(len(values)) if values.ndim == 2 else 0
        if values.shape != (side, side) or side < 2:
            raise ScaleinvError(f"a wavelet must be a square with a power-of-two side, not {values.shape}")
        if not np.isfinite(values).all() or values.min() == values.max():
            raise ScaleinvError("a wavelet must be finite and not constant")
        self.values = unit(values / np.abs(values).max())
        self.values.flags.writeable = False
        self.size = side

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    @cached_property
    def identity(self) -> str:
        return xxhash.xxh3_128_hexdigest(np.ascontiguousarray(self.values).data)

    @property
    def edge_overlap(self) -> float:
        """∫ΨH: 1 for the Haar edge."""
        return float(np.mean(self.values * haar_edge(self.size)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mother) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    def __repr__(self) -> str:
        return f"Mother({self.identity})"


def haar(size: int) -> Mother:
    return Mother(haar_edge(size))


def rotate(values: Array, degrees: float) -> Array:
    """Counter-clockwise. Quarter turns are exact; the rest is bilinear with zero fill."""
    quarters, rest = divmod(degrees, 90)
    if rest:
        from scaleinv.maths import kernels

        values = kernels.rotate(np.array(values, np.float64), np.radians(rest))
    return np.ascontiguousarray(np.rot90(values, int(quarters)))


@dataclass(frozen=True)
class Family:
    """The detectors φ_r = Ψ rotated by 180°·r/n, optionally with the corner wavelet H·Hᵀ."""

    mother: Mother
    orientations: int = 2
    corner: bool = False
    _made: dict[np.dtype, dict[int, Array]] = field(default_factory=dict, init=False, compare=False, repr=False)

    @property
    def nbytes(self) -> int:
        """Once its patterns have been made, in both precisions."""
        return (self.orientations + self.corner) * self.mother.size**2 * 16

    @property
    def angles(self) -> list[float]:
        return [180 * r / self.orientations for r in range(self.orientations)]

    def patterns(self, dtype: DTypeLike = np.float64) -> dict[int, Array]:
        """For each block side B = N, N/2, … 2, the detectors as one [r, B, B] array."""
        if np.dtype(dtype) not in self._made:
            self._made[np.dtype(dtype)] = _patterns(self, dtype)
        return self._made[np.dtype(dtype)]


def _patterns(family: Family, dtype: DTypeLike) -> dict[int, Array]:
    """The detectors at each side of block, as [orientation, row, column], each with mean square 1."""
    size, count = family.mother.size, family.orientations
    sides = [size >> level for level in range(octave_of(size))]
    patterns = {side: np.empty((count + family.corner, side, side), dtype) for side in sides}
    # Half of an even number of detectors are quarter turns of the others, which costs little.
    turned = count // 2 if count % 2 == 0 else 0
    for r, angle in enumerate(family.angles[: count - turned]):
        detector = rotate(family.mother.values, angle)
        for level in patterns.values():
            level[r], detector = unit(detector), halve(detector)
            if turned:
                level[r + turned] = np.rot90(level[r])
    if family.corner:
        for side, level in patterns.items():
            level[-1] = haar_edge(side) * haar_edge(side).T
    return patterns
