"""The contest's table."""

from scaleinv.compute.study import Study
from scaleinv.features.contest.analysis import CRITERIA, contest
from scaleinv.features.contest.panel import winners
from scaleinv.features.contract import InReport, Panel
from scaleinv.figures.description import Figure, Table
from scaleinv.figures.parts import interval
from scaleinv.model.document import Controls

DECIMALS = (3, 3, 1, 2, 2)


def draw(study: Study, shown: Controls) -> Figure:
    entries = contest(study)
    rows = [
        [name, *(interval(entry.scores[key], decimals) for key, decimals in zip(CRITERIA, DECIMALS, strict=True))]
        for name, entry in entries.items()
    ]
    numbers = [
        [name, CRITERIA[key][0], *one.as_dict().values()]
        for name, entry in entries.items()
        for key, one in entry.scores.items()
    ]
    unrounded = Table("", ["wavelet", "measure", "value", "low", "high"], numbers)
    table = Table("", ["Wavelet", *(words for words, _ in CRITERIA.values())], rows, numbers=unrounded)
    return Figure([table], winners(entries))


PANEL = Panel(
    "ranking",
    "Ranking",
    "Wavelets in order of the paper's criterion, the independence of η, with 95% intervals.",
    draw,
    ("Independence", 0, 0),
    in_report=InReport(15),
    starts_with="Search for a better wavelet",
    whole_set=False,
)
