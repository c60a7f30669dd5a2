"""The information that each code leaves with the parent, a neighbour and the other orientation."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.independence.analysis import COMPARED_CODES, PARTNERS, halves, remaining_information
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Plot, Table
from scaleinv.figures.parts import counted, interval, level_axis
from scaleinv.model.document import Controls

FINEST_SHOWN = 4
# About the noise of the estimate; a logarithmic axis has no place for what is below it.
LEAST_BITS = 1e-4


def draw(study: Study, shown: Controls) -> Figure:
    by_level = remaining_information(study)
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
    unrounded = Table("", ["level", "code", "partner", "bits", "low", "high"], numbers)
    panes.append(
        Table(f"Bits at j = {levels[-1]}", ["Code", "parent", "neighbour", "other"], rows, 4, numbers=unrounded)
    )
    fitting, judging = halves(study)
    note = (
        f"Pool and curve leave {interval(finest['normalised']['parent'], 4)} bit with the parent. Fitted on "
        f"{counted(len(fitting.samples))} and measured on {len(judging.samples)} more, all dithered by "
        f"one grey level. The plots stop at 10⁻⁴."
    )
    return Figure(panes, note, ["aaaaabbbbbcccccddddddd"])


PANEL = Panel(
    "independence",
    "Remaining information",
    "A learnt pool, then a curve that adapts as it decodes, leaves magnitudes nearly independent; signs are untouched.",
    draw,
    ("Independence", 0, 0),
    in_report=InReport(12),
)
