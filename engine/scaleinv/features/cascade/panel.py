"""The distribution of η at each level, over two octaves, and its moments."""

from dataclasses import replace

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.code.cascade import CLOSE, Cascade, cascade
from scaleinv.estimators.learning import block_label
from scaleinv.features.contract import InReport, Panel
from scaleinv.figures.description import Axis, Curve, Figure, Plot, number
from scaleinv.figures.parts import banded, interval, level_axis
from scaleinv.maths.arrays import Array
from scaleinv.maths.coding.ratios import LOG_RATIOS, STEP
from scaleinv.model.document import Controls

LEVELS_SHOWN = 4


def draw(study: Study, shown: Controls) -> Figure:
    result = cascade(study)
    shares, levels = result.merged.mean("eta_shares"), result.levels
    by_level = [
        replace(
            _density(shares[row, r], "" if r else f"j = {levels[row]}", row, r > 0), name=f"j = {levels[row]}, r = {r}"
        )
        for row in range(min(LEVELS_SHOWN, result.depth - 1))
        for r in range(shares.shape[1])
    ]
    row = result.central.start
    measured, product = result.two_octaves()
    two = [_density(measured, "measured", 0), _density(product, "product of two", 1, dashed=True)]
    moments = [
        banded(levels[:-1], result.eta_moments(1), "⟨|η|⟩", 0),
        banded(levels[:-1], result.eta_moments(2), "⟨η²⟩", 1),
        Curve(np.array([1, levels[0]]), np.full(2, 0.5), "Eq. 11", None, "dashed"),
    ]
    x, y = Axis("log₂|η|", limits=_reach(measured)), Axis("density")
    panes = [
        Plot("One octave (dashed: r > 0)", x, y, by_level),
        Plot(f"Two octaves, j = {levels[row] - 2} to {levels[row]}", x, y, two),
        Plot("Moments", level_axis(levels[:-1]), Axis("ratio of moments"), moments),
    ]
    central = levels[result.central]
    note = (
        f"⟨|η|⟩ = {interval(result.eta_moment(1), 2)} and ⟨η²⟩ = {interval(result.eta_moment(2), 2)} on levels "
        f"{central[-1]}–{central[0]}, which differ by {interval(result.level_distance())}. The two-octave curves "
        f"differ by {interval(result.divisibility_distance())} ({block_label(study)})."
    )
    return Figure(panes, note, answer=_answer(result))


def _answer(result: Cascade) -> str:
    size = number(result.eta_moment(1).value, 2)
    alike, divisible = (one.within(-np.inf, CLOSE) for one in (result.level_distance(), result.divisibility_distance()))
    steps = {True: "are alike", False: "differ", None: "may be alike"}
    product = {True: "multiply", False: "do not multiply", None: "may or may not multiply"}
    manner = f"{steps[alike]} and {product[divisible]} independently"
    return f"Coefficients keep {size} of their size per octave, in steps that {manner}."


def _density(shares: Array, label: str, series: int, dashed: bool = False) -> Curve:
    return Curve(LOG_RATIOS[1:-1], shares[1:-1] / STEP, label, series, "dashed" if dashed else "line")


def _reach(shares: Array) -> tuple[float, float]:
    ends = LOG_RATIOS[np.minimum(np.searchsorted(np.cumsum(shares), [0.002, 0.998]), len(shares) - 1)]
    return float(ends[0] - 0.5), float(ends[1] + 0.5)


PANEL = Panel(
    "cascade",
    "Cascade",
    "In a cascade, η has one distribution at every level, and two steps multiply independently.",
    draw,
    ("Cascade", 0, 0),
    in_report=InReport(10),
)
