"""Discs that fall on each other, with no preferred size: the simplest scene that has occluding edges."""

import numpy as np

from scaleinv.maths.compiling import Array, compiler
from scaleinv.maths.images.surfaces import stretch_metric

DEPTH = 12  # leaves over an average pixel, which leaves e^−12 of the ground bare


def dead_leaves(side: int, smallest: float, stretch: float, angle: float, rng: np.random.Generator) -> Array:
    """Radii have the density r⁻³, from `smallest` to a quarter of the side, and greys are uniform from 0 to 1."""
    largest = max(side / 4, 2 * smallest)
    spread = smallest**-2 - largest**-2
    mean_area = 2 * np.pi * np.log(largest / smallest) / spread
    # Leaves also fall outside the picture, or its borders would have fewer large ones.
    margin = largest * np.sqrt(stretch)
    leaves = rng.random((round(DEPTH * (side + 2 * margin) ** 2 / mean_area), 4))
    leaves[:, :2] = side / 2 + (leaves[:, :2] - 0.5) * (side + 2 * margin)
    leaves[:, 2] = 1 / np.sqrt(smallest**-2 - spread * leaves[:, 2])
    image = np.full((side, side), 0.5)
    _paint(image, leaves, *stretch_metric(stretch, angle))
    return image


@compiler()
def _paint(image: Array, leaves: Array, a: float, b: float, c: float) -> None:
    """The first leaf ends on top. An edge is a ramp one pixel wide, as if each pixel averaged what it covers."""
    side = len(image)
    for leaf in range(len(leaves) - 1, -1, -1):
        x, y, radius, grey = leaves[leaf, 0], leaves[leaf, 1], leaves[leaf, 2], leaves[leaf, 3]
        wide, high = radius * np.sqrt(c) + 1, radius * np.sqrt(a) + 1
        for row in range(max(int(y - high), 0), min(int(y + high) + 1, side)):
            for column in range(max(int(x - wide), 0), min(int(x + wide) + 1, side)):
                dx, dy = column - x, row - y
                gx, gy = a * dx + b * dy, b * dx + c * dy
                square = gx * dx + gy * dy
                if square > (radius + 1) ** 2:
                    continue
                cover = 1.0
                if square > max(radius - 1, 1e-6) ** 2:
                    inside = (radius * np.sqrt(square) - square) / np.sqrt(gx * gx + gy * gy)  # in pixels
                    cover = min(max(inside + 0.5, 0.0), 1.0)
                image[row, column] += cover * (grey - image[row, column])
