"""H and the fractal dimension: the points that they were fitted to, and the slope at each scale."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.directions import anisotropy_text
from scaleinv.estimators.scaling.allowance import allowed_text
from scaleinv.estimators.scaling.exponents import hurst_scaling
from scaleinv.estimators.scaling.local_slopes import local_slopes
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.scaling_plots import (
    Scope,
    analysed,
    drawn_scales,
    fit_text,
    headline,
    of_image,
    roughness,
    scale_axis,
)
from scaleinv.figures.description import Axis, Curve, Figure, Plot, Span
from scaleinv.figures.parts import banded


def draw(study: Study, shown: Scope) -> Figure:
    study, name = analysed(study, shown)
    result = hurst_scaling(study)
    fit, hurst = result.fit, result.fit.hurst
    axis, span, scales = scale_axis(study, fit)
    amplitudes, per_octave = fit.estimator.statistic.amplitude(fit.curves), fit.estimator.grid.per_octave
    present, shown_scales = ~np.isnan(fit.recorded[0]), drawn_scales(fit)
    label, points, slopes = "recorded", [], []
    if not np.allclose(amplitudes[0], fit.recorded[0], equal_nan=True):
        x, recorded = scales[present], fit.recorded[0, present]
        points.append(Curve(x, np.exp(recorded), "recorded", None, "points"))
        slopes.append(Curve(*local_slopes(x, recorded, per_octave), "recorded", None))
        label = "corrected"
    x, best = scales[shown_scales], fit.estimate(amplitudes[:, shown_scales])
    points.append(Curve(x, np.exp(best.value), label, 0, "points", np.exp(best.low), np.exp(best.high)))
    middles, local = local_slopes(x, amplitudes[:, shown_scales], per_octave)
    slopes.append(banded(middles, fit.estimate(local), label))
    points.append(Curve(scales[fit.band], np.exp(fit.line(amplitudes[0], hurst.value)), "fit", 1))
    slopes.append(Curve(scales[fit.band][[0, -1]], np.full(2, hurst.value), "fit", 1))
    panes = [
        Plot("Contrast at each scale", axis, Axis("RMS contrast", log=True), points, [span]),
        Plot("Local slope", axis, Axis("H over one octave"), slopes, [Span(span.low, span.high)]),
    ]
    allowed, anisotropy = allowed_text(fit), anisotropy_text(study)
    note = f"{result.warning} {headline(result)} (95%; {fit_text(result)}, {name or result.counted}). {allowed}"
    answer = " ".join(filter(None, [result.warning, roughness(result), anisotropy, allowed]))
    return Figure(panes, f"{note} {anisotropy}".strip(), answer=of_image(study, name, answer))


PANEL = Panel(
    "hurst",
    "Roughness",
    "H is how fast contrast grows with scale: near 0 is rough, and near 1 is smooth. Drag the fit range.",
    draw,
    ("Measure", 0, 1),
    Scope,
    settings=("scales",),
    selects=True,
    subject=lambda study, shown: analysed(study, shown)[0],
    in_report=InReport(1, controls={"only_selected": False}),
    fits=True,
    learns=False,
    compares=("hurst",),
)
