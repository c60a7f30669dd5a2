"""Present: one plot fills the screen, with its sentence and its sliders."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from scaleinv.features.contract import Panel
from scaleinv_gui.docks.controls import image_choice, labelled, panel_bindings
from scaleinv_gui.docks.slide import Screen, Slide
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import button

PRESENT_KEY = "F5"


class Presentation(Screen):
    ended = Signal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Scaleinv")
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
        self._session = session
        self._slides: dict[str, Slide] = {}
        self._panels: Sequence[Panel[Any]] = ()
        self.choice = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.choice.setAccessibleName("Panel")
        self.choice.activated.connect(lambda place: self._show_slide(self._panels[place]))
        self._image = image_choice(session)
        footer = QHBoxLayout()
        footer.addWidget(self.choice)
        footer.addWidget(self._image)
        footer.addStretch()
        back = button("‹", "The panel's previous plot (Page Up)", lambda: self.slide.turn(-1))
        on = button("›", "The panel's next plot (Page Down)", lambda: self.slide.turn(1))
        leave = button("Esc", "Go back to the window", self.close)
        self._arrows = (back, on)
        for one in (back, on, leave):
            one.setAutoRaise(True)
            footer.addWidget(one)
        for key, one in {"PgUp": back, "PgDown": on, "Esc": leave, PRESENT_KEY: leave}.items():
            QShortcut(QKeySequence(key), self, one.click)
        self.column.addLayout(footer)

    @property
    def slide(self) -> Slide:
        return self._slides[self._panels[self.choice.currentIndex()].key]

    def present(self, panel: Panel[Any], among: Sequence[Panel[Any]]) -> None:
        self._panels = among
        self.choice.clear()
        self.choice.addItems([one.title for one in among])
        self.choice.setCurrentIndex(among.index(panel))
        self._show_slide(panel)
        self.slide.turn(-self.slide.page)
        self.showFullScreen()
        self.activateWindow()

    def _show_slide(self, panel: Panel[Any]) -> None:
        if panel.key not in self._slides:
            sliders = [labelled(bound) for bound in panel_bindings(self._session, panel) if bound.is_slider]
            self._slides[panel.key] = Slide(self._session, panel, f"present {panel.key}", sliders)
            self._slides[panel.key].displayed.connect(self._offer_pages)
            self.column.insertWidget(0, self._slides[panel.key], 1)
        for slide in self._slides.values():
            slide.setVisible(slide is self.slide)
        self._image.setVisible(panel.selects)
        self._offer_pages()
        self.slide.take_keyboard()

    def _offer_pages(self) -> None:
        for arrow in self._arrows:
            arrow.setEnabled(self.slide.page_count > 1)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.ended.emit()
