"""The default estimator's pyramid, summed over small cells, from which any patch's exponents follow at once."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents import pyramid
from scaleinv.maths.exponents.instrument import Known
from scaleinv.maths.exponents.levelling import without_bow
from scaleinv.maths.exponents.power_law import power_law
from scaleinv.maths.exponents.rings import ring_spectrum
from scaleinv.maths.images.contrast import ROUNDING, Field

LAYERS = 7
SIDES, MOST_CELLS = (4, 8, 16), 70_000
TILE, HALO = 2048, 64
# Where the instrument is judged, as shares of the scene, and on squares of what side.
TEST_PLACES, TEST_SIDE = ((0.5, 0.5), (0.15, 0.15), (0.15, 0.85), (0.85, 0.15), (0.85, 0.85)), 192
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
    """The medians over a few squares, since a patchwork's whole spectrum bends as if it had noise."""
    variance = 1.0 if field.log_floor is None else field.energy / field.values.size
    found, local = [], Known(known.blur, None if known.noise else known.noise)
    for place in TEST_PLACES if None in (known.blur, known.noise) else ():
        spans = zip(place, field.extent, strict=True)
        starts = (start + int(share * max(end - start - TEST_SIDE, 0)) for share, (start, end) in spans)
        box = tuple(slice(start, start + TEST_SIDE) for start in starts)
        mask = None if field.mask is None else field.mask[box]
        if mask is None or mask.mean() < 0.9:
            rings = ring_spectrum(without_bow(field.values[box], mask), mask)
            if len(rings.power) >= 10 and rings.power.min() > ROUNDING**2:
                instrument = power_law(rings, local).instrument
                found.append((instrument.blur, 0 if instrument.aliased else instrument.noise**2))
    blur, noise = np.median(found or [(0, 0)], axis=0)
    return float(
        blur if known.blur is None else known.blur
    ), noise if known.noise is None else known.noise**2 * variance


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
    return sum(rows[..., column::count] for column in range(count)) * np.float32(step**2)
