"""Which plots and pictures share a row, and how wide each is. Every row fills the page. Lengths are in inches."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from scaleinv.errors import ScaleinvError
from scaleinv.figures.description import Picture, Plot
from scaleinv.figures.printing.lettering import em

# In units of the font size: the narrowest that a pane may be, and what its axes' labels take of that.
PLOT_EMS, PICTURE_EMS, LABEL_EMS = 14, 7.2, 4.5
WIDE_DIAGRAM_EMS = 45
LEGIBLE_EMS = 8  # a plot in a narrower column is all labels
TALLEST_PICTURE_EMS = 26
MOST_ACROSS = 5


def gap() -> float:
    return 1.1 * em()


def rows_of(panes: Sequence[Plot | Picture], width: float, columns: int) -> list[Sequence[Plot | Picture]]:
    if columns:
        if columns > 1 and not all(map(_is_bare, panes)) and (width + gap()) / columns - gap() < LEGIBLE_EMS * em():
            raise ScaleinvError(f"plots in {columns} columns need a wider figure or a smaller font")
        return [panes[start : start + columns] for start in range(0, len(panes), columns)]

    def cost(row: Sequence[Plot | Picture]) -> float:
        """Least for panes that have half as much again as they need. Many on a narrow page make do with less."""
        needed, gaps = sum(map(_narrowest, row)), gap() * (len(row) - 1)
        if needed + gaps > width and len(row) > 1:
            return np.inf
        mixed = len({_is_bare(pane) for pane in row}) > 1
        tallness = 0.06 * len(panes) * (2 * PLOT_EMS * em() / width) ** 2
        return float(len(row) * np.log((width - gaps) / needed / 1.55) ** 2 + 0.05 * mixed + tallness)

    @cache
    def best(start: int) -> tuple[float, list[Sequence[Plot | Picture]]]:
        if start == len(panes):
            return 0.0, []
        ends = range(start + 1, min(start + MOST_ACROSS, len(panes)) + 1)
        choices = [(cost(panes[start:end]) + best(end)[0], [panes[start:end], *best(end)[1]]) for end in ends]
        return min(choices, key=lambda choice: round(choice[0], 9))

    return best(0)[1]


def widths_of(row: Sequence[Plot | Picture], width: float, columns: int, alone: bool) -> list[float]:
    """Unless there are `columns`, such that all the panes are equally tall."""
    room = width - gap() * ((columns or len(row)) - 1)
    if columns or not any(map(_is_bare, row)):
        return [room / (columns or len(row))] * len(row)
    plots = sum(not _is_bare(pane) for pane in row)
    across = sum(map(_breadth, row))
    height = (room - plots * LABEL_EMS * em()) / across
    if plots:
        pictures = sum(_breadth(pane) for pane in row if _is_bare(pane))
        height = min(height, (room - sum(_narrowest(pane) for pane in row if not _is_bare(pane))) / pictures)
    if not alone:
        height = min(height, TALLEST_PICTURE_EMS * em())
    rest = room - sum(height * _breadth(pane) for pane in row if _is_bare(pane))
    return [height * _breadth(pane) if _is_bare(pane) else rest / plots for pane in row]


def _is_bare(pane: Plot | Picture) -> bool:
    return isinstance(pane, Picture) and not pane.axes


def _breadth(pane: Plot | Picture) -> float:
    """The width that suits a height of 1."""
    if isinstance(pane, Picture) and not pane.axes:
        return float(np.clip(1 / pane.aspect, 0.75, 3))
    return 1.25


def _narrowest(pane: Plot | Picture) -> float:
    if isinstance(pane, Plot):
        return (PLOT_EMS if pane.framed or pane.aspect >= 0.75 else WIDE_DIAGRAM_EMS) * em()
    return (PLOT_EMS + LABEL_EMS if pane.axes else PICTURE_EMS * max(_breadth(pane), 1) ** 0.5) * em()
