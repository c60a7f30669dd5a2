"""H and the fractal dimension: the points that they were fitted to, and the slope at each scale."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.directions import anisotropy_text, directions
from scaleinv.estimators.scaling.allowance import allowed_text
from scaleinv.estimators.scaling.band import scales_text
from scaleinv.estimators.scaling.exponents import Scaling, hurst_scaling
from scaleinv.estimators.scaling.local_slopes import local_slopes
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.scaling_plots import (
    Scope,
    analysed,
    drawn_scales,
    fit_text,
    headline,
    measured_quantity,
    of_image,
    scale_axis,
)
from scaleinv.features.shared.wording import gist, sentences
from scaleinv.figures.description import Axis, Curve, Figure, Plot, Span
from scaleinv.figures.parts import banded, interval

# A scan is standardised as any image is, so its heights have no unit here.
Y_LABELS = {"contrast": "RMS contrast", "height": "relative height"}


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
    quantity = measured_quantity(study)
    panes = [
        Plot(f"{quantity.capitalize()} at each scale", axis, Axis(Y_LABELS[quantity], log=True), points, [span]),
        Plot("Local slope", axis, Axis("local H"), slopes, [Span(span.low, span.high)]),
    ]
    anisotropy = anisotropy_text(study)
    quoted = f"{headline(result)} (95%; {fit_text(result)}, {name or result.counted})."
    note = sentences(result.warning, quoted, allowed_text(fit), anisotropy)
    answer = _answer(result, anisotropic=bool(anisotropy) and directions(study).marked)
    return Figure(panes, note, answer=of_image(study, name, answer))


def _answer(result: Scaling, anisotropic: bool) -> str:
    """H, with the one thing that most needs saying about it."""
    if result.turn:
        return f"There is no single H, as the slope turns near {scales_text(result.ruler, result.turn.scale)}."
    hurst = result.fit.hurst
    quoted = f"H = {interval(hurst, 2 if hurst.margin > 0.02 else 3)}"
    if result.warning:
        return f"{quoted} is unsafe ({gist(result.warning)})."
    quoted += f" over {scales_text(result.ruler, *result.fit.fitted)}"
    if anisotropic:
        return f"{quoted}, but it is anisotropic."
    if result.dimension:
        return f"{quoted}, a fractal dimension of {result.dimension.value:.2f}."
    return f"{quoted}, so fine detail outweighs coarse." if hurst.high < 0 else f"{quoted}."


PANEL = Panel(
    "hurst",
    "Roughness",
    "H is how fast differences grow with scale: near 0 is rough, and near 1 is smooth. Drag the fit range.",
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
