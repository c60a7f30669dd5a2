"""Which panels there are, with their controls, and how they are grouped into workspaces."""

from PySide6.QtWidgets import QFileDialog, QWidget

from scaleinv.maths.codes import CODES
from scaleinv.maths.family import MAX_ORIENTATIONS
from scaleinv.settings import NOISES, SHIFTS
from scaleinv_gui.controls import Choice, Command, ScaleRange, Slider, Toggle
from scaleinv_gui.panel import PanelSpec
from scaleinv_gui.session import Session


def _levels(session: Session) -> range:
    return range(session.study.finest_level + 1)


def _load_mask(session: Session, parent: QWidget) -> None:
    if path := QFileDialog.getOpenFileName(parent, "Load a mask")[0]:
        session.load_mask(path)


def _scales(session: Session) -> list[int]:
    return sorted({round(2 ** (step / 6)) for step in range(6, 6 * session.study.finest_level + 7)})


LEVEL = Slider("level", "Level j", "Level j has 2^j blocks along a window's side: higher is finer.", _levels)
ORIENTATIONS = Slider(
    "orientations",
    "Orientations n",
    "How many rotated copies of the wavelet are used, here and in every other panel.",
    range(1, MAX_ORIENTATIONS + 1),
)

ESTIMATOR = Choice(
    "estimator",
    "",
    "Coefficients are the paper's way. Leaders also allow negative p.",
    [("coefficients", "Coefficients"), ("leaders", "Leaders")],
)
FIT = ScaleRange("scales", "Fit", "The scales to fit. Empty both boxes for all those that each image can support.")
ONLY_SELECTED = Toggle("only_selected", "Selected image only", "Analyse one image instead of the set.")

WAVELET = PanelSpec("wavelet")
TAU = PanelSpec(
    "tau",
    [
        ESTIMATOR,
        FIT,
        Toggle("overlay_learnt", "Learnt", "Also draw τₚ as measured with the learnt wavelet."),
        Toggle("overlay_haar", "Haar", "Also draw τₚ as measured with the Haar wavelet."),
    ],
    holds_wavelet=True,
)
HURST = PanelSpec("hurst", [FIT, ONLY_SELECTED])
MULTIFRACTAL = PanelSpec("multifractal", [FIT, ONLY_SELECTED])
REGION = PanelSpec(
    "region",
    [
        Toggle("region_for_all", "For all", "What you draw, load or clear next applies to every image."),
        Command("load_mask", "Mask…", "An image of the same size: white is analysed, black is not.", _load_mask),
        Command("clear_region", "Clear", "Analyse the whole image.", lambda s, _: s.change(region=None, corners=())),
        Toggle("keep_clutter", "Keep clutter", "Restore the surrounds, strips, scale bars and no-data values found."),
    ],
)
RECONSTRUCTION = PanelSpec(
    "reconstruction",
    [
        LEVEL,
        ORIENTATIONS,
        Choice(
            "method",
            "",
            "Projection, the paper's way, treats the wavelets as orthogonal. Least squares finds the best "
            "picture that the same wavelets can make.",
            [("projection", "Projection"), ("least-squares", "Least squares")],
        ),
        Toggle("corner", "Corner wavelet", "Add the diagonal detail that edges alone cannot carry."),
        Toggle("grid", "4×3 grid", "Four depths for one, two and three orientations, as in the paper's Fig. 5."),
    ],
)

ORIENTATION = Slider(
    "orientation",
    "Orientation r",
    "Which of the n rotated copies of the wavelet to look at.",
    lambda session: range(session.study.settings.orientations),
)
CODE = Choice(
    "code",
    "Code",
    "Divide by the parent, subtract its logarithm, or divide by the mean size of it and its eight neighbours.",
    [(code, words[0].upper() + words[1:]) for code, words in CODES.items()],
)
SCALE = Slider("scale", "Scale", "The side of the wavelet.", _scales, "{:g} px")
SHARE = Slider(
    "share",
    "Threshold",
    "The share of pixels to keep, starting from the lowest local exponent.",
    [percent / 100 for percent in range(1, 101)],
    "{:.0%}",
)

STABILITY = PanelSpec(
    "stability",
    [
        Slider("noise", "Noise", "White noise added to the image, as a share of its contrast.", NOISES),
        Slider("shift", "Shift", "How far the image is moved, right and down.", SHIFTS, "{:g} px"),
        LEVEL,
        Toggle("overcomplete", "Overcomplete", "Average the reconstruction over 32 shifts of the block grid."),
    ],
)

# A workspace is rows of places, and the panels that share a place are tabs.
Layout = list[list[list[PanelSpec]]]
WORKSPACES: dict[str, Layout] = {
    "Explore": [[[WAVELET], [TAU]], [[RECONSTRUCTION]]],
    "Multifractal": [[[HURST], [REGION]], [[MULTIFRACTAL, PanelSpec("estimates")]]],
    "Groups": [
        [[PanelSpec("groups", [ESTIMATOR, FIT])], [PanelSpec("group_tests")]],
        [[PanelSpec("images"), PanelSpec("group_shapes")]],
    ],
    "Spectrum": [[[PanelSpec("spectrum")]], [[PanelSpec("orthogonality"), PanelSpec("whitening")]]],
    "Code": [
        [[PanelSpec("coefficients", [LEVEL, ORIENTATION]), PanelSpec("projection", [SCALE, ORIENTATION])]],
        [[PanelSpec("network"), PanelSpec("manifold", [SHARE, LEVEL])]],
    ],
    "Cascade": [
        [[PanelSpec("cascade"), PanelSpec("dependence")]],
        [[PanelSpec("information", [CODE, LEVEL]), PanelSpec("codec", [CODE, LEVEL])]],
    ],
    "Claims": [[[PanelSpec("claims")]]],
    "Independence": [
        [[PanelSpec("independence"), PanelSpec("weights", [LEVEL]), PanelSpec("ranking")]],
        [[PanelSpec("contest"), STABILITY, PanelSpec("synthesis")]],
    ],
}
