"""The report's dialog: which sections it holds, and where it is saved."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QGridLayout, QMessageBox, QVBoxLayout, QWidget
from shiboken6 import isValid

from scaleinv.export.sections import chosen_sections, section_title, sections
from scaleinv.model.image import printable
from scaleinv_gui.dialogs.exporting import refuse_changed
from scaleinv_gui.dialogs.messages import ask, choose_save_path, sentence
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import plain_label


class ReportDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Write a report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._window = session, parent
        self._suited: list[str] = []
        self._touched = False  # a choice that the user has begun is not replaced by the suggestion
        self.status = plain_label()
        self.status.setText("Finding the sections that suit these images…")
        self.boxes = {key: QCheckBox(section_title(key)) for key in sections()}
        grid, rows = QGridLayout(), -(-len(self.boxes) // 2)
        for place, (key, box) in enumerate(self.boxes.items()):
            grid.addWidget(box, place % rows, place // rows)
            box.setToolTip(sections()[key][0].caption)
            box.clicked.connect(lambda: self._choose(self.ticked))
        buttons, roles = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel), QDialogButtonBox.ButtonRole
        self._save = buttons.addButton("Save report…", roles.AcceptRole)
        self._save.setEnabled(False)
        for text, keys in {"Suggested": lambda: self._suited, "All": lambda: list(self.boxes), "None": list}.items():
            buttons.addButton(text, roles.ResetRole).clicked.connect(lambda _=False, keys=keys: self._choose(keys()))
        buttons.accepted.connect(self._write)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.addWidget(self.status)
        column.addLayout(grid)
        column.addWidget(buttons)
        study = session.study

        def work(job: Job) -> list[str]:
            return chosen_sections(study)

        session.jobs.submit("report sections", Job(work, self._suggest, self._failed))

    @property
    def ticked(self) -> list[str]:
        """With the suggested ones first, since their order suits the set too."""
        return [key for key in dict.fromkeys([*self._suited, *self.boxes]) if self.boxes[key].isChecked()]

    def _choose(self, keys: list[str]) -> None:
        self._touched = True
        for key, box in self.boxes.items():
            box.setChecked(key in keys)
        self._save.setEnabled(bool(keys))

    def _suggest(self, keys: list[str]) -> None:
        if isValid(self):
            self._suited = keys
            self.status.setText("Between its findings and its methods, the report will hold:")
            self._choose(self.ticked if self._touched else keys)
            self._save.setDefault(True)

    def _failed(self, reason: str) -> None:
        if isValid(self):
            self.status.setText(sentence(reason))

    def _write(self) -> None:
        path = choose_save_path(self, "Save the report", "report.html", "HTML (*.html)", ".html")
        if path is None:
            return
        session, window, keys = self._session, self._window, self.ticked
        document, study, wavelets = session.document, session.study, session.wavelet_stamps

        def work(job: Job) -> str:
            from scaleinv.export.report import write_report

            return write_report(
                path, study, document, document.inputs, keys, lambda: refuse_changed(document, wavelets)
            )

        def written(warning: str) -> None:
            show = {"Open it": lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path)), "Close": None}
            text = f"The report is in {printable(str(path))}" + (f"\n\n{sentence(warning)}" if warning else "")
            ask(window, text, show, icon=QMessageBox.Icon.Information)

        session.jobs.submit(f"report {path}", Job(work, written, session.failed.emit, saving=printable(path.name)))
        self.accept()
