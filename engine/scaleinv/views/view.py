"""The contract between a view and whatever displays it."""

from collections.abc import Callable
from dataclasses import dataclass

from scaleinv.errors import ScaleinvError
from scaleinv.figure import Figure
from scaleinv.maths.contrast import Field
from scaleinv.sources import Source
from scaleinv.study import Study

Show = Callable[[Figure], None]


@dataclass(frozen=True)
class Focus:
    """The choices that only change what a view shows."""

    image: Source | None = None  # None is the first image that can be used
    level: int = 6
    method: str = "least-squares"
    corner: bool = False
    grid: bool = False
    cut_x: float = 0.5
    cut_y: float = 0.25
    overlay_learnt: bool = True
    overlay_haar: bool = True


@dataclass(frozen=True)
class View:
    title: str
    caption: str
    draw: Callable[[Study, Focus, Show], Figure]  # it may pass unfinished figures to Show on the way
    reads: tuple[str, ...] = ()  # the fields of Focus that it depends on

    def figure(self, study: Study, focus: Focus | None = None) -> Figure:
        return self.draw(study, focus or Focus(), lambda unfinished: None)


def current_image(study: Study, focus: Focus) -> tuple[Source, Field]:
    if focus.image is not None:
        return focus.image, study.field_of(focus.image)
    failure = ScaleinvError("there are no images to analyse")
    for source in study.sources:
        study.tick()
        try:
            return source, study.field_of(source)
        except ScaleinvError as error:
            failure = error
    raise failure
