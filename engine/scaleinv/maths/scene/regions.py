"""Polygons as masks."""

from collections.abc import Sequence

import numpy as np

from scaleinv.maths.arrays import Array, strips

Corners = Sequence[tuple[float, float]]


def inside_polygon(corners: Corners, shape: tuple[int, ...]) -> Array:
    """The pixels whose centres lie inside, by the even–odd rule."""
    inside = np.zeros(shape, bool)
    y, x = np.arange(shape[0])[:, None] + 0.5, np.arange(shape[1]) + 0.5
    for (x0, y0), (x1, y1) in zip(corners, [*corners[1:], corners[0]], strict=True):
        if y0 != y1:
            crossing = np.where((y0 <= y) != (y1 <= y), x0 + (y - y0) * (x1 - x0) / (y1 - y0), -np.inf)
            for rows in strips(inside, 1 << 20):
                inside[rows] ^= x < crossing[rows]
    return inside


def largest_square(inside: Array) -> int:
    """The side of the largest power-of-two square that is wholly inside."""
    side = 1
    while inside.any():
        inside = inside[side:] & inside[:-side]
        inside = inside[:, side:] & inside[:, :-side]
        side *= 2
    return side // 2
