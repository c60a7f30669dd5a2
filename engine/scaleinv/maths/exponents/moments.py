"""The moments ⟨|α|^p⟩ of one image at each scale (Eq. 8)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.scaling_function import ORDERS, SCALE_COUNT
from scaleinv.maths.images.contrast import Field, rounding_step
from scaleinv.maths.wavelets.coefficients import with_first_centres
from scaleinv.maths.wavelets.family import Family


@dataclass(frozen=True, eq=False)
class MomentSums:
    sums: Array  # Σ|α|^p as [cell, octave − 1, order]; order 0 counts the coefficients
    largest: Array  # max|α| by octave
    side: float  # the shorter side of the part that is not masked
    grey_step: float


def absolute_moments(field: Field, wavelet: Family | str, cells: int = 1) -> MomentSums:
    """Summed apart over each of cells×cells parts of the image, for the jackknife."""
    from scaleinv.maths.exponents import loops

    sums, largest = np.zeros((cells * cells, SCALE_COUNT, len(ORDERS))), np.zeros(SCALE_COUNT)
    for row, (alpha, centre) in zip(range(SCALE_COUNT), with_first_centres(field, wavelet), strict=False):
        boxes = list(cell_slices(field, cells, centre, 2 << row))
        largest[row] = max(loops.power_sums(np.ascontiguousarray(plane), boxes, sums[:, row]) for plane in alpha)
    step = rounding_step(field)
    return MomentSums(sums, largest, field.short_side, step)


def cell_slices(field: Field, cells: int, first_centre: float, step: int) -> Iterator[tuple[slice, ...]]:
    """Which values of a regular grid have their centre in each cell of the unmasked part's bounding box."""
    if cells == 1:
        return iter([(slice(None), slice(None))])
    edges = (np.ceil((np.linspace(*span, cells + 1) - first_centre) / step).clip(0) for span in field.extent)
    return product(*([slice(int(start), int(end)) for start, end in pairwise(axis)] for axis in edges))
