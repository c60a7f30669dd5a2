"""Outlines as masks, and masks as outlines. The pixel at row r and column c has its centre at (c + ½, r + ½)."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from scaleinv.maths.arrays import Array, strips

Corners: TypeAlias = Sequence[tuple[float, float]] | Array
Box: TypeAlias = tuple[int, int, int, int]  # left, top, right and bottom, the last two past the end
ELLIPSE_CORNERS = 72


def pixel_box(corners: Corners) -> Box:
    """Of the pixels whose centres lie within the corners' range."""
    (left, top), (right, bottom) = (_first_centre(end(corners, axis=0)).tolist() for end in (np.min, np.max))
    return left, top, right, bottom


def inside_rings(rings: Sequence[Corners], box: Box) -> Array:
    """The pixels of the box whose centres lie inside, by the even–odd rule, so a ring within a ring is a hole."""
    left, top, right, bottom = box
    x0, y0 = np.concatenate(rings, dtype=float).T
    x1, y1 = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings], dtype=float).T
    first, last = np.sort(_first_centre(np.array([y0, y1])).clip(top, bottom), axis=0)
    counts = last - first
    edge = np.repeat(np.arange(len(counts)), counts)
    row = np.arange(len(edge)) + (first - np.cumsum(counts) + counts)[edge]
    crossing = x0[edge] + (row + 0.5 - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    flips = np.zeros((bottom - top, right - left + 1), bool)
    np.logical_xor.at(flips, (row - top, _first_centre(crossing).clip(left, right) - left), True)
    return np.logical_xor.accumulate(flips[:, :-1], axis=1)


def inside_ellipse(bounds: Corners, box: Box) -> Array:
    """The same for the upright ellipse that fills the range of `bounds`."""
    (x, y), (across, down) = _centre_and_radii(bounds)
    left, top, right, bottom = box
    inside = np.zeros((bottom - top, right - left), bool)
    if inside.size and across and down:
        wide, tall = (np.arange(left, right) + 0.5 - x) / across, (np.arange(top, bottom) + 0.5 - y) / down
        for rows in strips(inside, 1 << 20):
            inside[rows] = wide**2 + tall[rows, None] ** 2 <= 1
    return inside


def ellipse_ring(bounds: Corners) -> Array:
    centre, radii = _centre_and_radii(bounds)
    angles = np.linspace(0, 2 * np.pi, ELLIPSE_CORNERS, endpoint=False)
    return centre + radii * np.column_stack([np.cos(angles), np.sin(angles)])


def traced_rings(inside: Array, left: int, top: int) -> list[Array]:
    """The outlines of a mask whose first pixel is at (left, top)."""
    from skimage.measure import find_contours

    return [ring[:-1, ::-1] + (left - 0.5, top - 0.5) for ring in find_contours(np.pad(inside, 1), 0.5)]


def outlined_parts(marks: Array, fewest: float) -> list[list[Array]]:
    """The outlines of each connected part that has at least so many pixels."""
    from scipy import ndimage

    labels = ndimage.label(marks)[0]
    parts = ((labels[box] == number, box) for number, box in enumerate(ndimage.find_objects(labels), 1))
    return [traced_rings(part, box[1].start, box[0].start) for part, box in parts if part.sum() >= fewest]


def largest_square(inside: Array) -> int:
    """The side of the largest power-of-two square that is wholly inside."""
    side = 1
    while inside.any():
        inside = inside[side:] & inside[:-side]
        inside = inside[:, side:] & inside[:, :-side]
        side *= 2
    return side // 2


def _first_centre(places: Array) -> Array:
    """The first pixel whose centre is at or beyond each place."""
    return np.ceil(places - 0.5).astype(np.int64)


def _centre_and_radii(bounds: Corners) -> tuple[Array, Array]:
    low, high = np.min(bounds, axis=0), np.max(bounds, axis=0)
    return (low + high) / 2, (high - low) / 2
