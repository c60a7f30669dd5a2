"""The photographs that stimuli are made from, brought to the size that is asked."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.synthetic import SIDES
from scaleinv.maths.images.tints import tint_of
from scaleinv.model.image import Image
from scaleinv.model.options import require

LARGEST_PHOTOGRAPH = 4096**2  # in pixels, when it is used whole
Shape = tuple[int, int]


@dataclass(frozen=True)
class Photograph:
    image: Image
    channel: str = "luminance"
    srgb: bool = False
    place: int = 0  # in its set; each place has its own random numbers, or surrogates would look alike

    def shape(self, height: int | None, width: int | None) -> Shape:
        """Of the part that is used. It refuses what the header alone rules out."""
        rows, columns = self.image.shape
        require(not self.image.problem, f"{self.image.name}: {self.image.problem}")
        start, least = f"{self.image.name} is {columns}×{rows}", (height or SIDES[0], width or SIDES[0])
        require(rows >= least[0] and columns >= least[1], f"{start}, which is under {least[1]}×{least[0]} pixels")
        rows, columns = height or rows, width or columns
        require(rows * columns <= LARGEST_PHOTOGRAPH, f"{start}, which is over 4096²; choose a size")
        return rows, columns

    def luminance(self, shape: Shape, shrunk: bool) -> Array:
        """From 0 to 1."""
        part = self._plane(self.channel, shape, shrunk)
        require(part.max() > part.min(), f"{self.image.name} is constant, so it has no contrast")
        return (part - part.min()) / np.ptp(part)

    def tint(self, shape: Shape, shrunk: bool) -> Array | None:
        """None for a grey picture, or for one channel of a coloured one."""
        if self.channel != "luminance" or not self.image.has_colour:
            return None
        rgb = np.dstack([self._plane(primary, shape, shrunk) for primary in ("red", "green", "blue")]).clip(0)
        return tint_of(rgb) if np.ptp(rgb, axis=2).any() else None

    def _plane(self, channel: str, shape: Shape, shrunk: bool) -> Array:
        """Its middle: pixel for pixel, or else the largest part of those proportions, `shrunk`."""
        from PIL import Image as Pillow

        try:
            whole = self.image.luminance(channel, self.srgb)
        except ImageError as error:
            raise ScaleinvError(f"{self.image.name}: {error}") from error
        factor = min(np.divide(whole.shape, shape)) if shrunk else 1
        rows, columns = (round(length * factor) for length in shape)
        top, left = (whole.shape[0] - rows) // 2, (whole.shape[1] - columns) // 2
        part = whole[top : top + rows, left : left + columns].astype(np.float64)
        gaps = f"{self.image.name} has pixels with no data, such as transparent ones: fill them, or leave it out"
        require(bool(np.isfinite(part).all()), gaps)
        if part.shape == shape:
            return part
        # Pillow works in single precision, so any large offset is kept out of it.
        lowest = part.min()
        resized = Pillow.fromarray((part - lowest).astype(np.float32)).resize(shape[::-1], Pillow.Resampling.LANCZOS)
        return lowest + np.asarray(resized, np.float64)


def photographs_of(images: Iterable[Image], channel: str, srgb: bool) -> tuple[Photograph, ...]:
    """Each image once, however many regions it has."""
    return tuple(Photograph(image, channel, srgb, place) for place, image in enumerate(dict.fromkeys(images)))
