"""The moments and leaders of an image's curvature along each of four directions."""

from itertools import product

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents import pyramid
from scaleinv.maths.exponents.levelling import without_bow
from scaleinv.maths.exponents.scaling_function import CELLS, SCALE_COUNT
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.images.squaring import squared

ORIENTATIONS = np.array([0, 45, 90, 135])
ORIENTED_ORDERS = np.array([1, 2, 3, 4])
LARGEST_SIDE, MOST_SAMPLES = 1024, 40_000  # more would cost time, while the coarse layers set the error


def oriented_sums(field: Field) -> Array:
    """[cell, layer, orientation, sum] for the scene's middle: a count, Σ ln L, Σ ln² L, then Σ|α|^p.

    α is a second derivative, and L its root mean square at the corners of a square. The sums are scaled so that
    the count is that of independent values.
    """
    field = squared(field)
    starts = (max((start + end - LARGEST_SIDE) // 2, start) for start, end in field.extent)
    box = tuple(slice(at, min(at + LARGEST_SIDE, end)) for at, (_, end) in zip(starts, field.extent, strict=True))
    mask = None if field.mask is None else field.mask[box]
    sums = np.zeros((CELLS**2, SCALE_COUNT, len(ORIENTATIONS), 3 + len(ORIENTED_ORDERS)))
    for layer in pyramid.layers(without_bow(field.values[box], mask), mask):
        spacing = int(pyramid.SPACINGS[layer.number])
        skip = int(np.sqrt(layer.smooth.size / MOST_SAMPLES)) + 1
        down, across = (np.arange(layer.margin, side - layer.margin - spacing, skip) for side in layer.smooth.shape)
        if min(len(down), len(across)) < CELLS:
            break
        corners = [_curvatures(layer.smooth, down + y, across + x) for y, x in product((0, spacing), repeat=2)]
        energy, sizes = np.mean(np.square(corners), axis=0), np.abs(corners[0])
        kept = energy > ROUNDING**2
        logs, sizes = np.log(np.where(kept, energy, 1)) / 2, np.where(kept, sizes, 0).astype(np.float64)
        squares = sizes * sizes
        terms = np.stack([kept, logs, logs * logs, sizes, squares, squares * sizes, squares * squares], axis=1)
        for axis in (2, 3):
            terms = np.add.reduceat(terms, np.arange(CELLS) * terms.shape[axis] // CELLS, axis)
        sums[:, layer.number] = terms.reshape(*terms.shape[:2], -1).transpose(2, 0, 1) * (skip / spacing) ** 2
    return sums


def _curvatures(image: Array, down: Array, across: Array) -> Array:
    """[orientation, row, column]. Rows run down, so a line at 45° goes right and up."""

    def at(y: int, x: int) -> Array:
        step = down[1] - down[0]
        return image[down[0] + y : down[-1] + y + 1 : step, across[0] + x : across[-1] + x + 1 : step]

    twice = 2 * at(0, 0)
    xx, yy = at(0, 1) + at(0, -1) - twice, at(1, 0) + at(-1, 0) - twice
    xy = (at(-1, 1) + at(1, -1) - at(1, 1) - at(-1, -1)) / 4
    return np.array([xx, (xx + yy) / 2 + xy, yy, (xx + yy) / 2 - xy])
