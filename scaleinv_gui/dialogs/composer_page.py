"""The composer's form for the whole figure: its grid and its page."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QGroupBox, QSpinBox

from scaleinv.figures import page
from scaleinv.figures.fonts import FONT
from scaleinv.model.composition import MOST_COLUMNS, Composition
from scaleinv_gui.dialogs.fields import Choice, Line, Tick

BETWEEN_TITLES = ";"
TICKS = {
    "share_axes": ("Share axes", "Plots with the same axis label get the same limits"),
    "share_bars": ("Share colour bars", "Pictures with the same label, colour map and limits get one bar"),
    "lettered": ("Letter the panes", "Mark them (a), (b) …"),
}
TITLES = {"column_titles": "Column titles", "row_titles": "Row titles"}


class PageForm(QGroupBox):
    edited = Signal(str, object)  # a field of the composition, and its value

    def __init__(self) -> None:
        super().__init__("Whole figure")
        self.fonts: Sequence[str] = [FONT]
        self._numbers: dict[str, Any] = {
            "columns": QSpinBox(maximum=MOST_COLUMNS),
            "width_mm": QDoubleSpinBox(decimals=1, singleStep=5, suffix=" mm"),
            "font_size": QDoubleSpinBox(decimals=1, suffix=" pt"),
            "dpi": QSpinBox(singleStep=50),
        }
        for name, ends in (("width_mm", page.WIDTHS_MM), ("font_size", page.FONT_SIZES), ("dpi", page.DPIS)):
            self._numbers[name].setRange(*ends)
        self._numbers["columns"].setSpecialValueText("to suit the width")
        self._numbers["width_mm"].setToolTip("A journal's single column is about 85 mm, and its double column 180")
        for name, box in self._numbers.items():
            box.setObjectName(name)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(partial(self.edited.emit, name))
        self._ticks = {name: Tick(name, *words, partial(self.edited.emit, name)) for name, words in TICKS.items()}
        self._titles = {name: Line(name, partial(self._on_titles, name), "first; second; …") for name in TITLES}
        self._font = Choice("font", partial(self.edited.emit, "font"))

        form = QFormLayout(self)
        form.setVerticalSpacing(4)
        form.addRow("Columns", self._numbers["columns"])
        for tick in self._ticks.values():
            form.addRow(tick)
        for name, label in TITLES.items():
            form.addRow(label, self._titles[name])
        form.addRow("Width", self._numbers["width_mm"])
        form.addRow("Font", self._font)
        form.addRow("Font size", self._numbers["font_size"])
        form.addRow("Dots per inch", self._numbers["dpi"])

    def display(self, composition: Composition) -> None:
        for name, box in self._numbers.items():
            # A project that was edited by hand may hold a number too large for Qt.
            value = min(max(getattr(composition, name), box.minimum()), box.maximum())
            if value != box.value():
                with QSignalBlocker(box):
                    box.setValue(value)
        for name, tick in self._ticks.items():
            tick.setChecked(getattr(composition, name))
        for name, line in self._titles.items():
            line.display(f"{BETWEEN_TITLES} ".join(getattr(composition, name)))
        self._font.display([(None if name == FONT else name, name) for name in self.fonts], composition.font)

    def _on_titles(self, name: str, text: str) -> None:
        self.edited.emit(name, tuple(part.strip() for part in text.split(BETWEEN_TITLES)) if text.strip() else ())
