"""Curves, bands and shaded ranges on labelled axes; also pictures that have axes.

Logarithms are taken here, for every kind of item alike: pyqtgraph's own log mode skips some.
"""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel

from scaleinv.figures.description import Axis, Curve, Picture, Plot, log_ticks, tick_text
from scaleinv.maths.arrays import Array
from scaleinv_gui.canvas.base import ColourBar, PaneWidget, enlargement
from scaleinv_gui.canvas.marks import Marks, Placed
from scaleinv_gui.canvas.raster import indexed

GLYPHS = "●■▲◆▼★✚⬢"
PICK_DISTANCE = 12
MOST_IN_LEGEND = 12


def placed(values: Any, axis: Axis) -> Array:
    """Where values go along an axis; NaN for those that a log axis cannot show."""
    values = np.asarray(values, float)
    return np.log10(np.where(values > 0, values, np.nan)) if axis.log else values


def unplaced(position: float, axis: Axis) -> float:
    return 10.0 ** min(max(position, -300), 300) if axis.log else position


class _Ruler(pg.AxisItem):
    axis = Axis("")
    enlargement = 1.0

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        most = max(3, int(size / self.enlargement / (44 if self.orientation == "bottom" else 26)))
        if self.axis.ticks:
            ticks = list(self.axis.ticks)[:: 1 + len(self.axis.ticks) // (2 * most)]
        elif self.axis.log:
            ticks = log_ticks(unplaced(low, self.axis), unplaced(high, self.axis), most)
        else:
            rough = max(high - low, 1e-12) / most
            steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
            # The longest round step that still leaves two ticks, since one gives no scale.
            fitting = steps[: np.searchsorted(steps, rough) + 1]
            step = max(s for s in fitting if np.floor(high / s) > np.ceil(low / s) or s == steps[0])
            ticks = list(np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step)
        return [(1.0, placed(ticks, self.axis).tolist())]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return self.axis.texts([unplaced(value, self.axis) for value in values])


class PlotWidget(PaneWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot("", Axis(""), Axis(""), [])
        # A bare layout of a box and two axes is built several times faster than a PlotItem.
        self.view = pg.GraphicsLayoutWidget()
        self.view.setBackground(None)
        self.view.ci.setContentsMargins(0, 6, 8, 0)
        self.view.ci.setSpacing(0)
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.box.disableAutoRange()
        self._rulers = [_Ruler(side, linkView=self.box, maxTickLength=3) for side in ("bottom", "left")]
        self.view.addItem(self._rulers[1], 0, 0)
        self.view.addItem(self.box, 0, 1)
        self.view.addItem(self._rulers[0], 1, 1)
        self.body.addWidget(self.view, 1)
        self._bar = ColourBar()
        self._bar.hide()
        self.body.addWidget(self._bar)
        self.legend = QLabel(wordWrap=True, alignment=Qt.AlignmentFlag.AlignCenter)
        self.legend.setContentsMargins(14, 0, 6, 0)
        self.column.addWidget(self.legend)
        self.marks = Marks()
        self.box.addItem(self.marks, ignoreBounds=True)
        self.spans: list[pg.LinearRegionItem] = []
        self._image: pg.ImageItem | None = None
        self.view.scene().sigMouseMoved.connect(self._on_moved)
        self.view.scene().sigMouseClicked.connect(self._on_clicked)

    def display(self, plot: Plot) -> None:
        self.plot = plot
        self.set_title(plot.title)
        self._show_spans()
        self._show_axes()
        self.marks.display([self._placed(curve) for curve in plot.curves], self.box.targetRect())
        self._show_legend()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and (
            self.plot.x.label or self.plot.labels
        ):
            self._show_axes()

    def display_picture(self, picture: Picture) -> None:
        assert picture.axes is not None
        self.display(Plot(picture.title, *picture.axes, [], square=picture.square))
        if self._image is None:
            self._image = pg.ImageItem()
            self.box.addItem(self._image, ignoreBounds=True)
        indices, colours = indexed(picture.values, picture)
        self._image.setImage(indices, autoLevels=False, levels=None, lut=colours)
        (left, right), (bottom, top) = (_limits([], axis) for axis in picture.axes)
        self._image.setRect(left, bottom, right - left, top - bottom)
        self._bar.describe(picture)
        self._bar.show()

    def _placed(self, curve: Curve) -> Placed:
        x, band = placed(curve.x, self.plot.x), curve.outline
        if curve.low is not None:
            low, high = placed(curve.low, self.plot.y), placed(curve.high, self.plot.y)
            if (real := np.isfinite(x + low + high)).any():
                band = np.r_[x[real], x[real][::-1]], np.r_[low[real], high[real][::-1]]
        return Placed(curve, x, placed(curve.y, self.plot.y), band)

    def _new_span(self) -> pg.LinearRegionItem:
        region = pg.LinearRegionItem(brush=(128, 128, 128, 45), hoverBrush=(128, 128, 128, 70))
        region.setZValue(-10)
        region.sigRegionChanged.connect(self._on_span_dragged)
        region.sigRegionChangeFinished.connect(self._show_spans)
        return region

    def _show_spans(self) -> None:
        while len(self.spans) < len(self.plot.spans):
            self.spans.append(self._new_span())
            self.box.addItem(self.spans[-1], ignoreBounds=True)
        for place, region in enumerate(self.spans):
            region.setVisible(place < len(self.plot.spans))
        for region, span in zip(self.spans, self.plot.spans, strict=False):
            if not (region.moving or any(line.moving for line in region.lines)):
                region.blockSignals(True)
                region.setRegion(placed([span.low, span.high], self.plot.x).tolist())
                region.blockSignals(False)
                region.setMovable(span.on_drag is not None)
                for line in region.lines:
                    line.setPen(pg.mkPen("#808080", width=2) if span.on_drag else pg.mkPen(None))

    def _on_span_dragged(self, region: pg.LinearRegionItem) -> None:
        if on_drag := self.plot.spans[self.spans.index(region)].on_drag:
            self.requested.emit(on_drag(*(unplaced(end, self.plot.x) for end in region.getRegion())))

    def _show_axes(self) -> None:
        plot, ink = self.plot, self.palette().color(QPalette.ColorRole.WindowText)
        xs = [curve.x for curve in plot.curves] + [[span.low, span.high] for span in plot.spans]
        xs += [c.x + side * c.x_margin for c in plot.curves if c.x_margin is not None for side in (-1, 1)]
        ys = [y for curve in plot.curves for y in (curve.y, curve.low, curve.high) if y is not None]
        self.box.setAspectLocked(plot.square)
        self.box.setRange(xRange=_limits(xs, plot.x), yRange=_limits(ys, plot.y), padding=0)
        factor = enlargement(self)
        self.view.ci.setContentsMargins(0, 6 * factor, 8 * factor, 2)
        self.marks.labels, self.marks.ink, self.marks.enlargement = plot.labels, ink, factor
        for ruler, axis in zip(self._rulers, (plot.x, plot.y), strict=True):
            ruler.setVisible(plot.framed)
            if ruler.axis != axis or ruler.pen().color() != ink or ruler.enlargement != factor:
                ruler.axis, ruler.enlargement = axis, factor
                ruler.label.setFont(self.font())
                ruler.label.document().setDocumentMargin(4 * factor)
                ruler.setStyle(tickFont=self.font(), tickLength=round(3 * factor), tickTextOffset=round(3 * factor))
                ruler.enableAutoSIPrefix(False)
                ruler.setPen(ink, width=factor)
                ruler.setTextPen(ink)
                ruler.setLabel(html.escape(axis.label), color=ink.name())

    def _show_legend(self) -> None:
        entries = [(_glyph(curve), curve.colour, curve.label) for curve in self.plot.curves if curve.label]
        entries += [("█", "#60808080", span.label) for span in self.plot.spans if span.label]
        if len(entries) > MOST_IN_LEGEND:
            entries[MOST_IN_LEGEND:] = [("", "", f"and {len(entries) - MOST_IN_LEGEND} more")]
        self.legend.setVisible(bool(entries))
        self.legend.setText(
            "&nbsp; ".join(
                f'<span style="color:{colour}">{glyph}</span>&nbsp;{html.escape(label).replace(" ", "&nbsp;")}'
                for glyph, colour, label in entries
            )
        )

    def _nearest(self, position: QPointF) -> tuple[int, int] | None:
        point, (across, down) = self.box.mapSceneToView(position), self.box.viewPixelSize()
        best, nearest = float(PICK_DISTANCE), None
        for index, curve in enumerate(self.plot.curves):
            x, y = placed(curve.x, self.plot.x), placed(curve.y, self.plot.y)
            distances = np.nan_to_num(np.hypot((x - point.x()) / across, (y - point.y()) / down), nan=np.inf)
            if len(distances) and distances.min() < best:
                best, nearest = distances.min(), (index, int(distances.argmin()))
        return nearest

    def _on_moved(self, position: QPointF) -> None:
        plot, point = self.plot, self.box.mapSceneToView(position)
        if not plot.framed:  # its coordinates are only those of the drawing
            return
        name, x, y = "", unplaced(point.x(), plot.x), unplaced(point.y(), plot.y)
        if nearest := self._nearest(position):
            curve, place = plot.curves[nearest[0]], nearest[1]
            name, x, y = curve.names[place] if curve.names else curve.label, curve.x[place], curve.y[place]
        self.pointed.emit(f"{name}  {plot.x.label} = {tick_text(x)}, {plot.y.label} = {tick_text(y)}".strip())

    def _on_clicked(self, event: Any) -> None:
        if self.plot.on_pick and (nearest := self._nearest(event.scenePos())):
            self.requested.emit(self.plot.on_pick(*nearest))


def _limits(arrays: Sequence[Any], axis: Axis) -> tuple[float, float]:
    if axis.limits:
        low, high = placed(axis.limits, axis)
        return low, high
    values = placed(np.concatenate([[np.nan], *arrays]), axis)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    margin = 0.05 * (high - low) if high - low > 1e-9 else 0.5
    return low - margin, high + margin


def _glyph(curve: Curve) -> str:
    return {"line": "━", "dashed": "╍", "ringed": "◯"}.get(curve.style) or GLYPHS[(curve.series or 0) % len(GLYPHS)]
