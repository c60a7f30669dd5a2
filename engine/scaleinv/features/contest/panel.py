"""The search for a better wavelet, and how it ranks against the others."""

import numpy as np

from scaleinv.compute.runner import preview, watching
from scaleinv.compute.study import Study
from scaleinv.features.contest.analysis import CONTROL, CRITERIA, Contestant, Search, contest, leader, optimised, winner
from scaleinv.features.contract import InReport, Panel
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Picture, Plot, Table, display_limits
from scaleinv.figures.parts import interval
from scaleinv.maths.coding.search import STEPS
from scaleinv.maths.resampling import Estimate
from scaleinv.maths.wavelets.compression import SHARES
from scaleinv.model.document import Controls

SERIES = {"db3": 0, "learnt": 1, "Haar": 2, "optimised": 3, "db2": 4, CONTROL: 5}
DECIMALS = (3, 3, 1, 2, 2)


def draw(study: Study, shown: Controls) -> Figure:
    def waiting(search: Search) -> None:
        preview(
            Figure(
                _search_panes(search),
                "Searching on half of the images; the other half will judge.",
                ["aabbb......"] * 3 + ["." * 11] * 2,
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
        score_table("Scores", {name: entry.scores for name, entry in entries.items()}, DECIMALS),
    ]
    return Figure(
        panes, winners(entries), ["aabbbcccddd"] * 3 + ["e" * 11] * 2, {"optimised": search.pattern}, _answer(entries)
    )


def score_table(title: str, figures: dict[str, dict[str, Estimate]], decimals: tuple[int, ...]) -> Table:
    rows = [[name, *map(interval, row.values(), decimals)] for name, row in figures.items()]
    numbers = [
        [name, CRITERIA[key][0], *one.as_dict().values()] for name, row in figures.items() for key, one in row.items()
    ]
    unrounded = Table("", ["wavelet", "measure", "value", "low", "high"], numbers)
    return Table(title, ["Wavelet", *(words for words, _ in CRITERIA.values())], rows, numbers=unrounded)


def _search_panes(search: Search) -> list[Pane]:
    trail = Curve(np.arange(len(search.bits)), np.array(search.bits), series=SERIES["optimised"], name="search")
    return [
        Picture("Optimised", search.pattern, display_limits(search.pattern, signed=True), "Ψ"),
        Plot("Search", Axis("step", limits=(0, STEPS)), Axis("η–parent bits"), [trail]),
    ]


def _answer(entries: dict[str, Contestant]) -> str:
    searched, learnt = entries["optimised"], entries["learnt"]
    found = "improved" if searched.beats(learnt, "eta_bits") else "did not clearly improve"
    best = winner(entries, "coded_snr")
    compresses = f"{spoken(best)} compresses best" if best else "none clearly compresses best"
    return f"The search {found} on the learnt wavelet, and {compresses}."


def spoken(name: str) -> str:
    return "the scrambled control" if name == CONTROL else f"the {name} wavelet"


def winners(entries: dict[str, Contestant]) -> str:
    best = [
        f"{words}: {winner(entries, key) or 'no clear winner'}"
        for key, (words, _) in CRITERIA.items()
        if leader(entries, key)
    ]
    return (
        f"Best on unseen images. {'; '.join(best)}. A winner leads each of the others, on the same images, by more "
        f"than the 95% interval of their difference. “{CONTROL}” is a control, learnt from copies with random phases."
    )


PANEL = Panel(
    "contest",
    "Contest of wavelets",
    "A search, from Ψ, for the most independent η; and how well each wavelet compresses.",
    draw,
    ("Independence", 0, 0),
    in_report=InReport(14),
    starts_with="Search for a better wavelet",
    whole_set=False,
)
