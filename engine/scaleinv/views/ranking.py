"""The contest's table."""

from scaleinv.analyses.contest import MEASURES, contest
from scaleinv.figure import Figure, Table
from scaleinv.study import Study
from scaleinv.views.contest import winners
from scaleinv.views.parts import interval
from scaleinv.views.view import Focus, Show, View

DECIMALS = (3, 3, 1, 2, 2)


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    entries = contest(study)
    rows = [
        [name, *(interval(entry.scores[key], decimals) for key, decimals in zip(MEASURES, DECIMALS, strict=True))]
        for name, entry in entries.items()
    ]
    numbers = [
        [name, MEASURES[key][0], *one.as_dict().values()]
        for name, entry in entries.items()
        for key, one in entry.scores.items()
    ]
    unrounded = Table("", ["wavelet", "measure", "value", "low", "high"], numbers)
    table = Table("", ["Wavelet", *(words for words, _ in MEASURES.values())], rows, numbers=unrounded)
    return Figure([table], winners(entries))


VIEW = View("Ranking", "Wavelets in order of the paper's criterion, the independence of η, with 95% intervals.", draw)
