"""A group and a subject for the selected images, or labels for all from a spreadsheet."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QWidget

from scaleinv.figures.parts import counted
from scaleinv.model.design import with_design
from scaleinv.model.missing_labels import is_missing
from scaleinv.model.sample import Entry
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import plain_label

Buttons = QDialogButtonBox.StandardButton


class LabelDialog(QDialog):
    chosen = Signal(dict)

    def __init__(self, session: Session, selected: int, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Labels")
        self._session, self.boxes = session, {name: QComboBox(editable=True) for name in ("group", "subject")}
        form = QFormLayout(self)
        form.addRow(plain_label(f"For the {counted(selected)} selected. A subject's images count as one unit."))
        for name, box in self.boxes.items():
            box.addItems(sorted({"", *(getattr(entry.labels, name) for entry in session.document.entries)}))
            box.setToolTip("Leave it empty to keep what they have")
            form.addRow(name.capitalize(), box)
        buttons = QDialogButtonBox(Buttons.Ok | Buttons.Cancel)
        load = buttons.addButton("Load a CSV for all…", QDialogButtonBox.ButtonRole.ResetRole)
        load.setToolTip("A file column, and any of group, subject and labels of your own")
        load.clicked.connect(self._load)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

    def accept(self) -> None:
        texts = {name: text for name, box in self.boxes.items() if (text := box.currentText().strip())}
        if "subject" in texts and is_missing(texts["subject"]):
            texts["subject"] = ""
        self.chosen.emit(texts)
        super().accept()

    def _load(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Load labels", filter="Labels (*.csv *.tsv *.txt)")[0]:
            load_design(self._session, Path(path))
            self.reject()


def load_design(session: Session, path: Path) -> None:
    before, unticked = session.document.entries, session.document.unticked

    def loaded(after: tuple[Entry, ...]) -> None:
        changes = dict(zip(before, after, strict=True))
        session.edit(lambda now: replace(now, entries=tuple(changes.get(entry, entry) for entry in now.entries)))

    session.jobs.submit("design", Job(lambda job: with_design(before, path, unticked), loaded, session.failed.emit))
