"""The widget for each declared option, which stays in step with its value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, get_args

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QWidget,
)

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.band import chosen_range
from scaleinv.features.contract import Panel
from scaleinv.figures.description import tick_text
from scaleinv.model.document import Controls, moving, selecting, setting
from scaleinv.model.label_numbers import typed_number
from scaleinv.model.options import Option, Options, options_of, value_type
from scaleinv.model.sample import Entry
from scaleinv.model.settings import Settings
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import plain_label, row

Update = Callable[[Any], None]


@dataclass(frozen=True)
class Binding:
    """One field of the settings, or of a panel's controls."""

    session: Session
    kind: type[Options]
    name: str
    origin: str = ""  # the panel that it sits in

    @cached_property
    def option(self) -> Option:
        return options_of(self.kind)[self.name]

    @property
    def value(self) -> Any:
        document = self.session.document
        return getattr(
            document.controls_of(self.kind) if issubclass(self.kind, Controls) else document.settings, self.name
        )

    @property
    def steps(self) -> Sequence[float]:
        steps = self.option.steps or ()
        return steps(self.session.study) if callable(steps) else steps

    @property
    def is_slider(self) -> bool:
        return bool(self.option.steps) and not get_args(value_type(self.kind, self.name))

    def change(self, value: Any) -> None:
        changes = {self.name: value}
        self.session.edit(
            moving(self.kind, **changes) if issubclass(self.kind, Controls) else setting(**changes), self.origin
        )


def panel_bindings(session: Session, panel: Panel[Any]) -> list[Binding]:
    """Those of its row of tools. Its own sliders come first: they are what a hand reaches for."""
    shared = [Binding(session, Settings, name, panel.key) for name in panel.settings]
    own = [Binding(session, panel.controls, name, panel.key) for name in options_of(panel.controls)]
    sliders, others = [one for one in own if one.option.steps], [one for one in own if not one.option.steps]
    return [bound for bound in (*sliders, *shared, *others) if bound.option.label]


def image_choice(session: Session) -> QComboBox:
    """Selects an image where the list of images is out of sight."""
    box = QComboBox(minimumContentsLength=22)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setObjectName("image")
    box.setAccessibleName("Image")
    entries: Sequence[Entry] = ()

    def follow() -> None:
        nonlocal entries
        document = session.document
        if document.entries is not entries:
            entries = document.entries
            box.clear()
            box.addItems([entry.sample.name for entry in entries])
        first_ticked = next((place for place in range(len(entries)) if place not in document.unticked), -1)
        box.setCurrentIndex(first_ticked if document.selected is None else document.selected)

    box.activated.connect(lambda place: session.edit(selecting(entries[place].sample)))
    session.changed.connect(follow)
    follow()
    return box


def control(bound: Binding) -> QWidget:
    option, kind = bound.option, value_type(bound.kind, bound.name)
    if option.choices or option.suggestions:
        build = _choice
    elif get_args(kind):
        build = _range if option.steps else _scale_range
    else:
        build = _slider if option.steps else {bool: _toggle, int: _whole, float: _entry}[kind]
    widget, update = build(bound)
    widget.setObjectName(bound.name)
    widget.setAccessibleName(option.label)
    widget.setToolTip(f"<p>{option.help}</p>")

    shown: tuple[Study | None, Any] = (None, None)

    def follow() -> None:
        nonlocal shown
        # Moving one panel's control leaves the study, and so all other controls, as they were.
        if bound.session.study is not shown[0] or bound.value != shown[1]:
            shown = bound.session.study, bound.value
            with QSignalBlocker(widget):
                update(bound.value)

    bound.session.changed.connect(follow)
    follow()
    return widget


def labelled(bound: Binding) -> QWidget:
    """For a panel's row of tools, where tick boxes and lists speak for themselves."""
    widget = control(bound)
    if isinstance(widget, QCheckBox | QComboBox):
        return widget
    holder = row(QLabel(bound.option.label), widget)
    holder.setSizePolicy(widget.sizePolicy())
    return holder


def _toggle(bound: Binding) -> tuple[QWidget, Update]:
    box = QCheckBox(bound.option.label)
    box.toggled.connect(bound.change)
    return box, box.setChecked


def _choice(bound: Binding) -> tuple[QWidget, Update]:
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    shown: list[tuple[Any, str]] = []
    suggest = bound.option.suggestions

    def update(value: Any) -> None:
        options = list((suggest(bound.session.study) if suggest else bound.option.choices or {}).items())
        if value not in [option for option, _ in options]:
            options.append((value, str(value)))
        if options != shown:
            shown[:] = options
            box.clear()
            box.addItems([text for _, text in options])
        box.setCurrentIndex([option for option, _ in options].index(value))

    box.currentIndexChanged.connect(lambda index: bound.change(shown[index][0]))
    return box, update


class _Reading(QLabel):
    """A label of fixed size does not lay the window out again when its text changes."""

    longest: Sequence[str] = ("",)

    def fit(self) -> None:
        metrics = self.fontMetrics()
        self.setFixedSize(max(map(metrics.horizontalAdvance, self.longest)) + 2, metrics.height())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self.fit()


def _slider(bound: Binding) -> tuple[QWidget, Update]:
    """Over a list of values, with the current one written beside it."""
    slider, reading = QSlider(Qt.Orientation.Horizontal), _Reading()
    slider.setPageStep(1)
    slider.setMinimumWidth(90)
    slider.setAccessibleName(bound.option.label)
    values: list[float] = []

    def update(value: float) -> None:
        values[:] = bound.steps
        with QSignalBlocker(slider):
            slider.setRange(0, len(values) - 1)
            slider.setValue(nearest(values, value))
        reading.setText(bound.option.text.format(min(max(value, values[0]), values[-1])))
        reading.longest = [bound.option.text.format(one) for one in values[-3:] + values[:3]]
        reading.fit()

    slider.valueChanged.connect(lambda index: bound.change(values[index]))
    return row(slider, reading), update


def _range(bound: Binding) -> tuple[QWidget, Update]:
    """Its two ends are each chosen from a list. One pushes the other along."""
    low, high, values = QComboBox(), QComboBox(), bound.steps
    for box, end in ((low, "from"), (high, "to")):
        box.addItems([tick_text(value) for value in values])
        box.setAccessibleName(f"{bound.option.label} {end}")

    def update(ends: tuple[float, float]) -> None:
        for box, end in zip((low, high), ends, strict=True):
            with QSignalBlocker(box):
                box.setCurrentIndex(nearest(values, end))

    low.currentIndexChanged.connect(lambda at: bound.change((values[at], values[max(at, high.currentIndex())])))
    high.currentIndexChanged.connect(lambda at: bound.change((values[min(at, low.currentIndex())], values[at])))
    between = QLabel("to", alignment=Qt.AlignmentFlag.AlignCenter)
    return row(low, between, high), update


def _entry(bound: Binding) -> tuple[QWidget, Update]:
    """A number that may be left empty."""
    line = QLineEdit(placeholderText=bound.option.empty)

    def update(value: float | None) -> None:
        line.setText("" if value is None else f"{value:.12g}")

    def entered() -> None:
        try:
            bound.change(_number(line))
        except ValueError as error:
            bound.session.said.emit(f"{bound.option.label}: {error}")
            update(bound.value)

    line.editingFinished.connect(entered)
    return line, update


def _scale_range(bound: Binding) -> tuple[QWidget, Update]:
    """The two ends of the fit range, in the user's unit. Both empty is the default."""
    lines, unit = [QLineEdit(placeholderText=bound.option.empty) for _ in range(2)], plain_label(wrap=False)

    def update(_: Any) -> None:
        (pixel, name), ends = scale_unit(bound.session.study), chosen_range(bound.session.study)
        unit.setText("px" if name == "pixels" else name)
        for place, line in enumerate(lines):
            line.setText(f"{pixel * ends.scales[place]:.6g}" if ends else "")

    def entered(line: QLineEdit) -> None:
        if not line.isModified():
            return
        try:
            finest, coarsest = map(_number, lines)
            pixel, _ = scale_unit(bound.session.study)
            widest = max((max(sample.shape) for sample in bound.session.study.samples), default=4)
            empty = finest is None and coarsest is None
            bound.change(None if empty else (finest or 2 * pixel, coarsest or widest * pixel))
        except ValueError as error:
            bound.session.said.emit(f"{bound.option.label}: {error}")
        if any(map(QLineEdit.isModified, lines)):
            update(None)

    for line, end in zip(lines, ("from", "to"), strict=True):
        line.setFixedWidth(line.fontMetrics().horizontalAdvance("0.00000"))
        line.setAccessibleName(f"{bound.option.label} {end}")
        line.editingFinished.connect(partial(entered, line))
    holder = row(lines[0], QLabel("to"), lines[1], unit)
    holder.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return holder, update


def _whole(bound: Binding) -> tuple[QWidget, Update]:
    box = QSpinBox(maximum=2**31 - 1)
    box.setKeyboardTracking(False)
    box.valueChanged.connect(bound.change)
    return box, lambda value: box.setValue(min(value, box.maximum()))


def _number(line: QLineEdit) -> float | None:
    try:
        return typed_number(line.text()) if line.text().strip() else None
    except ValueError as error:
        raise ScaleinvError(str(error)) from None


def nearest(values: Sequence[float], value: float) -> int:
    return min(range(len(values)), key=lambda index: abs(values[index] - value))
