"""A panel's figure, kept up to date, with an honest statement of whether what it shows is current."""

from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFont, QHideEvent, QPalette, QShowEvent
from PySide6.QtWidgets import QWidget

from scaleinv.features.contract import Panel
from scaleinv.figures.description import Figure, Response, Reveal
from scaleinv_gui.canvas.figure import FigureWidget
from scaleinv_gui.canvas.raster import Drawing
from scaleinv_gui.dialogs.messages import sentence
from scaleinv_gui.docks.attempts import Attempts
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import FOLLOW_SECONDS, Session
from scaleinv_gui.widgets import button, plain_label

# A result that arrives sooner than this replaces the old one without any flicker of "Updating…".
BADGE_DELAY_MS = 120
CANCELLED = "Cancelled, so this panel is out of date."


class LiveFigure(QWidget):
    """A subclass lays out its parts. `channel` is that of its jobs."""

    def __init__(self, session: Session, panel: Panel[Any], channel: str) -> None:
        super().__init__()
        self._session, self.panel, self._channel = session, panel, channel
        self.figure: Figure | None = None  # set only while it matches the settings
        self._asked: tuple[Any, ...] = ()
        self.exposed = True  # false behind another tab, where Qt still calls it visible
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)

        self.canvas = FigureWidget()
        self.canvas.setMinimumSize(200, 110)
        self.canvas.requested.connect(self._on_requested)
        self.canvas.pointed.connect(session.said)
        self.message = plain_label()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.hide()
        self.answer = plain_label(panel.caption)
        bold = QFont()  # with no size of its own, it follows the panel's
        bold.setWeight(QFont.Weight.DemiBold)
        self.answer.setFont(bold)
        self.answer.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.start = button(panel.starts_with, panel.caption, self._start, "start")
        self.start.hide()
        self.badge = button("", "", session.resume)
        self.badge.hide()
        self._badge_timer = QTimer(self, singleShot=True, interval=BADGE_DELAY_MS)
        self._badge_timer.timeout.connect(self._show_updating)
        session.changed.connect(self.refresh)
        session.resumed.connect(self.refresh)

    def _start(self) -> None:
        self._session.started[self.panel.starts_with] = self._inputs()
        self._session.resume()

    def _inputs(self) -> tuple[Any, ...]:
        study = self._session.study
        return study.samples.identity, study.settings if self.panel.fits else study.settings_without_fit, study.saved

    @property
    def _awaits_objects(self) -> bool:
        """The panel that holds the rule shows one image, and need not wait for the others."""
        return bool(self._session.shown_image_sought if self.panel.form else self._session.seeking)

    def refresh(self) -> None:
        session, panel = self._session, self.panel
        study, controls = session.study, session.document.controls_of(panel.controls)
        selected, pins = study.selected if panel.selects else None, study.pins if panel.compares else ()
        inputs = self._inputs()
        waits = bool(panel.starts_with) and session.started.get(panel.starts_with) != inputs
        asked = (inputs, study.entries, controls, selected, pins, waits, session.wavelet_stamps)
        outdated = self._awaits_objects
        if asked == self._asked and not outdated:
            return
        self._hold(None)
        if not (self.isVisible() and self.exposed):
            self._asked = ()
            return
        if outdated:
            session.jobs.drop(self._channel)
            self._asked = ()
            return self._on_cancel() if session.seeking_stopped else self._show_updating()
        self._asked = asked
        if not session.study.samples:
            session.jobs.drop(self._channel)
            self._on_error(
                "tick some images"
                if session.document.entries
                else "drop images or a folder on this window, or use the File menu"
            )
            return
        self.start.setVisible(waits)
        if waits:
            session.jobs.drop(self._channel)
            return self._on_error("this takes a while, so it starts only when you ask")
        pause = FOLLOW_SECONDS if session.origin not in ("", panel.key) and self.canvas.drawing else 0
        attempts = Attempts(panel, study, controls, self.canvas.drawing, session.psi)

        def work(job: Job) -> Drawing:
            job.pause(pause)
            return attempts.made(job)

        def finished(drawing: Drawing) -> None:
            self._display(drawing)
            self._show_badge("")
            self._hold(drawing.figure)

        self.message.setText("Reading the images…")
        if not self.canvas.drawing:
            self.canvas.hide()
            self.message.show()
        if self.badge.isVisible() or not self.message.isHidden():
            self._show_updating()
        elif not self._badge_timer.isActive():
            self._badge_timer.start()
        session.jobs.submit(self._channel, Job(work, finished, self._on_error, self._on_preview, self._on_cancel))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._give_up()

    def expose(self, exposed: bool) -> None:
        self.exposed = exposed or self.window().isMinimized()
        if self.exposed:
            self.refresh()
        else:
            self._give_up()

    def _give_up(self) -> None:
        if self.figure is None:
            self._session.jobs.drop(self._channel)
            self._asked = ()

    def _on_requested(self, response: Response) -> None:
        if isinstance(response, Reveal):
            self._session.revealed.emit(response.panel)
        else:
            self._session.edit(response, self.panel.key)

    def _on_preview(self, drawing: Drawing) -> None:
        self._display(drawing)
        if drawing.share:
            self._show_badge(f"Provisional: {drawing.share}")
        elif self.badge.isVisible():
            self._show_updating()

    def _hold(self, figure: Figure | None) -> None:
        self.figure = figure

    def _display(self, drawing: Drawing) -> None:
        if self.canvas.isHidden():
            self.message.hide()
            self.canvas.show()
        self.answer.setText(drawing.figure.answer or drawing.figure.note)
        self.canvas.display(drawing)

    def _on_error(self, reason: str) -> None:
        self._show_badge("")
        self.canvas.hide()
        self.canvas.clear()
        self.answer.setText(self.panel.caption)
        self.message.setText(sentence(reason))
        self.message.show()

    def _on_cancel(self) -> None:
        self._asked = ()
        self._show_badge("Resume")
        self.answer.setText(CANCELLED)
        self.answer.setEnabled(True)
        self.message.clear()

    def _show_updating(self) -> None:
        if self.answer.text() == CANCELLED:
            self.answer.setText(self.panel.caption)
        self._show_badge("Updating…")

    def _show_badge(self, text: str) -> None:
        """With no text, what is shown is current."""
        self._badge_timer.stop()
        self.answer.setEnabled(not text)
        self.message.setEnabled(not text)
        self.badge.setText(text)
        self.badge.setVisible(bool(text))
