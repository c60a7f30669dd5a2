"""What a format reader reports about an image, and the checks that all formats share."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TypeVar

import numpy as np

from scaleinv.errors import ImageError

MAX_PIXELS = 250_000_000
ONE_DIMENSIONAL = "the data are 1-D or a single number; an image needs rows and columns"
TRUNCATED = "the file is truncated: it ends before its image data does"

T = TypeVar("T")


@dataclass(frozen=True)
class Pixel:
    """The size of one pixel of the upright image, in metres."""

    width: float
    height: float

    @property
    def side(self) -> float:
        """The longer one, which is that of the square pixels that exponents are measured on."""
        return max(self.width, self.height)


def pixel_of(width: float, height: float) -> Pixel | None:
    """None unless both are real lengths."""
    return Pixel(float(width), float(height)) if 0 < width < np.inf and 0 < height < np.inf else None


# A page's place along each named axis of its stack, such as ("frame", 3).
Position = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Header:
    """One image in a file. `shape` is rows by columns once the image is upright."""

    shape: tuple[int, int]
    kind: str
    dtype: str
    name: str = ""
    position: Position = ()
    pixel: Pixel | None = None
    aspect: float = 1.0  # a pixel's width over its height, for a file that gives that but no size
    channel: str = ""  # the name of what is measured, in a file whose images are different signals
    series: str = ""  # the same in all the files of one recording
    place: float | None = None  # by which the images of a series are ordered
    instance: int = 0  # and by which those at one place are
    seconds: float | None = None  # since the first frame
    height_unit: float | None = None  # the metres that a value of 1 stands for, if the values are heights
    chroma_side: int = 1  # how many pixels, along the longer way, share one stored colour


# Written into every exported figure, so that one saved among the images is not measured with them.
FIGURE_MARK = "Scaleinv figure"


def refuse_figure(software: object) -> None:
    if software == FIGURE_MARK:
        raise ImageError("it is a figure exported by Scaleinv, not an image to measure")


class Colour(Enum):
    """What the channels of a raster mean."""

    GREY = "grey"  # one channel, or several that are not colours
    RGB = "RGB"
    CMYK = "CMYK"
    CIELAB = "CIELAB"  # a* and b* in two's complement
    ICCLAB = "ICC Lab"  # a* and b* offset by half the range


@dataclass(frozen=True)
class Palette:
    """How a palette image was stored: upright indices, and a row of red, green and blue for each."""

    indices: np.ndarray
    colours: np.ndarray


@dataclass(frozen=True)
class Raster:
    """Upright decoded samples. The arrays may be views in any byte and memory order."""

    channels: Sequence[np.ndarray]
    colour: Colour = Colour.GREY
    alpha: np.ndarray | None = None
    premultiplied: bool = False
    white: int | None = None  # full scale, where the format states one
    missing: float | None = None  # the sample value that stands for no data
    palette: Palette | None = None


def interleaved(samples: np.ndarray, colour: Colour, *, has_alpha: bool = False, white: int | None = None) -> Raster:
    """A raster from rows × columns (× channels) samples, with any alpha last."""
    planes = list(np.moveaxis(np.atleast_3d(samples), 2, 0))
    alpha = planes.pop() if has_alpha else None
    return Raster(planes, colour, alpha, white=white)


def checked_shape(rows: int, columns: int) -> tuple[int, int]:
    if rows < 1 or columns < 1:
        raise ImageError("the image has no pixels")
    if int(rows) * int(columns) > MAX_PIXELS:
        raise too_large(f" ({columns:,} × {rows:,} pixels)")
    return int(rows), int(columns)


def too_large(size: str = "") -> ImageError:
    return ImageError(f"the image is too large{size}; the limit is {MAX_PIXELS // 10**6} million pixels")


def check_real(dtype: np.dtype) -> None:
    if dtype.kind == "c":
        raise ImageError("the data are complex numbers; save the magnitude or the real part")
    if dtype.hasobject:
        raise ImageError("the data are pickled Python objects, which are never loaded; save a numeric array")
    if dtype.kind not in "biuf":
        raise ImageError("the data are not plain numbers")


def pick(images: Sequence[T], page: int) -> T:
    if not 0 <= page < len(images):
        raise ImageError(f"there is no page {page} in the file, whose last is {len(images) - 1}")
    return images[page]


def describe(format_name: str, dtype: np.dtype, content: str, bits: int | None = None) -> str:
    """For example "TIFF, 32-bit float grey"."""
    bits = bits or (1 if dtype.kind == "b" else 8 * dtype.itemsize)
    number = {"f": " float", "i": " signed"}.get(dtype.kind, "")
    return f"{format_name}, {bits}-bit{number} {content}"


def describe_channels(colour: Colour, count: int, has_alpha: bool) -> str:
    name = f"{count}-channel" if colour is Colour.GREY and count > 1 else colour.value
    return f"{name} with alpha" if has_alpha else name
