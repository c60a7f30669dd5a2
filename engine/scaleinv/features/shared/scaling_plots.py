"""Wording and drawing that the panels of exponents share."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from scaleinv.compute.passes import shown_field
from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.band import scales_text
from scaleinv.estimators.scaling.exponents import Scaling
from scaleinv.estimators.scaling.fitting import Fit
from scaleinv.estimators.verdict import Verdict
from scaleinv.features.shared.wording import gist
from scaleinv.figures.description import Axis, Curve, Plot, Response, Span, number
from scaleinv.figures.parts import interval, shortened
from scaleinv.maths.arrays import Array, octave_of
from scaleinv.model.document import Controls, setting
from scaleinv.model.heights import height_unit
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
    return study.part([Entry(sample)]), study.name_of(sample)


def of_image(study: Study, name: str, answer: str) -> str:
    """An answer about one image of several says which, or it would pass for the set's."""
    return f"{shortened(name, 20)}: {answer}" if name and len(study.whole or ()) > 1 else answer


def headline(result: Scaling) -> str:
    hurst = result.fit.hurst
    if dimension := result.dimension:
        return f"H = {interval(hurst)}{_as_recorded(result.fit, 3)}, fractal dimension {interval(dimension)}"
    words = "too rough for a" if hurst.high < 0 else "too smooth for a" if hurst.low > 1 else "no"
    return f"H = {interval(hurst)}{_as_recorded(result.fit, 3)}, {words} fractal dimension"


def doubt(result: Scaling) -> str:
    """Why its H should not be quoted, in a few words, or nothing."""
    return "there is no single H" if result.turn else gist(result.warning)


def verdict_sentence(judged: Verdict) -> str:
    quoted = f"τ₂ − 2τ₁ = {interval(judged.intermittency)}"
    if judged.multifractal:
        return f"Multifractal: {quoted}, and the bend behaves as a cascade's."
    if judged.multiscaling and judged.cause:
        return f"Multiscaling, but {judged.cause[0].lower()}{judged.cause[1:]}"
    return replace(judged, wild=()).text


def measured_quantity(study: Study) -> str:
    """What varies across the images."""
    scans = (height_unit(sample.image, study.settings.heights) for sample in study.samples)
    return "height" if all(scans) else "contrast"


def _as_recorded(fit: Fit, decimals: int) -> str:
    recorded = fit.recorded_hurst.value
    return "" if np.isclose(recorded, fit.hurst.value) else f" ({number(recorded, decimals)} as recorded)"


def fit_text(result: Scaling) -> str:
    """The estimator and its band."""
    estimator = result.fit.estimator
    pooled = "pooled " if estimator.pooled and result.images > 1 else ""
    return pooled + ", ".join(filter(None, [estimator.label, scales_text(result.ruler, *result.fit.fitted)]))


def scale_axis(study: Study, fit: Fit) -> tuple[Axis, Span, Array]:
    """The axis, the band on it, which can be dragged, and the fit's scales in its unit."""
    (pixel, unit), per_octave = scale_unit(study), fit.estimator.grid.per_octave
    present, depth = np.flatnonzero(~np.isnan(fit.recorded[0])), octave_of(study.size)
    scales = fit.scales[present]

    def on_drag(low: float, high: float) -> Response:
        first = int(np.clip(np.searchsorted(scales, low / pixel), 0, len(scales) - 3))
        last = int(np.clip(np.searchsorted(scales, high / pixel) - 1, first + 2, len(scales) - 1))
        if per_octave == 1:
            fine, coarse = np.rint(np.log2(scales[[first, last]])).astype(int).tolist()
            return setting(levels=(depth - coarse, depth - fine))
        # A little wider than its ends, so that rounding them loses neither.
        ends = (pixel * scales[first] / 1.03, pixel * scales[last] * 1.06)
        finest, coarsest = (float(f"{end:.2g}") for end in ends)
        return setting(scales=(finest, max(coarsest, 2 * finest)))  # the three finest scales span under an octave

    octaves = np.arange(np.ceil(np.log2(scales[0]) - 0.2), np.log2(scales[-1]) + 0.2)
    axis = Axis(f"scale ({unit})", log=True, ticks=list(2.0**octaves) if pixel == 1 else None)
    (low, high), rim = fit.fitted, 2 ** (0.4 / per_octave)
    return axis, Span(pixel * low / rim, pixel * high * rim, "fit range", on_drag), pixel * fit.scales


def drawn_scales(fit: Fit) -> Array:
    """Which corrected points mean something. Finer than the band, the instrument's term is no longer small."""
    drawn = ~np.isnan(fit.recorded[0])
    if not np.allclose(fit.estimator.statistic.amplitude(fit.curves[0]), fit.recorded[0], equal_nan=True):
        drawn[: fit.band.start] = False
    return drawn


def fitted_line(fit: Fit, row: int) -> Array:
    """Through one curve, over the band."""
    return fit.line(fit.curves[0, row], fit.slopes[0, row])


def tau_plot(result: Scaling, curves: list[Curve]) -> Plot:
    last = result.orders[-1]
    dominated = result.critical_order is not None and result.critical_order < last
    spans = (
        [Span(max(result.critical_order or 0, result.orders[0]), last, "past the critical order")] if dominated else []
    )
    return Plot("", Axis("order p"), Axis(f"τₚ of the {result.fit.estimator.statistic.name}"), curves, spans)
