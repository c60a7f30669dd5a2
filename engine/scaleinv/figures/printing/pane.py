"""What a printed plot and a printed picture have in common. Lengths are in inches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure as Canvas

from scaleinv.figures.description import Axis
from scaleinv.figures.printing.flow import gap
from scaleinv.figures.printing.lettering import em, height_of, wrapped
from scaleinv.figures.printing.ticks import set_ticks


@dataclass
class Margins:
    left: float = 0.0
    right: float = 0.0
    top: float = 0.0
    bottom: float = 0.0


class DrawnPane:
    """Its title on top, then the axes with their labels, then its key: a legend or a colour bar."""

    def __init__(self, canvas: Canvas, title: str, width: float, rulers: tuple[Axis, Axis] | None, square: bool):
        self._canvas, self._words, self.width, self._square = canvas, title, width, square
        self._axes = canvas.add_axes((0, 0, 1, 1))
        self._title = canvas.text(0, 0, "", va="top", transform=canvas.dpi_scale_trans)
        self._rulers = dict(zip("xy", rulers or (), strict=False))
        self._key_height = 0.0
        self.beside: Sequence[DrawnPane] = ()  # those that its key is for, ending with itself
        self.unlabelled: set[str] = set()  # the axes that a neighbour labels
        self.margins = Margins(4 * em(), em()) if rulers else Margins()
        self.middle = (0.0, 0.0)  # of the axes, once it is placed
        self._inner_height = self.natural_height

    @property
    def has_axes(self) -> bool:
        return bool(self._rulers)

    @property
    def natural_height(self) -> float:
        return self.room if self._square else max(min(0.8 * self.room, 26 * em()), 9 * em())

    @property
    def height(self) -> float:
        return self.margins.top + self._inner_height + self._key_depth + self._key_height

    @property
    def room(self) -> float:
        return max(self.width - self.margins.left - self.margins.right, em())

    @property
    def inner_width(self) -> float:
        return min(self.room, self._inner_height) if self._square else self.room

    @property
    def _key_room(self) -> float:
        return sum(one.width + gap() for one in self.beside) - gap()

    @property
    def _key_depth(self) -> float:
        return max(one.margins.bottom for one in self.beside or [self])

    def measure(self) -> None:
        self._title.set_text(wrapped(self._words, self.width - (self.room - self.inner_width) / 2))
        title = height_of(self._title.get_text())
        self.place(0, self.height)
        self._label()
        if not self.has_axes:
            self.margins = Margins(top=title)
            return
        outer, inner, dots = self._axes.get_tightbbox(), self._axes.get_window_extent(), self._canvas.dpi
        assert outer is not None
        left, bottom = np.maximum(inner.p0 - outer.p0, 0) / dots
        right, top = np.maximum(outer.p1 - inner.p1, 0) / dots
        self.margins = Margins(left, max(right, 0.6 * em()), max(top, 0.3 * em()) + title, bottom)

    def settle(self, top: float, plot_height: float) -> None:
        self.margins.top = top
        self._inner_height = self.natural_height
        if self.has_axes:
            self._inner_height = min(plot_height, self.room) if self._square else plot_height

    def place(self, left: float, top: float) -> None:
        size, width, height = self._canvas.get_size_inches(), self.inner_width, self._inner_height
        start, bottom = left + (self.room - width) / 2, top - self.margins.top - height
        self._axes.set_position((*((start + self.margins.left, bottom) / size), *((width, height) / size)))
        self._title.set_position((start, top))
        self.middle = start + self.margins.left + width / 2, bottom + height / 2
        if self.beside:
            self._place_key(left + self.width - self._key_room / 2, bottom - self._key_depth)

    def _place_key(self, middle: float, top: float) -> None:
        raise NotImplementedError

    def _label(self) -> None:
        for (name, axis), length in zip(self._rulers.items(), (self.inner_width, self._inner_height), strict=False):
            ruler, shown = getattr(self._axes, f"{name}axis"), name not in self.unlabelled
            set_ticks(ruler, axis, length)
            ruler.set_tick_params(length=2.5, width=0.6, pad=2, label1On=shown)
            ruler.set_label_text(wrapped(axis.label, max(length, 8 * em())) if shown else "")
            ruler.labelpad = 2
