"""Pixels from a file, an array or a recipe."""

import os
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TypeAlias

from scaleinv import io
from scaleinv.errors import ImageError
from scaleinv.io.channels import HEIGHTS, OPPONENT, is_a_name, same_name
from scaleinv.io.in_memory import ArrayImage
from scaleinv.io.raster import Pixel, Position
from scaleinv.io.reading import read_primaries
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.synthetic import Recipe

Stamp: TypeAlias = tuple[int, int]
HEADER_FACTS = (
    "shape",
    "kind",
    "position",
    "pixel",
    "aspect",
    "channel",
    "series",
    "place",
    "instance",
    "seconds",
    "height_unit",
    "chroma_side",
)
_next_opening = count().__next__


@dataclass(frozen=True)
class Image:
    """One image. It is cheap to hold and to send to a worker; pixels are read on demand."""

    path: str
    page: int = 0
    page_name: str = ""
    shape: tuple[int, int] = (0, 0)
    kind: str = ""
    problem: str = ""
    stamp: Stamp = (0, 0)  # the file's when it was opened
    made_from: Recipe | ArrayImage | None = None  # for an image that has no file; `path` is then only a name
    position: Position = ()
    pixel: Pixel | None = None
    aspect: float = 1.0  # these eight are the header's
    channel: str = ""
    series: str = ""
    place: float | None = None
    instance: int = 0
    seconds: float | None = None
    height_unit: float | None = None
    chroma_side: int = 1
    # A file that is opened again is looked at again, since its stamp may not show a change.
    opening: int = field(default_factory=_next_opening, compare=False, repr=False)

    @cached_property
    def identity(self) -> str:
        return repr((self.path, self.page, self.opening))

    @cached_property
    def name(self) -> str:
        file_name = printable(self.path if self.made_from else Path(self.path).name)
        return f"{file_name} [{self.page_name}]" if self.page_name else file_name

    @property
    def pixel_aspect(self) -> float:
        """A pixel's width over its height, whether or not its size is known."""
        return self.pixel.width / self.pixel.height if self.pixel else self.aspect

    @property
    def is_synthetic(self) -> bool:
        return isinstance(self.made_from, Recipe)

    @property
    def has_colour(self) -> bool:
        """By its header; its colours may yet all be greys."""
        return bool(re.search(r"\b(RGB|palette|CMYK|CIELAB|Lab)\b", self.kind))

    @property
    def is_eight_bit(self) -> bool:
        """Or fewer, as pictures that are ready for a display are."""
        return bool(re.search(r"\b[1-8]-bit", self.kind))

    @property
    def channel_count(self) -> int:
        """Of those that are not colours."""
        return int(found[1]) if (found := re.search(r"(\d+)-channel", self.kind)) else 1

    @property
    def is_export(self) -> bool:
        """Whether it was refused for being a file that Scaleinv wrote."""
        return "exported by Scaleinv" in self.problem

    @property
    def location(self) -> dict[str, str | int]:
        return {"path": self.path, "page": self.page} if self.page_name else {"path": self.path}

    @property
    def places(self) -> dict[str, int]:
        """Its page in a stack, and its frame and slice if the file names them. All count from 0."""
        return {"page": self.page, **dict(self.position)} if self.page_name else {}

    def unusable(self, problem: str, path: str, stamp: Stamp) -> "Image":
        """It keeps its shape for its regions' sake, and none of the results that were remembered for it."""
        return replace(self, problem=problem, path=path, stamp=stamp, opening=_next_opening())

    def luminance(self, channel: str = "luminance", srgb: bool = False) -> Array:
        """Read the image as a 2-D array, in its own units and with NaN where it has no data."""
        return self.values(channel, srgb, False)[0]

    def values(self, channel: str, srgb: bool, reads_colour_maps: bool) -> tuple[Array, str]:
        """Its luminance, or the values that a false-colour rendering shows; and the name of any colour map."""
        if self.problem:
            raise ImageError(self.problem)
        if isinstance(image := self.made_from, ArrayImage):
            return image.values(channel, srgb) if reads_colour_maps else (image.luminance(channel, srgb), "")
        if image and channel in OPPONENT:
            raise ImageError(f"it has no channel {channel}")
        if image:
            return image.luminance(), ""
        self._refuse_changed()
        self._refuse_other_channel(channel)
        if reads_colour_maps:
            found = io.read_values(self.path, self.page, channel=channel, srgb=srgb)
        else:
            found = io.read_samples(self.path, self.page, channel=channel, srgb=srgb), ""
        self._refuse_changed()
        return found

    def primaries(self, step: int = 1) -> Array | None:
        """Red, green and blue along the last axis, for every `step`-th pixel; None if it has no colour."""
        if self.problem or not self.has_colour:
            return None
        if isinstance(self.made_from, ArrayImage):
            return self.made_from.primaries(step)
        self._refuse_changed()
        return read_primaries(self.path, self.page, step)

    def _refuse_other_channel(self, channel: str) -> None:
        """A lone grey plane would pass for any named signal, and be averaged with it. Scans check their own."""
        is_lone = (self.channel or "grey" in self.kind) and HEIGHTS not in self.kind
        has_it = same_name(self.channel, channel) if self.channel else channel == "lightness"
        if is_lone and is_a_name(channel) and not has_it:
            raise ImageError(f"it has no channel {channel}")

    def _refuse_changed(self) -> None:
        if (stamp := io.stamp(self.path)) != self.stamp:
            raise ImageError("the file has changed since it was opened" if any(stamp) else "the file does not exist")


def printable(text: str) -> str:
    """A file name with any bytes that are not text replaced, so that it can be shown and saved."""
    return text.encode("utf-8", "replace").decode("utf-8")


def open_file(path: str | os.PathLike[str]) -> list[Image]:
    """Each image in the file, or one that carries the reason why it cannot be read."""
    path = os.fspath(path)
    stamp = io.stamp(path)
    try:
        headers = io.probe(path)
    except ImageError as error:
        return [Image(path, problem=str(error), stamp=stamp)]
    names = [_page_name(page, header) for page, header in enumerate(headers)] if headers[1:] else [""]
    return [
        Image(path, page, name, stamp=stamp, **{fact: getattr(header, fact) for fact in HEADER_FACTS})
        for page, (name, header) in enumerate(zip(names, headers, strict=True))
    ]


def _page_name(page: int, header: io.Header) -> str:
    return header.name or ", ".join(f"{axis} {place}" for axis, place in header.position) or str(page)
