"""How a bare numeric array, which says nothing about its axes, divides into images."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.raster import (
    ONE_DIMENSIONAL,
    Colour,
    Header,
    Raster,
    check_real,
    checked_shape,
    describe,
    describe_channels,
    interleaved,
)

MAX_IMAGES_PER_ARRAY = 1_000_000
# A last axis this short is too narrow to be the width of an image.
MAX_CHANNELS = 15


class NotAnImage(ImageError):
    """An array that an archive may hold beside its images, such as labels or a vector."""


@dataclass(frozen=True)
class ImageArray:
    """An array whose axes are `stack`, then rows and columns, then any channels."""

    name: str
    dtype: np.dtype
    stack: tuple[int, ...]
    shape: tuple[int, int]
    channels: int

    @property
    def colour(self) -> Colour:
        return Colour.RGB if self.channels in (3, 4) else Colour.GREY

    def headers(self, format_name: str) -> list[Header]:
        content = describe_channels(self.colour, self.channels, has_alpha=self.channels == 4)
        header = Header(self.shape, describe(format_name, self.dtype, content), self.dtype.name, self.name)
        return [header] * math.prod(self.stack)

    def raster(self, samples: np.ndarray) -> Raster:
        check_real(samples.dtype)
        return interleaved(samples, self.colour, has_alpha=self.channels == 4)


def image_array(name: str, dtype: np.dtype, shape: tuple[int, ...], *, channels_last: bool) -> ImageArray:
    try:
        check_real(dtype)
    except ImageError as error:
        raise NotAnImage(str(error)) from None
    axes, channels = (shape[:-1], shape[-1]) if channels_last else (shape, 1)
    if 0 in shape:
        raise NotAnImage("the array is empty")
    if len(axes) < 2 or 1 in axes[-2:]:
        raise NotAnImage(ONE_DIMENSIONAL)
    if math.prod(axes[:-2]) > MAX_IMAGES_PER_ARRAY:
        raise ImageError(f"the array holds more than {MAX_IMAGES_PER_ARRAY:,} images")
    return ImageArray(name, dtype, axes[:-2], checked_shape(*axes[-2:]), channels)


def numpy_image_array(name: str, dtype: np.dtype, shape: tuple[int, ...]) -> ImageArray:
    channels_last = len(shape) > 2 and (shape[-1] <= 4 or shape[-1] < min(MAX_CHANNELS + 1, *shape[-3:-1]))
    return image_array(name, dtype, shape, channels_last=channels_last)


def locate(arrays: Iterable[ImageArray], page: int) -> tuple[ImageArray, tuple[int, ...]]:
    """The array that holds a page, and the page's index along its stack axes."""
    before = 0
    for array in arrays:
        count = math.prod(array.stack)
        if before <= page < before + count:
            return array, tuple(int(index) for index in np.unravel_index(page - before, array.stack))
        before += count
    raise ImageError(f"there is no image {page + 1} in the file, which holds {before}")


def no_images(refusals: dict[str, NotAnImage]) -> ImageError:
    reasons = (f" ('{name}': {reason})" for name, reason in refusals.items())
    return ImageError(f"the file holds no 2-D numeric array{next(reasons, '')}")
