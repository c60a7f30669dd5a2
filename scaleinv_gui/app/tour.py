"""A guided tour of the paper's argument, on the live panels."""

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QHBoxLayout

from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import button, plain_label

TOUR_STEPS = (
    (
        "spectrum",
        "Natural images have no favourite size. Their power falls as a power law, a straight line on these "
        "log–log axes. Tick Input → Scramble phases: the line stays though the scene is gone, so it is not the "
        "whole story. Untick it again.",
    ),
    (
        "projection",
        "To see the rest, slide a small edge detector over the image. Drag Scale: at every size the response "
        "gathers on the same outlines.",
    ),
    (
        "tau",
        "The moments of those responses grow as powers of scale, with exponents τₚ. One fractal would give the "
        "dashed line. A curve that bends needs many: the images are multifractal.",
    ),
    (
        "coefficients",
        "A cascade would explain that: each coefficient α is its parent, one scale up, times a random factor η. "
        "Click an edge and follow its chain. α shows the scene, but η looks more like noise.",
    ),
    (
        "cascade",
        "If the cascade is right, η has the same distribution at every level. See whether the curves coincide.",
    ),
    (
        "wavelet",
        "The cascade also fixes the detector: Ψ follows from the mean image, with nothing else to choose. It comes "
        "out as an edge, as in the visual cortex. Read the note, since a few images can make an edge by chance.",
    ),
    (
        "reconstruction",
        "Ψ and its quarter turn, at all scales, rebuild the picture. Drag Level j to add detail. With Projection, "
        "try n = 1, 2 and 3: two is best.",
    ),
    (
        "information",
        "The paper says that η is independent of its parent, so the bright band in the After picture should be "
        "flat. Is it? Set Code to Divisive normalisation, and compare.",
    ),
    ("claims", "Here is every claim, tested on these images. Some fail. Now open your own, and see which hold."),
)


class Tour(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.step = session, 0
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setBackgroundRole(QPalette.ColorRole.Highlight)
        self.setAutoFillBackground(True)
        self.text = plain_label()
        self.text.setForegroundRole(QPalette.ColorRole.HighlightedText)
        self.back = button("Back", "The previous step", lambda: self.go_to(self.step - 1), "tour_back")
        self.next = button("Next", "The next step", lambda: self.go_to(self.step + 1), "tour_next")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 3, 6, 3)
        layout.addWidget(self.text, 1)
        for widget in (self.back, self.next, button("Close", "Leave the tour", self.hide)):
            widget.setBackgroundRole(QPalette.ColorRole.Button)
            widget.setForegroundRole(QPalette.ColorRole.ButtonText)
            layout.addWidget(widget)
        self.hide()

    def go_to(self, step: int = 0) -> None:
        self.step, (panel, words) = step, TOUR_STEPS[step]
        self.text.setText(f"{step + 1} of {len(TOUR_STEPS)}. {words}")
        self.back.setEnabled(step > 0)
        self.next.setEnabled(step < len(TOUR_STEPS) - 1)
        self.show()
        self._session.revealed.emit(panel)
