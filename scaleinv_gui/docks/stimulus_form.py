"""The controls of a stimulus. Each kind shows only its own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QHBoxLayout, QSlider, QSpinBox, QWidget

from scaleinv.features.stimuli.stimulus import COMMON, FROM_A_PHOTOGRAPH, Stimulus, exponent_for, hurst_for
from scaleinv.maths.images.synthetic import SIDES, Recipe
from scaleinv.model.document import moving
from scaleinv.model.options import options_of, value_type
from scaleinv_gui.dialogs.fields import Choice
from scaleinv_gui.state.session import Session

# One notch of a slider, and where it ends if that is short of what can be typed.
STEPS = {"c2": 0.005, "angle": 1, "radius": 0.25, "stretch": 0.05, "display_gamma": 0.05}
SLIDER_ENDS = {"mean": (0.05, 0.95), "rms": (0.01, 0.6)}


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


class StimulusForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._displayed: Stimulus | None = None
        self.fields: dict[str, Any] = {}
        self._form = QFormLayout(self, verticalSpacing=4)
        self._form.setContentsMargins(0, 0, 0, 0)
        for name, option in options_of(Stimulus).items():
            change = partial(self._change_one, name)
            if value_type(Stimulus, name) is float and option.limits:
                field: QWidget = Number(name, option.limits, change)
            elif name == "seed":
                field = QSpinBox(maximum=999_999_999)
                field.setKeyboardTracking(False)
                field.valueChanged.connect(change)
            else:
                field = Choice(name, change)
            self._add(name, option.label, option.help, field)
            if name == "hurst":
                exponent = Number("exponent", (0, 4), lambda value: self.change(hurst=hurst_for(value)))
                words = "The same as 2H + 2: power falls as 1/f to this. At 2, amplitude falls as 1/f."
                self._add("exponent", "Exponent", words, exponent)
        session.changed.connect(self._display)
        self._display()

    @property
    def stimulus(self) -> Stimulus:
        """With its side spelt out, unless it is the whole of a photograph."""
        chosen = self._session.document.controls_of(Stimulus)
        return chosen if chosen.side or chosen.kind in FROM_A_PHOTOGRAPH else replace(chosen, side=Recipe.side)

    def change(self, **values: Any) -> None:
        chosen = self._session.document.controls_of(Stimulus)
        if values.get("kind") in FROM_A_PHOTOGRAPH and chosen.kind not in FROM_A_PHOTOGRAPH:
            values["side"] = None
        self._session.edit(moving(Stimulus, **values))

    def _change_one(self, name: str, value: Any) -> None:
        self.change(**{name: value})

    def _add(self, name: str, label: str, tip: str, field: QWidget) -> None:
        self.fields[name] = field
        field.setObjectName(f"stimulus_{name}")
        self._form.addRow(label, field)
        for widget in (field, self._form.labelForField(field)):
            widget.setToolTip(f"<p>{tip}</p>")

    def _display(self) -> None:
        stimulus, options = self.stimulus, options_of(Stimulus)
        if stimulus == self._displayed:
            return
        self._displayed = stimulus
        used = {"kind", *stimulus.parameters, *COMMON} - (set() if stimulus.is_random else {"seed"})
        whole = {None: "The whole photograph"} if stimulus.kind in FROM_A_PHOTOGRAPH else {}
        sides = whole | {side: f"{side} pixels" for side in SIDES}
        for name, field in self.fields.items():
            value = exponent_for(stimulus.hurst) if name == "exponent" else getattr(stimulus, name)
            if isinstance(field, Choice):
                field.display(list((options[name].choices or sides).items()), value)
            elif isinstance(field, Number):
                field.display(value)
            else:
                with QSignalBlocker(field):
                    field.setValue(value)
            if self._form.isRowVisible(field) != (wanted := ("hurst" if name == "exponent" else name) in used):
                self._form.setRowVisible(field, wanted)
