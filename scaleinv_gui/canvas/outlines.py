"""The outlines on a picture with their names, as one item, so that thousands cost little more than one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QTransform

from scaleinv.figures.description import COLOURS, Outline, Strokes
from scaleinv_gui.canvas.base import enlargement

MOST_NAMES = 300
# Qt draws wide or smooth lines many times more slowly.
MOST_SMOOTH_POINTS = 3000


class OutlinesItem(pg.GraphicsObject):
    def __init__(self) -> None:
        super().__init__()
        self._strokes: Sequence[Strokes] = ()
        self._area = QRectF()
        self._paths: tuple[Any, list[QPainterPath]] = (None, [])
        self._sketch: Outline | None = None
        self._closed = True

    def display(self, strokes: Sequence[Strokes], area: QRectF) -> None:
        if not (strokes or self._strokes) and area == self._area:
            return  # an update would have the picture under it painted again
        self.prepareGeometryChange()
        self._strokes, self._area, self._paths = strokes, area, (None, [])
        self.update()

    def sketch(self, outline: Outline | None, closed: bool = True) -> None:
        """What the user is in the middle of drawing."""
        self._sketch, self._closed = outline, closed
        self.update()

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_screen, screen = painter.worldTransform(), QRectF(painter.window())
        painter.setWorldTransform(QTransform())
        scale, offset = np.array([to_screen.m11(), to_screen.m22()]), np.array([to_screen.dx(), to_screen.dy()])
        if self._paths[0] != (to_screen, screen):
            self._paths = (to_screen, screen), [_path(one, scale, offset, screen) for one in self._strokes]
        for strokes, path in zip(self._strokes, self._paths[1], strict=True):
            few = path.elementCount() < MOST_SMOOTH_POINTS
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, few)
            width = 3 if strokes.marked else 1.5 if few else 1
            painter.setPen(pg.mkPen(COLOURS[strokes.series], width=width * enlargement(self.getViewWidget())))
            painter.drawPath(path)
        for strokes in self._strokes:
            _write_names(painter, strokes, strokes.boxes * scale + offset, screen)
        if self._sketch:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pg.mkPen(COLOURS[self._sketch.series], width=2))
            for ring in self._sketch.rings:
                points = [QPointF(x, y) for x, y in np.asarray(ring) * scale + offset]
                painter.drawPolyline(points + points[: self._closed])
                if not self._closed:
                    painter.drawEllipse(points[0], 4, 4)


def _path(strokes: Strokes, scale: np.ndarray, offset: np.ndarray, screen: QRectF) -> QPainterPath:
    """Without what is off the screen, or too fine to see."""
    points = strokes.points
    if len(points) > MOST_SMOOTH_POINTS:
        points = points[np.repeat(_on_screen(strokes.boxes * scale + offset, screen), strokes.counts)]
    points = points * scale + offset
    if len(points) > MOST_SMOOTH_POINTS:
        points = np.rint(points)
        points = points[np.append(True, (points[1:] != points[:-1]).any(axis=1))]
    return pg.arrayToQPath(*points.T, connect="finite") if len(points) else QPainterPath()


def _on_screen(boxes: np.ndarray, screen: QRectF) -> np.ndarray:
    return np.asarray(((boxes[:, 1] > 0) & (boxes[:, 0] < (screen.width(), screen.height()))).all(axis=1))


def _write_names(painter: QPainter, strokes: Strokes, boxes: np.ndarray, screen: QRectF) -> None:
    """Of the marked outline, and of the others where they fit."""
    metrics, sizes = painter.fontMetrics(), boxes[:, 1] - boxes[:, 0]
    lines = 3 if len(boxes) > MOST_NAMES / 3 else 1  # among many, names would hide the outlines
    roomy = _on_screen(boxes, screen) & (strokes.marked | (sizes.min(axis=1) > lines * metrics.height()))
    for place in np.flatnonzero(roomy)[:MOST_NAMES]:
        name = metrics.elidedText(strokes.names[place], Qt.TextElideMode.ElideRight, int(screen.width() / 2))
        label = QRectF(0, 0, metrics.horizontalAdvance(name) + 4, metrics.height())
        if name and (strokes.marked or label.width() < sizes[place, 0]):
            label.moveCenter(QPointF(*boxes[place].mean(axis=0)))
            if label.width() >= sizes[place, 0]:  # it would hide its region
                label.moveTop(boxes[place, 1, 1] + 2)
            label.moveLeft(min(max(label.left(), 0), screen.width() - label.width()))
            label.moveTop(min(max(label.top(), 0), screen.height() - label.height()))
            painter.fillRect(label, QColor(0, 0, 0, 150))
            painter.setPen(QColor(COLOURS[strokes.series] if strokes.marked else "white"))
            painter.drawText(label, Qt.AlignmentFlag.AlignCenter, name)
