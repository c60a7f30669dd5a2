"""One plot of a panel, with its sentence and a few controls, for showing in large type."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLayout, QSlider, QVBoxLayout, QWidget

from scaleinv.features.contract import Panel
from scaleinv.figures.description import Figure, Picture
from scaleinv_gui.canvas.raster import Drawing
from scaleinv_gui.docks.live_figure import LiveFigure
from scaleinv_gui.state.session import Session

# A slide is this many lines of type high, or this many wide if that makes the type smaller.
LINES_DOWN, LINES_ACROSS = 34, 58
# Fusion's handles and tick boxes do not grow with the type.
LARGE_SLIDER = """
QSlider {{ min-height: {side}px; margin: 0 {reach}px }}
QSlider::groove {{ height: {groove}px; background: palette(mid) }}
QSlider::handle {{ width: {side}px; margin: -{reach}px 0; border-radius: {reach}px; background: palette(highlight) }}
"""
LARGE_TICK_BOX = """
QCheckBox {{ font-size: {points}pt }}
QCheckBox::indicator {{ width: {side}px; height: {side}px; border: 2px solid palette(text); border-radius: 3px }}
QCheckBox::indicator:checked {{ background: palette(highlight) }}
"""


def pages(figure: Figure) -> list[list[int]]:
    """The places of its panes: each plot or table with the picture just before it, then other pictures in pairs."""
    pictures = [place for place, pane in enumerate(figure.panes) if isinstance(pane, Picture) and not pane.axes]
    plots = [place for place in range(len(figure.panes)) if place not in pictures]
    others = [place for place in pictures if place + 1 not in plots]
    with_plots = [[place - 1, place] if place - 1 in pictures else [place] for place in plots]
    return with_plots + [others[start : start + 2] for start in range(0, len(others), 2)]


class Slide(LiveFigure):
    displayed = Signal()

    def __init__(self, session: Session, panel: Panel[Any], channel: str, controls: Sequence[QWidget]) -> None:
        super().__init__(session, panel, channel)
        self.page, self._controls = 0, controls
        self._whole: Drawing | None = None
        self._tools = QHBoxLayout()
        self._tools.setSpacing(30)
        for control in controls:
            self._tools.addWidget(control, 2 if control.findChild(QSlider) else 0)
        self._tools.addStretch(1)
        self._tools.addWidget(self.badge)
        # A hidden badge keeps its room, or the sliders would move under the hand.
        policy = self.badge.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        policy.setHorizontalPolicy(policy.Policy.Ignored)
        self.badge.setSizePolicy(policy)
        self._tools.setStretchFactor(self.badge, 1)
        self.column = QVBoxLayout(self)
        self.column.addWidget(self.answer)
        self.column.addWidget(self.canvas, 1)
        self.column.addWidget(self.message, 1)
        self.column.addWidget(self.start, 1, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.column.addLayout(self._tools)

    @property
    def page_count(self) -> int:
        return len(pages(self._whole.figure)) if self._whole else 1

    def take_keyboard(self) -> None:
        first = self._controls[0] if self._controls else self
        (first.findChild(QSlider) or first).setFocus()

    def turn(self, by: int) -> None:
        self.page = (self.page + by) % self.page_count
        if self._whole and self.canvas.drawing:
            self.canvas.display(replace(self._whole, figure=self._part(self._whole.figure)))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            side = self.fontMetrics().ascent()
            for slider in self.findChildren(QSlider):
                slider.setStyleSheet(LARGE_SLIDER.format(side=side, groove=side - 2 * (side // 3), reach=side // 3))
            for box in self.findChildren(QCheckBox):
                box.setStyleSheet(LARGE_TICK_BOX.format(side=side, points=self.font().pointSizeF()))

    def _part(self, figure: Figure) -> Figure:
        found = pages(figure)
        places = found[min(self.page, len(found) - 1)]
        return replace(figure, panes=[figure.panes[place] for place in places], layout=())

    def _display(self, drawing: Drawing) -> None:
        self._whole = drawing
        super()._display(replace(drawing, figure=self._part(drawing.figure)))
        self.displayed.emit()


class Screen(QWidget):
    """A window for slides, whose type grows with it."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(title)
        self.setMinimumSize(700, 450)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.column = QVBoxLayout(self)
        # Otherwise larger type would ask for a larger window, and so for larger type.
        self.column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)

    def resizeEvent(self, event: QEvent) -> None:
        font, dots = self.font(), min(self.height() / LINES_DOWN, self.width() / LINES_ACROSS)
        font.setPointSize(round(dots * 72 / self.logicalDpiY()))
        self.setFont(font)
