"""Controls that are declared once, and stay in step with one named value of the session."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QToolButton,
    QWidget,
)

from scaleinv.analyses.scales import chosen_scales, scale_unit
from scaleinv.errors import ScaleinvError
from scaleinv.figure import tick_text
from scaleinv_gui.session import Session

Update = Callable[[Any], None]
Change = Callable[[Any], None]


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    tip: str

    def widget(self, session: Session, origin: str = "") -> QWidget:
        widget, update = self._build(session, lambda value: session.change("", origin, **{self.name: value}))
        widget.setObjectName(self.name)
        widget.setAccessibleName(self.label)
        widget.setToolTip(f"<p>{self.tip}</p>")

        def follow() -> None:
            with QSignalBlocker(widget):
                update(session.document.value(self.name))

        session.changed.connect(follow)
        follow()
        return widget

    def labelled(self, session: Session, origin: str) -> QWidget:
        """The control with its label at its left, for a panel's tool row."""
        widget = self.widget(session, origin)
        if isinstance(self, Toggle) or not self.label:
            return widget
        holder = row(QLabel(self.label), widget)
        holder.setSizePolicy(widget.sizePolicy())
        return holder

    def _build(self, session: Session, change: Change) -> tuple[QWidget, Update]:
        raise NotImplementedError


@dataclass(frozen=True)
class Toggle(Control):
    def _build(self, session: Session, change: Change) -> tuple[QWidget, Update]:
        box = QCheckBox(self.label)
        box.toggled.connect(change)
        return box, box.setChecked


@dataclass(frozen=True)
class Choice(Control):
    options: Callable[[Session], Sequence[tuple[Any, str]]] | Sequence[tuple[Any, str]]

    def _build(self, session: Session, change: Change) -> tuple[QWidget, Update]:
        box = QComboBox()
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        shown: list[tuple[Any, str]] = []

        def update(value: Any) -> None:
            options = list(self.options(session) if callable(self.options) else self.options)
            if value not in [option for option, _ in options]:
                options.append((value, str(value)))
            if options != shown:
                shown[:] = options
                box.clear()
                box.addItems([text for _, text in options])
            box.setCurrentIndex([option for option, _ in options].index(value))

        box.currentIndexChanged.connect(lambda index: change(shown[index][0]))
        return box, update


@dataclass(frozen=True)
class Slider(Control):
    """A slider over a list of values, with the current one written beside it."""

    values: Callable[[Session], Sequence[float]] | Sequence[float]
    text: str = "{:g}"

    def _build(self, session: Session, change: Change) -> tuple[QWidget, Update]:
        slider, reading = QSlider(Qt.Orientation.Horizontal), QLabel()
        slider.setPageStep(1)
        slider.setMinimumWidth(90)
        slider.setAccessibleName(self.label)
        values: list[float] = []

        def update(value: float) -> None:
            values[:] = self.values(session) if callable(self.values) else self.values
            with QSignalBlocker(slider):
                slider.setRange(0, len(values) - 1)
                slider.setValue(nearest(values, value))
            reading.setText(self.text.format(min(max(value, values[0]), values[-1])))
            widths = (reading.fontMetrics().horizontalAdvance(self.text.format(v)) for v in values[-3:] + values[:3])
            # A label of fixed size does not lay the window out again when its text changes.
            reading.setFixedSize(max(widths) + 2, reading.fontMetrics().height())

        slider.valueChanged.connect(lambda index: change(values[index]))
        return row(slider, reading), update


@dataclass(frozen=True)
class Range(Control):
    """The two ends of a range, each chosen from a list. One end pushes the other along."""

    values: Sequence[float]

    def _build(self, session: Session, change: Change) -> tuple[QWidget, Update]:
        low, high = QComboBox(), QComboBox()
        for box, end in ((low, "from"), (high, "to")):
            box.addItems([tick_text(value) for value in self.values])
            box.setAccessibleName(f"{self.label} {end}")

        def update(ends: tuple[float, float]) -> None:
            for box, end in zip((low, high), ends, strict=True):
                with QSignalBlocker(box):
                    box.setCurrentIndex(nearest(self.values, end))

        values = self.values
        low.currentIndexChanged.connect(lambda at: change((values[at], values[max(at, high.currentIndex())])))
        high.currentIndexChanged.connect(lambda at: change((values[min(at, low.currentIndex())], values[at])))
        between = QLabel("to", alignment=Qt.AlignmentFlag.AlignCenter)
        return row(low, between, high), update


@dataclass(frozen=True)
class Entry(Control):
    """A number that may be left empty."""

    empty: str

    def _build(self, session: Session, change: Change) -> tuple[QWidget, Update]:
        line = QLineEdit(placeholderText=self.empty)

        def update(value: float | None) -> None:
            line.setText("" if value is None else f"{value:.12g}")

        def entered() -> None:
            try:
                change(_number(line))
            except ValueError as error:
                session.said.emit(f"{self.label}: {error}")
                update(session.document.value(self.name))

        line.editingFinished.connect(entered)
        return line, update


@dataclass(frozen=True)
class ScaleRange(Control):
    """The two ends of the fit range, in the user's unit. Both empty is the default."""

    def _build(self, session: Session, change: Change) -> tuple[QWidget, Update]:
        lines, unit = [QLineEdit(placeholderText="auto") for _ in range(2)], plain_label(wrap=False)

        def update(_: Any) -> None:
            (pixel, name), ends = scale_unit(session.study), chosen_scales(session.study)
            unit.setText("px" if name == "pixels" else name)
            for place, line in enumerate(lines):
                line.setText(f"{pixel * ends[place]:.6g}" if ends else "")

        def entered(line: QLineEdit) -> None:
            if not line.isModified():
                return
            try:
                finest, coarsest = map(_number, lines)
                pixel, _ = scale_unit(session.study)
                widest = max((max(source.shape) for source in session.study.sources), default=4)
                empty = finest is None and coarsest is None
                change(None if empty else (finest or 2 * pixel, coarsest or widest * pixel))
            except ValueError as error:
                session.said.emit(f"{self.label}: {error}")
            if any(map(QLineEdit.isModified, lines)):
                update(None)

        for line, end in zip(lines, ("from", "to"), strict=True):
            line.setFixedWidth(line.fontMetrics().horizontalAdvance("0.00000"))
            line.setAccessibleName(f"{self.label} {end}")
            line.editingFinished.connect(partial(entered, line))
        holder = row(lines[0], QLabel("to"), lines[1], unit)
        holder.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        return holder, update


@dataclass(frozen=True)
class Whole(Control):
    def _build(self, session: Session, change: Change) -> tuple[QWidget, Update]:
        box = QSpinBox(maximum=2**31 - 1)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(change)
        return box, box.setValue


@dataclass(frozen=True)
class Command(Control):
    """A button, which follows no value."""

    run: Callable[[Session, QWidget], None]

    def labelled(self, session: Session, origin: str) -> QWidget:
        widget: QToolButton = button(self.label, self.tip, lambda: self.run(session, widget), self.name)
        return widget


def _number(line: QLineEdit) -> float | None:
    value, understood = QLocale.c().toDouble(line.text().replace(",", "."))
    if not understood and line.text().strip():
        raise ScaleinvError("that is not a number")
    return value if understood else None


def nearest(values: Sequence[float], value: float) -> int:
    return min(range(len(values)), key=lambda index: abs(values[index] - value))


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
