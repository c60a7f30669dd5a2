"""The composer: panes from any panels in one figure, with a live preview of the printed page."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QHideEvent, QImage, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QMenu,
    QScrollArea,
    QStackedWidget,
    QStyle,
    QVBoxLayout,
    QWidget,
)

from scaleinv.export.composing import Draft, draft, export_composition, page_of, pane_label
from scaleinv.export.panel_files import FIGURE_SUFFIXES
from scaleinv.export.presets import PRESETS, preset
from scaleinv.export.sources import panels
from scaleinv.export.tables import has_numbers
from scaleinv.features.contract import CHAPTERS, WORKSPACES
from scaleinv.figures.description import Pane
from scaleinv.figures.fonts import font_warning, installed_fonts, words_of
from scaleinv.model.composition import MOST_PANES, ComposedPane, Composition, Source, unused_name
from scaleinv.model.image import printable
from scaleinv_gui.dialogs.composer_adding import FIRST_NAME, add_panes
from scaleinv_gui.dialogs.composer_page import PageForm
from scaleinv_gui.dialogs.composer_pane import PaneForm
from scaleinv_gui.dialogs.exporting import FIGURE_FORMATS, PREVIEW_PIXELS, Preview, refuse_changed
from scaleinv_gui.dialogs.fields import Choice, Line
from scaleinv_gui.dialogs.messages import choose_save_path, sentence, show_failure
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import button, combo_box, menu_text, plain_label, push, row

CHANNEL = "composer"
SIDE_WIDTH = 280
FORMATS = {**FIGURE_FORMATS, "LaTeX tables": ".tex"}
EMPTY = "Choose Add pane, or press + on any panel.\n\nNew also offers the paper's figures, made from your images."


class Composer(QDialog):
    """It stays open beside the window, and keeps nothing of its own: every change is an edit of the document."""

    save_requested = Signal()  # for the project, which keeps the figures

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compose a figure")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._session, self._name = session, FIRST_NAME
        self._seen: tuple[Composition, ...] = ()
        self._asked: tuple[Any, ...] = ()
        self._inputs: tuple[Any, ...] = ()
        self._known: Mapping[Source, dict[str, Pane]] = {}  # drawn from those inputs, so that restyling is quick
        self._folder = Path()
        self.draft: Draft | None = None  # set only while it matches the document

        self.figures, self.name = Choice("figures", self._choose), Line("name", self._rename)
        self.panes, self.page, self.form = QListWidget(), PageForm(), PaneForm()
        self.preview, self.message, self.status = Preview(), plain_label(), plain_label()
        self.format = combo_box(FORMATS)
        self._save_figure = push("Save figure…", lambda: self._save(self.format.currentData()))
        self._save_numbers = push("Save numbers (CSV)…", lambda: self._save(".csv"))
        self._delete = push("Delete", lambda: session.edit(lambda document: document.without_composition(self._name)))
        self._tools = [
            button("↑", "Move this pane earlier", partial(self._move, -1), "earlier"),
            button("↓", "Move this pane later", partial(self._move, 1), "later"),
            button("Duplicate", "Repeat this pane, to show another level or image", self._duplicate, "duplicate"),
            button("Remove", "Take this pane out of the figure", self._remove, "remove"),
        ]
        self._lay_out()
        self.resize((parent.size() * 0.94).boundedTo(self.screen().availableSize().expandedTo(parent.size())))
        self.panes.currentRowChanged.connect(self._show_pane)
        self.page.edited.connect(lambda name, value: self._keep(replace(self.composition, **{name: value})))
        self.form.edited.connect(lambda pane: self._keep(self.composition.spliced(self._place, self._place + 1, pane)))
        self.form.refused.connect(lambda reason: self.status.setText(sentence(reason)))
        for keys, act in (("Ctrl+Z", session.undo), ("Ctrl+Shift+Z", session.redo), ("Ctrl+Y", session.redo)):
            QShortcut(QKeySequence(keys), self, act)
        QShortcut(QKeySequence.StandardKey.Save, self, self._save_project)
        session.changed.connect(self._follow)
        session.resumed.connect(self._follow)
        session.jobs.submit("fonts", Job(lambda job: installed_fonts(), self._list_fonts, self._say, quiet=True))

    @property
    def composition(self) -> Composition:
        """One that is still empty is not in the document yet."""
        return self._session.document.composition(self._name) or Composition(self._name)

    @property
    def _place(self) -> int:
        return self.panes.currentRow()

    def _lay_out(self) -> None:
        new, self._add = push("New"), push("Add pane")
        new.setMenu(self._new_menu())
        self._add.setMenu(self._add_menu())
        self.figures.setMinimumWidth(200)
        self.name.setFixedWidth(200)
        self.name.setToolTip("The command line and Python know the figure by this name")
        top = QHBoxLayout()
        for widget in (QLabel("Figure"), self.figures, new, self._delete, QLabel("  Name"), self.name):
            top.addWidget(widget)
        top.addStretch()

        self.panes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        left = QVBoxLayout(side := QWidget())
        left.setContentsMargins(0, 0, 0, 0)
        side.setFixedWidth(SIDE_WIDTH)
        for part in (self._add, self.panes, row(*self._tools), self.page):
            left.addWidget(part)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._middle = QStackedWidget()
        self._middle.addWidget(self.preview)
        self._middle.addWidget(self.message)
        right = QScrollArea(widgetResizable=True)
        right.setFrameShape(QScrollArea.Shape.NoFrame)
        right.setWidget(self.form)
        right.setFixedWidth(SIDE_WIDTH)
        middle = QHBoxLayout()
        for part, stretch in ((side, 0), (self._middle, 1), (right, 0)):
            middle.addWidget(part, stretch)

        bottom = QHBoxLayout()
        bottom.addWidget(self.status, 1)
        bottom.addWidget(row(self.format, self._save_figure, self._save_numbers, push("Close", self.accept)))
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addLayout(middle, 1)
        layout.addLayout(bottom)

    def _new_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addAction("Empty figure", lambda: self._begin(Composition(FIRST_NAME)))
        menu.addAction("Copy of this figure", lambda: self._begin(self.composition))
        menu.addSeparator()
        for one in PRESETS.values():
            menu.addAction(f"The paper's {one.name}: {one.subject}", partial(self.open_preset, one.name))
        return menu

    def _add_menu(self) -> QMenu:
        menu = QMenu(self)
        places = dict.fromkeys([*WORKSPACES, *CHAPTERS, *(panel.place[0] for panel in panels().values())])
        for place in places:
            if own := [panel for panel in panels().values() if panel.place[0] == place]:
                part = menu.addMenu(place)
                for panel in sorted(own, key=lambda one: one.place):
                    part.addAction(menu_text(panel.title), partial(self._add_pane, panel.key))
        return menu

    def open_preset(self, name: str) -> None:
        """By its name in the paper, such as Fig. 2."""
        key = next(key for key, one in PRESETS.items() if one.name == name)
        session, document, history = self._session, self._session.document, self._session.history

        def work(job: Job) -> Composition:
            job.status = (name, 0, 0)
            return preset(document, key)

        def made(composition: Composition) -> None:
            if session.history is not history:  # another set has been opened since
                return
            if composition in session.document.compositions:
                self._asked = ()
                self._choose(composition.name)
            else:
                self._begin(composition)

        self.status.setText(f"Making {name}…")
        session.jobs.submit("preset", Job(work, made, self._fail, on_cancel=self.status.clear))

    def _begin(self, composition: Composition) -> None:
        taken = [one.name for one in self._session.document.compositions]
        self._keep(replace(composition, name=unused_name(composition.name, taken)))

    def _keep(self, composition: Composition) -> None:
        self._session.edit(lambda document: document.with_composition(composition))

    def _choose(self, name: str) -> None:
        self._name = name
        self.panes.setCurrentRow(0)
        self._follow()

    def _rename(self, text: str) -> None:
        old, name = self._name, text.strip()
        if name and not self._session.document.composition(name):
            renamed = replace(self.composition, name=name)
            self._session.edit(lambda document: document.without_composition(old).with_composition(renamed))
        elif name != old:
            self.status.setText("Each figure needs a name of its own.")
        self.name.display(self._name)

    def _add_pane(self, key: str) -> None:
        add_panes(self._session, self._name, key, then=lambda: self.panes.setCurrentRow(self.panes.count() - 1))

    def _rearrange(self, start: int, stop: int, panes: list[ComposedPane], chosen: int) -> None:
        self._keep(self.composition.spliced(start, stop, *panes))
        self.panes.setCurrentRow(min(chosen, self.panes.count() - 1))

    def _move(self, step: int) -> None:
        first = min(self._place, self._place + step)
        self._rearrange(first, first + 2, [*reversed(self.composition.panes[first : first + 2])], self._place + step)

    def _duplicate(self) -> None:
        self._rearrange(self._place, self._place, [self.composition.panes[self._place]], self._place + 1)

    def _remove(self) -> None:
        self._rearrange(self._place, self._place + 1, [], self._place)

    def _list_fonts(self, fonts: list[str]) -> None:
        self.page.fonts = fonts
        self.page.display(self.composition)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._commit_typing()
            self._session.jobs.drop(CHANNEL)
            self._asked, self._known, self.draft = (), {}, None

    def _follow(self) -> None:
        if not self.isVisible():
            return
        document = self._session.document
        names = [one.name for one in document.compositions]
        # Whichever has just changed is shown, so that no undo or addition from a panel goes unseen.
        changed = [one.name for one in document.compositions if one not in self._seen]
        if changed or self._name not in names:
            self._name = (changed or names or [FIRST_NAME])[-1]
        self._seen, composition = document.compositions, self.composition
        self.figures.display([(name, name) for name in sorted(names)], self._name)
        self.name.display(self._name)
        self._delete.setEnabled(bool(names))
        self._add.setEnabled(len(composition.panes) < MOST_PANES)
        self.page.display(composition)
        self._redraw()
        self._list_panes()

    def _list_panes(self) -> None:
        place, panes = max(self._place, 0), self.composition.panes
        problems = self.draft.problems if self.draft else {}
        with QSignalBlocker(self.panes):
            while self.panes.count() > len(panes):
                self.panes.takeItem(len(panes))
            self.panes.addItems([""] * (len(panes) - self.panes.count()))
            warning = self.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning)
            for number, pane in enumerate(panes):
                self.panes.item(number).setText(pane_label(number, pane))
                self.panes.item(number).setData(Qt.ItemDataRole.DecorationRole, warning if number in problems else None)
            self.panes.setCurrentRow(min(place, len(panes) - 1))
        self._show_pane()

    def _show_pane(self) -> None:
        place, panes = self._place, self.composition.panes
        self.form.setVisible(chosen := 0 <= place < len(panes))
        possible = (place > 0, place < len(panes) - 1, len(panes) < MOST_PANES, True)
        for tool, can in zip(self._tools, possible, strict=True):
            tool.setEnabled(chosen and can)
        if chosen:
            self.form.display(self._session.document, panes[place], self._known.get(panes[place].source))

    def _redraw(self) -> None:
        session, document, composition = self._session, self._session.document, self.composition
        pins = [(pin.number, pin) for pin in document.pins]
        wavelets = (document.saved_wavelet, session.wavelet_stamps)
        inputs = (document.entries, document.unticked, document.settings, pins, wavelets)
        if (inputs, composition) == self._asked:
            return
        if inputs != self._inputs:
            self._inputs, self._known = inputs, {}
        self._asked, self.draft, known = (inputs, composition), None, self._known
        if not composition.panes:
            session.jobs.drop(CHANNEL)
            return self._show_instead(EMPTY)

        def work(job: Job) -> tuple[Draft, QImage, str]:
            from scaleinv.figures.printing.render import render

            page = page_of(composition)
            made = draft(document, composition, known)
            job.preview(made)
            dpi = min(page.dpi, int(PREVIEW_PIXELS * 25.4 / composition.width_mm))
            image = QImage.fromData(render(made.figure, ".png", replace(page, dpi=dpi)))
            return made, image, font_warning(words_of(made.figure), page.font)

        def drafted(made: object) -> None:
            """Its panels' figures are worth keeping, even if the page is out of date before it is printed."""
            if isinstance(made, Draft) and inputs == self._inputs:
                self._known = made.sources
                self._show_pane()

        def failed(reason: str) -> None:
            self._show_instead(sentence(reason))

        def cancelled() -> None:
            self._asked = ()
            self._show_instead("Cancelled. Change anything to draw it again.")

        self.status.setText("Drawing…")
        self._save_figure.setEnabled(True)
        self._save_numbers.setEnabled(True)
        session.jobs.submit(CHANNEL, Job(work, self._on_drawn, failed, drafted, cancelled))

    def _on_drawn(self, drawn: tuple[Draft, QImage, str]) -> None:
        made, image, warning = drawn
        self.draft, self._known, width = made, made.sources, self.composition.width_mm
        self.preview.display(image)
        self._middle.setCurrentWidget(self.preview)
        problems = [sentence(problem) for problem in made.problems.values()]
        more = f" And {len(problems) - 2} more." if problems[2:] else ""
        size = f"{width:.4g} × {width * image.height() / image.width():.0f} mm. {warning and sentence(warning)}"
        self.status.setText(" ".join(problems[:2]) + more or size)
        self._save_figure.setEnabled(not problems)
        self._save_numbers.setEnabled(not problems and has_numbers(made.figure))
        self._list_panes()

    def _show_instead(self, text: str) -> None:
        self.message.setText(text)
        self._middle.setCurrentWidget(self.message)
        self.preview.display(QImage())
        self.status.clear()
        self._save_figure.setEnabled(False)
        self._save_numbers.setEnabled(False)

    def _commit_typing(self) -> None:
        """On some systems a button does not take the keyboard from the field that is being typed in."""
        if typing := self.focusWidget():
            typing.clearFocus()

    def _save_project(self) -> None:
        self._commit_typing()
        self.save_requested.emit()

    def _save(self, suffix: str) -> None:
        self._commit_typing()
        stem = "".join(letter if letter.isalnum() or letter in " -_()" else "" for letter in self._name) or FIRST_NAME
        kinds = f"{suffix[1:].upper()} (*{suffix})"
        others = FIGURE_SUFFIXES if suffix in FIGURE_SUFFIXES else ()
        path = choose_save_path(self, "Save", str(self._folder / f"{stem}{suffix}"), kinds, suffix, others)
        if path is None:
            return
        self._folder, name = path.parent, printable(path.name)
        session, document, composition, known = self._session, self._session.document, self.composition, self._known
        wavelets = session.wavelet_stamps

        def work(job: Job) -> None:
            def check() -> None:
                refuse_changed(document, wavelets)
                job.progress()

            export_composition(document, composition, path, document.inputs, known, check)

        self._say("Saving…")
        job = Job(work, lambda _: self._say(f"Saved {name}"), self._fail, writes=True, saving=name)
        session.jobs.submit(f"write {path}", job)

    def _say(self, text: str) -> None:
        self.status.setText(text)
        self._session.said.emit(text)

    def _fail(self, reason: str) -> None:
        self.status.setText(sentence(reason))
        if self.isVisible():
            show_failure(self, reason)
        else:
            self._session.failed.emit(reason)
