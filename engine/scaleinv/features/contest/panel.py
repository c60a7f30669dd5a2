"""The search for a better wavelet, and how it ranks against the others."""

import numpy as np

from scaleinv.compute.runner import preview, watching
from scaleinv.compute.study import Study
from scaleinv.features.contest.analysis import CRITERIA, Contestant, Search, contest, optimised
from scaleinv.features.contract import InReport, Panel
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Picture, Plot, display_limits
from scaleinv.maths.coding.search import STEPS
from scaleinv.maths.wavelets.compression import SHARES
from scaleinv.model.document import Controls

SERIES = {"db3": 0, "learnt": 1, "Haar": 2, "optimised": 3, "db2": 4}


def draw(study: Study, shown: Controls) -> Figure:
    def waiting(search: Search) -> None:
        preview(
            Figure(
                _search_panes(search), "Searching on half of the images; the other half will judge.", ["aabbb......."]
            )
        )

    with watching(Search, waiting):
        search = optimised(study)
    waiting(search)
    entries = contest(study)
    kept = [Curve(100 * SHARES, entry.kept_snr, name, SERIES[name], "joined") for name, entry in entries.items()]
    coded = [Curve(entry.bits, entry.quantised_snr, name, SERIES[name], "joined") for name, entry in entries.items()]
    panes = [
        *_search_panes(search),
        Plot("Largest kept", Axis("coefficients kept (%)", log=True), Axis("SNR (dB)"), kept),
        Plot("Quantised", Axis("entropy (bits/pixel)"), Axis("SNR (dB)"), coded),
    ]
    return Figure(panes, winners(entries), ["aabbbcccddd"], {"optimised": search.pattern})


def _search_panes(search: Search) -> list[Pane]:
    trail = Curve(np.arange(len(search.bits)), np.array(search.bits), series=SERIES["optimised"], name="search")
    return [
        Picture("Optimised", search.pattern, display_limits(search.pattern, signed=True), "Ψ"),
        Plot("Search", Axis("step", limits=(0, STEPS)), Axis("η–parent bits"), [trail]),
    ]


def winners(entries: dict[str, Contestant]) -> str:
    best = []
    for key, (words, more_is_better) in CRITERIA.items():
        values = {
            name: entry.scores[key].value for name, entry in entries.items() if np.isfinite(entry.scores[key].value)
        }
        if values:
            best.append(f"{words}: {(max if more_is_better else min)(values, key=values.__getitem__)}")
    return f"Best on unseen images. {'; '.join(best)}. A lead may be smaller than its interval."


PANEL = Panel(
    "contest",
    "Contest of wavelets",
    "A search, from Ψ, for the most independent η; and how well each wavelet compresses.",
    draw,
    ("Independence", 1, 0),
    in_report=InReport(14),
    starts_with="Search for a better wavelet",
    whole_set=False,
)
