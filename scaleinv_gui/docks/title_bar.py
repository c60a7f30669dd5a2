"""A dock's title bar: its name, unless a tab has just given it, and the panel's buttons."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QToolButton, QWidget

from scaleinv_gui.widgets import plain_label

GRIP = "⋮⋮"


class TitleBar(QWidget):
    def __init__(self, title: str, buttons: Sequence[QToolButton]) -> None:
        super().__init__()
        self._title = title
        self.name = plain_label(title, wrap=False)
        self.name.setToolTip("Drag to move this panel, or double-click to float it")
        self.setAutoFillBackground(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(8, 0, 2, 0)
        self.row.setSpacing(0)
        self.row.addWidget(self.name)
        self.row.addSpacing(6)
        self.row.addStretch()
        for one in buttons:
            one.setAutoRaise(True)
            self.row.addWidget(one, 0, Qt.AlignmentFlag.AlignVCenter)

    def show_name(self, wanted: bool) -> None:
        self.name.setText(self._title if wanted else GRIP)
        self.name.setForegroundRole(QPalette.ColorRole.WindowText if wanted else QPalette.ColorRole.PlaceholderText)
        self.setBackgroundRole(QPalette.ColorRole.Window if wanted else QPalette.ColorRole.Base)

    def hold(self, sentence: QWidget) -> None:
        """In the place of the name."""
        self.row.insertWidget(2, sentence, 1)

    def sizeHint(self) -> QSize:
        """A dock asks only for this, so it must allow for a sentence that wraps."""
        if not self.row.hasHeightForWidth():
            return QSize(0, self.row.sizeHint().height())
        # Room for two lines keeps the figure still while the sentence changes.
        return QSize(0, max(self.row.heightForWidth(self.width()), 2 * self.fontMetrics().lineSpacing() + 4))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()
