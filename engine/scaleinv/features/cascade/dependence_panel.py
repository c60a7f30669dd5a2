"""Sparseness, and how far dependence reaches within a level."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.code.cascade import CLOSE, SHORT_DISTANCE, SPARSE_KURTOSIS, Cascade, cascade
from scaleinv.estimators.learning import block_label
from scaleinv.features.contract import Panel
from scaleinv.figures.description import Axis, Curve, Figure, Plot
from scaleinv.figures.parts import banded, interval, level_axis
from scaleinv.maths.coding.ratios import DISTANCES, SPREADS
from scaleinv.model.document import Controls


def draw(study: Study, shown: Controls) -> Figure:
    result = cascade(study)
    merged, levels, row = result.merged, result.levels, result.central.start
    x, step = SPREADS[1:-1], SPREADS[1] - SPREADS[0]
    densities = [
        Curve(x, shares[1:-1] / step, f"j = {level}", series)
        for series, (level, shares) in enumerate(
            zip(levels[result.central], merged.mean("alpha_shares")[result.central], strict=True)
        )
    ]
    bell = np.linspace(-4.5, 4.5, 61)
    densities.append(Curve(bell, np.exp(-(bell**2) / 2) / np.sqrt(2 * np.pi), "Gaussian", None, "dashed"))
    kurtosis = [
        banded(levels, merged.estimate(np.exp, "log_kurtosis"), "α"),
        Curve(levels[[0, -1]], np.full(2, 3.0), "Gaussian", None, "dashed"),
    ]
    correlations = [
        banded(np.array(DISTANCES), merged.estimate(lambda by_row: by_row[row], name), label, series)
        for series, (name, label) in enumerate([("alpha_correlation", "log|α|"), ("eta_correlation", "log|η|")])
    ]
    distance = Axis("distance (blocks)", log=True, ticks=DISTANCES)
    panes = [
        Plot("Sparseness", Axis("α / its root mean square"), Axis("density", log=True), densities),
        Plot("Kurtosis", level_axis(levels), Axis("kurtosis"), kurtosis),
        Plot(f"Within level {levels[row]}", distance, Axis("correlation"), correlations),
    ]
    note = (
        f"Kurtosis {interval(result.kurtosis(), 1)}; at {SHORT_DISTANCE} blocks, log|η| has correlation "
        f"{interval(result.eta_correlation())} ({block_label(study)})."
    )
    return Figure(panes, note, answer=_answer(result))


def _answer(result: Cascade) -> str:
    kurtosis, correlation = result.kurtosis(), result.eta_correlation()
    shapes = {True: "sparse", False: "not sparse", None: "perhaps sparse"}
    reaches = {True: "almost unrelated", False: "still related", None: "not clearly unrelated"}
    sparse, reach = shapes[kurtosis.within(SPARSE_KURTOSIS, np.inf)], reaches[correlation.within(-CLOSE, CLOSE)]
    apart = f", and ratios {SHORT_DISTANCE} blocks apart are {reach}" if np.isfinite(correlation.value) else ""
    return f"The code is {sparse} (kurtosis {kurtosis.value:.1f}, against 3 for noise){apart}."


PANEL = Panel(
    "dependence",
    "Sparseness and neighbours",
    "A sparse code is mostly near zero, with rare large values. Dividing by the parent shortens its correlations.",
    draw,
    ("Cascade", 0, 0),
)
