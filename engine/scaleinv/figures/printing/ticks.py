"""Choosing as many ticks as a printed axis has room for, and writing them in one style."""

from typing import Any

import numpy as np
from matplotlib.ticker import FixedLocator, Formatter, MaxNLocator, NullLocator

from scaleinv.figures.description import Axis, log_ticks
from scaleinv.figures.printing.lettering import clean, em, width_of


class _Texts(Formatter):
    def __init__(self, axis: Axis) -> None:
        self._described = axis

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._described.texts([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return [clean(text) for text in self._described.texts(values)]


def set_ticks(ruler: Any, axis: Axis, length: float, most: int = 7) -> None:
    """`ruler` is matplotlib's axis, and its `length` is in inches."""
    (low, high), across = sorted(ruler.get_view_interval()), ruler.axis_name == "x"
    scaled = np.log if axis.log else np.asarray

    def crowded(ticks: list[float]) -> bool:
        halves = np.array([width_of(clean(text)) / 2 if across else 0.4 * em() for text in axis.texts(ticks)])
        apart = np.abs(np.diff(scaled(ticks))) * length / (scaled(high) - scaled(low))
        return bool((apart < halves[:-1] + halves[1:] + 0.7 * em()).any())

    def round_values(count: int) -> list[float]:
        found = log_ticks(low, high, count) if axis.log else []
        if len(found) < 2 and axis.log and len(finer := log_ticks(low, high, 7)) > 1:
            found = finer[:: -(-len(finer) // count)]
        if len(found) < 2:  # a short log axis may hold no round power
            found = list(MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high))
        return [tick for tick in found if low - 1e-9 * abs(low) <= tick <= high + 1e-9 * abs(high)]

    choices = [list(axis.ticks or ())[::step] for step in range(1, len(axis.ticks or ()) + 1)]
    choices = choices or [round_values(count) for count in range(int(np.clip(length / em() / 2, 2, most)), 1, -1)]
    ruler.set_major_locator(FixedLocator(next((one for one in choices if not crowded(one)), choices[-1][::2])))
    ruler.set_minor_locator(NullLocator())
    ruler.set_major_formatter(_Texts(axis))
