"""The scoreboard of the paper's claims."""

from math import inf, isfinite

from scaleinv.compute.runner import preview
from scaleinv.compute.study import Study
from scaleinv.compute.units import unit_numbers
from scaleinv.features.claims.analysis import (
    CLAIMS,
    FAILS,
    HISTOGRAM,
    HOLDS,
    LIGHTING,
    MAYBE_LIGHTING,
    NOT_LIGHTING,
    RULE,
    SCRAMBLED,
    UNDECIDED,
    UNKNOWN,
    UNLIT,
    Finding,
    findings,
    unlit_share,
)
from scaleinv.features.contract import InReport, Panel
from scaleinv.figures.description import Figure, Reveal, Table, tick_text
from scaleinv.figures.parts import counted, interval
from scaleinv.model.document import Controls

HEADINGS = ("Claim", "Verdict", "Measured as", "Paper", "Ours (95%)", "Control", "Accepted")
MARKS = {HOLDS: "✓", FAILS: "✗"}
FOOTNOTES = {SCRAMBLED: "", HISTOGRAM: " *", UNLIT: " †"}
CONTROLS = "The control is noise with the images' spectrum, * and their histogram too; † the images without lighting."
DECIMALS = {"independent": 4, "sparse": 1, "spectrum": 2, "two_best": 2}


def draw(study: Study, shown: Controls) -> Figure:
    for rows in findings(study):
        figure = _figure(rows, study)
        preview(figure)
    return figure


def _figure(rows: list[Finding], study: Study) -> Figure:
    cells = [
        [
            row.claim.words,
            _verdict(row),
            row.claim.measure,
            row.claim.paper,
            interval(row.ours, decimals),
            _control(row, decimals),
            _range(*row.claim.accepted),
        ]
        for row in rows
        for decimals in [DECIMALS.get(row.claim.key, 3)]
    ]
    cells += [[claim.words, "…", claim.measure, claim.paper, "", "", ""] for claim in CLAIMS[len(rows) :]]
    table = Table("", HEADINGS, cells, on_click=lambda row: Reveal(CLAIMS[row].panel), numbers=_numbers(rows))
    return Figure([table], f"{_lighting(rows, study)}{RULE} {CONTROLS} {_resampled(study)}", answer=_answer(rows))


def _resampled(study: Study) -> str:
    numbers = unit_numbers(study.batch)
    return f"Intervals resample {counted(len(set(numbers.values())), 'independent unit')} ({counted(len(numbers))})."


def _verdict(row: Finding) -> str:
    if row.verdict == UNDECIDED:
        return f"? {row.remark or 'undecided'}"
    return f"{MARKS[row.verdict]} {row.verdict}" + (f", {row.remark}" if row.remark else "")


def _control(row: Finding, decimals: int) -> str:
    if row.control is None:
        return "…"
    footnote = FOOTNOTES[row.claim.control_kind] if isfinite(row.control.value) else ""
    return interval(row.control, decimals) + footnote


def _answer(rows: list[Finding]) -> str:
    if len(rows) < len(CLAIMS) or rows[-1].control is None:
        return f"Testing the paper's {len(CLAIMS)} claims on these images…"
    hold, fail, undecided = (sum(row.verdict == one for row in rows) for one in (HOLDS, FAILS, UNDECIDED))
    if not hold and not fail:
        return f"These images are too few to decide any of the paper's {len(CLAIMS)} claims."
    on_noise = sum(row.also_on_noise for row in rows)
    alike = "but" if on_noise == hold else f"{on_noise} of them"
    return (
        f"Of the paper's {len(CLAIMS)} claims, {hold} {'holds' if hold == 1 else 'hold'} here"
        f"{f' ({alike} on noise too)' if on_noise else ''}, {fail} {'fails' if fail == 1 else 'fail'} and "
        f"{undecided} cannot be decided."
    )


def _lighting(rows: list[Finding], study: Study) -> str:
    if not any(row.remark in (LIGHTING, MAYBE_LIGHTING, NOT_LIGHTING) for row in rows):
        return ""
    share = unlit_share(study)
    return f"A smooth gradient of lighting makes {1 - share.value:.0%} ± {share.margin:.0%} of the step across Ψ. "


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
            row.claim.control_kind,
            row.remark,
        ]
        for row in rows
    ]
    return Table("", [*HEADINGS[:4], *ends, "accepted from", "accepted to", "control", "remark"], cells)


def _range(low: float, high: float) -> str:
    if low == -inf:
        return f"≤ {tick_text(high)}"
    return f"≥ {tick_text(low)}" if high == inf else f"{tick_text(low)} to {tick_text(high)}"


PANEL = Panel(
    "claims",
    "Claims",
    "The paper's claims, tested on the ticked images and on controls such as noise. Click a row for its plot.",
    draw,
    ("Claims", 0, 0),
    in_report=InReport(0),
    fits=True,
)
