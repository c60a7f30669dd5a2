"""Small widgets that docks and dialogs share."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QPushButton, QToolButton, QWidget


def row(*widgets: QWidget) -> QWidget:
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for widget in widgets:
        layout.addWidget(widget)
    return holder


def button(text: str, tip: str, run: Callable[[], object], name: str = "") -> QToolButton:
    widget = QToolButton()
    widget.setText(text)
    widget.setToolTip(tip)
    widget.setObjectName(name)
    widget.clicked.connect(lambda: run())
    return widget


def combo_box(options: Mapping[str, Any]) -> QComboBox:
    """Each text with its value as the item's data."""
    box = QComboBox()
    for text, value in options.items():
        box.addItem(text, value)
    return box


def plain_label(text: str = "", wrap: bool = True) -> QLabel:
    """A label that never reads its text as HTML, whatever a file is called."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    return label


def emphasised(font: QFont, factor: float) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setWeight(QFont.Weight.DemiBold)
    return font


def push(text: str, run: Callable[[], object] = lambda: None, tip: str = "") -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    widget.setToolTip(tip)
    widget.clicked.connect(lambda: run())
    return widget


def menu_text(text: str) -> str:
    return text.replace("&", "&&")
