"""The scoreboard of the paper's claims."""

from math import inf, isfinite

from scaleinv.compute.runner import preview
from scaleinv.compute.study import Study
from scaleinv.compute.units import unit_numbers
from scaleinv.features.claims.analysis import (
    DEPENDS,
    FAILS,
    HOLDS,
    LIGHTING,
    MAYBE_LIGHTING,
    NOT_LIGHTING,
    RULE,
    UNDECIDABLE,
    UNDECIDED,
    Finding,
    findings,
    overall,
    readings,
    unlit_share,
)
from scaleinv.features.claims.catalogue import CLAIMS, HISTOGRAM, SCRAMBLED, UNLIT, Claim
from scaleinv.features.contract import InReport, Panel
from scaleinv.figures.description import Figure, Reveal, Table, tick_text
from scaleinv.figures.parts import counted, interval
from scaleinv.maths.resampling import UNKNOWN
from scaleinv.model.document import Controls

HEADINGS = ("Claim", "Verdict", "Measured as", "Accepted", "Ours (95%)", "Built to obey", "Noise")
# Tints of Okabe and Ito's blue, vermilion and yellow, and a grey. The marks and words say the same without colour.
LOOKS = {
    HOLDS: ("✓", "holds", "#a8d4f0"),
    FAILS: ("✗", "fails", "#f2ac7c"),
    UNDECIDED: ("?", "undecided", "#faf5c0"),
    UNDECIDABLE: ("–", "undecidable", "#d9d9d9"),
}
MEANINGS = {
    HOLDS: "in the accepted range",
    FAILS: "outside it",
    UNDECIDED: "not clear from these images",
    UNDECIDABLE: "images built to obey it do not pass",
}
KEY = {colour: f"{mark} {word}: {MEANINGS[verdict]}" for verdict, (mark, word, colour) in LOOKS.items()}
FOOTNOTES = {SCRAMBLED: "", HISTOGRAM: " same histogram", UNLIT: " unlit"}
CONTROLS = (
    "A row that starts with “or” is another reading of the claim above. "
    "The noise has the images' spectrum, and in two rows their histogram; “unlit” is the images without lighting."
)
DECIMALS = {"independent": 4, "sparse": 1, "spectrum": 2, "two_best": 2}


def draw(study: Study, shown: Controls) -> Figure:
    for rows in findings(study):
        figure = _figure(rows, study)
        preview(figure)
    return figure


def _figure(rows: list[Finding], study: Study) -> Figure:
    waiting = CLAIMS[len(rows) :]
    cells = [_cells(row) for row in rows]
    cells += [[_name(claim), "…", claim.measure, _range(*claim.accepted), "", "", ""] for claim in waiting]
    table = Table(
        "",
        HEADINGS,
        cells,
        on_click=lambda row: Reveal(CLAIMS[row].panel),
        numbers=_numbers(rows),
        fills={(place, 1): LOOKS[row.verdict][2] for place, row in enumerate(rows) if row.positive},
        key=KEY,
    )
    return Figure([table], f"{_lighting(rows, study)}{RULE} {CONTROLS} {_resampled(study)}", answer=_answer(rows))


def _cells(row: Finding) -> list[str]:
    claim, decimals = row.claim, DECIMALS.get(row.claim.key, 3)
    # There is no verdict until the test itself has been tested.
    verdict, positive = (_verdict(row), interval(row.positive.ours, decimals)) if row.positive else ("…", "…")
    figures = interval(row.ours, decimals), positive, _control(row, decimals)
    return [_name(claim), verdict, claim.measure, _range(*claim.accepted), *figures]


def _name(claim: Claim) -> str:
    return f"    or {claim.words}" if claim.rereads else claim.words


def _resampled(study: Study) -> str:
    numbers = unit_numbers(study.batch)
    return f"Intervals resample {counted(len(set(numbers.values())), 'independent unit')} ({counted(len(numbers))})."


def _verdict(row: Finding) -> str:
    mark, word, _ = LOOKS[row.verdict]
    if row.verdict == UNDECIDED:
        return f"{mark} {row.remark or word}"
    return f"{mark} {word}" + (f", {row.remark}" if row.remark else "")


def _control(row: Finding, decimals: int) -> str:
    if row.control is None:
        return "…"
    footnote = FOOTNOTES[row.claim.control_kind] if isfinite(row.control.value) else ""
    return interval(row.control, decimals) + footnote


def _answer(rows: list[Finding]) -> str:
    total = sum(not claim.rereads for claim in CLAIMS)
    if len(rows) < len(CLAIMS) or rows[-1].control is None:
        return f"Testing the paper's {total} claims on these images…"
    verdicts = [(overall(own), own) for own in readings(rows).values()]
    hold, fail, depend = (sum(verdict == one for verdict, _ in verdicts) for one in (HOLDS, FAILS, DEPENDS))
    if not hold + fail + depend:
        return f"These images are too few to decide any of the paper's {total} claims."
    on_noise = sum(verdict == HOLDS and any(row.also_on_noise for row in own) for verdict, own in verdicts)
    return (
        f"Of {total} claims, {hold} {'holds' if hold == 1 else 'hold'}"
        f"{f' ({on_noise} on noise too)' if on_noise else ''}, {fail} {'fails' if fail == 1 else 'fail'}, "
        f"{depend} {'depends' if depend == 1 else 'depend'} on the reading and "
        f"{total - hold - fail - depend} cannot be decided."
    )


def _lighting(rows: list[Finding], study: Study) -> str:
    if not any(row.remark in (LIGHTING, MAYBE_LIGHTING, NOT_LIGHTING) for row in rows):
        return ""
    share = unlit_share(study)
    return f"A smooth gradient of lighting makes {1 - share.value:.0%} ± {share.margin:.0%} of the step across Ψ. "


def _numbers(rows: list[Finding]) -> Table:
    words = {claim.key: claim.words for claim in CLAIMS}
    cells = [
        [
            f"{words[row.claim.rereads]}: {row.claim.words}" if row.claim.rereads else row.claim.words,
            row.verdict,
            row.claim.measure,
            row.claim.paper,
            *row.ours.as_dict().values(),
            *(row.control or UNKNOWN).as_dict().values(),
            *row.claim.accepted,
            row.claim.control_kind,
            row.remark,
            *(row.positive.ours if row.positive else UNKNOWN).as_dict().values(),
            row.claim.positive_kind,
        ]
        for row in rows
    ]
    ours, scrambled, positive = ([name, f"{name} low", f"{name} high"] for name in ("ours", "scrambled", "positive"))
    columns = [*HEADINGS[:3], "Paper", *ours, *scrambled, "accepted from", "accepted to", "control", "remark"]
    return Table("", [*columns, *positive, "positive control"], cells)


def _range(low: float, high: float) -> str:
    if low == -inf:
        return f"≤ {tick_text(high)}"
    return f"≥ {tick_text(low)}" if high == inf else f"{tick_text(low)} to {tick_text(high)}"


PANEL = Panel(
    "claims",
    "Claims",
    "The paper's claims, tested on the ticked images, on ones built to obey them and on noise. Click a row to see it.",
    draw,
    ("Claims", 0, 0),
    in_report=InReport(0),
    fits=True,
)
