"""The status bar: progress of the longest-running work, and a button to cancel it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import button


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._jobs = session.jobs
        self._was_busy = False
        self.bar = QProgressBar()
        self.bar.setFixedWidth(280)
        self.cancel = button("Cancel", "Stop the work in progress", session.jobs.cancel_all)
        for widget in (self.bar, self.cancel):
            self.addPermanentWidget(widget)
            widget.hide()
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)
        session.said.connect(self._say)
        # Polling keeps the cost of progress the same however fast the workers report it.
        timer = QTimer(self, interval=100)
        timer.timeout.connect(self._poll)
        timer.start()

    def _say(self, text: str) -> None:
        self.showMessage(text, 8000)

    def _poll(self) -> None:
        statuses = self._jobs.statuses()
        shown, self._was_busy = bool(statuses) and self._was_busy, bool(statuses)
        self.bar.setVisible(shown)
        self.cancel.setVisible(shown)
        if shown:
            what, done, total = max(statuses, key=lambda status: status[2] - status[1])
            counted = done < total
            self.bar.setRange(0, total if counted else 1)
            self.bar.setValue(done if counted else 0)
            self.bar.setFormat(f"{what}: {done} of {total}" if counted else "Working…")
