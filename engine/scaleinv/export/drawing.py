"""Drawing a figure's description with matplotlib, at a physical size and on white."""

import io
import textwrap
import threading
import warnings
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Polygon
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

from scaleinv.figure import (
    COLOURS,
    MASK_COLOUR,
    Axis,
    Figure,
    Picture,
    Plot,
    Table,
    colour_table,
    log_ticks,
    tick_text,
)

MARKERS = "os^Dv*Ph"
# matplotlib's settings are global, so one figure is drawn at a time.
_drawing = threading.Lock()


@dataclass(frozen=True)
class Page:
    width_mm: float = 180.0
    dpi: int = 300
    font_size: float = 8.0


def render(figure: Figure, suffix: str, page: Page) -> bytes:
    style: Any = {
        "font.size": page.font_size,
        "axes.titlesize": page.font_size,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "scaleinv",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    stream = io.BytesIO()
    with _drawing, mpl.rc_context(style), warnings.catch_warnings(action="ignore", category=UserWarning):
        width = page.width_mm / 25.4
        rows, columns = len(figure.rows), len(figure.rows[0])
        height = width * max(0.42, 0.8 * rows / columns)
        canvas = Canvas((width, height), layout="constrained", facecolor="white")
        grid = canvas.add_gridspec(rows, columns)
        for pane, (row, column, down, across) in zip(figure.panes, figure.places, strict=True):
            axes = canvas.add_subplot(grid[row : row + down, column : column + across])
            axes.set_title(pane.title)
            if isinstance(pane, Plot):
                _plot(axes, pane)
            elif isinstance(pane, Picture):
                _picture(axes, pane)
            else:
                _table(axes, pane)
        canvas.supxlabel(textwrap.fill(figure.note, int(width * 120 / page.font_size)), size=page.font_size)
        canvas.savefig(stream, format=suffix.lstrip("."), dpi=page.dpi)
    return stream.getvalue()


def _plot(axes: Axes, plot: Plot) -> None:
    for span in plot.spans:
        axes.axvspan(span.low, span.high, color="0.92", linewidth=0, label=span.label)
    for curve in plot.curves:
        marker = MARKERS[(curve.series or 0) % len(MARKERS)] if curve.style in ("points", "joined") else ""
        line = {"points": "", "dashed": "--"}.get(curve.style, "-")
        axes.plot(curve.x, curve.y, color=curve.colour, marker=marker, linestyle=line, label=curve.label, lw=1, ms=3)
        if curve.low is not None and curve.high is not None:
            axes.fill_between(curve.x, curve.low, curve.high, color=curve.colour, alpha=0.2, linewidth=0)
    _axis(axes, "x", plot.x)
    _axis(axes, "y", plot.y)
    axes.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.25), ncols=3)


def _axis(axes: Axes, name: str, axis: Axis) -> None:
    axes.set(**{f"{name}label": axis.label, f"{name}scale": "log" if axis.log else "linear"})
    if axis.limits:
        axes.set(**{f"{name}lim": axis.limits})
    ruler = getattr(axes, f"{name}axis")
    ticks = axis.ticks or (log_ticks(*ruler.get_view_interval()) if axis.log else None)
    ruler.set_major_locator(FixedLocator(ticks) if ticks else MaxNLocator("auto", steps=[1, 2, 5, 10]))
    ruler.set_minor_locator(NullLocator())
    ruler.set_major_formatter(FuncFormatter(lambda value, _: tick_text(value)))


def _picture(axes: Axes, picture: Picture) -> None:
    colours = ListedColormap(colour_table(picture.palette) / 255).with_extremes(bad=MASK_COLOUR)
    rows, columns = np.array(picture.values.shape) * picture.pixel
    low, high = picture.limits
    image = axes.imshow(picture.values, cmap=colours, vmin=low, vmax=high, extent=(0, columns, rows, 0))
    axes.set_axis_off()
    for guide in picture.guides:
        (axes.axvline if guide.axis == "x" else axes.axhline)(guide.position, color=COLOURS[guide.series], lw=1)
    for outline in picture.outlines:
        axes.add_patch(Polygon(outline.corners, fill=False, edgecolor=COLOURS[outline.series]))
    axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), label=picture.quantity)


def _table(axes: Axes, table: Table) -> None:
    axes.set_axis_off()
    axes.table([[table.text(cell) for cell in row] for row in table.rows], colLabels=table.columns, loc="center")
