"""Unsaved work is copied aside as it changes, and offered back after a crash."""

import secrets
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from scaleinv.model.document import Document
from scaleinv.model.project import SUFFIX, save_project
from scaleinv_gui.app.projects import Projects
from scaleinv_gui.dialogs.messages import ask
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session

DELAY_MS = 2000


def _lock(path: Path) -> QLockFile:
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)  # stale only once its process has gone
    return lock


class Recovery(QObject):
    def __init__(self, session: Session, projects: Projects, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._projects, self._window = session, projects, window
        self._path = user_state_path("scaleinv") / "recovery" / f"{secrets.token_hex(6)}{SUFFIX}"
        self._lock = _lock(self._path)
        self._superseded: list[Path] = []
        self.timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self.timer.timeout.connect(self._keep)
        self._kept = session.document
        session.changed.connect(self._on_changed)

    def offer(self) -> None:
        def find(job: Job) -> Path | None:
            with suppress(OSError):
                for path in sorted(self._path.parent.glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime):
                    if (lock := _lock(path)).tryLock(0):
                        lock.unlock()
                        return path
            return None

        self._session.jobs.submit("find recovery", Job(find, self._ask, self._session.said.emit, quiet=True))

    def finish(self) -> None:
        """The window is closing in good order, and its jobs have stopped."""
        self.timer.stop()
        self._remove([self._path, *self._superseded])
        self._lock.unlock()

    def _ask(self, path: Path | None) -> None:
        if path is None:
            return

        def done_with_it() -> None:
            self._superseded.append(path)
            self._keep()

        answers = {"Recover": lambda: self._projects.load(path, done_with_it), "Discard": done_with_it, "Later": None}
        ask(self._window, "Scaleinv did not close properly. Recover your unsaved work?", answers)

    def _on_changed(self) -> None:
        if not self.timer.isActive():
            self.timer.start()

    def _keep(self) -> None:
        session = self._session
        project = self._projects.snapshot() if session.unsaved else None
        if project and project.document.same_work(self._kept) and not self._superseded:
            return
        self._kept = project.document if project else Document()
        superseded = list(self._superseded)

        def work(job: Job) -> None:
            if project:
                with suppress(OSError):  # saving gives the reason
                    self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not self._lock.isLocked():
                    self._lock.tryLock(0)
                save_project(self._path, project)
            self._remove(superseded if project else [self._path, *superseded])

        def failed(reason: str) -> None:
            self._kept = Document()
            session.said.emit(f"No recovery copy: {reason}")

        session.jobs.submit("recovery", Job(work, lambda _: self._superseded.clear(), failed, quiet=True, writes=True))

    def _remove(self, paths: list[Path]) -> None:
        for path in paths:
            with suppress(OSError):
                path.unlink()
