"""Looking now and then at whether the set's files have changed on disk."""

from time import monotonic

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from scaleinv.model.changes import Changes, find_changes
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session

INTERVAL_MS = 2000
REST = 20  # times as long as a look took, so that a large set on a slow disk is looked at less often
LONGEST_MS = 60_000


class Watcher(QObject):
    """It polls, since the system's own notices miss network disks and run out at a few thousand files."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._looking = session, False
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self.look)
        self.timer.start(INTERVAL_MS)
        session.went_back.connect(self.look)
        if isinstance(application := QGuiApplication.instance(), QGuiApplication):
            application.applicationStateChanged.connect(self._on_state)

    def look(self) -> None:
        if self._looking:
            return
        session, started, self._looking = self._session, monotonic(), True
        document, wavelets = session.document, session.wavelet_stamps

        def ended(changes: Changes | None) -> None:
            self._looking = False
            rest = min(max(INTERVAL_MS, round(1000 * REST * (monotonic() - started))), LONGEST_MS)
            # Rows that were put in meanwhile may be of the old file too.
            again = session.document.entries is not document.entries or bool(changes and changes.paths)
            self.timer.start(INTERVAL_MS if again else rest)
            if changes:
                session.take(changes)

        job = Job(lambda job: find_changes(document, wavelets, job.progress), ended, lambda _: ended(None), quiet=True)
        session.jobs.submit("watch", job)

    def _on_state(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive:  # back from the program that may have changed them
            self.look()
