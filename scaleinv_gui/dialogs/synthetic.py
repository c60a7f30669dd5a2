"""The dialog that makes synthetic images. The set follows its controls at once."""

from typing import Any, TypeVar

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from scaleinv.maths.images.synthetic import BASES, KINDS, LIMITS, PARAMETERS, SIDES, Recipe
from scaleinv.model.opening import synthetic_entries
from scaleinv.model.sample import Entry
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import combo_box, plain_label

Box = TypeVar("Box", QSpinBox, QDoubleSpinBox)
NUMBER_LABELS = {
    "hurst": ("Hurst H", "Higher is smoother; τₚ = Hp."),
    "c1": ("c₁", "The most common local exponent."),
    "c2": ("c₂", "How much the exponent varies from place to place; 0 is a single fractal."),
    "gamma": ("γ", "The exponent of the most singular points."),
    "beta": ("β", "The factor by which each random event shrinks a coefficient."),
    "dimension": ("D∞", "The dimension of the most singular set; 1 for lines."),
}


class SyntheticDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Synthetic images")
        self._session = session
        self._made: list[Entry] = []
        self._before, self._were_examples = session.document, False
        self._form = QFormLayout(self)
        self._form.setSizeConstraint(QFormLayout.SizeConstraint.SetFixedSize)
        self._form.addRow(plain_label("These replace the ticked images.\nYours stay in the list.", wrap=False))
        self.kind = self._choice("Kind", KINDS)
        self.numbers: dict[str, QDoubleSpinBox] = {}
        for name, (label, tip) in NUMBER_LABELS.items():
            low, high = LIMITS[name]
            box = QDoubleSpinBox(minimum=low, maximum=high, singleStep=0.01 if name == "c2" else 0.05)
            box.setToolTip(tip)
            box.setValue(getattr(Recipe(), name))
            self.numbers[name] = self._spinning(label, box)
        self.basis = self._choice("Built on", {basis: basis for basis in BASES})
        self.side = self._choice("Side", {side: f"{side} pixels" for side in SIDES}, SIDES.index(Recipe().side))
        self.count = self._spinning("Images", QSpinBox(minimum=1, maximum=1000, value=16))
        self.seed = self._spinning("First seed", QSpinBox(maximum=999_999))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.close)
        buttons.rejected.connect(self._take_back)
        self._form.addRow(buttons)

    def begin(self) -> None:
        """Start a new batch, which the controls then keep rewriting."""
        if not self.isVisible():
            self._made, self._before = [], self._session.document
            self._were_examples = self._session.showing_examples
        self.show()
        self._make()

    def _take_back(self) -> None:
        session = self._session
        if self._made and self._made[0] in session.document.entries:
            if self._were_examples:
                session.start_afresh(self._before, examples=True)
            else:
                session.show(self._before)
        self.close()

    def _choice(self, label: str, options: dict, current: int = 0) -> QComboBox:
        box = combo_box({text: value for value, text in options.items()})
        box.setCurrentIndex(current)
        box.currentIndexChanged.connect(self._make)
        self._form.addRow(label, box)
        return box

    def _spinning(self, label: str, box: Box) -> Box:
        box.setKeyboardTracking(False)
        box.valueChanged.connect(self._make)
        self._form.addRow(label, box)
        return box

    def _make(self) -> None:
        kind = self.kind.currentData()
        values: dict[str, Any] = {name: round(box.value(), 2) for name, box in self.numbers.items()}
        values["basis"] = self.basis.currentData()
        used = PARAMETERS.get(kind, ())
        for name, widget in {**self.numbers, "basis": self.basis}.items():
            self._form.setRowVisible(widget, name in used)
        recipe = Recipe(kind, self.side.currentData(), self.seed.value(), **{name: values[name] for name in used})
        made = synthetic_entries(recipe, self.count.value())
        # A tree of blocks shows its exact exponents only to the wavelet that built it.
        on_blocks = kind.endswith("gasket") or ("basis" in used and recipe.basis == "haar")
        self._session.use_synthetic(made, self._made, "haar" if on_blocks else None)
        self._made = made
