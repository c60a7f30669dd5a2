"""The contest's table."""

from scaleinv.compute.study import Study
from scaleinv.features.contest.analysis import CONTROL, CRITERIA, Contestant, contest, winner
from scaleinv.features.contest.panel import DECIMALS, score_table, spoken, winners
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.code_wording import MORE_ON_INDEPENDENCE
from scaleinv.figures.description import Figure
from scaleinv.model.document import Controls


def draw(study: Study, shown: Controls) -> Figure:
    entries = contest(study)
    differences = {
        name: {key: entry.minus(entries["learnt"], key) for key in CRITERIA}
        for name, entry in entries.items()
        if name != "learnt"
    }
    panes = [
        score_table("Scores", {name: entry.scores for name, entry in entries.items()}, DECIMALS),
        score_table("Less the learnt wavelet's, on the same images", differences, (4, 4, 2, 2, 2)),
    ]
    return Figure(panes, winners(entries), ["a", "b"], answer=_answer(entries))


def _answer(entries: dict[str, Contestant]) -> str:
    best, learnt, control = winner(entries, "eta_bits"), entries["learnt"], entries[CONTROL]
    first = f"{spoken(best)} is" if best else "no wavelet is clearly"
    first = f"{first[0].upper()}{first[1:]} the most independent"
    if best == CONTROL:
        return f"{first}."
    verb = "beats" if learnt.beats(control, "eta_bits") else "does not clearly beat"
    return f"{first}, and the learnt one {verb} the scrambled control."


PANEL = Panel(
    "ranking",
    "Ranking",
    "Wavelets by the paper's criterion, the independence of η, and their paired differences, with 95% intervals.",
    draw,
    MORE_ON_INDEPENDENCE,
    in_report=InReport(15),
    starts_with="Search for a better wavelet",
    whole_set=False,
)
