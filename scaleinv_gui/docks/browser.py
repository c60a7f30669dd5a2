"""The Images dock: which images are in the set, their groups, and which one is being looked at."""

from dataclasses import replace
from functools import partial
from itertools import chain

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView, QVBoxLayout, QWidget

from scaleinv_gui.dialogs.labels import LabelDialog
from scaleinv_gui.docks.image_list import THUMBNAIL, ImageList
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import button, plain_label, row


class Browser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._following = False
        self.model = ImageList(session)
        self.filter = QLineEdit(placeholderText="Filter by name or group", clearButtonEnabled=True)
        self.filter.textChanged.connect(self.model.set_filter)
        # A table with fixed row heights never visits the rows that are off screen; a list view does.
        self.list = QTableView()
        self.list.setAccessibleName("Images")
        self.list.setModel(self.model)
        self.list.setShowGrid(False)
        self.list.setIconSize(QSize(THUMBNAIL, THUMBNAIL))
        self.list.setWordWrap(False)
        self.list.setTabKeyNavigation(False)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.horizontalHeader().hide()
        self.list.horizontalHeader().setStretchLastSection(True)
        self.list.verticalHeader().hide()
        self.list.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.list.verticalHeader().setDefaultSectionSize(THUMBNAIL + 4)
        self.list.selectionModel().selectionChanged.connect(self._on_selection_changed)
        self.summary = plain_label()
        buttons = row(
            button("All", "Tick every listed image", lambda: self._tick_listed(True), "tick_all"),
            button("None", "Untick every listed image", lambda: self._tick_listed(False), "tick_none"),
            button("Label…", "Give the selected images a group or a subject", self._ask_labels, "assign_labels"),
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 4, 6, 4)
        layout.setSpacing(4)
        layout.addWidget(plain_label("Ticked images are measured, and the selected one is shown."))
        layout.addWidget(self.filter)
        layout.addWidget(self.list, 1)
        layout.addWidget(self.summary)
        layout.addWidget(buttons, 0, Qt.AlignmentFlag.AlignLeft)
        session.changed.connect(self._follow)
        session.problems_changed.connect(self._follow)
        self.model.modelReset.connect(self._follow, Qt.ConnectionType.QueuedConnection)

    def assign(self, texts: dict[str, str]) -> None:
        chosen, document = set(self._selected_places()), self._session.document
        if not self.model.opening:
            entries = tuple(
                replace(entry, labels=replace(entry.labels, **texts)) if place in chosen else entry  # type: ignore[arg-type]
                for place, entry in enumerate(document.entries)
            )
            self._session.show(replace(document, entries=entries))

    def _selected_places(self) -> list[int]:
        return [self.model.places[index.row()] for index in self.list.selectionModel().selectedIndexes()]

    def _ask_labels(self) -> None:
        dialog = LabelDialog(self._session, len(self._selected_places()), self)
        dialog.chosen.connect(self.assign)
        dialog.open()

    def _tick_listed(self, ticked: bool) -> None:
        self.model.tick(set(self.model.places), ticked)

    def _on_selection_changed(self) -> None:
        current = self.list.currentIndex()
        if self.list.selectionModel().isSelected(current) and not self._following:
            self._session.edit(partial(replace, selected=self.model.places[current.row()]))

    def _follow(self) -> None:
        session = self._session
        document = session.document
        usable = (sample for sample in session.study.samples if not self.model.problem(sample))
        image = document.selected_sample or next(chain(usable, session.study.samples), None)
        ticked = len(document.entries) - len(document.unticked)
        text = f"{ticked:,} of {len(document.entries):,} ticked"
        if others := ticked - len(session.study.samples):
            text += f", {others:,} in other channels"
        if session.problems and (unusable := sum(sample in session.problems for sample in session.study.samples)):
            text += f", {unusable:,} skipped"
        if image and (problem := self.model.problem(image)):
            text += f". This one: {problem}."
        self.summary.setText(text)
        current = self.list.currentIndex()
        if image and not self.model.opening and (not current.isValid() or self.model.sample(current) != image):
            self._following = True
            self.list.setCurrentIndex(self.model.index_of(image))
            self._following = False
