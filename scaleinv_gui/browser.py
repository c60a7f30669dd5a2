"""The Dataset dock: which images are in the set, and which one is being looked at."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QToolButton, QVBoxLayout, QWidget

from scaleinv_gui.controls import plain_label, row
from scaleinv_gui.image_list import THUMBNAIL, ImageList
from scaleinv_gui.session import Session


class Browser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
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

        buttons = []
        for text, ticked in (("All", True), ("None", False)):
            button = QToolButton()
            button.setText(text)
            button.setObjectName(f"tick_{text.lower()}")
            button.setToolTip(f"{'Tick' if ticked else 'Untick'} every image")
            button.clicked.connect(lambda _=False, on=ticked: self.model.tick(set(range(self.model.rowCount())), on))
            buttons.append(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 4, 6, 4)
        layout.addWidget(plain_label("Ticked images are measured; the selected one is shown. Drop files here."))
        layout.addWidget(self.list, 1)
        layout.addWidget(row(self.summary, *buttons))
        session.changed.connect(self._follow)
        session.problems_changed.connect(self._follow)

    def _on_selection_changed(self) -> None:
        current = self.list.currentIndex()
        if self.list.selectionModel().isSelected(current):
            self._session.change(image=self._session.document.sources[current.row()])

    def _follow(self) -> None:
        session = self._session
        document = session.document
        text = f"{len(session.study.sources)} of {len(document.sources)} ticked"
        self.summary.setText(text + (f", {len(session.problems)} skipped" if session.problems else ""))
        current = self.list.currentIndex()
        image = document.focus.image
        if image and (not current.isValid() or document.sources[current.row()] != image):
            self.list.setCurrentIndex(self.model.index(document.sources.index(image)))
