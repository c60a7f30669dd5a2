"""The moments and leaders of an image's curvature along each of four directions."""

from itertools import product

import numpy as np

from scaleinv.cancelling import checkpoint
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
    from scaleinv.maths.spectra import oriented_loops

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
        checkpoint()
        corners = np.empty((4, len(ORIENTATIONS), len(down), len(across)), layer.smooth.dtype)
        for corner, (y, x) in zip(corners, product((0, spacing), repeat=2), strict=True):
            oriented_loops.curvatures(layer.smooth, int(down[0]) + y, int(across[0]) + x, skip, corner)
        energy, terms = np.mean(np.square(corners), axis=0), np.zeros_like(sums[:, 0])
        kept = energy > ROUNDING**2
        oriented_loops.add_terms(kept, np.log(np.where(kept, energy, 1)) / 2, corners[0], CELLS, terms)
        sums[:, layer.number] = terms * (skip / spacing) ** 2
    return sums
