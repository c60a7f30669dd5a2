"""A grid of panes that follows a figure's description, reusing its widgets from one result to the next."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from scaleinv.figure import Pane, Picture, Plot
from scaleinv_gui.canvas.pane import PaneWidget
from scaleinv_gui.canvas.picture import PictureWidget
from scaleinv_gui.canvas.plot import PlotWidget
from scaleinv_gui.canvas.raster import Drawing

GAP = 4


class FigureWidget(QWidget):
    requested = Signal(object)
    pointed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.drawing: Drawing | None = None
        self.panes: list[PaneWidget] = []
        self._pool: dict[tuple[int, str], PaneWidget] = {}

    def display(self, drawing: Drawing) -> None:
        self.drawing = drawing
        panes = [self._widget(place, pane) for place, pane in enumerate(drawing.figure.panes)]
        for unused in set(self.panes) - set(panes):
            unused.hide()
        self.panes = panes
        self._arrange()
        for widget, pane in zip(panes, drawing.figure.panes, strict=True):
            if isinstance(widget, PictureWidget) and isinstance(pane, Picture):
                widget.display(pane, drawing.pyramids[id(pane.values)])
            elif isinstance(widget, PlotWidget) and isinstance(pane, Picture):
                widget.display_picture(pane)
            elif isinstance(widget, PlotWidget) and isinstance(pane, Plot):
                widget.display(pane)
            widget.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _widget(self, place: int, pane: Pane) -> PaneWidget:
        kind = "map" if isinstance(pane, Picture) and pane.axes else type(pane).__name__
        if (place, kind) not in self._pool:
            widget = PictureWidget() if kind == "Picture" else PlotWidget()
            widget.setParent(self)
            widget.requested.connect(self.requested)
            widget.pointed.connect(self.pointed)
            if isinstance(widget, PictureWidget):
                widget.zoomed.connect(self._share_zoom)
            self._pool[place, kind] = widget
        return self._pool[place, kind]

    def _arrange(self) -> None:
        if self.drawing is None:
            return
        figure = self.drawing.figure
        width, height = (self.width() + GAP) / len(figure.rows[0]), (self.height() + GAP) / len(figure.rows)
        for widget, (row, column, down, across) in zip(self.panes, figure.places(), strict=True):
            area = QRectF(column * width, row * height, across * width - GAP, down * height - GAP)
            widget.setGeometry(area.toRect())

    def _share_zoom(self, rectangle: QRectF | None) -> None:
        pictures = [(w, w.picture.link) for w in self.panes if isinstance(w, PictureWidget) and w.picture]
        link = next((link for widget, link in pictures if widget is self.sender()), "")
        for widget, other in pictures:
            if link and other == link:
                widget.zoom_to(rectangle)
