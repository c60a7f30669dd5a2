"""What every kind of pane has: a title, and ways to report what the user does."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QApplication, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from scaleinv.figures.description import Picture, tick_texts
from scaleinv_gui.widgets import plain_label


def enlargement(widget: QWidget) -> float:
    """How much larger than usual its type is. Lines, markers and margins grow with it."""
    return widget.font().pointSizeF() / QApplication.font().pointSizeF()


class PaneWidget(QWidget):
    requested = Signal(object)  # a Response: an edit, or a panel to reveal
    pointed = Signal(str)  # the value under the cursor

    def __init__(self) -> None:
        super().__init__()
        self.title = plain_label()
        self.title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.body = QHBoxLayout()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(1)
        self.column.addWidget(self.title)
        self.column.addLayout(self.body, 1)
        # The grid shares out the space; no pane's content may push its neighbours aside.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def hasHeightForWidth(self) -> bool:
        return False

    def set_title(self, text: str) -> None:
        self.title.setText(text)
        self.title.setVisible(bool(text))


def paint_colour_bar(painter: QPainter, area: QRectF, picture: Picture) -> None:
    """An upright bar that fills `area`, with its limits above and below and its quantity along it."""
    line = painter.fontMetrics().height()
    colours = picture.key_colours[::-1].tobytes()
    bar = QRectF(area.left() + 4, area.top() + line, 7, area.height() - 2 * line)
    painter.drawImage(bar, QImage(colours, 1, 256, 3, QImage.Format.Format_RGB888))
    ends, room = tick_texts([float(f"{limit:.2g}") for limit in picture.limits], aligned=False), area.width() - 2
    # Long numbers are drawn narrower, since a wider bar would move the picture whenever its limits change.
    squeeze = min(room / max(map(painter.fontMetrics().horizontalAdvance, ends)), 1)
    painter.save()
    painter.setTransform(QTransform().translate(area.left() + 2, area.top()).scale(squeeze, 1), True)
    for text, edge in zip(ends, (Qt.AlignmentFlag.AlignBottom, Qt.AlignmentFlag.AlignTop), strict=True):
        painter.drawText(QRectF(0, 0, room / squeeze + 1, area.height()), edge, text)
    painter.restore()
    painter.setTransform(QTransform().translate(bar.right() + 2, bar.bottom()).rotate(-90), True)
    text = painter.fontMetrics().elidedText(picture.quantity, Qt.TextElideMode.ElideRight, int(bar.height()))
    painter.drawText(QRectF(0, 0, bar.height(), line), Qt.AlignmentFlag.AlignCenter, text)


class ColourBar(QWidget):
    WIDTH = 40

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._picture: Picture | None = None
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QSize(round(self.WIDTH * enlargement(self)), 100)

    def describe(self, picture: Picture | None) -> None:
        """With none it is blank, and keeps its room so that like pictures stay the same size."""
        before, self._picture = self._picture, picture
        if (before and before.colouring) != (picture and picture.colouring):
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture:
            with QPainter(self) as painter:
                font, factor = QApplication.font(), enlargement(self)
                font.setPointSizeF(font.pointSizeF() * 0.85)
                painter.setFont(font)
                painter.scale(factor, factor)
                paint_colour_bar(painter, QRectF(0, 0, self.width() / factor, self.height() / factor), self._picture)
