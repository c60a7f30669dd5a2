"""The dialog for File → Get van Hateren images."""

from collections.abc import Callable
from pathlib import Path

from platformdirs import user_pictures_path
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from scaleinv.export.citations import VAN_HATEREN
from scaleinv.io.download import ADDRESS, LAST_NUMBERS, download
from scaleinv.io.formats.van_hateren import FILE_BYTES
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.preferences import preferences
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import button, combo_box, plain_label, row


class DownloadDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget, open_files: Callable[[list[str]], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Get van Hateren images")
        self.setMinimumWidth(520)
        self._session, self._open_files = session, open_files
        self.count = QSpinBox(minimum=1, maximum=LAST_NUMBERS["iml"])
        self.kind = combo_box({"Linear (.iml)": "iml", "Corrected for optical blur (.imc)": "imc"})
        self.folder = QLineEdit(str(preferences().value("download/folder", str(user_pictures_path() / "van Hateren"))))
        self.address = QLineEdit(str(preferences().value("download/address", ADDRESS)))
        total = plain_label(wrap=False)
        self.count.valueChanged.connect(lambda count: total.setText(f"{count * FILE_BYTES / 1e6:,.0f} MB"))
        self.count.setValue(48)
        self.kind.currentIndexChanged.connect(lambda: self.count.setMaximum(LAST_NUMBERS[self.kind.currentData()]))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        start = buttons.addButton("Download", QDialogButtonBox.ButtonRole.AcceptRole)
        self.folder.textChanged.connect(lambda text: start.setEnabled(bool(text.strip())))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(plain_label(f"These photographs are for research use. If you use them, cite:\n\n{VAN_HATEREN}\n"))
        form.addRow("Images", row(self.count, total))
        form.addRow("Kind", self.kind)
        form.addRow("Folder", row(self.folder, button("Choose…", "Where to keep them", self._choose_folder)))
        form.addRow("Address", self.address)
        form.addRow(buttons)
        self.accepted.connect(self._start)

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Where to keep the images"):
            self.folder.setText(folder)

    def _start(self) -> None:
        folder, address = self.folder.text().strip(), self.address.text().strip()
        count, kind, session, open_files = self.count.value(), self.kind.currentData(), self._session, self._open_files
        preferences().setValue("download/folder", folder)
        preferences().setValue("download/address", address)

        def finished(paths: list[Path]) -> None:
            session.said.emit(f"{len(paths):,} of {count:,} images are in {folder}. Cite {VAN_HATEREN}")
            open_files([str(path) for path in paths])

        def work(job: Job) -> list[Path]:
            return download(Path(folder).expanduser(), count, kind, address, job.progress)

        session.jobs.submit("download", Job(work, finished, session.failed.emit))
