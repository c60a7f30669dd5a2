"""The default estimator's pyramid, summed over small cells, from which any patch's exponents follow at once."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from scaleinv.maths.arrays import Array, any_within
from scaleinv.maths.exponents import pyramid
from scaleinv.maths.exponents.corner_leaders import FLAT, leader_sizes
from scaleinv.maths.exponents.curvature import RIM
from scaleinv.maths.exponents.leaders import flat_areas
from scaleinv.maths.exponents.levelling import LARGEST_TILE, without_bow
from scaleinv.maths.exponents.pyramid import SPACINGS, STEPS
from scaleinv.maths.images.contrast import ROUNDING, Field

LAYERS = 10  # up to 82 pixels, where the default band of a whole image ends
# Cells grow with the image, to bound time and memory. The largest is still half of the smallest patch.
SIDES, MOST_CELLS = (4, 8, 16), 70_000
# Tiles overlap by what the coarsest leader sees around its middle, so they leave no seam.
TILE, OVERLAP = LARGEST_TILE, 96
# The floor of leaders follows the RMS of L in a square of this side, the usual patch for c2.
# One floor for the whole image would flatten a dim part of it.
FLOOR_SIDE = 128
# The sums: the area that has L, and Σ L²; then the area that has leaders ℓ, Σ ln ℓ and Σ ln² ℓ.
AREA, ENERGY, LEADER_AREA, LOGS, SQUARES = range(5)


@dataclass(frozen=True, eq=False)
class CellSums:
    sums: Array  # [sum, layer, row, column]; each value counts once for each pixel that it stands for
    side: int
    shape: tuple[int, ...]  # of the image


def cell_sums(field: Field, norm: float, progress: Callable[[int, int], None]) -> CellSums:
    """Worked in tiles that overlap, so that no filter is cut short at a seam."""
    shape = field.values.shape
    side = next((side for side in SIDES if field.values.size <= MOST_CELLS * side**2), SIDES[-1])
    sums = np.zeros((5, LAYERS, *(-(-length // side) for length in shape)), np.float32)
    corners = list(product(*(range(0, length, TILE) for length in shape)))
    for done, (top, left) in enumerate(corners, 1):
        y, x = max(top - OVERLAP, 0), max(left - OVERLAP, 0)
        box = np.s_[y : top + TILE + OVERLAP, x : left + TILE + OVERLAP]
        part = _tile_sums(Field(field.values[box], None if field.mask is None else field.mask[box]), side, norm)
        target = sums[:, :, top // side : (top + TILE) // side, left // side : (left + TILE) // side]
        past_overlap = part[:, :, (top - y) // side :, (left - x) // side :]
        target[...] = past_overlap[:, :, : target.shape[2], : target.shape[3]]
        progress(done, len(corners))
    return CellSums(sums, side, shape)


def _tile_sums(tile: Field, side: int, norm: float) -> Array:
    """For each layer and cell: the area and the sum of L², then the area and the sums of ln(leader) and its square."""
    grid = tuple(-(-length // side) for length in tile.values.shape)
    sums = np.zeros((5, LAYERS, *grid), np.float32)
    mask = None if tile.mask is None else any_within(np.pad(tile.mask, RIM), 2 * RIM + 1)
    if mask is not None and mask.all():
        return sums
    flat, room = flat_areas(tile), np.empty(tile.values.size, np.float32)
    for layer in islice(pyramid.layers(without_bow(tile.values, mask), mask), LAYERS):
        number, margin, step = layer.number, layer.margin, int(STEPS[layer.number])
        curvatures = layer.curvatures(room)
        if flat is not None:  # a plain ground has no exponent
            curvatures[flat[::step, ::step][margin:-margin, margin:-margin]] = np.nan

        if min(curvatures.shape) > (spacing := int(SPACINGS[number])):
            # Leaders overlap their neighbours, so every second one will do.
            sizes = leader_sizes(curvatures, spacing, 2, norm)
            logs = np.log(sizes**2 + _squared_floors(sizes, 2 * step)) / 2
            first = step * margin + step * spacing // 2
            sums[LEADER_AREA:, number] = _in_cells(logs, 3, first, 2 * step, side, grid)
        sums[:LEADER_AREA, number] = _in_cells(curvatures**2, 2, step * margin, step, side, grid)
    return sums


def _squared_floors(sizes: Array, apart: int) -> Array:
    """(FLAT × the RMS around each leader)², for leaders that are `apart` pixels apart."""
    from scipy import ndimage

    # The RMS changes slowly, so it is found on a lattice with eight points to the square's side.
    skip = max(FLOOR_SIDE // 8 // apart, 1)
    few = sizes[::skip, ::skip] ** 2
    shares, means = ndimage.uniform_filter(np.stack([~np.isnan(few), np.nan_to_num(few)]), 8, axes=(1, 2))
    floors = np.maximum(FLAT**2 * means / np.maximum(shares, 1 / 8**2), ROUNDING**2)
    return floors.repeat(skip, axis=1).repeat(skip, axis=0)[: len(sizes), : sizes.shape[1]]


def _in_cells(values: Array, powers: int, first: int, apart: int, side: int, grid: tuple[int, ...]) -> Array:
    """Σ v⁰, Σ v¹ … by cell, without NaN, for samples at the pixels first + k·apart. `values` are overwritten."""
    from scipy import sparse

    def overlaps(cells: int, samples: int) -> sparse.csr_array:
        """[cell, sample]: how many of the pixels that are nearest to the sample lie in the cell."""
        pixels = np.arange(samples * apart)
        places = (pixels + first - apart // 2) // side, pixels // apart
        return sparse.csr_array((np.ones(len(pixels), np.float32), places), (cells, samples))

    down, across = map(overlaps, grid, values.shape)
    missing = np.isnan(values)
    values[missing] = 0
    terms = [(~missing).astype(np.float32), values, *(values**power for power in range(2, powers))]
    return np.stack([(across @ (down @ term).T).T for term in terms])
