"""The composer's form for the whole figure: its grid and its page."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QGroupBox

from scaleinv.figures.fonts import FONT
from scaleinv.model.composition import Composition
from scaleinv.model.options import Option, options_of, value_type
from scaleinv_gui.dialogs.fields import Choice, Line, Number, Tick

BETWEEN_TITLES = ";"
STEPS = {"width_mm": 5, "dpi": 50}


class PageForm(QGroupBox):
    edited = Signal(str, object)  # a field of the composition, and its value

    def __init__(self) -> None:
        super().__init__("Whole figure")
        self.fonts: Sequence[str] = [FONT]
        self._fields = {name: self._field(name, option) for name, option in options_of(Composition).items()}
        form = QFormLayout(self)
        form.setVerticalSpacing(4)
        for name, field in self._fields.items():
            if isinstance(field, Tick):
                form.addRow(field)
            else:
                form.addRow(options_of(Composition)[name].label, field)

    def display(self, composition: Composition) -> None:
        for name, field in self._fields.items():
            value = getattr(composition, name)
            if isinstance(field, Tick):
                field.setChecked(value)
            elif isinstance(field, Choice):
                field.display([(None if font == FONT else font, font) for font in self.fonts], value)
            elif isinstance(field, Line):
                field.display(f"{BETWEEN_TITLES} ".join(value))
            else:
                field.display(value)

    def _field(self, name: str, option: Option) -> Tick | Number | Choice | Line:
        kind, edited = value_type(Composition, name), partial(self.edited.emit, name)
        if kind is bool:
            return Tick(name, option.label, option.help, edited)
        if kind in (int, float):
            return Number(name, kind, option, STEPS.get(name, 1), edited)
        if name == "font":
            return Choice(name, edited)
        return Line(name, partial(self._on_titles, name), "first; second; …")

    def _on_titles(self, name: str, text: str) -> None:
        self.edited.emit(name, tuple(part.strip() for part in text.split(BETWEEN_TITLES)) if text.strip() else ())
