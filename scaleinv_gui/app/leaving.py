"""What is asked before the window closes: about unsaved changes, and about files that are still being made."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from scaleinv.model.document import Document
from scaleinv_gui.app.projects import Projects
from scaleinv_gui.dialogs.messages import ask
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session


class Leaving(QObject):
    def __init__(self, session: Session, projects: Projects, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._projects, self._window = session, projects, window
        self._discarded: Document | None = None
        self._awaited: list[Job] = []
        self._wants_to_wait = False
        session.jobs.ended.connect(self._on_ended)

    def allowed(self) -> bool:
        """If not, the user is asked, and the answer may close the window."""
        session, self._wants_to_wait = self._session, False
        if jobs := session.jobs.saving:
            self._awaited = jobs
            answers = {"Finish, then close": self._wait, "Close without it": self._give_up, "Cancel": None}
            ask(self._window, f"Scaleinv is still making {', '.join(job.saving for job in jobs)}.", answers)
        elif session.unsaved and session.document is not self._discarded:
            self._projects.when_saved(self._leave)
        else:
            return True
        return False

    def _wait(self) -> None:
        self._wants_to_wait = bool(self._awaited)
        if self._awaited and not self._session.jobs.saving:  # they finished while the question was up
            self._window.close()

    def _on_ended(self, job: Job, succeeded: bool) -> None:
        if job not in self._awaited:
            return
        if not succeeded:  # the window stays, with the reason
            self._awaited, self._wants_to_wait = [], False
        elif self._wants_to_wait and not self._session.jobs.saving:
            self._window.close()

    def _give_up(self) -> None:
        for job in self._session.jobs.saving:
            job.stopped = True
        self._window.close()

    def _leave(self) -> None:
        self._discarded = self._session.document
        self._window.close()
