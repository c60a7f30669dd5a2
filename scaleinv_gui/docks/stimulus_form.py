"""The controls of a stimulus and of its display. Each kind shows only its own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QSlider,
    QSpinBox,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from scaleinv.features.stimuli.gamma_table import gamma_table
from scaleinv.features.stimuli.stimulus import DISPLAY, FROM_A_PHOTOGRAPH, Stimulus, exponent_for, hurst_for
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.model.document import moving
from scaleinv.model.options import options_of, value_type
from scaleinv_gui.dialogs.fields import Choice
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import push, row

# One notch of a slider, and where it ends if that is short of what can be typed.
STEPS = {"c2": 0.005, "angle": 1, "radius": 0.25, "stretch": 0.05, "display_gamma": 0.05, "aperture": 0.05}
SLIDER_ENDS = {"mean": (0.05, 0.95), "rms": (0.01, 0.6)}
# The unit, the decimals and the word for none, of each that is typed.
AMOUNTS = {
    "width": (" px", 0, "automatic"),
    "height": (" px", 0, "automatic"),
    "distance": (" cm", 1, ""),
    "pitch": (" mm", 3, ""),
    "band_low": (" c/°", 2, "coarsest"),
    "band_high": (" c/°", 2, "finest"),
}
# Two that share a row: its label, the word between them, the second, and its help.
PAIRS = {
    "width": ("Size", "×", "height", "Width and height. Type 0 for 512, or for as much as the photographs hold."),
    "distance": ("Distance", "pixel", "pitch", "From the eye to the display, and the width of one of its pixels."),
    "band_low": (
        "Band",
        "to",
        "band_high",
        "The frequencies to keep, in cycles per degree. Type 0 to leave an end open.",
    ),
}


class Number(QWidget):
    """A slider, and a box to type an exact value in."""

    def __init__(self, name: str, limits: tuple[float, float], changed: Callable[[float], object]) -> None:
        super().__init__()
        self._step = step = STEPS.get(name, 0.01)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(5)
        self.slider.setRange(*(round(end / step) for end in SLIDER_ENDS.get(name, limits)))
        self.box = QDoubleSpinBox(decimals=0 if step == 1 else 3, singleStep=step)
        self.box.setKeyboardTracking(False)
        self.box.setRange(max(limits[0], 0.001) if limits[0] > 0 else limits[0], limits[1])
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("−0.000") + 30)
        self.slider.valueChanged.connect(lambda notch: changed(round(notch * step, 3)))
        self.box.valueChanged.connect(changed)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for part in (self.slider, self.box):
            part.setAccessibleName(name)
            layout.addWidget(part)

    def display(self, value: float) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            self.slider.setValue(round(value / self._step))
            self.box.setValue(value)


class Amount(QDoubleSpinBox):
    """A typed number. If it has a word for `nothing`, that is what 0 means."""

    def __init__(self, name: str, changed: Callable[[Any], object], unit: str, decimals: int, nothing: str) -> None:
        super().__init__(decimals=decimals, suffix=unit, singleStep=0.01 if decimals > 2 else 1)
        least, most = options_of(Stimulus)[name].limits or (0, 0)
        self._changed, self._least = changed, least
        self.setRange(0 if nothing else least, most)
        self.setSpecialValueText(nothing)
        self.setKeyboardTracking(False)
        self.setAccessibleName(options_of(Stimulus)[name].label)
        self.setMinimumWidth(4 * self.fontMetrics().height())
        self.valueChanged.connect(self._entered)

    def _entered(self, value: float) -> None:
        value = value and max(value, self._least)
        self.display(value)
        self._changed((value if self.decimals() else int(value)) or None)

    def display(self, value: float | None) -> None:
        with QSignalBlocker(self):
            self.setValue(value or 0)


class StimulusForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._displayed: tuple[Stimulus, int] | None = None
        self.fields: dict[str, Any] = {}
        self._rows: dict[str, QWidget] = {}
        self.pages = QTabBar(expanding=True)
        for page in ("Image", "Display"):
            self.pages.addTab(page)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.pages)
        self._form = QFormLayout(verticalSpacing=4)
        layout.addLayout(self._form)
        for name in options_of(Stimulus):
            if name != "side":
                self.fields[name] = self._field(name)
                self.fields[name].setObjectName(f"stimulus_{name}")
        self.fields["exponent"] = Number("exponent", (0, 4), lambda value: self.change(hurst=hurst_for(value)))
        self._lay_out()
        self.pages.currentChanged.connect(lambda: self._display())
        session.changed.connect(self._display)
        self._display()

    def _field(self, name: str) -> QWidget:
        option, change = options_of(Stimulus)[name], partial(self._change_one, name)
        if name in AMOUNTS:
            return Amount(name, change, *AMOUNTS[name])
        if name == "gamma_table":
            return push("", self._choose_table)
        if value_type(Stimulus, name) is float and option.limits:
            return Number(name, option.limits, change)
        if name == "seed":
            field = QSpinBox(maximum=999_999_999)
            field.setKeyboardTracking(False)
            field.valueChanged.connect(change)
            return field
        return Choice(name, change)

    def _lay_out(self) -> None:
        for name, option in options_of(Stimulus).items():
            if name in PAIRS:
                label, between, second, tip = PAIRS[name]
                joint = QLabel(between)
                joint.setFixedWidth(joint.sizeHint().width())
                self._add(name, label, tip, row(self.fields[name], joint, self.fields[second]))
            elif name in self.fields and name not in [second for _, _, second, _ in PAIRS.values()]:
                self._add(name, option.label, option.help, self.fields[name])
            if name == "hurst":
                words = "The same as 2H + 2: power falls as 1/f to this. At 2, amplitude falls as 1/f."
                self._add("exponent", "Exponent", words, self.fields["exponent"])

    @property
    def stimulus(self) -> Stimulus:
        """With its side spelt out, unless it is the whole of a photograph."""
        chosen = self._session.document.controls_of(Stimulus)
        return chosen if chosen.side or chosen.kind in FROM_A_PHOTOGRAPH else replace(chosen, side=Recipe.side)

    def change(self, **values: Any) -> None:
        chosen = self._session.document.controls_of(Stimulus)
        if values.get("kind") in FROM_A_PHOTOGRAPH and chosen.kind not in FROM_A_PHOTOGRAPH:
            values["side"] = None
        if "width" in values or "height" in values:  # the other keeps any side that stood for both
            values = {"height": chosen.size[0], "width": chosen.size[1], "side": None} | values
        self._session.edit(moving(Stimulus, **values))

    def _change_one(self, name: str, value: Any) -> None:
        self.change(**{name: value})

    def _choose_table(self) -> None:
        """Or give it up. Its readings are kept in the project, so the file is not needed again."""
        if self.stimulus.gamma_table:
            self.change(gamma_table=())
        elif path := QFileDialog.getOpenFileName(self, "Grey levels and their measured luminance")[0]:
            chosen = partial(self._change_one, "gamma_table")
            self._session.jobs.submit(
                "gamma table", Job(lambda _: gamma_table(path), chosen, self._session.failed.emit)
            )

    def _add(self, name: str, label: str, tip: str, field: QWidget) -> None:
        self._rows[name] = field
        self._form.addRow(label, field)
        for widget in (field, self._form.labelForField(field)):
            widget.setToolTip(f"<p>{tip}</p>")

    def _display(self) -> None:
        stimulus, page = self.stimulus, self.pages.currentIndex()
        if (stimulus, page) == self._displayed:
            return
        self._displayed = stimulus, page
        height, width = stimulus.size
        values: dict[str, Any] = {**vars(stimulus), "height": height, "width": width}
        values["exponent"] = exponent_for(stimulus.hurst)
        for name, field in self.fields.items():
            if isinstance(field, Choice):
                field.display(list((options_of(Stimulus)[name].choices or {}).items()), values[name])
            elif isinstance(field, Number | Amount):
                field.display(values[name])
        with QSignalBlocker(self.fields["seed"]):
            self.fields["seed"].setValue(stimulus.seed)
        readings = len(stimulus.gamma_table)
        self.fields["gamma_table"].setText(
            f"Remove the table of {readings} levels" if readings else "Load a gamma table…"
        )
        idle = {"seed": not stimulus.is_random, "display_gamma": readings}
        used = {name for name in ("kind", *stimulus.choices) if not idle.get(name) and (name in DISPLAY) == bool(page)}
        for name, widget in self._rows.items():
            if self._form.isRowVisible(widget) != (wanted := ("hurst" if name == "exponent" else name) in used):
                self._form.setRowVisible(widget, wanted)
