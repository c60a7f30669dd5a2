"""A panel on screen: its figure, its controls, and an honest statement of whether what it shows is current."""

import re
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QHideEvent, QPalette, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QInputDialog, QMenu, QToolButton, QToolTip, QVBoxLayout, QWidget

from scaleinv.features.contract import Action, Offer, Panel
from scaleinv.figures.description import Figure, Response, Reveal
from scaleinv.model.document import Edit
from scaleinv.model.options import options_of
from scaleinv.model.settings import Settings
from scaleinv_gui.canvas.figure import FigureWidget, words_of
from scaleinv_gui.canvas.raster import Drawing
from scaleinv_gui.dialogs.messages import sentence
from scaleinv_gui.docks.attempts import Attempts
from scaleinv_gui.docks.controls import Binding, labelled
from scaleinv_gui.docks.side_form import SideForm
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import FOLLOW_SECONDS, Session
from scaleinv_gui.widgets import button, emphasised, plain_label, row

# A result that arrives sooner than this replaces the old one without any flicker of "Updating…".
BADGE_DELAY_MS = 120


class PanelView(QWidget):
    export_requested = Signal(object)
    enlarged = Signal(object)

    def __init__(self, session: Session, panel: Panel[Any]) -> None:
        super().__init__()
        self._session, self.panel = session, panel
        self.figure: Figure | None = None  # set only while it matches the settings
        self._asked: tuple[Any, ...] = ()
        self.exposed = True  # false behind another tab, where Qt still calls it visible
        self.setObjectName(panel.key)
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
        self.answer.setFont(emphasised(self.font(), 1.0))
        self.answer.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.caption, self.note = plain_label(panel.caption), plain_label()
        self.details = button("Details", "What this panel shows, and the numbers behind its answer", self._show_details)
        self.details.setCheckable(True)
        self.start = button(panel.starts_with, panel.caption, self._start, "start")
        self.start.hide()
        self.note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.badge = QToolButton(self)
        self.badge.clicked.connect(session.resume)
        self.badge.hide()
        self._badge_timer = QTimer(self, singleShot=True, interval=BADGE_DELAY_MS)
        self._badge_timer.timeout.connect(self._show_updating)
        self.export = button("Export…", "Save this figure or its numbers", lambda: self.export_requested.emit(self))
        self.export.setEnabled(False)
        self.add = button("+", "Add to a composed figure", self._offer_panes, "add_to_figure")
        self.add.setAccessibleName("Add to figure")
        self.add.setEnabled(False)
        self.enlarge = button("↗", "Fill the workspace with this panel, or go back", lambda: self.enlarged.emit(self))
        self.enlarge.setCheckable(True)
        self.enlarge.setAccessibleName("Enlarge")
        self._offer: Offer | None = None
        self.offer_reason, self.offer = plain_label(), button("", "", self._take_offer, "offer")
        self._offer_row = row(self.offer, self.offer_reason)
        self._offer_row.hide()
        self._lay_out()
        session.changed.connect(self.refresh)
        session.resumed.connect(self.refresh)

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        top.setSpacing(0)
        top.addWidget(self.answer, 1)
        widgets, presets = self._tools(), self._preset_buttons()
        # Beside the controls, if there are any, it takes no room from the answer.
        for tool in (self.details, *([] if widgets else presets), self.export, self.add, self.enlarge):
            tool.setAutoRaise(True)
            top.addWidget(tool, 0, Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 6, 4)
        layout.setSpacing(3)
        layout.addLayout(top)
        if widgets:
            tools = QHBoxLayout()
            tools.setSpacing(10)
            for widget in widgets:
                tools.addWidget(widget)
            tools.addStretch()
            for tool in presets:
                tool.setAutoRaise(True)
                tools.addWidget(tool)
            layout.addLayout(tools)
        layout.addWidget(self._offer_row)
        middle = QHBoxLayout()
        if self.panel.form:
            middle.addWidget(SideForm(self._session, self.panel.form, self.panel.key, self))
        middle.addWidget(self.canvas, 1)
        middle.addWidget(self.message, 1)
        layout.addLayout(middle, 1)
        layout.addWidget(self.start, 1, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        layout.addWidget(self.caption)
        layout.addWidget(self.note)
        self._show_details()

    def _preset_buttons(self) -> list[QToolButton]:
        """One, if the paper has a figure of what this panel shows."""
        if not (name := self.panel.in_report and self.panel.in_report.in_paper):
            return []
        tip = f"Make the paper's {name} from your images, to edit and save"
        return [button(name, tip, lambda: self._session.preset_requested.emit(name), "preset")]

    def _show_details(self) -> None:
        for label in (self.caption, self.note):
            label.setVisible(self.details.isChecked())

    def _take_offer(self) -> None:
        if self._offer:
            self._on_requested(self._offer.edit)

    def _show_offer(self, offer: Offer | None) -> None:
        self._offer = offer
        if offer:
            self.offer_reason.setText(offer.reason)
            self.offer.setText(offer.label)
        self._offer_row.setVisible(bool(offer))

    def _offer_panes(self) -> None:
        from scaleinv_gui.dialogs.composer_adding import adding_menu

        if self.figure is not None:
            menu = adding_menu(self._session, self.panel.key, self.figure, self)
            menu.popup(self.add.mapToGlobal(self.add.rect().bottomLeft()))

    def _start(self) -> None:
        self._session.started[self.panel.starts_with] = self._inputs()
        self._session.resume()

    def _inputs(self) -> tuple[Any, ...]:
        study = self._session.study
        return study.samples.identity, study.settings if self.panel.fits else study.settings_without_fit, study.saved

    def _tools(self) -> list[QWidget]:
        session, panel = self._session, self.panel
        bindings = [Binding(session, Settings, name, panel.key) for name in panel.settings]
        own = [Binding(session, panel.controls, name, panel.key) for name in options_of(panel.controls)]
        # Its own sliders come first: they are what a hand reaches for.
        bindings = [*(one for one in own if one.option.steps), *bindings, *(o for o in own if not o.option.steps)]
        if panel.menu:  # its own controls stay beside the menu that they govern
            bindings.sort(key=lambda bound: bound.kind is Settings)
        widgets = [labelled(bound) for bound in bindings if bound.option.label]
        if panel.menu:
            return [self._menu_button(), *widgets]
        return [*widgets, *(button(one.label, one.help, partial(self._ask, one), one.name) for one in panel.actions)]

    def _menu_button(self) -> QToolButton:
        menu = QMenu(self)
        holder: QToolButton
        holder = button(f"{self.panel.menu} ▾", "", lambda: menu.popup(holder.mapToGlobal(holder.rect().bottomLeft())))
        menu.setToolTipsVisible(True)
        for action in self.panel.actions:
            item = menu.addAction(action.label, partial(self._ask, action))
            item.setObjectName(action.name)
            item.setToolTip(action.help.rstrip(":"))
        return holder

    def _ask(self, action: Action) -> None:
        if action.asks == "text":
            dialog = QInputDialog(self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setWindowTitle(action.label.rstrip("…"))
            dialog.setLabelText(action.help)
            dialog.setTextValue(action.suggestion(self._session.document))
            dialog.textValueSelected.connect(partial(self.act, action))
            dialog.open()
        elif not action.asks:
            self.act(action, "")
        elif path := (
            QFileDialog.getOpenFileName(self, action.help)[0]
            if action.asks == "file"
            else QFileDialog.getExistingDirectory(self, action.help)
        ):
            self.act(action, path)

    def act(self, action: Action, answer: str) -> None:
        session, document = self._session, self._session.document
        if not self.panel.menu:
            return session.edit(action.edit(document, answer))

        def work(job: Job) -> Edit:
            job.status = (self.panel.menu, 0, 0)
            with session.runner(job).running():
                return action.edit(document, answer)

        session.jobs.submit(f"{self.panel.key} action", Job(work, session.edit, session.failed.emit))

    def refresh(self) -> None:
        session, panel = self._session, self.panel
        study, controls = session.study, session.document.controls_of(panel.controls)
        selected, pins = study.selected if panel.selects else None, study.pins if panel.compares else ()
        inputs = self._inputs()
        waits = bool(panel.starts_with) and session.started.get(panel.starts_with) != inputs
        asked = (inputs, study.entries, controls, selected, pins, waits, session.wavelet_stamps)
        # The panel that holds the rule shows one image, and need not wait for the others.
        outdated = bool(session.shown_image_sought if panel.form else session.seeking)
        if asked == self._asked and not outdated:
            return
        self.figure = None
        self.export.setEnabled(False)
        self.add.setEnabled(False)
        if not (self.isVisible() and self.exposed):
            self._asked = ()
            return
        if outdated:
            session.jobs.drop(panel.key)
            self._asked = ()
            self._show_offer(None)
            return self._on_cancel() if session.seeking_stopped else self._show_updating()
        self._asked = asked
        if not session.study.samples:
            session.jobs.drop(self.panel.key)
            self._on_error(
                "tick some images"
                if session.document.entries
                else "drop images or a folder on this window, or use the File menu"
            )
            return
        self.start.setVisible(waits)
        if waits:
            session.jobs.drop(panel.key)
            return self._on_error("this takes a while, so it starts only when you ask")
        pause = FOLLOW_SECONDS if session.origin not in ("", panel.key) and self.canvas.drawing else 0
        attempts = Attempts(panel, study, controls, self.canvas.drawing, session.psi)

        def work(job: Job) -> Drawing:
            job.pause(pause)
            with session.runner(job).running():
                return attempts.made(job)

        def finished(drawing: Drawing) -> None:
            self._display(drawing)
            self._hide_badge()
            self.figure = drawing.figure
            self.export.setEnabled(True)
            self.add.setEnabled(True)

        self.message.setText("Reading the images…")
        if not self.canvas.drawing:
            self.canvas.hide()
            self.message.show()
        if self.badge.isVisible() or not self.message.isHidden():
            self._show_updating()
        elif not self._badge_timer.isActive():
            self._badge_timer.start()
        session.jobs.submit(self.panel.key, Job(work, finished, self._on_error, self._on_preview, self._on_cancel))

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
            self._session.jobs.drop(self.panel.key)
            self._asked = ()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            words = words_of(self.canvas.pane_at(event.globalPos())) or f"{self.answer.text()} {self.note.text()}"
            QToolTip.showText(event.globalPos(), self._session.glossary.explained(words), self)
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_badge()

    def _on_requested(self, response: Response) -> None:
        if isinstance(response, Reveal):
            self._session.revealed.emit(response.panel)
        else:
            self._session.edit(response, self.panel.key)

    def _on_preview(self, drawing: Drawing) -> None:
        self._display(drawing)
        if drawing.share:
            self._badge_timer.stop()
            self._show_badge(f"Provisional: {drawing.share}")
        elif self.badge.isVisible():
            self._show_updating()

    def _display(self, drawing: Drawing) -> None:
        if self.canvas.isHidden():
            self.message.hide()
            self.canvas.show()
        note, answer = drawing.figure.note, drawing.figure.answer
        self.note.setText(" ".join(one for one in re.split(r"(?<=\.) ", note) if one not in answer))
        self.answer.setText(answer or note)
        self._show_offer(drawing.offer)
        self.canvas.display(drawing)
        self.badge.raise_()

    def _on_error(self, reason: str) -> None:
        self._hide_badge()
        self.canvas.hide()
        self.canvas.clear()
        self._show_offer(None)
        self.note.clear()
        self.answer.setText(self.panel.caption)
        self.message.setText(sentence(reason))
        self.message.show()

    def _on_cancel(self) -> None:
        self._asked = ()
        self._badge_timer.stop()
        self._show_badge("Cancelled: out of date. Click to resume")

    def _show_updating(self) -> None:
        self._show_badge("Updating…")

    def _show_badge(self, text: str) -> None:
        self.note.setEnabled(False)
        self.answer.setEnabled(False)
        self.message.setEnabled(False)
        self.badge.setText(text)
        self.badge.show()
        self.badge.raise_()
        self._place_badge()

    def _place_badge(self) -> None:
        self.badge.adjustSize()
        area = (self.canvas if self.message.isHidden() else self.message).geometry()
        self.badge.move(area.right() - self.badge.width(), area.top())

    def _hide_badge(self) -> None:
        self._badge_timer.stop()
        self.badge.hide()
        self.note.setEnabled(True)
        self.answer.setEnabled(True)
        self.message.setEnabled(True)
