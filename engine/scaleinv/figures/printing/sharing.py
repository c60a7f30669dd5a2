"""What like panes have in common is printed once: colour bars, scale bars, legends and axes."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby, pairwise

from scaleinv.figures.printing.pane import DrawnPane
from scaleinv.figures.printing.pictures import DrawnPicture
from scaleinv.figures.printing.plots import DrawnPlot

Rows = Sequence[Sequence[DrawnPane]]


def add_bars(rows: Rows, shared: bool) -> None:
    """A colour bar goes with the last run of like pictures, and a scale bar on the first."""
    runs: dict[Hashable, list[DrawnPicture]] = {}
    firsts: dict[Hashable, DrawnPicture] = {}
    for row in rows:
        for key, run in groupby(row, lambda one: one.colouring if shared and isinstance(one, DrawnPicture) else one):
            if pictures := [one for one in run if isinstance(one, DrawnPicture)]:
                runs[key] = pictures
            for picture in pictures:
                firsts.setdefault(picture.magnification, picture)
    for pictures in runs.values():
        pictures[-1].add_colour_bar(pictures)
    for picture in firsts.values():
        picture.add_scale_bar()


def add_legends(rows: Rows) -> None:
    """Neighbours with the same legend have it once, under them all."""
    for row in rows:
        for _, run in groupby(row, lambda one: one.legend_key if isinstance(one, DrawnPlot) else None):
            if plots := [one for one in run if isinstance(one, DrawnPlot)]:
                plots[-1].beside = plots


def share_axes(rows: Rows) -> None:
    plots = [one for row in rows for one in row if isinstance(one, DrawnPlot)]
    for name in "xy":
        alike = defaultdict(list)
        for plot in plots:
            alike[plot.axis_key(name)].append(plot)
        for members in alike.values():
            ends = [end for plot in members for end in plot.limits(name)]
            for plot in members if len(members) > 1 else ():
                plot.set_limits(name, (min(ends), max(ends)))
    pairs = [("y", inner, outer) for row in rows for outer, inner in pairwise(row)]
    for upper, lower in pairwise(rows):
        pairs += [("x", inner, outer) for inner, outer in zip(upper, lower, strict=False) if inner.width == outer.width]
    for name, inner, outer in pairs:
        keys = [one.axis_key(name) for one in (inner, outer) if isinstance(one, DrawnPlot)]
        if len(keys) == 2 and keys[0] == keys[1]:
            inner.unlabelled.add(name)
