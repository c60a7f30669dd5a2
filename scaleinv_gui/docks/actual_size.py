"""A stimulus with one of its pixels on each of the screen's."""

from PySide6.QtCore import QPoint, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QWidget


class _Pixels(QWidget):
    image = QImage()

    def paintEvent(self, event: QPaintEvent) -> None:
        # The ratio is asked each time, since the window may have moved to another screen.
        size = QSizeF(self.image.size()) / self.devicePixelRatioF()
        if self.size() != (needed := QRectF(QPoint(), size).toAlignedRect().size()):
            self.resize(needed)
        with QPainter(self) as painter:
            painter.drawImage(QRectF(QPoint(), size), self.image)


class ActualSize(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.pixels = _Pixels()
        self.setWidget(self.pixels)

    def display(self, image: QImage) -> None:
        self.pixels.image = image
        self.pixels.resize(image.size() / self.devicePixelRatioF())
        self.pixels.update()
