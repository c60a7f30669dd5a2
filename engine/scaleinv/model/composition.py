"""A figure that the user has put together. It holds choices and no results, so it follows the set."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from itertools import count
from math import isfinite
from pathlib import Path
from typing import TypeAlias

from scaleinv.maths.images.synthetic import Recipe
from scaleinv.model.image import printable
from scaleinv.model.options import option, require
from scaleinv.model.sample import Entry

MOST_PANES = 26  # one for each letter
MOST_COLUMNS = 6
WIDTHS_MM, DPIS, FONT_SIZES = (50, 400), (50, 1200), (5, 16)
Value: TypeAlias = bool | int | float | str | tuple[float, ...] | None
Limits: TypeAlias = tuple[float | None, float | None]  # an end that is None follows the data
AUTOMATIC: Limits = (None, None)


@dataclass(frozen=True)
class SampleName:
    """Finds a sample again, wherever it has moved to in the list and however often its file is read."""

    path: str
    page: int = 0
    region: str = ""
    made: str = ""  # how, for an image that has no file

    @classmethod
    def of(cls, entry: Entry) -> "SampleName":
        image = entry.image
        made = image.made_from.title if isinstance(image.made_from, Recipe) else "array" if image.made_from else ""
        return cls(image.path, image.page, entry.labels.region, made)

    @property
    def text(self) -> str:
        """Without its folder."""
        name = printable(Path(self.path).name) + (f" [{self.page}]" if self.page else "")
        return f"{name}, {self.region}" if self.region else name


@dataclass(frozen=True)
class Source:
    """A panel as it stood when a pane was taken from it."""

    panel: str
    controls: tuple[tuple[str, Value], ...] = ()
    image: SampleName | None = None
    orientations: int | None = None  # None follows the settings
    pin: int | None = None  # the number of the pin whose set and settings it shows, in place of the present ones
    overlaid: tuple[int, ...] = ()  # the numbers of the pins that are drawn over it

    def lasting_name(self, curve: str) -> str:
        """A pin's curve is known by the pin's number, since its place and its description both change."""
        names = (f"pin {number}" for place, number in enumerate(self.overlaid, 1) if curve.startswith(f"pin {place}:"))
        return next(names, curve)


@dataclass(frozen=True)
class CurveStyle:
    curve: str  # the name that its panel gives it, or a pin's `Source.lasting_name`
    label: str | None = None
    colour: str | None = None
    hidden: bool = False

    def __post_init__(self) -> None:
        known = self.colour is None or re.fullmatch("#[0-9a-fA-F]{6}", str(self.colour))
        require(bool(known), f"a colour is written as #rrggbb, not {self.colour!r}")


@dataclass(frozen=True)
class ComposedPane:
    """One pane of a panel, and what was changed in it. None keeps the panel's own."""

    source: Source
    part: str  # by name, since a panel's panes come and go with the settings
    title: str | None = option(None, "Title")
    x_label: str | None = option(None, "x label")
    x_limits: Limits = option(AUTOMATIC, "x limits")
    y_label: str | None = option(None, "y label")
    y_limits: Limits = option(AUTOMATIC, "y limits")
    bar_label: str | None = option(None, "Bar label")
    bar_limits: Limits = option(AUTOMATIC, "Bar limits")
    colour_map: str | None = None
    curves: tuple[CurveStyle, ...] = ()

    def __post_init__(self) -> None:
        for low, high in (self.x_limits, self.y_limits, self.bar_limits):
            require(all(end is None or isfinite(end) for end in (low, high)), "limits must be finite numbers")
            require(low is None or high is None or low < high, "the lower limit must be below the upper")

    def style_of(self, curve: str) -> CurveStyle:
        return next((one for one in self.curves if one.curve == curve), CurveStyle(curve))

    def with_style(self, style: CurveStyle) -> "ComposedPane":
        others = tuple(one for one in self.curves if one.curve != style.curve)
        return replace(self, curves=others if style == CurveStyle(style.curve) else (*others, style))


@dataclass(frozen=True)
class Composition:
    """Named `panes` in a grid, row by row, with the page that they are printed on."""

    name: str
    panes: tuple[ComposedPane, ...] = field(default=(), repr=False)
    columns: int = option(2, "Columns", limits=(0, MOST_COLUMNS), empty="to suit the width")
    share_axes: bool = option(False, "Share axes", "Plots with the same axis label get the same limits")
    share_bars: bool = option(True, "Share colour bars", "Pictures with the same label, map and limits get one bar")
    lettered: bool = option(True, "Letter the panes", "Mark them (a), (b) …")
    row_titles: tuple[str, ...] = option((), "Row titles")
    column_titles: tuple[str, ...] = option((), "Column titles")
    width_mm: float = option(180.0, "Width (mm)", "A journal's column is about 85 mm, and two 180", limits=WIDTHS_MM)
    dpi: int = option(300, "Dots per inch", limits=DPIS)
    font: str | None = option(None, "Font")
    font_size: float = option(8.0, "Font size (pt)", limits=FONT_SIZES)

    def __post_init__(self) -> None:
        require(bool(self.name.strip()), "a figure needs a name")
        require(len(self.panes) <= MOST_PANES, f"a figure holds at most {MOST_PANES} panes")
        require(0 <= self.columns <= MOST_COLUMNS, f"columns must be from 0 to {MOST_COLUMNS}, not {self.columns}")

    @property
    def pins(self) -> set[int]:
        """The numbers of those that it draws."""
        sources = [pane.source for pane in self.panes]
        return {number for one in sources for number in (one.pin, *one.overlaid) if number is not None}

    def spliced(self, start: int, stop: int, *panes: ComposedPane) -> "Composition":
        return replace(self, panes=(*self.panes[:start], *panes, *self.panes[stop:]))

    def with_paths(self, change: Callable[[str], str]) -> "Composition":
        return self.with_images(lambda image, _: image if image.made else replace(image, path=change(image.path)))

    def with_images(self, change: Callable[[SampleName, int | None], SampleName]) -> "Composition":
        """`change` is given a pane's image, and the number of the pin that it is taken from."""

        def changed(source: Source) -> Source:
            return replace(source, image=source.image and change(source.image, source.pin))

        return replace(self, panes=tuple(replace(pane, source=changed(pane.source)) for pane in self.panes))


def unused_name(wanted: str, taken: Collection[str]) -> str:
    names = (wanted if number == 1 else f"{wanted} ({number})" for number in count(1))
    return next(name for name in names if name not in taken)
