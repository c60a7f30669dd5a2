"""A zoomable picture with movable guides and outlines."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from scaleinv.figures.description import COLOURS, Outline, Picture, tick_text
from scaleinv.maths.arrays import Array
from scaleinv.maths.scene.regions import ellipse_ring
from scaleinv_gui.canvas.base import ColourBar, PaneWidget
from scaleinv_gui.canvas.outlines import OutlinesItem
from scaleinv_gui.canvas.raster import indexed

# A picture smaller than this on screen is a thumbnail, and gives its colour bar's room to the image.
SMALLEST_WITH_BAR = 130
# A click this many dots from a polygon's first corner closes it.
CLOSING_DOTS = 8
SKETCH_SERIES = 4


class _Stage(QWidget):
    resized = Signal()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()


class _Box(pg.ViewBox):
    """A left drag pans, unless `marking` is set when it has `begun`."""

    begun = Signal(QPointF)
    dragged = Signal(QPointF, QPointF, bool)  # from, to, and whether it has ended
    marking = False

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        start = self.mapToView(event.buttonDownPos())
        if event.isStart():
            self.begun.emit(start)
        if not (self.marking and event.button() == Qt.MouseButton.LeftButton):
            return super().mouseDragEvent(event, axis)
        event.accept()
        self.dragged.emit(start, self.mapToView(event.pos()), event.isFinish())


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
        self.over = pg.ImageItem()
        self.box.addItem(self.over, ignoreBounds=True)
        self._over_values: Array | None = None
        self.guides: list[pg.InfiniteLine] = []
        self.outlines = OutlinesItem()
        self.box.addItem(self.outlines, ignoreBounds=True)
        self._carried: Outline | None = None
        self._corners: list[tuple[float, float]] = []  # of the polygon that is being drawn
        self._bar = ColourBar(self._stage)
        self._stage.resized.connect(self._arrange)
        self.box.sigRangeChangedManually.connect(self._on_zoomed)
        self.box.begun.connect(self._on_drag_begun)
        self.box.dragged.connect(self._on_dragged)
        self.view.scene().sigMouseClicked.connect(self._on_clicked)
        self.view.scene().sigMouseMoved.connect(self._on_moved)

    def display(self, picture: Picture, pyramid: list[Array], borrows_bar: bool) -> None:
        before = (self._bounds(), self.picture.aspect) if self.picture else None
        if self._corners and not (picture.on_polygon and self.picture and self.picture.values is picture.values):
            self._give_up_polygon()
        self.picture, self._pyramid = picture, pyramid
        self.set_title(picture.title)
        draws = picture.on_polygon or (picture.on_box and not picture.grab)
        self.view.viewport().setCursor(Qt.CursorShape.CrossCursor if draws else Qt.CursorShape.ArrowCursor)
        self._bar.describe(None if borrows_bar else picture.over or picture)
        if (self._bounds(), picture.aspect) != before:
            self._zoom = None
            self._arrange()
        self._show_visible_part()
        self._show_over(picture.over)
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
        named = (self.picture.over or self.picture).quantity
        wanted = self._bar.sizeHint().width()
        bar = wanted if min(width - wanted, height) >= SMALLEST_WITH_BAR and named else 0
        aspect = self.picture.aspect
        fitted = min(width - bar, height / aspect)
        across, down = max(int(fitted), 2), max(int(fitted * aspect), 2)
        self.box.setAspectLocked(ratio=bounds.height() / bounds.width() / aspect)  # not 1 if pixels are oblong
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
        shown = (id(values), top, left, part.shape, self.picture.colouring, self.picture.limits, self.picture.tint)
        self.view.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, per_dot > 0.7)
        self.image.setVisible(part.size > 0)
        if part.size and shown != self._shown[1:]:
            self._shown = (values, *shown)
            coloured = self.picture.in_colour(part, 2**level, top, left)
            pixels, colours = indexed(part, self.picture) if coloured is None else (coloured, None)
            self.image.setImage(pixels, autoLevels=False, levels=None, lut=colours)
            self.image.setRect(left * step, top * step, part.shape[1] * step, part.shape[0] * step)

    def _show_over(self, over: Picture | None) -> None:
        self.over.setVisible(over is not None)
        if over and over.values is not self._over_values:
            indices, colours = indexed(over.values, over)
            solid = np.where(np.arange(256) < 255, 255, 0).astype(np.uint8)
            self.over.setImage(indices, autoLevels=False, levels=None, lut=np.column_stack([colours, solid]))
            self.over.setRect(self._bounds())
        self._over_values = over.values if over else None
        self.over.setOpacity(over.opacity if over else 1)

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
        for place, line in enumerate(self.guides):
            line.setVisible(place < len(picture.guides))
        self.outlines.display(picture.strokes, bounds)

    def _on_guide_dragged(self, line: pg.InfiniteLine) -> None:
        if self.picture and (on_drag := self.picture.guides[self.guides.index(line)].on_drag):
            self.requested.emit(on_drag(float(line.value())))

    def _on_drag_begun(self, start: QPointF) -> None:
        picture = self.picture
        self._carried = picture.grab(start.x(), start.y()) if picture and picture.grab else None
        self.box.marking = bool(picture and picture.on_box and (self._carried or not picture.grab))

    def _on_dragged(self, start: QPointF, end: QPointF, ended: bool) -> None:
        x0, y0, x1, y1 = start.x(), start.y(), end.x(), end.y()
        if ended or not self.picture:
            self.outlines.sketch(None)
            if self.picture and self.picture.on_box:
                self.requested.emit(self.picture.on_box(x0, y0, x1, y1))
        elif self._carried:
            first, *more = (np.add(ring, (x1 - x0, y1 - y0)) for ring in self._carried.rings)
            self.outlines.sketch(replace(self._carried, corners=first, more=more, series=SKETCH_SERIES))
        else:
            bounds = self._bounds()
            box = np.clip([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], 0, (bounds.width(), bounds.height()))
            self.outlines.sketch(Outline(ellipse_ring(box) if self.picture.oval else box, SKETCH_SERIES))

    def _add_corner(self, point: QPointF, last: bool) -> None:
        assert self.picture and self.picture.on_polygon
        corners, corner = self._corners, (point.x(), point.y())
        reach = CLOSING_DOTS * self.box.viewRect().width() / self.view.width()
        if len(corners) >= 3 and (last or np.hypot(*np.subtract(corner, corners[0])) <= reach):
            self._give_up_polygon()
            self.requested.emit(self.picture.on_polygon(corners))
        elif not last:
            corners.append(corner)
            self.outlines.sketch(Outline(corners, SKETCH_SERIES), closed=False)

    def _give_up_polygon(self) -> None:
        self._corners = []
        self.outlines.sketch(None)

    def _on_zoomed(self) -> None:
        visible = self.box.viewRect()
        self.zoom_to(None if visible.width() >= self._bounds().width() * 0.999 else visible)
        self.zoomed.emit(self._zoom)

    def _on_clicked(self, event: Any) -> None:
        point = self.box.mapSceneToView(event.scenePos())
        if self._corners and event.button() == Qt.MouseButton.RightButton:
            self._give_up_polygon()
        elif self.picture and self.picture.on_polygon and (self._corners[1:] or not event.double()):
            if event.button() == Qt.MouseButton.LeftButton:
                self._add_corner(point, event.double())
        elif event.double():
            self._give_up_polygon()
            self.zoom_to(None)
            self.zoomed.emit(None)
        elif self.picture and self.picture.on_click and self._bounds().contains(point):
            self.requested.emit(self.picture.on_click(point.x(), point.y()))

    def _on_moved(self, position: QPointF) -> None:
        if self.picture is None:
            return
        point = self.box.mapSceneToView(position)
        if self._corners:
            self.outlines.sketch(Outline([*self._corners, (point.x(), point.y())], SKETCH_SERIES), closed=False)
        row, column = int(point.y() // self.picture.pixel), int(point.x() // self.picture.pixel)
        rows, columns = self.picture.values.shape
        if 0 <= row < rows and 0 <= column < columns:
            reading = tick_text(self.picture.values[row, column])
            self.pointed.emit(
                f"x = {int(point.x())}, y = {int(point.y())}: {self.picture.quantity or 'value'} = {reading}"
            )
            if self.picture.on_hover:
                self.requested.emit(self.picture.on_hover(point.x(), point.y()))
