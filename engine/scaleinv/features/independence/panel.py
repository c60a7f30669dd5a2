"""The information that each code leaves with the parent, a neighbour and the other orientation, and with all."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.code.independence import (
    COMPARED_CODES,
    PARTNERS,
    halves,
    joint_information,
    remaining_information,
)
from scaleinv.estimators.learning import block_label
from scaleinv.features.contract import InReport, Panel
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Plot, Table
from scaleinv.figures.parts import counted, interval, level_axis
from scaleinv.maths.resampling import Estimate
from scaleinv.model.document import Controls

FINEST_SHOWN = 4
# Under the noise of the estimate; a logarithmic axis has no place for 0 and less.
LEAST_BITS = 1e-4
# Less than this is next to nothing, beside the 0.2 to 0.3 bit that α shares with its parent in photographs.
SLIGHT_BITS = 0.005


def draw(study: Study, shown: Controls) -> Figure:
    by_level = remaining_information(study)
    joint = {j: bands["both"] for j, bands in sorted(joint_information(study).items())}
    levels = sorted(by_level)[-FINEST_SHOWN:]
    panes: list[Pane] = []
    for partner, words in PARTNERS.items():
        curves = [
            Curve(
                np.array(levels),
                np.maximum([by_level[j][code][partner].value for j in levels], LEAST_BITS),
                label,
                series,
                "joined",
            )
            for series, (code, label) in enumerate(COMPARED_CODES.items())
        ]
        y = Axis("bits above shuffled", log=True, limits=(0.7 * LEAST_BITS, 1.5))
        panes.append(Plot(f"With the {words}", level_axis(levels), y, curves))
    finest = by_level[levels[-1]]
    rows: list[list[str | float]] = [
        [label, *(float(one.value) for one in finest[code].values())] for code, label in COMPARED_CODES.items()
    ]
    numbers: list[list[str | float]] = [
        [j, label, words, *by_level[j][code][partner].as_dict().values()]
        for j in sorted(by_level)
        for code, label in COMPARED_CODES.items()
        for partner, words in PARTNERS.items()
    ]
    header = ["Code", "parent", "neighbour", "other"]
    unrounded = Table("", ["level", "code", "partner", "bits", "low", "high"], numbers)
    panes.append(
        Table(f"Bits at j = {levels[-1]}", header, rows, dict.fromkeys(range(len(header)), 4), numbers=unrounded)
    )
    together: list[list[str | float]] = [[j, interval(one)] for j, one in reversed(joint.items())]
    numbers_together = Table(
        "", ["level", "bits", "low", "high"], [[j, *one.as_dict().values()] for j, one in joint.items()]
    )
    panes.append(
        Table("Pool and curve, with all neighbours", ["j", "bits, at least"], together, numbers=numbers_together)
    )
    fitting, judging = halves(study)
    note = (
        f"Pool and curve leave {interval(finest['normalised']['parent'], 4)} bit with the parent alone. The figure for "
        f"all neighbours is a lower bound: it is what one linear prediction from the signed coefficients decoded so "
        f"far says of the code's size. Fitted on {counted(len(fitting.samples))} and measured on "
        f"{len(judging.samples)} more, all dithered by one grey level ({block_label(fitting)}). The plots stop at 10⁻⁴."
    )
    answer = _answer(max(one.value for one in finest["normalised"].values()), joint.get(levels[-1]))
    return Figure(panes, note, ["aaaabbbbccccddddd"] * 7 + ["aaaabbbbcccceeeee"] * 6, answer=answer)


def _answer(pairwise: float, joint: Estimate | None) -> str:
    slight = pairwise < SLIGHT_BITS
    amount = "almost nothing" if slight else f"up to {pairwise:.3f} bit"
    alone = f"One neighbour tells {amount} about the learnt code's size"
    if joint is None:
        return f"{alone}; there are too few data to test all of them together."
    if joint.value < SLIGHT_BITS:
        return f"{alone}, and a simple prediction from all of them together finds almost nothing."
    if joint.low > 0:
        together = f"all of them together tell at least {joint.value:.2f} bit, so the code is not independent"
        return f"{alone}, {'but' if slight else 'and'} {together}."
    return f"{alone}; all of them together seem to tell {joint.value:.2f} bit, but it takes more images to be sure."


PANEL = Panel(
    "independence",
    "Remaining information",
    "A learnt pool, then a curve that adapts as it decodes, makes sizes independent in pairs, but not all at once.",
    draw,
    ("Independence", 0, 0),
    in_report=InReport(12),
)
