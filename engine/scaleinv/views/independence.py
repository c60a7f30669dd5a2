"""The information that each code leaves with the parent, a neighbour and the other orientation."""

import numpy as np

from scaleinv.analyses.independence import CODES, PARTNERS, fitted, measured_sources, remaining_information
from scaleinv.figure import Axis, Curve, Figure, Pane, Plot, Table
from scaleinv.study import Study
from scaleinv.views.parts import counted, interval, level_axis
from scaleinv.views.view import Focus, Show, View

LEVELS_SHOWN = 4
# About the noise of the estimate; a logarithmic axis has no place for what is below it.
LEAST_BITS = 1e-4


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    by_level = remaining_information(study)
    levels = sorted(by_level)[-LEVELS_SHOWN:]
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
            for series, (code, label) in enumerate(CODES.items())
        ]
        y = Axis("bits above shuffled", log=True, limits=(0.7 * LEAST_BITS, 1.5))
        panes.append(Plot(f"With the {words}", level_axis(levels), y, curves))
    finest = by_level[levels[-1]]
    rows: list[list[str | float]] = [
        [label, *(float(one.value) for one in finest[code].values())] for code, label in CODES.items()
    ]
    numbers: list[list[str | float]] = [
        [j, label, words, *by_level[j][code][partner].as_dict().values()]
        for j in sorted(by_level)
        for code, label in CODES.items()
        for partner, words in PARTNERS.items()
    ]
    unrounded = Table("", ["level", "code", "partner", "bits", "low", "high"], numbers)
    panes.append(
        Table(f"Bits at j = {levels[-1]}", ["Code", "parent", "neighbour", "other"], rows, 4, numbers=unrounded)
    )
    note = (
        f"Pool and curve leave {interval(finest['normalised']['parent'], 4)} bit with the parent. Fitted on "
        f"{counted(len(fitted(study).sources))} and measured on {len(measured_sources(study))} more, all dithered by "
        f"one grey level. The plots stop at 10⁻⁴."
    )
    return Figure(panes, note, ["aaaaabbbbbcccccddddddd"])


VIEW = View(
    "Remaining information",
    "A learnt pool, then a curve that adapts as it decodes, leaves magnitudes nearly independent; signs are untouched.",
    draw,
)
