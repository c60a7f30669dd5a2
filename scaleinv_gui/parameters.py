"""The Parameters dock: the settings that every panel shares."""

from PySide6.QtWidgets import QFormLayout, QSizePolicy, QWidget

from scaleinv.maths.moments import ORDERS
from scaleinv.settings import SIZES
from scaleinv.sources import default_size
from scaleinv_gui.controls import Choice, Control, Range, Slider, Toggle
from scaleinv_gui.session import Session


def _sizes(session: Session) -> list[tuple[int | None, str]]:
    study = session.study
    automatic = default_size(study.sources) if study.settings.size else study.size
    return [(None, f"Automatic ({automatic})"), *((size, str(size)) for size in SIZES)]


PARAMETERS: list[Control] = [
    Choice(
        "contrast",
        "Contrast",
        "Linear standardises each image to mean 0 and variance 1, as the paper does. "
        "Log takes the logarithm of the light instead, which tames bright highlights.",
        [("linear", "Linear"), ("log", "Log")],
    ),
    Choice(
        "window",
        "Windows",
        "Tiles use the whole image at its own resolution. Centre takes one central square and shrinks it to N.",
        [("tiles", "Tiles"), ("centre", "Centre")],
    ),
    Choice(
        "size",
        "Side N",
        "The side of a window and of the largest wavelet. Smaller images are skipped.",
        _sizes,
    ),
    Toggle(
        "align",
        "Align signs",
        "Flip each window to be brighter on top before averaging. This gives a clean edge from few images, "
        "but it makes one out of noise too, so compare Ψ with the scrambled control beside it.",
    ),
    Slider(
        "eta",
        "⟨|η|⟩",
        "The mean ratio of a coefficient to its parent, assumed when Ψ is learnt. The paper's formula has ½.",
        [step / 100 for step in range(101)],
        "{:.2f}",
    ),
    Range(
        "orders",
        "Orders p",
        "The powers p for which τₚ is measured. High orders are ruled by the few strongest edges.",
        ORDERS.tolist(),
    ),
    Choice(
        "channel",
        "Channel",
        "What to analyse in a colour or many-channel image. Luminance mixes red, green and blue as the eye does.",
        [(name, name.capitalize()) for name in ("luminance", "red", "green", "blue", *map(str, range(1, 17)))],
    ),
    Toggle(
        "srgb",
        "Decode sRGB",
        "Undo the display curve of ordinary photographs, to get values linear in light.",
    ),
    Toggle("whiten", "Whiten", "Multiply each image's spectrum by f. The correlations go and the edges stay."),
    Toggle("scramble", "Scramble phases", "Give each image random phases. The spectrum stays and the edges go."),
]


class Parameters(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        form = QFormLayout(self)
        form.setContentsMargins(6, 4, 6, 4)
        form.setVerticalSpacing(4)
        for control in PARAMETERS:
            widget = control.widget(session)
            form.addRow("" if isinstance(control, Toggle) else control.label, widget)
            if label := form.labelForField(widget):
                label.setToolTip(widget.toolTip())
