"""The Parameters dock: the settings that every panel shares."""

from PySide6.QtWidgets import QFormLayout, QSizePolicy, QTabWidget, QWidget

from scaleinv.maths.exponents.ladder import LEADER_ORDERS
from scaleinv.settings import LEADERS, SIZES
from scaleinv_gui.controls import Choice, Control, Entry, Range, Slider, Toggle, Whole
from scaleinv_gui.session import Session

FILTER_WAVELETS = [
    f"{family}{order}"
    for family, orders in (("db", range(2, 39)), ("sym", range(4, 21)), ("coif", range(1, 18)))
    for order in orders
]
UNITS = ("nm", "µm", "mm", "cm", "m", "km", "arcsec", "arcmin", "degrees")


def _sizes(session: Session) -> list[tuple[int | None, str]]:
    study = session.study
    automatic = study.default_size
    return [(None, f"Automatic ({automatic})"), *((size, str(size)) for size in SIZES)]


def _wavelets(session: Session) -> list[tuple[str | None, str]]:
    saved = [("saved", "Saved in the project")] * bool(session.document.saved_wavelet)
    filters = [(name, name) for name in FILTER_WAVELETS]
    return [(None, "Automatic"), ("learnt", "Learnt"), *saved, ("haar", "Haar"), *filters]


BASICS: list[Control] = [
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
        "The side of a window and of the largest wavelet. Smaller images keep only their exponents.",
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
        "The powers p for which τₚ is measured. High orders are ruled by the few strongest edges, "
        "and negative ones need leaders.",
        LEADER_ORDERS.tolist(),
    ),
    Choice(
        "wavelet",
        "Wavelet",
        "Automatic measures the exponents with the instrument allowed for, and the learnt wavelet does the rest. "
        "A named one corrects nothing: Learnt or Haar applies to both, and any other only to the exponents.",
        _wavelets,
    ),
]
INPUT: list[Control] = [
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
    Entry("pixel_size", "Pixel size", "The side of one pixel in your own unit, for the axes of scale.", "none"),
    Choice("unit", "Unit", "The unit of the pixel size.", [(unit, unit) for unit in UNITS]),
]
ADVANCED: list[Control] = [
    Toggle("as_recorded", "As recorded", "Allow for no blur or noise, and leave out only what is marked: for stimuli."),
    Entry("blur", "Blur (px)", "The standard deviation of your instrument's spot, if you know it.", "fitted"),
    Entry("sensor_noise", "Noise", "Its standard deviation as a share of the image's, such as 0.1.", "fitted"),
    Choice(
        "average",
        "Average",
        "A set's exponents are the mean of its images', or fitted to their pooled moments as in the paper. "
        "Automatic pools only with a learnt or Haar wavelet.",
        [(None, "Automatic"), ("images", "Images"), ("pooled", "Pooled moments")],
    ),
    Choice(
        "leaders",
        "Leaders",
        "How a leader sums up the coefficients under it: as a p-norm, or by their largest. 2-leaders are calibrated.",
        [(name, "Plain (largest)" if name == "plain" else f"{name}-leaders") for name in LEADERS],
    ),
    Slider(
        "integration",
        "Least γ",
        "A named wavelet's leaders need a smooth image, so it is first integrated by γ. Rough ones raise this.",
        [1, 1.5, 2, 2.5, 3],
    ),
    Whole("seed", "Seed", "Starts the random numbers for controls and resampling, so that results repeat."),
]


class Parameters(QTabWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(documentMode=True)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        for title, controls in {"Basics": BASICS, "Input": INPUT, "Advanced": ADVANCED}.items():
            page = QWidget()
            form = QFormLayout(page)
            form.setContentsMargins(6, 4, 6, 4)
            form.setVerticalSpacing(4)
            for control in controls:
                widget = control.widget(session)
                form.addRow("" if isinstance(control, Toggle) else control.label, widget)
                if label := form.labelForField(widget):
                    label.setToolTip(widget.toolTip())
            self.addTab(page, title)
