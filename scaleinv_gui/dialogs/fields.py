"""Fields of forms. Each reports only what the user does, never what it is told to show."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QHBoxLayout, QLabel, QLineEdit, QWidget

from scaleinv.model.composition import AUTOMATIC, Limits
from scaleinv.model.label_numbers import typed_number
from scaleinv.model.options import Option

HISTORY_KEYS = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)


class Choice(QComboBox):
    def __init__(self, name: str, chosen: Callable[[Any], object]) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self._options: list[tuple[Any, str]] = []
        self.activated.connect(lambda place: chosen(self._options[place][0]))

    def display(self, options: Sequence[tuple[Any, str]], value: Any, otherwise: str = "") -> None:
        """A value that is not on offer is added to the list, so that no other seems to be chosen."""
        options = list(options)
        values = [option for option, _ in options]
        if value not in values:
            values, options = [*values, value], [*options, (value, otherwise or str(value))]
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([text for _, text in options])
        self.setCurrentIndex(values.index(value))


class Tick(QCheckBox):
    def __init__(self, name: str, text: str, tip: str, ticked: Callable[[bool], object]) -> None:
        super().__init__(text)
        self.setObjectName(name)
        self.setToolTip(tip)
        self.clicked.connect(lambda: ticked(self.isChecked()))


class Number(QDoubleSpinBox):
    def __init__(self, name: str, kind: type, option: Option, step: int, entered: Callable[[Any], object]) -> None:
        super().__init__(decimals=0 if kind is int else 1, singleStep=step)
        self.setObjectName(name)
        self.setToolTip(option.help)
        self.setRange(*option.limits or (0, inf))
        self.setSpecialValueText(option.empty)
        self.setKeyboardTracking(False)
        self.valueChanged.connect(lambda value: entered(kind(value)))

    def display(self, value: float) -> None:
        # A project that was edited by hand may hold a number too large for Qt.
        value = min(max(value, self.minimum()), self.maximum())
        if value != self.value():  # a preview may arrive while the user types
            with QSignalBlocker(self):
                self.setValue(value)


class Line(QLineEdit):
    def __init__(self, name: str, entered: Callable[[str], object], empty: str = "") -> None:
        super().__init__(placeholderText=empty)
        self.setObjectName(name)
        self._entered = entered
        self.editingFinished.connect(self.commit)

    def event(self, event: QEvent) -> bool:
        # Once its text is entered, undoing is the document's business.
        entered = event.type() == QEvent.Type.ShortcutOverride and not self.isModified()
        if entered and isinstance(event, QKeyEvent) and any(map(event.matches, HISTORY_KEYS)):
            return False
        return super().event(event)

    def commit(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._entered(self.text())

    def display(self, text: str) -> None:
        if not self.isModified() and text != self.text():  # a preview may arrive while the user types
            self.setText(text)
            self.setCursorPosition(0)


class Range(QWidget):
    """Two numbers, either of which may be left to the data."""

    def __init__(self, name: str, entered: Callable[[Limits], object], refused: Callable[[str], object]) -> None:
        super().__init__()
        self._entered, self._refused, self._limits = entered, refused, AUTOMATIC
        self._lines = [Line(f"{name}_{end}", self._on_entered, "auto") for end in ("from", "to")]
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self._lines[0], QLabel("to"), self._lines[1]):
            layout.addWidget(widget)

    def display(self, limits: Limits) -> None:
        self._limits = limits
        for line, end in zip(self._lines, limits, strict=True):
            line.display("" if end is None else f"{end:.12g}")

    def _on_entered(self, text: str) -> None:
        texts = (line.text().strip() for line in self._lines)
        try:
            low, high = (typed_number(one) if one else None for one in texts)
        except ValueError as error:
            self._refused(f"a limit must be a number, or left empty: {error}")
        else:
            self._entered((low, high))
        self.display(self._limits)
