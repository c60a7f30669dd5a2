"""H and the fractal dimension: the points that they were fitted to, and the slope at each scale."""

import numpy as np

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.allowance import allowed_text, anisotropy_text
from scaleinv.estimators.scaling.exponents import hurst_scaling
from scaleinv.estimators.scaling.fitting import Fit
from scaleinv.estimators.spectrum.mean_spectrum import mean_spectrum
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.scaling_plots import Scope, analysed, fit_text, headline, roughness, scale_axis
from scaleinv.figures.description import Axis, Curve, Figure, Plot, Span
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.exponents.rings import PER_OCTAVE
from scaleinv.maths.resampling import Estimate


def draw(study: Study, shown: Scope) -> Figure:
    study, name = analysed(study, shown)
    result = hurst_scaling(study)
    fit, pixel = result.fit, scale_unit(study)[0]
    scales, recorded, corrected = _amplitudes(study, fit)
    axis, span, _ = scale_axis(study, fit, scales)
    best, x, width = corrected or recorded, pixel * scales, PER_OCTAVE + 1 if corrected else 2
    points = [Curve(x, np.exp(recorded.value), "recorded", None if corrected else 0, "points")]
    slopes = [Curve(*_local_slopes(x, recorded.value, width), "recorded", None if corrected else 0)]
    if corrected:
        points.append(Curve(x, np.exp(best.value), "corrected", 0, "points", np.exp(best.low), np.exp(best.high)))
        slopes.append(Curve(*_local_slopes(x, best.value, width), "corrected", 0, "joined"))
    sides = [("fit", fit.hurst, *fit.fitted)]
    if (broken := result.broken) and not broken.hump and broken.scale > 0.9 * fit.fitted[1]:
        sides.append(("above the break", broken.coarse, broken.scale, scales.max()))
    for series, (label, hurst, finest, coarsest) in enumerate(sides, 1):
        used = (scales >= finest / 1.05) & (scales <= 1.05 * coarsest) & ~np.isnan(best.value)
        ends, flat = np.array([finest, coarsest]), np.ones(2)
        if used.any():
            level = np.median((best.value - hurst.value * np.log(scales))[used])
            points.append(Curve(pixel * ends, np.exp(level) * ends**hurst.value, label, series))
            slopes.append(
                Curve(pixel * ends, hurst.value * flat, label, series, "line", hurst.low * flat, hurst.high * flat)
            )
    note = (
        f"{result.warning} {headline(result)} (95%; {fit_text(study, result)}, {name or result.counted}). "
        f"{allowed_text(study, fit)}"
    )
    panes = [
        Plot("Contrast at each scale", axis, Axis("RMS contrast", log=True), points, [span]),
        Plot("Local slope", axis, Axis("H over one octave"), slopes, [Span(span.low, span.high)]),
    ]
    anisotropy = anisotropy_text(fit)
    answer = " ".join(filter(None, [result.warning, roughness(result), anisotropy, allowed_text(study, fit)]))
    return Figure(panes, f"{note} {anisotropy}".strip(), answer=answer)


def _amplitudes(study: Study, fit: Fit) -> tuple[Array, Estimate, Estimate | None]:
    """Scales in pixels from fine to coarse, and ln of the contrast as recorded and as corrected."""
    if not fit.estimator.grid_free:
        logs = fit.curves[:, fit.estimator.statistic.row(2)] / 2
        present = ~np.isnan(logs[0])
        return fit.scales[present], fit.estimate(logs[:, present]), None
    found = mean_spectrum(fit, study.settings.seed)
    f = found.frequencies

    def per_octave(logs: Estimate) -> Estimate:
        value = (np.log(10) * logs.value + np.log(2 * np.pi * np.log(2) * f**2)) / 2
        return Estimate(value, np.log(10) / 2 * logs.error, logs.units)[::-1]

    return 1 / f[::-1], per_octave(found.log_power), found.corrected and per_octave(found.corrected)


def _local_slopes(scales: Array, logs: Array, width: int) -> tuple[Array, Array]:
    x, y = (np.lib.stride_tricks.sliding_window_view(values, width) for values in (np.log(scales), logs))
    return np.exp(x.mean(axis=1)), slope(x, y)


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
