"""The tour's window. It has its own session, with the samples, so the user's work is never touched."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from scaleinv import features
from scaleinv.compute.passes import shown_field
from scaleinv.compute.study import Study
from scaleinv.features.contract import Panel
from scaleinv.features.shared.looks import image_picture
from scaleinv.figures.description import Figure, Pane, Plot
from scaleinv.model.document import Controls, Document
from scaleinv.model.options import options_of
from scaleinv.model.settings import Settings
from scaleinv_gui.app.bars import Strip
from scaleinv_gui.app.presenting import PRESENT_KEY
from scaleinv_gui.app.tour_steps import IMAGE, TOUR_STEPS, Step
from scaleinv_gui.canvas.raster import Drawing
from scaleinv_gui.docks.controls import Binding, image_choice, labelled
from scaleinv_gui.docks.slide import Screen, Slide
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import button, plain_label

TEXT_LINES = 3


def _with_image(panel: Panel[Any]) -> Panel[Any]:
    """The selected image, as it is analysed, becomes its last pane."""

    def draw(study: Study, controls: Controls) -> Figure:
        figure = panel.draw(study, controls)
        picture = replace(image_picture(study, *shown_field(study, windowed=False)), quantity="")
        return replace(figure, panes=[*figure.panes, picture], layout=())

    return replace(panel, draw=draw)


class StepSlide(Slide):
    def __init__(self, session: Session, step: Step, channel: str) -> None:
        panel = features.panel(step.panel)
        kind = panel.controls if step.control in options_of(panel.controls) else Settings
        self.step, self._bound = step, Binding(session, kind, step.control, panel.key)
        controls: list[QWidget] = []
        if step.control:
            controls.append(image_choice(session) if step.control == IMAGE else labelled(self._bound))
        super().__init__(session, _with_image(panel) if step.shows_image else panel, channel, controls)
        self.answer.setVisible(step.quotes_panel)

    @property
    def done(self) -> bool:
        if self.step.control == IMAGE:
            return self.step.done(self._session.document.selected)
        return bool(self.step.control) and self.step.done(self._bound.value)

    def _on_preview(self, drawing: Drawing) -> None:
        """A few of the images need not bear the text out, and an early figure may lack the step's panes."""
        if not (drawing.share or self.step.shows_image) and len(drawing.figure.panes) > max(self.step.panes):
            super()._on_preview(drawing)

    def _part(self, figure: Figure) -> Figure:
        panes = [self._without_other_curves(figure.panes[place]) for place in self.step.panes]
        if self.step.shows_image:
            return replace(figure, panes=[figure.panes[-1], *panes], layout=["abb"])
        return replace(figure, panes=panes, layout=())

    def _without_other_curves(self, pane: Pane) -> Pane:
        if not (self.step.curves and isinstance(pane, Plot)):
            return pane
        return replace(pane, curves=[curve for curve in pane.curves if curve.label in self.step.curves], spans=())


class Tour(Screen):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Tour of Scaleinv")
        self.session, self.step = Session(self), 0
        self._samples: Document | None = None
        self._slides: dict[int, StepSlide] = {}
        self.text, self._count, strip = plain_label(), QLabel(), Strip()
        strip.row.addWidget(self.text)
        strip.show()
        self.back = button("Back", "The previous step (Page Up)", lambda: self.go_to(self.step - 1))
        self.next = button("Next", "The next step (Page Down)", lambda: self.go_to(self.step + 1))
        footer = QHBoxLayout()
        footer.addWidget(self._count, 1)
        for one in (self.back, self.next, button("Close", "Leave the tour (Esc)", self.close)):
            footer.addWidget(one)
        self.column.addWidget(strip)
        self.column.addLayout(footer)
        keys = {"PgUp": self.back.click, "PgDown": self.next.click, "Esc": self.close, PRESENT_KEY: self._fill_screen}
        for key, run in keys.items():
            QShortcut(QKeySequence(key), self, run)
        self.session.changed.connect(self._begin, Qt.ConnectionType.SingleShotConnection)
        self.session.open_examples()

    @property
    def slide(self) -> StepSlide:
        return self._slides[self.step]

    def go_to(self, number: int) -> None:
        """Every step starts from the samples as they open."""
        if self._samples is None:
            return
        self.step, step = number, TOUR_STEPS[number]
        for slide in self._slides.values():
            slide.hide()
        self.session.show(replace(self._samples.with_settings(**step.settings), selected=step.image))
        if number not in self._slides:
            self._slides[number] = StepSlide(self.session, step, f"step {number}")
            self.slide.displayed.connect(self._follow_figure)
            self.column.insertWidget(1, self.slide, 1)
        if self.slide.figure is None:  # what it was left showing goes with another text
            self.slide.canvas.clear()
        self.slide.show()
        self.slide.take_keyboard()
        self._count.setText(f"{number + 1} of {len(TOUR_STEPS)}: {self.slide.panel.title}")
        self.back.setEnabled(number > 0)
        self.next.setEnabled(number < len(TOUR_STEPS) - 1)
        self._follow_figure()

    def _begin(self) -> None:
        self._samples = self.session.document
        self.go_to(0)

    def _follow_figure(self) -> None:
        """The text changes with the figure, and not before it."""
        step = self.slide.step
        prompt = f"{step.why}\n▶ {step.action}" if step.action else step.why
        self.text.setText(f"✓ {step.lesson}" if self.slide.done else prompt)

    def _fill_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def resizeEvent(self, event: QEvent) -> None:
        super().resizeEvent(event)
        # The plot keeps still when the text changes.
        self.text.setMinimumHeight(TEXT_LINES * (self.fontMetrics().lineSpacing() + 1))
