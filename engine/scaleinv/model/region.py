"""The part of an image to analyse: a polygon, or the pixels that a mask file marks."""

from dataclasses import dataclass

import numpy as np

from scaleinv import io
from scaleinv.errors import ImageError
from scaleinv.maths.arrays import Array
from scaleinv.maths.scene.regions import Corners, inside_polygon, largest_square


@dataclass(frozen=True)
class Region:
    corners: tuple[tuple[float, float], ...] = ()  # (x, y) in pixels
    mask_path: str = ""
    stamp: tuple[int, int] = (0, 0)  # the mask file's size and time when it was opened
    square: int = 0  # the largest window that fits inside

    @classmethod
    def polygon(cls, corners: Corners) -> "Region":
        corners = tuple((float(x), float(y)) for x, y in corners)
        # A coarse copy gives the window size quickly, however large the image is.
        points = np.maximum(corners, 0)
        step = 1 << max(int(np.ptp(points, axis=0).max()) // 256, 1).bit_length() - 1
        points = (points - np.floor(points.min(axis=0))) / step
        columns, rows = np.ceil(points.max(axis=0)).astype(int)
        coarse = inside_polygon(points.tolist(), (rows + 1, columns + 1))
        return cls(corners, square=step * largest_square(coarse))

    @classmethod
    def rectangle(cls, x0: float, y0: float, x1: float, y1: float) -> "Region":
        x0, y0, x1, y1 = (round(value) for value in (x0, y0, x1, y1))
        corners = ((x0, y0), (x1, y0), (x1, y1), (x0, y1))
        return cls(corners, square=min(abs(x1 - x0), abs(y1 - y0)))

    @classmethod
    def mask(cls, path: str) -> "Region":
        return cls(mask_path=path, stamp=io.stamp(path), square=largest_square(_read_mask(path)))

    def inside(self, shape: tuple[int, ...]) -> Array:
        if self.corners:
            return inside_polygon(self.corners, shape)
        inside = _read_mask(self.mask_path)
        if io.stamp(self.mask_path) != self.stamp:
            raise ImageError("its mask has changed since it was loaded; load it again")
        if inside.shape != shape:
            raise ImageError(f"it is {shape[1]}×{shape[0]}, but its mask is {inside.shape[1]}×{inside.shape[0]}")
        return inside


def _read_mask(path: str) -> Array:
    """White is analysed; black and transparent are not."""
    try:
        values = io.read_samples(path, 0)
    except ImageError as error:
        raise ImageError(f"the mask {path}: {error}") from error
    values = np.nan_to_num(values)
    # Halfway, so that a mask saved as JPEG or with soft edges still means what it shows.
    inside = values > values.max() / 2 if values.max() > 0 else None
    if inside is None:
        raise ImageError(f"the mask {path} is all black, so it leaves nothing to analyse")
    return inside
