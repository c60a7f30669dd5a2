"""The strips over the panels: the ways on from the examples, news of changed files, and the pins."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QHBoxLayout

from scaleinv.model.document import UNCHANGED, Document
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import button, plain_label


class Strip(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setBackgroundRole(QPalette.ColorRole.ToolTipBase)
        self.setAutoFillBackground(True)
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(8, 3, 6, 3)
        self.hide()


class Welcome(Strip):
    """`ways` are by the words on their buttons, each with its explanation."""

    def __init__(self, session: Session, ways: Mapping[str, tuple[str, Callable[[], object]]]) -> None:
        super().__init__()
        self._session = session
        self.row.addWidget(plain_label("These are samples. Go on with:", wrap=False))
        for words, (tip, run) in ways.items():
            self.row.addWidget(button(words, tip, run, words))
        self.row.addStretch()
        session.changed.connect(self._follow)

    def _follow(self) -> None:
        self.setVisible(self._session.showing_examples)


class FileNews(Strip):
    """It stays until it is dismissed, since the numbers may have changed while nobody was looking."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.label = plain_label()
        self.row.addWidget(self.label, 1)
        self.row.addWidget(button("✕", "Dismiss this message", self.hide))
        session.files_changed.connect(self._tell)
        session.started_afresh.connect(self.hide)

    def _tell(self, news: str) -> None:
        self.label.setText(f"{news}. The results follow the files as they are now.")
        self.show()


class Pins(Strip):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._words = session, list[str]()
        session.changed.connect(self._follow)

    def _follow(self) -> None:
        study = self._session.study
        words = [pin.described(study.entries, study.settings) for pin in study.pins]
        if words == self._words:
            return
        self._words = words
        while item := self.row.takeAt(0):
            if widget := item.widget():
                widget.deleteLater()
        for place, text in enumerate(words):
            self.row.addWidget(plain_label(f"Pin {place + 1}: {text[:60]}", wrap=False))
            remove = partial(self._session.edit, partial(_without_pin, place))
            self.row.addWidget(button("✕", "Remove this pin", remove, f"unpin_{place + 1}"))
            self.row.addSpacing(12)
        hint = "Change a setting or the set to compare." if words[-1:] == [UNCHANGED] else ""
        self.row.addWidget(plain_label(hint, wrap=False), 1)
        self.setVisible(bool(words))


def _without_pin(place: int, document: Document) -> Document:
    return replace(document, pins=document.pins[:place] + document.pins[place + 1 :])
