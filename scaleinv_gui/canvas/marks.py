"""All of a plot's bands, lines and markers as one item: an item for each is several times slower to paint."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QApplication

from scaleinv.figures.description import Curve, Label
from scaleinv.maths.arrays import Array

SYMBOLS = ("o", "s", "t1", "d", "t", "star", "+", "h")
ALIGNMENTS = {
    "left": Qt.AlignmentFlag.AlignLeft,
    "center": Qt.AlignmentFlag.AlignHCenter,
    "right": Qt.AlignmentFlag.AlignRight,
}
MARKER, RING = 6.5, 14.0
# Past this many points, markers are plain dots.
MOST_SHAPED = 500


@dataclass(frozen=True, eq=False)
class Placed:
    """A curve in the view's own coordinates; a band is its outline, as (x, y)."""

    curve: Curve
    x: Array
    y: Array
    band: tuple[Array, Array] | None


@cache
def _marker(symbol: str, size: float) -> QPainterPath:
    return QTransform.fromScale(size, size).map(Symbols[symbol])


class Marks(pg.GraphicsObject):
    def __init__(self) -> None:
        super().__init__()
        self.curves: list[Placed] = []
        self._area = QRectF()
        self.labels: Sequence[Label] = ()
        self.ink = QColor()
        self.enlargement = 1.0  # of lines, markers and words

    def display(self, curves: list[Placed], area: QRectF) -> None:
        self.prepareGeometryChange()
        self.curves, self._area = curves, area
        self.update()

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_: Any) -> None:
        enlarging = QTransform.fromScale(self.enlargement, self.enlargement)
        to_screen = painter.worldTransform() * enlarging.inverted()[0]
        painter.setWorldTransform(enlarging)
        painter.setFont(QApplication.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

        def on_screen(x: Array, y: Array) -> tuple[Array, Array]:
            return x * to_screen.m11() + to_screen.dx(), y * to_screen.m22() + to_screen.dy()

        for placed in self.curves:
            if placed.band:
                tint = QColor(placed.curve.colour)
                tint.setAlpha(50)
                painter.fillPath(pg.arrayToQPath(*on_screen(*placed.band)), tint)
        for placed in self.curves:
            curve, colour = placed.curve, QColor(placed.curve.colour)
            x, y = on_screen(placed.x, placed.y)
            if curve.x_margin is not None:
                reach = np.nan_to_num(curve.x_margin) * to_screen.m11()
                ends = np.column_stack([x - reach, x + reach]).ravel()
                painter.strokePath(pg.arrayToQPath(ends, y.repeat(2), "pairs"), QPen(colour, 1))
            if curve.style in ("line", "dashed", "joined"):
                dashes = Qt.PenStyle.DashLine if curve.style == "dashed" else Qt.PenStyle.SolidLine
                painter.strokePath(pg.arrayToQPath(x, y, "finite"), QPen(colour, 1.5 if len(x) < 200 else 1, dashes))
            if curve.style == "grid":
                painter.strokePath(pg.arrayToQPath(x, y, "finite"), QPen(colour, 0.5))
            if curve.style == "specks":
                colour.setAlpha(90)
                painter.setPen(QPen(colour, 2.5))
                painter.drawPointsNp(x, y)  # type: ignore[arg-type]
            if curve.style in ("points", "joined", "ringed"):
                real = np.isfinite(x + y)
                _paint_markers(painter, curve, x[real], y[real])
        painter.setPen(self.ink)
        for label in self.labels:
            at = to_screen.map(QPointF(label.x, label.y))
            flags = ALIGNMENTS[label.align] | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
            painter.drawText(QRectF(at, at), flags, label.text)


def _paint_markers(painter: QPainter, curve: Curve, xs: Array, ys: Array) -> None:
    colour, ringed = QColor(curve.colour), curve.style == "ringed"
    if len(xs) > MOST_SHAPED and not ringed:
        painter.setPen(QPen(colour, 3))
        painter.drawPointsNp(xs, ys)  # type: ignore[arg-type]
        return
    shape = _marker("o", RING) if ringed else _marker(SYMBOLS[(curve.series or 0) % len(SYMBOLS)], MARKER)
    painter.setPen(QPen(colour, 2) if ringed else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if ringed else colour)
    for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
        painter.drawPath(shape.translated(x, y))
