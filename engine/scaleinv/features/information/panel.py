"""What a child shares with its parent, before and after the non-linear code."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.code.information import Conditional, information
from scaleinv.estimators.learning import block_label
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.controls import level_option
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Picture, Plot, number
from scaleinv.figures.parts import level_axis
from scaleinv.maths.coding.by_parent import CODES
from scaleinv.model.document import Controls
from scaleinv.model.options import option

NEGLIGIBLE_BITS = 0.005  # what rounds to 0.00


@dataclass(frozen=True)
class Coding(Controls):
    name: ClassVar = "coding"
    code: str = option(
        "ratio",
        "Code",
        "Divide by the parent, subtract its logarithm, or divide by the mean size of it and its eight neighbours.",
        choices={code: words[0].upper() + words[1:] for code, words in CODES.items()},
    )
    level: int = level_option()


def draw(study: Study, shown: Coding) -> Figure:
    by_level, code = information(study), shown.code
    levels = np.array(sorted(by_level))
    level = int(levels[np.abs(levels - shown.level).argmin()])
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
    before, after = (max(here.bits[key] - here.shuffled, 0) for key in ("alpha", code))
    outcome = "independent" if after < NEGLIGIBLE_BITS else "less dependent" if after < before else "more dependent"
    answer = f"A detail tells {before:.2f} bit about its parent's size, and {after:.2f} once coded: they are {outcome}."
    return Figure(panes, note, answer=answer)


def _histogram(title: str, histogram: Conditional, quantity: str) -> Picture:
    axes = Axis("log₂|parent|", limits=histogram.x), Axis(quantity, limits=histogram.y)
    return Picture(title, histogram.values, (0, 1), "share of peak", "amount", axes=axes)


PANEL = Panel(
    "information",
    "Information",
    "The child given its parent: a level band means independence. Equal-width bins can hide dependence.",
    draw,
    ("Cascade", 1, 0),
    Coding,
    in_report=InReport(11),
)
