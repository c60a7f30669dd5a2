"""The export dialog: a panel's figure with a live preview, its numbers, and text that makes them again."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QSpinBox,
    QWidget,
)
from shiboken6 import isValid

from scaleinv import features
from scaleinv.errors import ScaleinvError
from scaleinv.export.latex import has_tables
from scaleinv.export.panel_files import FIGURE_SUFFIXES, arrays_of, check_export_path, export_figure
from scaleinv.export.record import record
from scaleinv.export.snippets import as_command, as_python
from scaleinv.export.tables import has_numbers
from scaleinv.features.contract import Panel
from scaleinv.figures.description import Figure
from scaleinv.figures.fonts import font_warning, words_of
from scaleinv.figures.page import DOUBLE_COLUMN_MM, SINGLE_COLUMN_MM, Page
from scaleinv.model.changes import find_changes
from scaleinv.model.composition import DPIS, FONT_SIZES, WIDTHS_MM
from scaleinv.model.document import Document
from scaleinv.model.image import Stamp, printable
from scaleinv_gui.dialogs.messages import choose_save_path, sentence, show_failure
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import combo_box, plain_label, push, row

PRESETS = {"Single column": SINGLE_COLUMN_MM, "Double column": DOUBLE_COLUMN_MM, "Custom": None}
MM_PER_UNIT = {"mm": 1.0, "inches": 25.4}
FIGURE_FORMATS = {"PDF": ".pdf", "SVG": ".svg", "PNG": ".png", "TIFF": ".tif"}
ARRAY_FORMATS = {".npy": ".npy", "float TIFF": ".tif", ".csv": ".csv", ".npz, all": ".npz", ".mat, all": ".mat"}
PREVIEW_PIXELS = 1300


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setMinimumSize(420, 320)

    def display(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().mid())
            if self.image.isNull():
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…")
                return
            area, ratio = self.rect().adjusted(10, 10, -10, -10), self.devicePixelRatioF()
            area.setSize(self.image.size().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
            area.moveCenter(self.rect().center())
            smooth = Qt.TransformationMode.SmoothTransformation
            painter.drawImage(area, self.image.scaled(area.size() * ratio, mode=smooth))


class ExportDialog(QDialog):
    def __init__(self, session: Session, panel: Panel[Any], figure: Figure, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Export: {panel.title}")
        self.resize(980, 600)
        self._session, self._key, self._figure = session, panel.key, figure
        self._document, self._study = session.document, session.study
        self._wavelets, self._window = session.wavelet_stamps, parent
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._stem = Path(self._key)
        self._width_mm = Page().width_for(self._figure)
        self.preview = Preview()
        self.status, self.warning = plain_label(), plain_label()
        self.preset, self.unit = combo_box(PRESETS), combo_box(MM_PER_UNIT)
        self.length = QDoubleSpinBox()
        self.dpi = QSpinBox(minimum=DPIS[0], maximum=DPIS[1], singleStep=50, value=Page.dpi)
        self.font_size = QDoubleSpinBox(minimum=FONT_SIZES[0], maximum=FONT_SIZES[1], decimals=1)
        self.font_size.setValue(Page.font_size)
        self.caption = QCheckBox("Write the note under the figure")
        self.format, self.array_format = combo_box(FIGURE_FORMATS), combo_box(ARRAY_FORMATS)
        self.array = combo_box({name: name for name in arrays_of(self._figure)})
        self.array.setMaximumWidth(150)
        self._lay_out()
        self.preset.currentIndexChanged.connect(
            lambda: self._set_width(self.preset.currentData() or self._width_mm, False)
        )
        self.unit.currentIndexChanged.connect(lambda: self._set_width(self._width_mm))
        self.length.valueChanged.connect(lambda length: self._set_width(length * self.unit.currentData()))
        for box in (self.length, self.dpi, self.font_size):
            box.setKeyboardTracking(False)
        for signal in (self.dpi.valueChanged, self.font_size.valueChanged, self.caption.toggled):
            signal.connect(self._redraw)
        self._set_width(self._width_mm)
        self._submit("fonts", lambda job: font_warning(words_of(figure, caption=True)), self._warn, quiet=True)

    def _warn(self, text: str) -> None:
        if text and isValid(self):
            self.warning.setText(sentence(text))

    @property
    def page(self) -> Page:
        return Page(self._width_mm, self.dpi.value(), self.font_size.value(), self.caption.isChecked())

    def _lay_out(self) -> None:
        side = QWidget()
        side.setFixedWidth(320)
        form = QFormLayout(side)
        form.addRow("Size", self.preset)
        form.addRow("Width", row(self.length, self.unit))
        form.addRow("Dots per inch", self.dpi)
        form.addRow("Font size (pt)", self.font_size)
        form.addRow(self.caption)
        form.addRow("Format", self.format)
        first = push("Save figure…", lambda: self._save(self.format.currentData()))
        form.addRow(row(first, push("Copy figure", self._copy_figure)))
        if has_numbers(self._figure):
            form.addRow(push("Save numbers (CSV)…", lambda: self._save(".csv")))
        if has_tables(self._figure):
            form.addRow(push("Save table (LaTeX)…", lambda: self._save(".tex")))
        if self.array.count():
            form.addRow("Array", row(self.array, self.array_format))
            form.addRow(push("Save array…", self._save_array))
        python = push("Copy as Python", lambda: self._copy_text(as_python))
        form.addRow(row(python, push("Copy as command", lambda: self._copy_text(as_command))))
        form.addRow(self.status)
        form.addRow(self.warning)
        form.addRow(push("Close", self.accept))
        layout = QHBoxLayout(self)
        layout.addWidget(self.preview, 1)
        layout.addWidget(side)

    def _set_width(self, millimetres: float, name_preset: bool = True) -> None:
        self._width_mm = min(max(millimetres, WIDTHS_MM[0]), WIDTHS_MM[1])
        per_unit = self.unit.currentData()
        with QSignalBlocker(self.length), QSignalBlocker(self.preset):
            self.length.setDecimals(1 if per_unit == 1 else 3)
            self.length.setSingleStep(5 if per_unit == 1 else 0.25)
            self.length.setRange(*(limit / per_unit for limit in WIDTHS_MM))
            self.length.setValue(self._width_mm / per_unit)
            if name_preset:
                self.preset.setCurrentText(next((n for n, mm in PRESETS.items() if mm == self._width_mm), "Custom"))
        self._redraw()

    def _drawn(self, page: Page) -> Callable[[Job], QImage]:
        figure = self._figure

        def work(job: Job) -> QImage:
            from scaleinv.figures.printing.render import render

            image = QImage.fromData(render(figure, ".png", page))
            if image.isNull():  # Qt reads no picture of over 256 MB
                raise ScaleinvError("the picture is too large to copy; lower the dpi, or save it to a file")
            return image

        return work

    def _redraw(self) -> None:
        page = replace(self.page, dpi=min(self.dpi.value(), int(PREVIEW_PIXELS * 25.4 / self._width_mm)))

        def drawn(image: QImage) -> None:
            if not isValid(self):
                return
            self.preview.display(image)
            height = self._width_mm * image.height() / image.width()
            self.status.setText(f"{self._width_mm:.4g} × {height:.0f} mm")

        self._submit("preview", self._drawn(page), drawn, quiet=True)

    def _copy_figure(self) -> None:
        def drawn(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            taken = not QApplication.clipboard().image().isNull()
            self._say("The figure is on the clipboard." if taken else "The clipboard did not take the figure.")

        self._submit("copy", self._drawn(self.page), drawn)

    def _copy_text(self, make: Callable[..., str]) -> None:
        def made(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._say("The text is on the clipboard.")

        document, key = self._document, self._key
        self._submit("copy", lambda job: make(document, key), made, writes=True)

    def _save_array(self) -> None:
        suffix = self.array_format.currentData()
        self._save(suffix, None if suffix in (".npz", ".mat") else self.array.currentData())

    def _save(self, suffix: str, array: str | None = None) -> None:
        suggested = f"{self._stem}{f'_{array}' if array else ''}{suffix}"
        others = FIGURE_SUFFIXES if suffix in FIGURE_SUFFIXES and not array else ()
        path = choose_save_path(self, "Save", suggested, f"{suffix[1:].upper()} (*{suffix})", suffix, others)
        if path is None:
            return
        self._stem = path.parent / self._stem.name if array else path.with_suffix("")
        figure, page, document, study, key = self._figure, self.page, self._document, self._study, self._key
        wavelets, name = self._wavelets, printable(path.name)

        def work(job: Job) -> None:
            check_export_path(path, document.inputs, array)
            made_with = record(study, key, document.controls_of(features.panel(key).controls), figure.note)
            refuse_changed(document, wavelets)
            job.progress()
            export_figure(figure, path, page, made_with, document.inputs, array)

        self._say("Saving…")
        self._submit(f"write {path}", work, lambda _: self._say(f"Saved {name}"), writes=True, saving=name)

    def _submit(self, channel: str, work: Callable[[Job], Any], then: Callable[[Any], None], **kind: Any) -> None:
        def failed(reason: str) -> None:
            self._say(sentence(reason))
            show_failure(self if isValid(self) and self.isVisible() else self._window, reason)

        self._session.jobs.submit(channel, Job(work, then, failed, **kind))

    def _say(self, text: str) -> None:
        if isValid(self):  # a save goes on after the dialog has closed
            self.status.setText(text)
        self._session.said.emit(text)


def refuse_changed(document: Document, wavelets: Mapping[str, Stamp]) -> None:
    if (changes := find_changes(document, wavelets)).paths:
        raise ScaleinvError(f"nothing was saved, since {changes.described}; export again from the new results")
