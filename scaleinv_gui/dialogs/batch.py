"""The dialog that saves a batch of stimuli."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QMessageBox,
    QSpinBox,
    QWidget,
)

from scaleinv.errors import ScaleinvError
from scaleinv.export.stimuli import write_stimuli
from scaleinv.features.stimuli.making import Photographs
from scaleinv.features.stimuli.rows import Row, notes_of
from scaleinv.features.stimuli.stimulus import MOST_FILES, Stimulus, batch, numbers
from scaleinv.figures.parts import counted
from scaleinv.model.image import printable
from scaleinv.model.options import options_of, value_type
from scaleinv_gui.dialogs.messages import ask, sentence
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import plain_label


class BatchDialog(QDialog):
    def __init__(self, session: Session, stimulus: Stimulus, photographs: Photographs, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save a batch of stimuli")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        self._session, self._kind, self._photographs, self._window = session, stimulus.kind, photographs, parent
        self._fixed = {name: getattr(stimulus, name) for name in stimulus.choices}
        if stimulus.gamma_table:
            del self._fixed["display_gamma"]
        self._stimuli: list[Stimulus] = []
        # The room stays the same, and a band or an aperture is listed only once there is one.
        idle = ["distance", "pitch", *(name for name in ("aperture", "band_low", "band_high") if not self._fixed[name])]
        listed = (name for name in self._fixed if value_type(Stimulus, name) is float and name not in idle)
        self.lines = {name: QLineEdit(f"{self._fixed[name]:g}") for name in listed}
        self.count = QSpinBox(
            minimum=1, maximum=MOST_FILES, value=10 if stimulus.is_random and not photographs[1:] else 1
        )
        self.count.setEnabled(stimulus.is_random)
        self.status = plain_label()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._save = buttons.addButton("Choose a folder…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._write)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(plain_label("List values as 0.2, 0.5, 0.8 to make every combination."))
        for name, line in self.lines.items():
            form.addRow(options_of(Stimulus)[name].label, line)
            line.setToolTip(f"<p>{options_of(Stimulus)[name].help}</p>")
            line.textChanged.connect(self._check)
        self.count.valueChanged.connect(self._check)
        form.addRow("Seeds", self.count)
        form.setRowVisible(self.count, stimulus.is_random)
        form.addRow(self.status)
        form.addRow(buttons)
        # Cancel would otherwise be next after the fields, and Enter presses the button that has the keyboard.
        self._save.setDefault(True)
        last = self.count if stimulus.is_random else [self.count, *self.lines.values()][-1]
        self.setTabOrder(last, self._save)
        self.setTabOrder(self._save, buttons.button(QDialogButtonBox.StandardButton.Cancel))
        self._check()

    def _check(self) -> None:
        try:
            lists = {name: numbers(line.text()) for name, line in self.lines.items()}
            self._stimuli = batch(self._kind, self.count.value(), self._fixed | lists)
            sources = len(self._photographs)
            files = counted(len(self._stimuli) * (sources or 1), "PNG file")
            files += f" from {counted(sources, 'ticked image')}" if sources else ""
            self.status.setText(f"{files}, and a table of what each measures.")
        except ScaleinvError as error:
            self._stimuli = []
            self.status.setText(sentence(str(error)))
        self._save.setEnabled(bool(self._stimuli))

    def _write(self) -> None:
        if not (folder := QFileDialog.getExistingDirectory(self, "A folder for the stimuli")):
            return
        session, window, stimuli, photographs = self._session, self._window, self._stimuli, self._photographs

        def work(job: Job) -> list[Row]:
            return write_stimuli(Path(folder), stimuli, photographs)

        def written(rows: list[Row]) -> None:
            text = "\n\n".join([f"Wrote {counted(len(rows))} and a table to {printable(folder)}", *notes_of(rows)])
            ask(window, text, {"Close": None}, icon=QMessageBox.Icon.Information)

        job = Job(work, written, session.failed.emit, writes=True, saving="the stimuli")
        session.jobs.submit(f"stimuli {id(job)}", job)
        self.accept()
