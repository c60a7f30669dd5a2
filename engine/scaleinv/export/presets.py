"""The figures of Turiel and Parga (2004), as compositions of the user's own images."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from scaleinv.compute.study import Study
from scaleinv.estimators.learning import block_label
from scaleinv.export.sources import panes_of, source_as_shown
from scaleinv.features.reconstruction.panel import GRID_ORIENTATIONS, grid_levels
from scaleinv.features.shared.looks import original_title
from scaleinv.figures.page import SINGLE_COLUMN_MM
from scaleinv.model.composition import ComposedPane, Composition, CurveStyle, Source
from scaleinv.model.document import Document
from scaleinv.model.options import refuse_unknown


@dataclass(frozen=True)
class Preset:
    name: str
    subject: str
    make: Callable[[Document, str], Composition]


def _source(document: Document, key: str, **controls: Any) -> Source:
    """Of the selected image, but otherwise as a script finds the panel, whatever was done to it in the window."""
    source = source_as_shown(replace(document, controls={}, pins=()), key)
    return replace(source, controls=tuple((dict(source.controls) | controls).items()))


def _figure_1(document: Document, name: str) -> Composition:
    tau = _source(document, "tau", overlay_learnt=False, overlay_haar=False)
    gaskets = [ComposedPane(Source("gaskets"), part) for part in panes_of(document, Source("gaskets"))]
    exponents = ComposedPane(tau, next(iter(panes_of(document, tau))), "These images")
    return Composition(name, (*gaskets, exponents), columns=0)


def _figure_2(document: Document, name: str) -> Composition:
    source = _source(document, "wavelet")
    parts = list(panes_of(document, source))[:2]  # a wavelet that was saved comes with no cuts
    titles = (None, "Cuts through Ψ")
    return Composition(name, tuple(ComposedPane(source, *one) for one in zip(parts, titles, strict=False)))


def _figure_3(document: Document, name: str) -> Composition:
    """Of the unit that is picked in the window."""
    source = source_as_shown(document, "network_diagram")
    return Composition(name, tuple(ComposedPane(source, part) for part in panes_of(document, source)), columns=0)


def _figure_4(document: Document, name: str) -> Composition:
    wavelet = block_label(Study.from_document(document))
    by_ring = CurveStyle(wavelet, f"{wavelet}, mean by ring")
    pane = ComposedPane(Source("wavelet_spectrum"), "Wavelet spectrum", title="", curves=(by_ring,))
    return Composition(name, (pane,), columns=1, width_mm=SINGLE_COLUMN_MM)


def _figure_5(document: Document, name: str) -> Composition:
    """Levels down and orientations across. The original ends each row, which leaves no corner empty."""
    levels, panes = grid_levels(Study.from_document(document).finest_level), list[ComposedPane]()
    for level in levels:
        source = _source(document, "reconstruction", level=level, method="projection", in_colour=False)
        panes += [ComposedPane(replace(source, orientations=n), "Rebuilt", title="") for n in GRID_ORIENTATIONS]
        panes.append(replace(panes[-1], part="Original"))
    return Composition(
        name,
        tuple(panes),
        columns=len(GRID_ORIENTATIONS) + 1,
        lettered=False,
        row_titles=tuple(f"j ≤ {level}" for level in levels),
        column_titles=(*(f"n = {n}" for n in GRID_ORIENTATIONS), original_title(document.settings)),
    )


def _table_1(document: Document, name: str) -> Composition:
    return Composition(name, (ComposedPane(Source("overlaps"), "Orthogonality error ε"),), columns=1)


PRESETS = {
    "fig1": Preset("Fig. 1", "Fractals", _figure_1),
    "fig2": Preset("Fig. 2", "The optimal wavelet", _figure_2),
    "fig3": Preset("Fig. 3", "The network", _figure_3),
    "fig4": Preset("Fig. 4", "The wavelet's spectrum", _figure_4),
    "fig5": Preset("Fig. 5", "Reconstruction", _figure_5),
    "table1": Preset("Table 1", "Orthogonality", _table_1),
}


def preset(document: Document, key: str) -> Composition:
    return PRESETS[key].make(document, PRESETS[key].name)


def composition_named(document: Document, name: str) -> Composition:
    """One of the document's, or else a preset."""
    refuse_unknown("figure", [name], [*(one.name for one in document.compositions), *PRESETS])
    return document.composition(name) or preset(document, name)
