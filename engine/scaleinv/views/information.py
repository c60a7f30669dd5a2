"""What a child shares with its parent, before and after the non-linear code."""

import numpy as np

from scaleinv.analyses.information import Conditional, information
from scaleinv.figure import Axis, Curve, Figure, Pane, Picture, Plot, number
from scaleinv.maths.codes import CODES
from scaleinv.study import Study
from scaleinv.views.parts import block_label, level_axis
from scaleinv.views.view import Focus, Show, View


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    by_level, code = information(study), focus.code
    levels = np.array(sorted(by_level))
    level = int(levels[np.abs(levels - focus.level).argmin()])
    here, results = by_level[level], [by_level[j] for j in levels]

    def curves(bits: list[dict[str, float]]) -> list[Curve]:
        named = [("alpha", "α"), (code, "code")]
        return [
            Curve(levels, np.array([one[key] for one in bits]), label, series, "joined")
            for series, (key, label) in enumerate(named)
        ]

    shuffled = Curve(levels, np.array([one.shuffled for one in results]), "shuffled", None, "dashed")
    x, y = level_axis(levels), Axis("information (bits)")
    panes: list[Pane] = [
        _histogram("Before", here.conditionals["alpha"], "log₂|α|"),
        _histogram("After", here.conditionals[code], "log₂|α / pool|" if code == "divisive" else "log₂|η|"),
        Plot("Equal-probability bins", x, y, [*curves([one.bits for one in results]), shuffled]),
        Plot("Equal-width bins", x, y, curves([one.equal_width_bits for one in results])),
    ]
    note = (
        f"At j = {level}, α shares {number(here.bits['alpha'])} bit with its parent, the {CODES[code]} "
        f"{number(here.bits[code])}, and a shuffled control {number(here.shuffled)}. {here.zero_parents:,} of "
        f"{here.pairs:,} parents are 0 ({block_label(study)}, r = 0)."
    )
    return Figure(panes, note)


def _histogram(title: str, histogram: Conditional, quantity: str) -> Picture:
    axes = Axis("log₂|parent|", limits=histogram.x), Axis(quantity, limits=histogram.y)
    return Picture(title, histogram.values, (0, 1), "share of peak", "amount", axes=axes)


VIEW = View(
    "Information",
    "The child given its parent: a level band means independence. Equal-width bins can hide dependence.",
    draw,
    ("level", "code"),
)
