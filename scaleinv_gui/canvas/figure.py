"""A grid of panes that follows a figure's description, reusing its widgets from one result to the next."""

from time import perf_counter

from PySide6.QtCore import QPoint, QRectF, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from scaleinv.figures.description import Figure, Pane, Picture, Plot
from scaleinv_gui.canvas.base import PaneWidget
from scaleinv_gui.canvas.picture import PictureWidget
from scaleinv_gui.canvas.plot import PlotWidget
from scaleinv_gui.canvas.raster import Drawing
from scaleinv_gui.canvas.table import TableWidget

GAP = 4
SLICE_SECONDS = 0.006


class FigureWidget(QWidget):
    requested = Signal(object)
    pointed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.drawing: Drawing | None = None
        self.panes: list[PaneWidget] = []
        self._pool: dict[tuple[int, str], PaneWidget] = {}
        self._to_do: list[int] = []
        self._timer = QTimer(self, singleShot=True, interval=3)
        self._timer.timeout.connect(self._continue)

    @property
    def complete(self) -> bool:
        return not self._to_do

    def display(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self._to_do = list(range(len(drawing.figure.panes)))
        for unused in self.panes[len(self._to_do) :]:
            unused.hide()
        del self.panes[len(self._to_do) :]
        self._continue()

    def pane_at(self, point: QPoint) -> Pane | None:
        """Under a point of the screen."""
        panes = self.drawing.figure.panes if self.drawing else ()
        hit = (pane for pane, w in zip(panes, self.panes, strict=False) if w.rect().contains(w.mapFromGlobal(point)))
        return next(hit, None)

    def clear(self) -> None:
        self.drawing, self._to_do = None, []

    def resizeEvent(self, event: QResizeEvent) -> None:
        for place, widget in enumerate(self.panes):
            self._put_in_place(place, widget)

    def _continue(self) -> None:
        """Fill panes for a few milliseconds, then let other events in: building many takes a while."""
        deadline = perf_counter() + SLICE_SECONDS
        while self._to_do and perf_counter() < deadline:
            self._fill(self._to_do.pop(0))
        if self._to_do:
            self._timer.start()

    def _fill(self, place: int) -> None:
        assert self.drawing is not None
        pane = self.drawing.figure.panes[place]
        widget = self._widget(place, pane)
        if place < len(self.panes) and self.panes[place] is not widget:
            self.panes[place].hide()
        self.panes[place : place + 1] = [widget]
        self._put_in_place(place, widget)
        if isinstance(widget, PictureWidget) and isinstance(pane, Picture):
            widget.display(pane, self.drawing.pyramids[id(pane.values)], _borrows_bar(self.drawing.figure, place))
        elif isinstance(widget, PlotWidget) and isinstance(pane, Picture):
            widget.display_picture(pane)
        else:
            widget.display(pane)  # type: ignore[attr-defined]
        if widget.isHidden():
            widget.show()

    def _widget(self, place: int, pane: Pane) -> PaneWidget:
        kind = "map" if isinstance(pane, Picture) and pane.axes else type(pane).__name__
        if (place, kind) not in self._pool:
            widget = {"Picture": PictureWidget, "Table": TableWidget}.get(kind, PlotWidget)()
            widget.setParent(self)
            widget.requested.connect(self.requested)
            widget.pointed.connect(self.pointed)
            if isinstance(widget, PictureWidget):
                widget.zoomed.connect(self._share_zoom)
            self._pool[place, kind] = widget
        return self._pool[place, kind]

    def _put_in_place(self, place: int, widget: PaneWidget) -> None:
        if self.drawing is None:
            return
        figure = self.drawing.figure
        width, height = (self.width() + GAP) / len(figure.rows[0]), (self.height() + GAP) / len(figure.rows)
        row, column, down, across = figure.places[place]
        widget.setGeometry(QRectF(column * width, row * height, across * width - GAP, down * height - GAP).toRect())

    def _share_zoom(self, rectangle: QRectF | None) -> None:
        pictures = [(w, w.picture.link) for w in self.panes if isinstance(w, PictureWidget) and w.picture]
        link = next((link for widget, link in pictures if widget is self.sender()), "")
        for widget, other in pictures:
            if link and other == link:
                widget.zoom_to(rectangle)


def _borrows_bar(figure: Figure, place: int) -> bool:
    """Whether the next pane in its row has the same colour bar."""
    pair = figure.panes[place : place + 2]
    colourings = [pane.colouring for pane in pair if isinstance(pane, Picture)]
    if len(colourings) < 2 or colourings[0] != colourings[1]:
        return False
    first, second = figure.places[place : place + 2]
    return first[0] == second[0]


def words_of(pane: Pane | None) -> str:
    """All the text on it."""
    if isinstance(pane, Plot):
        marks = [curve.label for curve in pane.curves] + [span.label for span in pane.spans]
        return " ".join([pane.title, pane.x.label, pane.y.label, *marks])
    if isinstance(pane, Picture):
        return " ".join([pane.title, pane.quantity, *(axis.label for axis in pane.axes or ())])
    cells = (cell for row in pane.rows[:20] for cell in row if isinstance(cell, str)) if pane else ()
    return " ".join([*pane.columns, *cells]) if pane else ""
