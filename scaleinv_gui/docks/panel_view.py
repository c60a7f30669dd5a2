"""A panel in its dock: its sentence, controls and figure, and the buttons of its title bar."""

import re
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QHelpEvent, QResizeEvent
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QInputDialog, QMenu, QToolButton, QToolTip, QVBoxLayout, QWidget

from scaleinv.features.contract import Action, Offer, Panel
from scaleinv.figures.description import Figure
from scaleinv.model.document import Edit
from scaleinv.model.settings import Settings
from scaleinv_gui.canvas.figure import words_of
from scaleinv_gui.canvas.raster import Drawing
from scaleinv_gui.docks.controls import labelled, panel_bindings
from scaleinv_gui.docks.live_figure import LiveFigure
from scaleinv_gui.docks.side_form import SideForm
from scaleinv_gui.docks.title_bar import TitleBar
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import button, plain_label, row

# In a panel this many digits wide, two lines beside the buttons hold a sentence.
WIDE_DIGITS = 125


class PanelView(LiveFigure):
    export_requested = Signal(object)
    enlarged = Signal(object)
    closed = Signal()

    def __init__(self, session: Session, panel: Panel[Any]) -> None:
        super().__init__(session, panel, panel.key)
        self.setObjectName(panel.key)
        self._under_tab = False
        self.caption, self.note = plain_label(panel.caption), plain_label()
        self.note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.details = button("Details", "What this panel shows, and the numbers behind its answer", self._show_details)
        self.details.setCheckable(True)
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

    def _lay_out(self) -> None:
        close = button("✕", "Close this panel. The View menu brings it back", self.closed.emit)
        close.setAccessibleName("Close")
        widgets, presets = self._tools(), self._preset_buttons()
        # The badge takes the place of the buttons that need a current figure, and so covers nothing.
        self._exporting = [*([] if widgets else presets), self.export, self.add]
        self.title_bar = TitleBar(self.panel.title, [self.badge, *self._exporting, self.details, self.enlarge, close])
        self.badge.setAutoRaise(False)
        self._column = layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 3, 6, 4)
        layout.setSpacing(3)
        layout.addWidget(self.answer)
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

    @property
    def has_keyboard(self) -> bool:
        focus = self.window().focusWidget()
        return bool(focus) and (self.isAncestorOf(focus) or self.title_bar.isAncestorOf(focus))

    def put_under_tab(self, under_tab: bool) -> None:
        """A tab gives the panel's name, so the title bar need not."""
        self._under_tab = under_tab
        self.title_bar.show_name(not under_tab)
        self._place_answer()

    def _place_answer(self) -> None:
        in_bar = self._under_tab and self.width() >= WIDE_DIGITS * self.fontMetrics().horizontalAdvance("0")
        if in_bar and self.answer.parent() is self:
            self.title_bar.hold(self.answer)
        elif not in_bar and self.answer.parent() is not self:
            self._column.insertWidget(0, self.answer)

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

    def _tools(self) -> list[QWidget]:
        panel, bindings = self.panel, panel_bindings(self._session, self.panel)
        if panel.menu:  # its own controls stay beside the menu that they govern
            bindings.sort(key=lambda bound: bound.kind is Settings)
        widgets = [labelled(bound) for bound in bindings]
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
            return action.edit(document, answer)

        session.jobs.submit(f"{self.panel.key} action", Job(work, session.edit, session.failed.emit))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            words = words_of(self.canvas.pane_at(event.globalPos())) or f"{self.answer.text()} {self.note.text()}"
            QToolTip.showText(event.globalPos(), self._session.glossary.explained(words), self)
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_answer()

    def _hold(self, figure: Figure | None) -> None:
        super()._hold(figure)
        self.export.setEnabled(figure is not None)
        self.add.setEnabled(figure is not None)
        if self._awaits_objects:
            self._show_offer(None)

    def _display(self, drawing: Drawing) -> None:
        note, answer = drawing.figure.note, drawing.figure.answer
        self.note.setText(" ".join(one for one in re.split(r"(?<=\.) ", note) if one not in answer))
        self._show_offer(drawing.offer)
        super()._display(drawing)

    def _on_error(self, reason: str) -> None:
        super()._on_error(reason)
        self._show_offer(None)
        self.note.clear()

    def _show_badge(self, text: str) -> None:
        super()._show_badge(text)
        self.note.setEnabled(not text)
        for one in self._exporting:
            one.setVisible(not text)
