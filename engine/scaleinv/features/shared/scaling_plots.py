"""Wording and drawing that the panels of exponents share."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scaleinv.compute.passes import shown_field
from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.band import scales_text
from scaleinv.estimators.scaling.exponents import Scaling, fractal_dimension
from scaleinv.estimators.scaling.fitting import Fit
from scaleinv.figures.description import Axis, Curve, Plot, Response, Span
from scaleinv.figures.parts import interval, wavelet_label
from scaleinv.maths.arrays import Array, octave_of
from scaleinv.model.document import Controls, setting
from scaleinv.model.options import option
from scaleinv.model.sample import Entry


@dataclass(frozen=True)
class Scope(Controls):
    name: ClassVar = "scope"
    only_selected: bool = option(False, "Selected image only", "Analyse one image instead of the set.")


def analysed(study: Study, shown: Scope) -> tuple[Study, str]:
    """The set, or only the selected image, and a name for it."""
    if not shown.only_selected:
        return study, ""
    sample = study.selected or shown_field(study, windowed=False)[0]
    return study.of([Entry(sample)]), sample.name


def headline(result: Scaling) -> str:
    hurst = result.fit.hurst
    words = "too rough for a" if hurst.high < 0 else "too smooth for a" if hurst.low > 1 else "no"
    if (dimension := fractal_dimension(hurst)) and not result.fault:
        return f"H = {interval(hurst)}, fractal dimension {interval(dimension)}"
    return f"H = {interval(hurst)}, {words} fractal dimension"


def roughness(result: Scaling, dimension: bool = True) -> str:
    hurst = result.fit.hurst
    found = fractal_dimension(hurst) if dimension and not result.fault else None
    words = f", a fractal dimension of {interval(found, 2)}" if found else ""
    if dimension and hurst.high < 0:
        words = ": below 0, so fine detail has more contrast than coarse"
    return f"The roughness is H = {interval(hurst, 2 if hurst.margin > 0.02 else 3)}{words}."


def fit_text(study: Study, result: Scaling, rungs: bool = False) -> str:
    """With the scales that gave H, or those of the rungs, which gave the rest."""
    estimator, scales = (
        result.fit.estimator,
        scales_text(scale_unit(study), *(result.fit.rungs if rungs else result.fit.fitted)),
    )
    pooled = "pooled " if estimator.pooled and result.images > 1 else ""
    if estimator.grid_free:
        return f"{pooled}{scales}"
    return f"{pooled}{wavelet_label(estimator.wavelet)} {estimator.statistic.name}, {scales}"


def scale_axis(study: Study, fit: Fit, reach: Array | None = None) -> tuple[Axis, Span, Array]:
    """The axis, the fit range on it, which can be dragged, and the rungs in its unit.

    `reach` holds the scales that are drawn, if they are not the rungs.
    """
    pixel, unit = scale_unit(study)
    present, depth = fit.scales[~np.isnan(fit.curves[0, 1])], octave_of(study.size)
    finest, coarsest = (present[0], present[-1]) if reach is None else (reach.min(), reach.max())

    def on_drag(low: float, high: float) -> Response:
        if fit.estimator.grid_free:
            low = np.clip(low / pixel, finest, coarsest / 2.3)
            ends = (low, np.clip(high / pixel, 2.3 * low, coarsest))
            return setting(scales=tuple(float(f"{pixel * end:.2g}") for end in ends))
        first = int(np.clip(np.ceil(np.log2(low / pixel)), np.log2(finest), np.log2(coarsest) - 2))
        last = int(np.clip(np.floor(np.log2(high / pixel)), first + 2, np.log2(coarsest)))
        return setting(levels=(depth - last, depth - first))

    octaves = np.arange(np.ceil(np.log2(finest) - 0.2), np.log2(coarsest) + 0.2)
    axis = Axis(f"scale ({unit})", log=True, ticks=list(2.0**octaves) if pixel == 1 else None)
    low, high = fit.fitted if reach is not None else fit.rungs
    rim = 1.32 if not fit.estimator.grid_free else 1.08 if reach is None else 1.0
    return axis, Span(pixel * low / rim, pixel * high * rim, "fit range", on_drag), pixel * fit.scales


def fitted_line(fit: Fit, row: int) -> Array:
    """Through one curve, at its fitted rungs."""
    fitted = fit.weights > 0
    line = fit.slopes[0, row] * np.log(fit.scales[fitted])
    gaps = fit.curves[0, row, fitted] - line
    return line + np.average(np.nan_to_num(gaps), weights=fit.weights[fitted] * ~np.isnan(gaps))


def tau_plot(result: Scaling, curves: list[Curve]) -> Plot:
    last = result.orders[-1]
    dominated = result.critical_order is not None and result.critical_order < last
    spans = (
        [Span(max(result.critical_order or 0, result.orders[0]), last, "past the critical order")] if dominated else []
    )
    return Plot("", Axis("order p"), Axis(f"τₚ of the {result.fit.estimator.statistic.name}"), curves, spans)
