"""A tour of why the paper's code makes sense. Each step points at one control, and waits for it to be used."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from scaleinv import features
from scaleinv.model.document import Document, moving
from scaleinv_gui.app.bars import Strip
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import button, plain_label


@dataclass(frozen=True)
class Step:
    panel: str
    control: str  # the name of a setting, or of one of the panel's controls
    why: str
    action: str
    lesson: str  # shown once the control has been used
    wanted: Any = None  # the value that it asks for, if only one will do
    first: Mapping[str, Any] = field(default_factory=dict)  # the settings that it starts from
    beside: str = ""  # another panel to bring to the front

    def value(self, document: Document) -> Any:
        controls = document.controls_of(features.panel(self.panel).controls)
        return getattr(controls if hasattr(controls, self.control) else document.settings, self.control)

    def put_back(self, document: Document, found: Document) -> Document:
        """With all that this step sets or asks for as it was `found`."""
        document = document.with_settings(**{name: getattr(found.settings, name) for name in self.first})
        kind, change = features.panel(self.panel).controls, {self.control: self.value(found)}
        return moving(kind, **change)(document) if hasattr(kind, self.control) else document.with_settings(**change)


TOUR_STEPS = (
    Step(
        "reconstruction", "level",
        "Pictures are redundant: most of a pixel can be guessed from those around it.",
        "Drag Level j down to 3.",
        "With so few numbers left, you can still tell what it is. What is lost is mostly edges.",
        3,
    ),
    Step(
        "projection", "scale",
        "An efficient code spends its signals only on what cannot be guessed, so it should detect edges.",
        "Drag Scale.",
        "The detector is silent nearly everywhere, and at every size it answers on the same outlines.",
    ),
    Step(
        "spectrum", "scramble",
        "Scenes have no favourite size, so their power falls as a straight line. Is that line the whole story?",
        "Tick Scramble phases.",
        "The line stays although the scene is gone. What makes a scene is not in its spectrum.",
        True, {"scramble": False}, "whitening",
    ),
    Step(
        "tau", "scramble",
        "Scrambled pictures are equally rough everywhere, so one exponent describes them and τₚ is straight.",
        "Untick Scramble phases.",
        "Real scenes bend the curve: they are sharp in a few places and calm in the rest.",
        False, {"scramble": True},
    ),
    Step(
        "coefficients", "place",
        "If no scale is special, one rule must lead from each scale to the next: multiply by a random factor η. "
        "That is a cascade.",
        "Click an edge in the image.",
        "A strong parent has strong children, so α shows the scene. Their ratio η looks far more like noise.",
    ),
    Step(
        "wavelet", "align",
        "A cascade also fixes its detector: Ψ follows from the mean image, with nothing else to choose.",
        "Tick Align signs.",
        "An edge appears, as in the visual cortex. Scrambled copies give one too, so a few images prove nothing.",
        True, {"align": False, "scramble": False},
    ),
    Step(
        "information", "code",
        "Cells that share information repeat each other, and waste their spikes. In an independent code, the "
        "bright band under After would be level.",
        "Choose Divisive normalisation.",
        "Dividing by one parent is not enough. Dividing by a pool of neighbours, as the cortex does, comes closer.",
        "divisive", {"align": False},
    ),
    Step(
        "claims", "contrast",
        "Here is every claim of the paper, tested on these images. Eyes respond to the logarithm of light.",
        "Set Contrast to Log.",
        "The verdicts are measured again. Close the tour, open natural scenes or your own images, and see which hold.",
        "log", {"align": False, "contrast": "linear"},
    ),
)  # fmt: skip


class Tour(Strip):
    """`find` brings a control into view and gives its widget. A step's changes last only as long as it does."""

    ended = Signal()

    def __init__(self, session: Session, find: Callable[[str, str], QWidget]) -> None:
        super().__init__()
        self._session, self._find, self.step, self._before = session, find, 0, None
        self.ring: QFrame | None = None
        self._found: Document | None = None  # as it was before the present step, while there is one
        self._history = session.history
        self.text = plain_label()
        self.back = button("Back", "The previous step", lambda: self.go_to(self.step - 1), "tour_back")
        self.next = button("Next", "The next step", lambda: self.go_to(self.step + 1), "tour_next")
        self.row.addWidget(self.text, 1)
        for widget in (self.back, self.next, button("Close", "Leave the tour", self.leave)):
            self.row.addWidget(widget)
        session.changed.connect(self._follow)

    def go_to(self, step: int) -> None:
        self._found = self._without_step()
        self.step, now = step, TOUR_STEPS[step]
        self._point_at(None)
        self._session.show(self._found.with_settings(**now.first))
        if now.beside:
            self._find(now.beside, "")
        self.text.setText(f"{step + 1} of {len(TOUR_STEPS)}. {now.why}  ▶ {now.action}")
        self.back.setEnabled(step > 0)
        self.next.setEnabled(step < len(TOUR_STEPS) - 1)
        self.show()
        self._point_at(self._find(now.panel, now.control))
        self._before = now.value(self._session.document)

    def leave(self) -> None:
        self._point_at(None)
        self._session.show(self._without_step())
        self._found = None
        self.hide()
        self.ended.emit()

    def _without_step(self) -> Document:
        document = self._session.document
        return TOUR_STEPS[self.step].put_back(document, self._found) if self._found else document

    def _follow(self) -> None:
        if self._history is not self._session.history:  # another set was opened, with settings of its own
            self._history, self._found = self._session.history, self._found and self._session.document
        now = TOUR_STEPS[self.step]
        value = now.value(self._session.document)
        if self.ring and value != self._before and now.wanted in (None, value):
            self.text.setText(f"{self.step + 1} of {len(TOUR_STEPS)}. ✓ {now.lesson}")
            self._point_at(None)

    def _point_at(self, widget: QWidget | None) -> None:
        if self.ring:
            self.ring.deleteLater()
        self.ring = _Ring(widget) if widget else None


class _Ring(QFrame):
    """Drawn over a widget, whose size it follows."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setStyleSheet("border: 2px solid #e69f00; border-radius: 4px; background: rgba(230, 159, 0, 24)")
        self.setGeometry(widget.rect())
        widget.installEventFilter(self)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Paint) and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False
