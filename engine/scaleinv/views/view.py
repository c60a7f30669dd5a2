"""The contract between a view and whatever displays it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from time import monotonic
from typing import ClassVar

from scaleinv.figure import Figure
from scaleinv.maths.codes import CODES
from scaleinv.maths.contrast import Field
from scaleinv.settings import METHODS, require
from scaleinv.sources import Source
from scaleinv.study import Study

Show = Callable[[Figure], None]
PATIENCE_SECONDS = 0.03


@dataclass(frozen=True)
class Focus:
    """The choices that only change what a view shows."""

    __pydantic_config__: ClassVar = {"arbitrary_types_allowed": True}

    image: Source | None = None  # None is the first image that can be used
    level: int = 6
    method: str = "least-squares"
    corner: bool = False
    grid: bool = False
    cut_x: float = 0.5
    cut_y: float = 0.25
    overlay_learnt: bool = True
    overlay_haar: bool = True
    orientation: int = 0
    place: tuple[float, float] = (0.5, 0.5)  # (x, y) as shares of the image's width and height
    scale: int = 12  # of the continuous projection, in pixels
    share: float = 0.3  # of the pixels, kept in the most singular manifold
    code: str = "ratio"
    only_selected: bool = False
    corners: tuple[tuple[float, float], ...] = ()  # of the polygon that is being drawn
    region_for_all: bool = False
    noise: float = 0.05
    shift: int = 0
    overcomplete: bool = False

    def __post_init__(self) -> None:
        shares = (self.cut_x, self.cut_y, self.share, *self.place)
        require(all(0 <= share <= 1 for share in shares), "cut_x, cut_y, share and place must be from 0 to 1")
        require(min(self.level, self.orientation, self.scale - 2) >= 0, "level, orientation or scale is too small")
        require(0 <= self.noise <= 1 and 0 <= self.shift <= 16, "noise must be from 0 to 1, and shift from 0 to 16")
        require(self.method in METHODS, f"method must be one of {', '.join(METHODS)}")
        require(self.code in CODES, f"code must be one of {', '.join(CODES)}")


@dataclass(frozen=True)
class View:
    title: str
    caption: str
    draw: Callable[[Study, Focus, Show], Figure]  # it may pass unfinished figures to Show on the way
    reads: tuple[str, ...] = ()  # the fields of Focus that it depends on
    fits: bool = True  # whether it depends on the settings of the fit for τ_p

    def figure(self, study: Study, focus: Focus | None = None, show: Show = lambda unfinished: None) -> Figure:
        figure, settings = self.draw(study, focus or Focus(), show), study.settings
        altered = ["phase-scrambled"] * settings.scramble + ["whitened"] * settings.whiten
        return replace(figure, note=f"{figure.note} Images {' and '.join(altered)}.") if altered else figure


def showing_if_slow(study: Study, show: Show, unfinished: Callable[[], Figure]) -> Study:
    """The study, made to show an unfinished figure once its work has taken long enough to notice."""
    deadline = monotonic() + PATIENCE_SECONDS

    def progress(what: str, done: int, total: int) -> None:
        nonlocal deadline
        study.progress(what, done, total)
        if monotonic() > deadline:
            deadline = inf
            show(unfinished())

    return replace(study, progress=progress)


def level_with_parent(study: Study, focus: Focus) -> int:
    """The chosen level, or the nearest one that has a parent."""
    return min(max(focus.level, 1), study.finest_level)


def current_image(study: Study, focus: Focus) -> tuple[Source, Field]:
    if focus.image is not None:
        return focus.image, study.field_of(focus.image)
    return study.first_field()
