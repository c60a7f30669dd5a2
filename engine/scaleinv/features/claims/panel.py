"""The scoreboard of the paper's claims."""

from math import inf

from scaleinv.compute.runner import preview
from scaleinv.compute.study import Study
from scaleinv.features.claims.analysis import CLAIMS, FAILS, HOLDS, RULE, UNDECIDED, UNKNOWN, Finding, findings
from scaleinv.features.contract import InReport, Panel
from scaleinv.figures.description import Figure, Reveal, Table, tick_text
from scaleinv.figures.parts import interval
from scaleinv.model.document import Controls

HEADINGS = ("Claim", "Verdict", "Measured as", "Paper", "Ours (95%)", "Scrambled", "Accepted")
MARKS = {HOLDS: "✓", FAILS: "✗", UNDECIDED: "?"}


def draw(study: Study, shown: Controls) -> Figure:
    for rows in findings(study):
        figure = _figure(rows)
        preview(figure)
    return figure


def _figure(rows: list[Finding]) -> Figure:
    cells = [
        [
            row.claim.words,
            f"{MARKS[row.verdict]} {row.verdict}",
            row.claim.measure,
            row.claim.paper,
            interval(row.ours, decimals),
            "…" if row.control is None else interval(row.control, decimals) + (" *" if _alike(row) else ""),
            _range(*row.claim.accepted),
        ]
        for row in rows
        for decimals in [{"independent": 4, "sparse": 1, "spectrum": 2, "two_best": 2}.get(row.claim.key, 3)]
    ]
    cells += [[claim.words, "…", claim.measure, claim.paper, "", "", ""] for claim in CLAIMS[len(rows) :]]
    verdicts = [row.verdict for row in rows]
    note = f"Hold: {verdicts.count(HOLDS)}. Fail: {verdicts.count(FAILS)}. Undecided: {verdicts.count(UNDECIDED)}."
    table = Table("", HEADINGS, cells, on_click=lambda row: Reveal(CLAIMS[row].panel), numbers=_numbers(rows))
    return Figure([table], f"{note} * The scrambled copies are in range too, so this says nothing about edges. {RULE}")


def _numbers(rows: list[Finding]) -> Table:
    ends = [f"{whose} {end}".strip() for whose in ("ours", "scrambled") for end in ("", "low", "high")]
    cells = [
        [
            row.claim.words,
            row.verdict,
            row.claim.measure,
            row.claim.paper,
            *row.ours.as_dict().values(),
            *(row.control or UNKNOWN).as_dict().values(),
            *row.claim.accepted,
        ]
        for row in rows
    ]
    return Table("", [*HEADINGS[:4], *ends, "accepted from", "accepted to"], cells)


def _alike(row: Finding) -> bool:
    low, high = row.claim.accepted
    return row.verdict == HOLDS and row.control is not None and bool(low <= row.control.value <= high)


def _range(low: float, high: float) -> str:
    if low == -inf:
        return f"≤ {tick_text(high)}"
    return f"≥ {tick_text(low)}" if high == inf else f"{tick_text(low)} to {tick_text(high)}"


PANEL = Panel(
    "claims",
    "Claims",
    "The paper's claims, tested on the ticked images and on scrambled copies with no edges. Click a row for its plot.",
    draw,
    ("Claims", 0, 0),
    in_report=InReport(0),
    fits=True,
)
