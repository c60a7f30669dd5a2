"""The composer's form for one pane: what it shows, and how it looks."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QFormLayout, QGroupBox, QVBoxLayout, QWidget

from scaleinv.errors import ScaleinvError
from scaleinv.export.restyling import named_curves
from scaleinv.export.sources import entries_of, panels, shows_one_image, study_of
from scaleinv.figures.description import PALETTES, Curve, Pane, Picture, Plot
from scaleinv.maths.wavelets.family import MAX_ORIENTATIONS
from scaleinv.model.composition import ComposedPane, SampleName, Source
from scaleinv.model.document import Document
from scaleinv.model.options import options_of, value_type
from scaleinv.model.sample import Entry
from scaleinv_gui.dialogs.fields import Choice, Line, Range, Tick
from scaleinv_gui.widgets import button, row


class PaneForm(QWidget):
    edited = Signal(object)  # the pane as it is to be
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._pane = ComposedPane(Source(""), "")
        self._own: dict[str, str] = {}  # the words that its panel gives it
        self._curves: dict[str, Curve] = {}
        self._curve = ""
        self._controls: dict[str, Choice | Tick] = {}
        self._controls_for = ""
        self._listed: tuple[Any, list[tuple[SampleName, str]]] = ((), [])

        self._part = Choice("part", partial(self._change, "part"))
        self._set = Choice("pin", lambda pin: self._change_source(pin=pin, overlaid=()))
        self._image = Choice("image", lambda image: self._change_source(image=image))
        self._orientations = Choice("orientations", lambda n: self._change_source(orientations=n))
        self._pins: tuple[int, ...] = ()
        self._overlay = Tick(
            "overlaid", "Draw the pins over it", "", lambda on: self._change_source(overlaid=self._pins * on)
        )
        self._shows = QFormLayout(shows := QGroupBox("What it shows"))
        for label, choice in (("Pane", self._part), ("From", self._set), ("Image", self._image)):
            self._shows.addRow(label, choice)
        self._shows.addRow("Orientations n", self._orientations)
        self._shows.addRow(self._overlay)

        self._map = Choice("colour_map", partial(self._change, "colour_map"))
        self._which = Choice("curve", self._show_curve)
        self._legend = Line("legend", self._relabel, "not in the legend")
        self._colour = button("", "Choose this curve's colour", self._ask_colour, "colour")
        self._colour.setAccessibleName("Colour")
        self._curve_row = row(self._which, self._colour)
        self._hidden = Tick("hidden", "Hide this curve", "Leave it out of the figure and its numbers", self._hide_curve)
        self._look = QGroupBox("How it looks")
        self._looks = QFormLayout(self._look)
        self._texts: dict[str, Line] = {}
        self._limits: dict[str, Range] = {}
        for name, option in options_of(ComposedPane).items():
            if value_type(ComposedPane, name) is str:
                self._texts[name] = Line(name, partial(self._change_text, name), "none")
            else:
                self._limits[name] = Range(name, partial(self._change, name), self.refused.emit)
            self._looks.addRow(option.label, self._texts.get(name) or self._limits[name])
        self._looks.addRow("Colour map", self._map)
        self._looks.addRow("Curve", self._curve_row)
        self._looks.addRow("Its legend", self._legend)
        self._looks.addRow("", self._hidden)
        self._looks.addRow(button("Reset", "Go back to the panel's own words and colours", self._reset, "reset"))

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(shows)
        layout.addWidget(self._look)
        layout.addStretch()

    def display(self, document: Document, pane: ComposedPane, drawn: dict[str, Pane] | None) -> None:
        """`drawn` are its panel's panes, once they are known."""
        self._pane, original = pane, (drawn or {}).get(pane.part)
        self._part.display([(name, name) for name in drawn or ()], pane.part)
        self._show_source(document)
        for name, limits in self._limits.items():
            limits.display(getattr(pane, name))
        if original is not None:
            self._show_look(original)
        # Limits that cannot be drawn are put right here, so only a pane that is not there at all is locked.
        self._look.setEnabled(original is not None)

    def _show_source(self, document: Document) -> None:
        source, panel = self._pane.source, panels().get(self._pane.source.panel)
        self._pins = tuple(pin.number for pin in document.pins)
        sets = [(None, "The present set"), *((number, f"Pin {k}") for k, number in enumerate(self._pins, 1))]
        self._set.display(sets, source.pin, "A pin that was removed")
        self._shows.setRowVisible(self._set, self._set.count() > 1)
        self._overlay.setChecked(bool(source.overlaid))
        overlays = bool(source.overlaid or (panel and panel.compares and self._pins and source.pin is None))
        self._shows.setRowVisible(self._overlay, overlays)
        self._orientations.display([(n, str(n)) for n in range(1, MAX_ORIENTATIONS + 1)], source.orientations)
        self._shows.setRowVisible(self._orientations, source.orientations is not None)
        try:
            entries = entries_of(document, source)
        except ScaleinvError:
            entries = ()
        self._shows.setRowVisible(self._image, one_image := bool(panel) and shows_one_image(source))
        if one_image:
            if entries is not self._listed[0]:
                self._listed = (entries, [(SampleName.of(entry), _entry_text(entry)) for entry in entries])
            self._image.display(self._listed[1], source.image, f"{source.image.text} (gone)" if source.image else " ")
        self._show_controls(document)

    def _show_controls(self, document: Document) -> None:
        source, panel = self._pane.source, panels().get(self._pane.source.panel)
        options = {name: one for name, one in options_of(panel.controls).items() if one.label} if panel else {}
        if source.panel != self._controls_for:
            for widget in self._controls.values():
                self._shows.removeRow(widget)
            self._controls, self._controls_for = {}, source.panel
            for name, option in options.items():
                if panel and value_type(panel.controls, name) is bool:
                    self._controls[name] = Tick(name, option.label, option.help, partial(self._set_control, name))
                    self._shows.addRow(self._controls[name])
                else:
                    self._controls[name] = Choice(name, partial(self._set_control, name))
                    self._shows.addRow(option.label, self._controls[name])
        values = (vars(panel.controls()) if panel else {}) | dict(source.controls)
        try:
            study = study_of(document, source)
        except ScaleinvError:  # its pin is gone, which the preview says
            study = study_of(document, Source(source.panel))
        for name, widget in self._controls.items():
            option = options[name]
            if isinstance(widget, Tick):
                widget.setChecked(bool(values[name]))
                continue
            steps = option.steps(study) if callable(option.steps) else option.steps or ()
            offered = option.suggestions(study) if option.suggestions else option.choices
            # Steps may be numpy's numbers, which a project cannot hold.
            plain = (step.item() if hasattr(step, "item") else step for step in steps)
            widget.display(list((offered or {one: option.text.format(one) for one in plain}).items()), values[name])

    def _show_look(self, original: Pane) -> None:
        plot, picture = (original if isinstance(original, kind) else None for kind in (Plot, Picture))
        self._own = {"title": original.title}
        framed = plot if isinstance(plot, Plot) and plot.framed else None
        axes = (framed.x, framed.y) if framed else picture.axes if isinstance(picture, Picture) else None
        if axes:
            self._own |= {"x_label": axes[0].label, "y_label": axes[1].label}
        if isinstance(picture, Picture):
            self._own["bar_label"] = (picture.over or picture).quantity
            own = (picture.over or picture).palette
            self._map.display([(None if name == own else name, name) for name in PALETTES], self._pane.colour_map)
        for name, line in self._texts.items():
            self._looks.setRowVisible(line, name in self._own)
            given = getattr(self._pane, name)
            line.display(self._own.get(name, "") if given is None else given)
        for name, limits in self._limits.items():
            self._looks.setRowVisible(limits, (picture if name == "bar_limits" else framed) is not None)
        self._looks.setRowVisible(self._map, picture is not None)
        self._curves = named_curves(plot, self._pane.source) if isinstance(plot, Plot) else {}
        for widget in (self._curve_row, self._legend, self._hidden):
            self._looks.setRowVisible(widget, bool(self._curves))
        if self._curves:
            self._show_curve(self._curve if self._curve in self._curves else next(iter(self._curves)))

    def _show_curve(self, name: str) -> None:
        self._curve, style, curve = name, self._pane.style_of(name), self._curves[name]
        self._which.display([(key, one.label or key) for key, one in self._curves.items()], name)
        self._legend.display(curve.label if style.label is None else style.label)
        self._hidden.setChecked(style.hidden)
        swatch = QPixmap(32, 32)
        swatch.fill(QColor(style.colour or curve.colour))
        self._colour.setIcon(QIcon(swatch))

    def _change(self, name: str, value: Any) -> None:
        try:
            pane = replace(self._pane, **{name: value})
        except ScaleinvError as error:
            return self.refused.emit(str(error))
        self.edited.emit(pane)

    def _change_text(self, name: str, text: str) -> None:
        self._change(name, None if text == self._own.get(name) else text)

    def _change_source(self, **changes: Any) -> None:
        self._change("source", replace(self._pane.source, **changes))

    def _set_control(self, name: str, value: Any) -> None:
        self._change_source(controls=tuple((dict(self._pane.source.controls) | {name: value}).items()))

    def _relabel(self, text: str) -> None:
        label = None if text == self._curves[self._curve].label else text
        self.edited.emit(self._pane.with_style(replace(self._pane.style_of(self._curve), label=label)))

    def _hide_curve(self, hidden: bool) -> None:
        self.edited.emit(self._pane.with_style(replace(self._pane.style_of(self._curve), hidden=hidden)))

    def _ask_colour(self) -> None:
        name = self._curve
        dialog = QColorDialog(QColor(self._pane.style_of(name).colour or self._curves[name].colour), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(partial(self._recolour, name))
        dialog.open()

    def _recolour(self, name: str, colour: QColor) -> None:
        self.edited.emit(self._pane.with_style(replace(self._pane.style_of(name), colour=colour.name())))

    def _reset(self) -> None:
        self.edited.emit(ComposedPane(self._pane.source, self._pane.part))


def _entry_text(entry: Entry) -> str:
    return f"{entry.name} ({entry.labels.group})" if entry.labels.group else entry.name
