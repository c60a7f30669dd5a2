"""One plot or picture on an exported page. Lengths are in inches."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

from scaleinv.figures.description import (
    COLOURS,
    MASK_COLOUR,
    Axis,
    Curve,
    Picture,
    Plot,
    colour_table,
    log_ticks,
    tick_text,
)
from scaleinv.figures.printing.lettering import em, line_height, width_of, wrapped
from scaleinv.maths.arrays import halve

MOST_NAMED_OUTLINES = 40

MARKERS = "os^Dv*Ph"
MOST_IN_LEGEND = 24
_TICK_TEXT = FuncFormatter(lambda value, _: tick_text(value))


@dataclass
class Margins:
    left: float = 0.0
    right: float = 0.0
    top: float = 0.0
    bottom: float = 0.0


class DrawnPane:
    """Its title on top, then the axes with their labels, then the legend."""

    def __init__(self, canvas: Canvas, pane: Plot | Picture, title: str, width: float, dpi: int) -> None:
        self._canvas, self._pane, self.width = canvas, pane, width
        self._axes = canvas.add_axes((0, 0, 1, 1))
        self._title = canvas.text(0, 0, wrapped(title, width), va="top", transform=canvas.dpi_scale_trans)
        self._title_height = (self._title.get_text().count("\n") + 1) * line_height() + 0.2 * em() if title else 0
        self._rulers = (pane.x, pane.y) if isinstance(pane, Plot) else pane.axes
        self._legend: Any = None
        self._legend_height = 0.0
        self._bar: Any = None
        if isinstance(pane, Plot):
            self._plot(pane)
        else:
            self._picture(pane, width * dpi)
        self.margins = Margins(4 * em() * self.has_axes, em(), self._title_height)
        self._inner_height = self.natural_height

    @property
    def has_axes(self) -> bool:
        return self._rulers is not None

    @property
    def natural_height(self) -> float:
        return max(min(0.8 * self._room, 26 * em()), 9 * em()) if self.has_axes else self._inner_width * self._aspect

    @property
    def height(self) -> float:
        return self.margins.top + self._inner_height + self.margins.bottom + self._legend_height

    @property
    def _room(self) -> float:
        return max(self.width - self.margins.left - self.margins.right, em())

    @property
    def _aspect(self) -> float:
        rows, columns = self._pane.values.shape if isinstance(self._pane, Picture) else (1, 1)
        return rows / columns

    @property
    def _inner_width(self) -> float:
        if self._rulers is None:
            return min(self._room, 1.5 * self._room / self._aspect)
        reaches = (np.ptp(axis.limits or 0) for axis in self._rulers)
        square = np.isclose(*reaches) if isinstance(self._pane, Picture) else self._pane.square
        return min(self._room, self._inner_height) if square else self._room

    def measure(self) -> None:
        self.place(0, self.height)
        self._label_axes()
        outer, inner, dots = self._axes.get_tightbbox(), self._axes.get_window_extent(), self._canvas.dpi
        assert outer is not None
        left, bottom = (inner.p0 - outer.p0) / dots
        right, top = (outer.p1 - inner.p1) / dots
        self.margins = Margins(max(left, 0), max(right, 0.6 * em()), max(top, 0) + self._title_height, max(bottom, 0))

    def settle(self, top: float, plot_height: float | None) -> None:
        self.margins.top = top
        self._inner_height = plot_height if plot_height and self.has_axes else self.natural_height

    def place(self, left: float, top: float) -> None:
        size = self._canvas.get_size_inches()
        width, bottom = self._inner_width, top - self.margins.top - self._inner_height
        self._axes.set_position((*((left + self.margins.left, bottom) / size), *((width, self._inner_height) / size)))
        self._title.set_position((left, top))
        if self._legend:
            self._legend.set_bbox_to_anchor(
                ((left + self.width / 2) / size[0], (bottom - self.margins.bottom) / size[1])
            )

    def _plot(self, plot: Plot) -> None:
        axes, entries = self._axes, []
        for axis, set_scale in ((plot.x, axes.set_xscale), (plot.y, axes.set_yscale)):
            set_scale("log", nonpositive="mask") if axis.log else set_scale("linear")
        entries += [(self._curve(curve), curve.label) for curve in plot.curves]
        entries += [(axes.axvspan(s.low, s.high, color="0.92", linewidth=0, zorder=0), s.label) for s in plot.spans]
        entries = [(handle, wrapped(label, self.width - 3 * em())) for handle, label in entries if label]
        if entries:
            self._add_legend(entries[:MOST_IN_LEGEND])

    def _curve(self, curve: Curve) -> Any:
        scale, series = em() * 72 / 8, curve.series or 0
        options: dict[str, Any] = {"color": curve.colour, "linewidth": scale, "markersize": 3.2 * scale}
        options["marker"] = MARKERS[series % len(MARKERS)]
        if curve.outline:
            self._axes.fill(*curve.outline, color=curve.colour, alpha=0.2, linewidth=0)
        if curve.style == "grid":
            options |= {"marker": "", "linewidth": 0.3 * scale}
        elif curve.style == "ringed":
            options |= {"marker": "o", "markersize": 7 * scale, "markerfacecolor": "none", "markeredgewidth": 0.7}
        elif curve.style in ("line", "dashed") and (curve.series is None or not curve.label):
            options["marker"] = ""
        elif curve.style in ("line", "dashed"):
            # A few hollow markers tell lines apart in grey.
            options |= {"markevery": (0.04 * series + 0.05, 0.3), "markerfacecolor": "white", "markeredgewidth": 0.7}
        dashes = {"points": "", "ringed": "", "dashed": "--"}.get(curve.style, "-")
        if curve.low is not None and curve.high is not None:
            self._axes.fill_between(curve.x, curve.low, curve.high, color=curve.colour, alpha=0.2, linewidth=0)
        if curve.x_margin is not None:
            self._axes.hlines(curve.y, curve.x - curve.x_margin, curve.x + curve.x_margin, curve.colour, linewidth=0.5)
        return self._axes.plot(curve.x, curve.y, linestyle=dashes, **options)[0]

    def _add_legend(self, entries: list[tuple[Any, str]]) -> None:
        handles, labels = zip(*entries, strict=True)
        widths = [width_of(label) + 2.9 * em() for label in labels]
        fitting = (n for n in range(len(labels), 0, -1) if sum(map(max, np.array_split(widths, n))) <= self.width)
        rows = -(-len(labels) // next(fitting, 1))
        columns = -(-len(labels) // rows)
        while columns > 1 and sum(map(max, np.array_split(widths, columns))) > self.width:
            columns -= 1
        self._legend = self._canvas.legend(
            handles,
            labels,
            loc="upper center",
            ncols=columns,
            frameon=False,
            borderpad=0,
            borderaxespad=0.4,
            handlelength=1.6,
            handletextpad=0.4,
            columnspacing=0.9,
            labelspacing=0.25,
        )
        self._legend_height = self._legend.get_window_extent().height / self._canvas.dpi + 0.5 * em()

    def _picture(self, picture: Picture, dots: float) -> None:
        axes, values, pixel = self._axes, picture.values, picture.pixel
        while values.shape[1] > 3 * dots and values.shape[0] > 1:
            values, pixel = halve(values), 2 * pixel
        extent = (0.0, values.shape[1] * pixel, values.shape[0] * pixel, 0.0)
        if picture.axes:
            (x0, x1), (y0, y1) = (axis.limits or (0, 1) for axis in picture.axes)
            extent, values = (x0, x1, y0, y1), values[::-1]
        else:
            axes.set(xticks=[], yticks=[])
            axes.spines[:].set(visible=True, linewidth=0.3, color="0.5")
        colours = ListedColormap(colour_table(picture.palette) / 255).with_extremes(bad=MASK_COLOUR)
        image: ScalarMappable = axes.imshow(
            values, colours, vmin=picture.limits[0], vmax=picture.limits[1], extent=extent, aspect="auto"
        )
        if over := picture.over:
            colours, (low, high) = ListedColormap(colour_table(over.palette) / 255), over.limits
            axes.imshow(over.values, colours, vmin=low, vmax=high, extent=extent, aspect="auto", alpha=over.opacity)
            image = ScalarMappable(Normalize(low, high), colours)
        axes.set_autoscale_on(False)
        for guide in picture.guides:
            (axes.axvline if guide.axis == "x" else axes.axhline)(guide.position, color=COLOURS[guide.series], lw=0.8)
        for strokes in picture.strokes:
            axes.plot(*strokes.points.T, color=COLOURS[strokes.series], linewidth=1.1 if strokes.marked else 0.7)
            for name, (x, y) in zip(strokes.names, strokes.boxes.mean(axis=1), strict=True):
                if name and len(picture.outlines) <= MOST_NAMED_OUTLINES:
                    ground = {"facecolor": "black", "alpha": 0.6, "linewidth": 0, "pad": 1}
                    axes.text(x, y, name, color="white", ha="center", va="center", bbox=ground, clip_on=True)
        self._bar = self._canvas.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), format=_TICK_TEXT)
        self._bar.outline.set_linewidth(0.3)
        self._bar.ax.tick_params(length=2, width=0.5, pad=1.5)

    def _label_axes(self) -> None:
        height = self._inner_height
        if self._bar and isinstance(self._pane, Picture):
            self._bar.set_label(wrapped((self._pane.over or self._pane).quantity, max(height, 5 * em())), labelpad=2.5)
            self._bar.locator = MaxNLocator(int(np.clip(height / em() / 2.5, 1, 5)), steps=[1, 2, 5, 10])
        if self._rulers:
            self._label_axis("x", self._rulers[0], self._inner_width, self._inner_width / (3.4 * em()))
            self._label_axis("y", self._rulers[1], height, height / (2 * em()))

    def _label_axis(self, name: str, axis: Axis, length: float, room: float) -> None:
        most = int(np.clip(room, 2, 7))
        self._axes.set(**{f"{name}label": wrapped(axis.label, max(length, 8 * em()))})
        if axis.limits:
            self._axes.set(**{f"{name}lim": axis.limits})
        ruler = getattr(self._axes, f"{name}axis")
        ticks = list(axis.ticks or ())
        if ticks:
            widest = max(width_of(axis.text(tick)) for tick in ticks) + 0.6 * em()
            ticks = ticks[:: int(len(ticks) * widest / length) + 1]
        elif axis.log:
            low, high = ruler.get_view_interval()
            ticks = log_ticks(low, high, most)
            while name == "x" and most > 1 and _crowded(ticks, length / np.log(high / low)):
                ticks = log_ticks(low, high, most := most - 1)
        ruler.set_major_locator(FixedLocator(ticks) if ticks else MaxNLocator(most, steps=[1, 2, 5, 10]))
        ruler.set_minor_locator(NullLocator())
        ruler.set_major_formatter(FuncFormatter(lambda value, _: axis.text(value)))
        ruler.set_tick_params(length=2.5, width=0.6, pad=2)
        ruler.labelpad = 2


def _crowded(ticks: list[float], length_per_e: float) -> bool:
    """Whether neighbouring labels on a log axis would nearly touch."""
    halves = np.array([width_of(tick_text(tick)) / 2 for tick in ticks])
    return bool((np.diff(np.log(ticks)) * length_per_e < halves[:-1] + halves[1:] + 0.6 * em()).any())
