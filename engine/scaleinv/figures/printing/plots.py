"""One plot on an exported page. Lengths are in inches."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from scaleinv.figures.description import Curve, Plot
from scaleinv.figures.printing.lettering import clean, em, width_of, wrapped
from scaleinv.figures.printing.pane import DrawnPane

MARKERS = "os^Dv*Ph"
MOST_IN_LEGEND = 24
TALLEST_DIAGRAM_EMS = 30
NARROW_DIAGRAM_EMS = 18  # a square one that is narrower has smaller labels


class DrawnPlot(DrawnPane):
    def __init__(self, canvas: Canvas, plot: Plot, title: str, width: float) -> None:
        self._plot = plot
        super().__init__(canvas, title, width, (plot.x, plot.y) if plot.framed else None, plot.square)
        axes = self._axes
        for axis, set_scale in ((plot.x, axes.set_xscale), (plot.y, axes.set_yscale)):
            set_scale("log", nonpositive="mask") if axis.log else set_scale("linear")
        curves, spans = [one for one in plot.curves if one.printed], [one for one in plot.spans if one.printed]
        entries = [(self._curve(curve), curve.label) for curve in curves]
        entries += [(axes.axvspan(s.low, s.high, color="0.92", linewidth=0, zorder=0), s.label) for s in spans]
        self._entries = [(handle, label) for handle, label in entries if label]
        if (more := len(self._entries) - MOST_IN_LEGEND) > 0:
            self._entries[MOST_IN_LEGEND:] = [(Line2D([], [], linestyle=""), f"and {more} more")]
        self._legend: Any = None
        self._legend_room = 0.0
        self.legend_key: Hashable = (
            *((one.label, one.colour, one.series, one.style) for one in curves if one.label),
            *(one.label for one in spans if one.label),
        )
        for name, axis in (("x", plot.x), ("y", plot.y)):
            if axis.limits:
                self.set_limits(name, axis.limits)
        if not plot.framed:
            axes.set_axis_off()
        for disc in plot.discs:
            look: dict[str, Any] = {"facecolor": disc.colour, "edgecolor": "0.2", "linewidth": 0.4, "zorder": 2.5}
            axes.add_patch(Circle((disc.x, disc.y), disc.radius, **look))
        size = "medium" if width > NARROW_DIAGRAM_EMS * em() * min(1 / plot.aspect, 2) else "small"
        for label in plot.labels:
            words = "\n".join(map(clean, label.text.split("\n")))
            axes.text(label.x, label.y, words, ha=label.align, va="center", size=size)

    @property
    def inner_width(self) -> float:
        return super().inner_width if self.has_axes else min(self.room, TALLEST_DIAGRAM_EMS * em() / self._plot.aspect)

    @property
    def natural_height(self) -> float:
        return super().natural_height if self.has_axes else self.inner_width * self._plot.aspect

    def axis_key(self, name: str) -> Hashable:
        """The same for axes that can be shared."""
        axis = self._rulers.get(name)
        return (axis.label, axis.log, axis.limits, *axis.names) if axis and axis.label and not self._square else self

    def limits(self, name: str) -> tuple[float, float]:
        return self._axes.get_xlim() if name == "x" else self._axes.get_ylim()

    def set_limits(self, name: str, limits: tuple[float, float]) -> None:
        self._axes.set(**{f"{name}lim": limits})

    def _curve(self, curve: Curve) -> Any:
        scale, series = em() * 72 / 8, curve.series or 0
        options: dict[str, Any] = {"color": curve.colour, "linewidth": scale, "markersize": 3.2 * scale}
        options["marker"] = MARKERS[series % len(MARKERS)]
        if curve.outline:
            self._axes.fill(*curve.outline, color=curve.colour, alpha=0.2, linewidth=0)
        if curve.style == "grid":
            options |= {"marker": "", "linewidth": 0.3 * scale}
        elif curve.style == "specks":
            options |= {"marker": "o", "markersize": 1.4 * scale, "markeredgewidth": 0, "alpha": 0.35}
        elif curve.style == "ringed":
            options |= {"marker": "o", "markersize": 7 * scale, "markerfacecolor": "none", "markeredgewidth": 0.7}
        elif curve.style in ("line", "dashed") and (curve.series is None or not curve.label or not curve.markers):
            options["marker"] = ""
        elif curve.style in ("line", "dashed"):
            # A few hollow markers tell lines apart in grey.
            options |= {"markevery": (0.04 * series + 0.05, 0.3), "markerfacecolor": "white", "markeredgewidth": 0.7}
        dashes = {"points": "", "specks": "", "ringed": "", "dashed": "--"}.get(curve.style, "-")
        if curve.low is not None and curve.high is not None:
            self._axes.fill_between(curve.x, curve.low, curve.high, color=curve.colour, alpha=0.2, linewidth=0)
        if curve.x_margin is not None:
            self._axes.hlines(curve.y, curve.x - curve.x_margin, curve.x + curve.x_margin, curve.colour, linewidth=0.5)
        return self._axes.plot(curve.x, curve.y, linestyle=dashes, **options)[0]

    def _place_key(self, middle: float, top: float) -> None:
        if not self._entries:
            return
        if self._legend_room != self._key_room:
            self._legend_room = self._key_room
            self._make_legend()
        self._legend.set_bbox_to_anchor((middle, top), self._canvas.dpi_scale_trans)

    def _make_legend(self) -> None:
        if self._legend:
            self._legend.remove()
        handles = [handle for handle, _ in self._entries]
        labels = [wrapped(label, self._key_room - 3 * em()) for _, label in self._entries]
        widths = [width_of(label) + 2.9 * em() for label in labels]
        fitting = (n for n in range(len(labels), 0, -1) if sum(map(max, np.array_split(widths, n))) <= self._key_room)
        rows = -(-len(labels) // next(fitting, 1))
        columns = -(-len(labels) // rows)
        while columns > 1 and sum(map(max, np.array_split(widths, columns))) > self._key_room:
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
        self._key_height = self._legend.get_window_extent().height / self._canvas.dpi + 0.5 * em()
