"""The default estimator's pyramid, summed over small cells, from which any patch's exponents follow at once."""
from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents import pyramid
from scaleinv.maths.exponents.levelling import without_bow
from scaleinv.maths.images.contrast import ROUNDING, Field

LAYERS = 7
SIDES, MOST_CELLS = (4, 8, 16), 70_000
TILE, HALO = 2048, 64
# The instrument is judged on a few squares, of at most this side, picked from a grid of them.
TEST_SIDE, TEST_GRID, TESTS = 192, 5, 5
WHITE = -0.6  # an H under which a square holds little but noise
AREA, ENERGY, LEADERS, LOGS, SQUARES = range(5)


@dataclass(frozen=True, eq=False)
class Cells:
    sums: Array  # [sum, layer, row, column]; the counts are areas, in pixels
    side: int
    shape: tuple[int, ...]  # of the image
    blur: float
    noise: float  # its variance


def cell_sums(field: Field, known: Known, progress: Callable[[int, int], None]) -> Cells:
    shape = field.values.shape
    side = next((side for side in SIDES if field.values.size <= MOST_CELLS * side**2), SIDES[-1])
    sums = np.zeros((5, LAYERS, *(-(-length // side) for length in shape)), np.float32)
    blur, noise = _instrument(field, known)
    corners = list(product(*(range(0, length, TILE) for length in shape)))
    for done, (top, left) in enumerate(corners, 1):
        y, x = max(top - HALO, 0), max(left - HALO, 0)
        box = np.s_[y : top + TILE + HALO, x : left + TILE + HALO]
        part = _tile_sums(field.values[box], None if field.mask is None else field.mask[box], side, blur)
        target = sums[:, :, top // side : (top + TILE) // side, left // side : (left + TILE) // side]
        target[...] = part[:, :, (top - y) // side :, (left - x) // side :][:, :, : target.shape[2], : target.shape[3]]
        progress(done, len(corners))
    return Cells(sums, side, shape, blur, noise)


def _instrument(field: Field, known: Known) -> tuple[float, float]:
    """Not from the whole, since a patchwork's spectrum bends as if it had noise. Noise shows where it is quiet."""
    area = field.values.size if field.mask is None else np.count_nonzero(~field.mask)
    variance = 1.0 if field.log_floor is None else field.energy / area
    found, local = [], Known(known.blur, None if known.noise else known.noise)
    for values, mask in _test_squares(field) if None in (known.blur, known.noise) else ():
        rings = ring_spectrum(without_bow(values, mask), mask)
        if len(rings.power) >= 10 and rings.power.min() > ROUNDING**2:
            found.append((power_law(rings, local), float(np.median(rings.power[:4]))))
    # An empty background is all noise, if there is anything else in the image.
    scenes = [law.instrument for law, _ in found if law.hurst[0] > WHITE]
    blur, noise = float(np.median([one.blur for one in scenes] or [0])), 0.0
    if found and (quietest := found[0][0]).hurst[0] <= WHITE:
        noise = found[0][1] if scenes else 0.0
    elif found and not quietest.instrument.aliased:
        noise = quietest.instrument.noise**2
    return blur if known.blur is None else known.blur, noise if known.noise is None else known.noise**2 * variance


def _test_squares(field: Field) -> list[tuple[Array, Array | None]]:
    """From the quietest to the busiest, without those that are largely flat or masked."""
    side, squares = int(np.clip(field.short_side // 2, 64, TEST_SIDE)), []
    starts = (
        np.unique(np.linspace(start, max(end - side, start), TEST_GRID).astype(int)) for start, end in field.extent
    )
    for top, left in product(*starts):
        box = np.s_[top : top + side, left : left + side]
        bends = np.diff(field.values[box][::4], 2, axis=1)
        if np.mean(bends != 0) > 0.5:
            squares.append((np.mean(bends**2), field.values[box], None if field.mask is None else field.mask[box]))
    squares.sort(key=lambda square: square[0])
    return [squares[k][1:] for k in np.unique(np.linspace(0, len(squares) - 1, min(TESTS, len(squares))).astype(int))]


def _tile_sums(values: Array, mask: Array | None, side: int, blur: float) -> Array:
    from scaleinv.maths import kernels

    grid = tuple(-(-length // side) for length in values.shape)
    sums = np.zeros((5, LAYERS, *grid), np.float32)
    for layer in pyramid.layers(without_bow(values, mask), mask, None):
        if layer.number == LAYERS:
            break
        step, margin = int(pyramid.SAMPLE_STEPS[layer.number]), layer.margin
        inner = np.empty([length - 2 * margin for length in layer.smooth.shape], np.float32)
        kernels.curvatures(layer.smooth, margin, margin, 1, inner)
        inner[inner < ROUNDING**2] = np.nan  # flat or clipped
        sums[[AREA, ENERGY], layer.number] = _in_cells(inner, margin, step, side, grid)[:2]
        # Leaders overlap their neighbours, so every other one will do.
        apart, skip = int(pyramid.spacings(blur)[layer.number]) // step, 2 if step == 1 else 1
        if min(inner.shape) > apart:
            pairs = inner[:-apart:skip] + inner[apart::skip]
            logs = np.log(pairs[:, :-apart:skip] + pairs[:, apart::skip]) / 2
            start = (margin + apart // 2) // skip
            sums[LEADERS:, layer.number] = _in_cells(logs, start, step * skip, side, grid)
    return sums


def _in_cells(values: Array, start: int, step: int, side: int, grid: tuple[int, ...]) -> Array:
    """The area, sum and sum of squares in each cell, of samples `step` apart that begin with sample `start`."""
    count = side // step
    placed, kept = np.zeros((3, grid[0] * count, grid[1] * count), np.float32), ~np.isnan(values)
    part = placed[:, start : start + len(values), start : start + values.shape[1]]
    part[0] = kept
    np.copyto(part[1], values, where=kept)
    np.square(part[1], out=part[2])
    rows = placed.reshape(3, grid[0], count, -1).sum(axis=2)
    return np.sum([rows[..., column::count] for column in range(count)], axis=0) * np.float32(step**2)
