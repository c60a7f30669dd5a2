"""Panes of the paper's figures that no panel of the window shows by themselves."""

from dataclasses import replace
from typing import Any

import numpy as np

from scaleinv.compute.passes import require_an_image
from scaleinv.compute.study import Study
from scaleinv.estimators.learning import block_family, block_label
from scaleinv.features.contract import Panel
from scaleinv.features.exponents.tau_panel import gaskets
from scaleinv.features.layers.diagram import network_diagram
from scaleinv.features.layers.network_panel import layer_pictures
from scaleinv.features.layers.unit import Unit, picked
from scaleinv.features.spectrum.panel import wavelet_spectrum
from scaleinv.figures.description import Figure, Outline, Table
from scaleinv.maths.coding.by_parent import responses
from scaleinv.maths.wavelets.overlaps import orthogonality_errors
from scaleinv.model.document import Controls

PLACE = ("The paper", 0, 0)


def _gaskets(study: Study, shown: Controls) -> Figure:
    return Figure(gaskets())


def _wavelet_spectrum(study: Study, shown: Controls) -> Figure:
    require_an_image(study)
    return Figure([wavelet_spectrum(study)])


def _network(study: Study, shown: Unit) -> Figure:
    """The diagram, and the whole layers with its place marked."""
    pick = picked(study, shown)
    logs = responses(pick.alphas[pick.side], pick.alphas[2 * pick.side], "log")
    place = replace(pick.outline(2 * pick.side, 2), printed=True)
    # A fine unit is too small to find, so a larger frame goes round it.
    frame = max(pick.field.values.shape) / 10
    left, top = np.mean(place.corners, axis=0) - frame / 2
    outlines = [place, Outline.square(left, top, frame, 2)] if 4 * pick.side < frame else [place]
    return Figure([network_diagram(pick), *layer_pictures(study, pick, logs, outlines=outlines)])


def _overlaps(study: Study, shown: Controls) -> Figure:
    """Eq. 14 as printed is the absolute sum, but the paper's values are of the size of the signed one."""
    require_an_image(study)
    psi = block_family(study).mother.values
    sums = {n: orthogonality_errors(psi, n) for n in (1, 2, 3)}
    rows: list[list[str | float]] = []
    for kind, name in enumerate(("signed, |Σ∫|", "absolute, Σ|∫|")):
        rows += [[name, n, *map(float, both[kind])] for n, both in sums.items()]
    columns = ["Sum", "n", *(f"j = {level}" for level in range(len(rows[0]) - 2))]
    return Figure([Table(f"Orthogonality error ε: {block_label(study)}", columns, rows, key_columns=2)])


PAPER_PANELS: tuple[Panel[Any], ...] = (
    Panel("gaskets", "Gaskets", "Two single fractals.", _gaskets, PLACE),
    Panel("network_diagram", "Network diagram", "Units and connections.", _network, PLACE, Unit, selects=True),
    Panel("wavelet_spectrum", "Wavelet spectrum", "|Ψ̂| beside k/f.", _wavelet_spectrum, PLACE),
    Panel("overlaps", "Table of overlaps", "Eq. 14 for one to three orientations.", _overlaps, PLACE),
)
