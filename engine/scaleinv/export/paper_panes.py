"""Panes of the paper's figures that no panel of the window shows by themselves."""

from scaleinv.compute.passes import require_an_image
from scaleinv.compute.study import Study
from scaleinv.estimators.learning import block_family, block_label
from scaleinv.features.contract import Panel
from scaleinv.features.exponents.tau_panel import gaskets
from scaleinv.features.spectrum.panel import wavelet_spectrum
from scaleinv.figures.description import Figure, Table
from scaleinv.maths.wavelets.overlaps import orthogonality_errors
from scaleinv.model.document import Controls

PLACE = ("The paper", 0, 0)


def _gaskets(study: Study, shown: Controls) -> Figure:
    return Figure(gaskets())


def _wavelet_spectrum(study: Study, shown: Controls) -> Figure:
    require_an_image(study)
    return Figure([wavelet_spectrum(study)])


def _overlaps(study: Study, shown: Controls) -> Figure:
    """The signed sums, which are of the size that the paper prints."""
    require_an_image(study)
    psi = block_family(study).mother.values
    rows = [[n, *map(float, orthogonality_errors(psi, n)[0])] for n in (1, 2, 3)]
    columns = ["n", *(f"j = {level}" for level in range(len(rows[0]) - 1))]
    return Figure([Table(f"Orthogonality error ε: {block_label(study)}, signed sums", columns, rows)])


PAPER_PANELS: tuple[Panel[Controls], ...] = (
    Panel("gaskets", "Gaskets", "Two single fractals.", _gaskets, PLACE),
    Panel("wavelet_spectrum", "Wavelet spectrum", "|Ψ̂| beside k/f.", _wavelet_spectrum, PLACE),
    Panel("overlaps", "Table of overlaps", "Eq. 14 for one to three orientations.", _overlaps, PLACE),
)
