"""The Dataset dock: which images are in the set, and which one is being looked at."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QVBoxLayout, QWidget

from scaleinv_gui.controls import button, plain_label, row
from scaleinv_gui.image_list import THUMBNAIL, ImageList
from scaleinv_gui.session import Session
from scaleinv_gui.synthetic import SyntheticDialog


class Browser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._following = False
        self.model = ImageList(session)
        # A table with fixed row heights never visits the rows that are off screen; a list view does.
        self.list = QTableView()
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

        buttons = [
            button("All", "Tick every image", lambda: self._tick_listed(True), "tick_all"),
            button("None", "Untick every image", lambda: self._tick_listed(False), "tick_none"),
        ]
        self.synthetic = SyntheticDialog(session, self)
        make = button("Synthetic…", "Make fractal images whose exponents are known", self.synthetic.begin)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 4, 6, 4)
        layout.addWidget(plain_label("Ticked images are measured; the selected one is shown. Drop files here."))
        layout.addWidget(self.list, 1)
        layout.addWidget(self.summary)
        layout.addWidget(row(*buttons, make), 0, Qt.AlignmentFlag.AlignLeft)
        session.changed.connect(self._follow)
        session.problems_changed.connect(self._follow)

    def _tick_listed(self, ticked: bool) -> None:
        self.model.tick(set(range(self.model.rowCount())), ticked)

    def _on_selection_changed(self) -> None:
        current = self.list.currentIndex()
        if self.list.selectionModel().isSelected(current) and not self._following:
            self._session.change(image=self._session.document.sources[current.row()])

    def _follow(self) -> None:
        session = self._session
        document = session.document
        text = f"{len(session.study.sources)} of {len(document.sources)} ticked"
        self.summary.setText(text + (f", {len(session.problems)} skipped" if session.problems else ""))
        current = self.list.currentIndex()
        usable = (source for source in session.study.sources if not self.model.problem(source))
        image = document.focus.image or next(usable, None)
        if image and (not current.isValid() or document.sources[current.row()] != image):
            self._following = True
            self.list.setCurrentIndex(self.model.index(document.sources.index(image)))
            self._following = False
        problem = self.model.problem(image) if image else ""
        if problem:
            self.summary.setText(f"{self.summary.text()}. This one: {problem}.")
