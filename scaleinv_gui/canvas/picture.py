"""A zoomable picture with movable guides and outlines."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from scaleinv.figures.description import COLOURS, Picture, tick_text
from scaleinv.maths.arrays import Array
from scaleinv_gui.canvas.base import ColourBar, PaneWidget
from scaleinv_gui.canvas.raster import indexed

# A picture smaller than this on screen is a thumbnail, and gives its colour bar's room to the image.
SMALLEST_WITH_BAR = 130


class _Stage(QWidget):
    resized = Signal()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()


class _Box(pg.ViewBox):
    """A left drag pans, or marks out a rectangle while `marking`."""

    marked = Signal(QPointF, QPointF)
    marking = False

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if not (self.marking and event.button() == Qt.MouseButton.LeftButton):
            return super().mouseDragEvent(event, axis)
        event.accept()
        self.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            self.rbScaleBox.hide()
            self.marked.emit(self.mapToView(event.buttonDownPos()), self.mapToView(event.pos()))


class PictureWidget(PaneWidget):
    zoomed = Signal(object)  # the visible rectangle, or None for the whole picture

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self._pyramid: list[Array] = []
        self._zoom: QRectF | None = None
        self._shown: tuple[Any, ...] = ()
        self._stage = _Stage()
        self.body.addWidget(self._stage)
        self.view = pg.GraphicsView(self._stage, background=None)
        self.box = _Box(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
        self.view.setCentralItem(self.box)
        self.image = pg.ImageItem()
        self.box.addItem(self.image, ignoreBounds=True)
        self.guides: list[pg.InfiniteLine] = []
        self._outlines: list[pg.PlotCurveItem] = []
        self._bar = ColourBar(self._stage)
        self._stage.resized.connect(self._arrange)
        self.box.sigRangeChangedManually.connect(self._on_zoomed)
        self.box.marked.connect(self._on_marked)
        self.view.scene().sigMouseClicked.connect(self._on_clicked)
        self.view.scene().sigMouseMoved.connect(self._on_moved)

    def display(self, picture: Picture, pyramid: list[Array]) -> None:
        before = self._bounds() if self.picture else None
        self.picture, self._pyramid = picture, pyramid
        self.set_title(picture.title)
        self.box.marking = picture.on_box is not None
        self._bar.describe(picture)
        if self._bounds() != before:
            self._zoom = None
            self._arrange()
        self._show_visible_part()
        self._show_marks(picture)

    def zoom_to(self, rectangle: QRectF | None) -> None:
        self._zoom = rectangle
        self.box.setRange(rectangle or self._bounds(), padding=0)
        self._show_visible_part()

    def _bounds(self) -> QRectF:
        assert self.picture is not None
        rows, columns = self.picture.values.shape
        return QRectF(0, 0, columns * self.picture.pixel, rows * self.picture.pixel)

    def _arrange(self) -> None:
        """Give the view the picture's own proportions, so that the colour bar sits right beside it."""
        if self.picture is None:
            return
        bounds, width, height = self._bounds(), self._stage.width(), self._stage.height()
        bar = ColourBar.WIDTH if min(width - ColourBar.WIDTH, height) >= SMALLEST_WITH_BAR else 0
        scale = min((width - bar) / bounds.width(), height / bounds.height())
        across, down = max(int(bounds.width() * scale), 2), max(int(bounds.height() * scale), 2)
        area = QRect((width - bar - across) // 2, 0, across, down)
        self.view.setGeometry(area)
        self.box.setGeometry(QRectF(0, 0, across, down))
        self._bar.setGeometry(area.right() + 1, area.top(), bar, down)
        self._bar.setVisible(bar > 0)
        self.zoom_to(self._zoom)

    def _show_visible_part(self) -> None:
        assert self.picture is not None
        visible = self.box.viewRect()
        per_dot = visible.width() / self.picture.pixel / (self.view.width() * self.devicePixelRatioF())
        level = int(np.clip(np.log2(max(per_dot, 1)), 0, len(self._pyramid) - 1))
        values, step = self._pyramid[level], self.picture.pixel * 2**level
        top, left = (max(int(edge / step), 0) for edge in (visible.top(), visible.left()))
        bottom, right = (max(int(edge / step) + 2, 0) for edge in (visible.bottom(), visible.right()))
        part = values[top:bottom, left:right]
        shown = (id(values), top, left, part.shape, self.picture.limits, self.picture.palette)
        self.view.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, per_dot > 0.7)
        self.image.setVisible(part.size > 0)
        if part.size and shown != self._shown[1:]:
            self._shown = (values, *shown)
            indices, colours = indexed(part, self.picture)
            self.image.setImage(indices, autoLevels=False, levels=None, lut=colours)
            self.image.setRect(left * step, top * step, part.shape[1] * step, part.shape[0] * step)

    def _show_marks(self, picture: Picture) -> None:
        while len(self.guides) < len(picture.guides):
            line = pg.InfiniteLine(movable=True)
            line.sigDragged.connect(self._on_guide_dragged)
            self.box.addItem(line, ignoreBounds=True)
            self.guides.append(line)
        bounds = self._bounds()
        for line, guide in zip(self.guides, picture.guides, strict=False):
            if not line.moving:
                line.setAngle(90 if guide.axis == "x" else 0)
                line.setBounds((0, bounds.width() if guide.axis == "x" else bounds.height()))
                line.setPen(COLOURS[guide.series], width=2)
                line.setHoverPen(COLOURS[guide.series], width=4)
                line.setValue(guide.position)
        while len(self._outlines) < len(picture.outlines):
            self._outlines.append(pg.PlotCurveItem())
            self.box.addItem(self._outlines[-1], ignoreBounds=True)
        for item, outline in zip(self._outlines, picture.outlines, strict=False):
            x, y = np.transpose([*outline.corners, outline.corners[0]])
            item.setData(x, y, pen=pg.mkPen(COLOURS[outline.series], width=2))
        for items, marks in ((self.guides, picture.guides), (self._outlines, picture.outlines)):
            for place, item in enumerate(items):
                item.setVisible(place < len(marks))

    def _on_guide_dragged(self, line: pg.InfiniteLine) -> None:
        if self.picture and (on_drag := self.picture.guides[self.guides.index(line)].on_drag):
            self.requested.emit(on_drag(float(line.value())))

    def _on_marked(self, start: QPointF, end: QPointF) -> None:
        if self.picture and self.picture.on_box:
            self.requested.emit(self.picture.on_box(start.x(), start.y(), end.x(), end.y()))

    def _on_zoomed(self) -> None:
        visible = self.box.viewRect()
        self.zoom_to(None if visible.width() >= self._bounds().width() * 0.999 else visible)
        self.zoomed.emit(self._zoom)

    def _on_clicked(self, event: Any) -> None:
        point = self.box.mapSceneToView(event.scenePos())
        if event.double():
            self.zoom_to(None)
            self.zoomed.emit(None)
        elif self.picture and self.picture.on_click and self._bounds().contains(point):
            self.requested.emit(self.picture.on_click(point.x(), point.y()))

    def _on_moved(self, position: QPointF) -> None:
        if self.picture is None:
            return
        point = self.box.mapSceneToView(position)
        row, column = int(point.y() // self.picture.pixel), int(point.x() // self.picture.pixel)
        rows, columns = self.picture.values.shape
        if 0 <= row < rows and 0 <= column < columns:
            reading = tick_text(self.picture.values[row, column])
            self.pointed.emit(f"x = {int(point.x())}, y = {int(point.y())}: {self.picture.quantity} = {reading}")
