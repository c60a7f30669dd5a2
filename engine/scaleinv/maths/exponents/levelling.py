"""Taking off what a stage or a scanner adds to a surface: tilt, bow and an offset for each line."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.images.contrast import Field

LARGEST_TILE = 2048
FITTED_PIXELS = 20_000
# Offsets show as steps that the two ends of a line share, by at least this rank correlation.
LEAST_AGREEMENT = 0.4
# Steps with more of their power than this at one wavelength are stripes of the scene.
STRIPE_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class Tile:
    corner: tuple[int, ...]  # within the scene's bounding box
    values: Array
    levelled: Array
    mask: Array | None
    area: int
    offsets: tuple[bool, bool]  # whether its rows, and its columns, had offsets of their own


class Tiles:
    """The scene's bounding box in equal parts, levelled one at a time so that memory does not grow with it."""

    def __init__(self, field: Field, offsets: bool) -> None:
        box = tuple(slice(*span) for span in field.origin.extent or field.extent)
        self._values, self._mask = field.values[box], None if field.mask is None else field.mask[box]
        self._offsets, self.shape = offsets, self._values.shape
        cuts = map(_cuts, self.shape)
        self._boxes = list(product(*([slice(*ends) for ends in pairwise(axis)] for axis in cuts)))
        self._only = list(self._made()) if len(self._boxes) == 1 else None

    def __iter__(self) -> Iterator[Tile]:
        return iter(self._only or self._made())

    def _made(self) -> Iterator[Tile]:
        for box in self._boxes:
            values, mask = self._values[box], None if self._mask is None else self._mask[box]
            lost = 0 if mask is None else int(np.count_nonzero(mask))
            if lost < values.size:
                mask = mask if lost else None
                levelled = without_bow(values, mask)
                rows = self._offsets and remove_line_offsets(levelled, mask)
                columns = self._offsets and remove_line_offsets(levelled.T, None if mask is None else mask.T)
                yield Tile(
                    tuple(part.start for part in box), values, levelled, mask, values.size - lost, (rows, columns)
                )


def _cuts(length: int) -> list[int]:
    tiles = max(-(-length // LARGEST_TILE), 1)
    return [round(tile * (length / tiles)) for tile in range(tiles + 1)]


def without_bow(values: Array, mask: Array | None, degree: int = 2) -> Array:
    """A copy less its least-squares quadratic surface, or plane, with 0 where masked."""
    y, x = map(_powers, values.shape)
    used = values.size if mask is None else values.size - np.count_nonzero(mask)
    rows, columns = (_spread(length, np.sqrt(used / FITTED_PIXELS)) for length in values.shape)
    weights = np.ones((len(rows), len(columns))) if mask is None else ~_picked(mask, rows, columns)
    down, across = y[rows], x[columns]
    sums, products = down.T @ weights @ across, down.T @ (weights * _picked(values, rows, columns)) @ across
    j, k = np.array([(0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0)][: 3 * degree]).T
    surface = np.zeros((3, 3))
    surface[j, k] = np.linalg.lstsq(sums[j[:, None] + j, k[:, None] + k], products[j, k])[0]
    by_row = (y[:, :3] @ surface).astype(values.dtype)
    levelled = by_row @ x[:, :3].T.astype(values.dtype)
    np.subtract(values, levelled, out=levelled)
    if mask is not None:
        levelled[mask] = 0
    return levelled


def remove_line_offsets(values: Array, mask: Array | None) -> bool:
    """Level the rows against each other in place, if each has an offset of its own, and say whether they had."""
    rows, columns = values.shape
    if min(rows, columns) < 16:
        return False
    sample = _middle(rows, 384), _spread(columns, columns / 96)
    steps, used = _steps(_picked(values, *sample), None if mask is None else _picked(mask, *sample))
    passed = np.cumsum(used, axis=1)
    if np.count_nonzero(long := passed[:, -1] >= 16) < 16:
        return False
    along = (passed - 0.5) / np.maximum(passed[:, -1:], 1)
    parts = (used & (along < 1 / 3), used & (along > 2 / 3))
    ends = np.array([(steps * part).sum(axis=1) / np.maximum(part.sum(axis=1), 1) for part in parts])
    if not _shared_and_irregular(ends[:, long]):
        return False
    steps, used = _steps(values, mask)
    offsets = np.cumsum(steps.sum(axis=1, dtype=np.float64) / np.maximum(used.sum(axis=1), 1))
    values[1:] -= offsets[:, None].astype(values.dtype)
    if mask is not None:
        values[mask] = 0
    return True


def _steps(values: Array, mask: Array | None) -> tuple[Array, Array]:
    steps = np.diff(values, axis=0)
    used = np.ones(steps.shape, bool) if mask is None else ~(mask[1:] | mask[:-1])
    return steps * used, used


def _shared_and_irregular(ends: Array) -> bool:
    """Whether the steps between lines agree at both their ends, and are no regular stripes.

    Agreement is Spearman's ρ = 1 − 6Σd²/(n³ − n), for the differences d of n ranks.
    """
    bends = np.diff(ends, axis=1)
    if np.mean(bends == 0) > 0.2:  # a drawing, whose ties would agree
        return False
    count, (first, last) = bends.shape[1], bends.argsort(axis=1).argsort(axis=1)
    agreement = 1 - 6 * float((first - last) @ (first - last)) / (count**3 - count)
    if agreement <= max(LEAST_AGREEMENT, 5 / np.sqrt(count)):
        return False
    power = np.abs(np.fft.rfft(bends.sum(axis=0))) ** 2
    striped = np.convolve(power, np.ones(3), "same").max() > STRIPE_SHARE * power.sum() and len(power) > 48
    return not striped


def _middle(length: int, about: int) -> Array:
    margin = max(length - about, 0) // 2
    return np.arange(margin, length - margin)


def _spread(length: int, step: float) -> Array:
    """Places about `step` apart, which are the same from either end."""
    half = np.arange(0, length // 2, max(int(step), 1))
    return np.concatenate([half, length - 1 - half[::-1]])


def _picked(values: Array, rows: Array, columns: Array) -> Array:
    return values[rows].take(columns, axis=1)


@lru_cache(maxsize=256)
def _powers(length: int) -> Array:
    """Up to the fourth, of places from −1 to 1. It is shared, so it must not be changed."""
    return np.vander(np.linspace(-1, 1, length), 5, increasing=True)
