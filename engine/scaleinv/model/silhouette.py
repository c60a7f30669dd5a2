"""A region's own shape, as a two-valued field."""

from dataclasses import replace

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.shapes import beside_another
from scaleinv.maths.images.contrast import Field, Origin, take_contrast, unmarked_extent
from scaleinv.maths.images.two_valued import is_two_valued


def silhouette(inside: Array, corner: tuple[int, int], aspect: float, margin: int = 1) -> Field:
    """White on black, in its bounding box with a margin."""
    box = tuple(slice(*span) for span in unmarked_extent(~inside))
    field = take_contrast(np.pad(inside[box], margin).astype(np.uint8))
    return replace(field, origin=Origin(aspect=aspect, silhouette_at=corner))


def is_flat(values: Array) -> bool:
    return bool(values.min() == values.max())


def frames_a_set(values: Array, inside: Array) -> bool:
    """Whether a region only picks out part of a two-valued image. An object's edge would follow the set's."""
    if is_flat(values[inside]) or not is_two_valued(values, ~inside):
        return False
    white = values > (np.nanmin(values[inside]) + np.nanmax(values[inside])) / 2
    edge = beside_another(inside)
    return not edge.any() or abs(white[edge & inside].mean() - white[edge & ~inside].mean()) < 0.5
