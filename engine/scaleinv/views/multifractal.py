"""Wavelet leaders: τ_p with the cascade models, D(h), and the cumulants that c1 and c2 are slopes of."""

from dataclasses import replace

import numpy as np

from scaleinv.analyses.multifractal import Multifractal, multifractal
from scaleinv.analyses.scaling import exact_tau
from scaleinv.figure import Axis, Curve, Figure, Plot
from scaleinv.maths import models
from scaleinv.study import Study
from scaleinv.views.parts import banded, counted, interval
from scaleinv.views.tau import fit_text, scale_axis, tau_plot
from scaleinv.views.view import Focus, Show, View


def analysed(study: Study, focus: Focus) -> tuple[Study, str]:
    """The set, or only the selected image, and a name for it."""
    if not focus.only_selected:
        return study, ""
    source = focus.image or study.first_field()[0]
    return study.of([source]), source.name


def verdict(result: Multifractal) -> str:
    if result.scaling.warning:
        return result.scaling.warning
    if np.isnan(result.probability):
        return "Too little data for an interval or a test."
    return "Multifractal: c₂ is below 0." if result.is_multifractal else "Not shown to be multifractal: c₂ may be 0."


def spectrum_curve(result: Multifractal, label: str = "", series: int = 0) -> Curve:
    spectrum = result.spectrum
    dimension, h = spectrum.dimension, spectrum.h
    names = [f"p = {order:g}" for order in spectrum.orders]
    high = np.minimum(dimension.high, 2)
    return Curve(h.value, dimension.value, label, series, "joined", dimension.low, high, names, h.margin)


def spectrum_plot(curves: list[Curve]) -> Plot:
    return Plot("Singularity spectrum", Axis("local exponent h"), Axis("dimension D(h)"), curves)


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    study, name = analysed(study, focus)
    low, high = study.settings.orders
    result = multifractal(study.varied(orders=(min(low, -2), max(high, 1))))
    scaling = result.scaling
    dense = np.linspace(0, result.highest_order, 30)
    curves = [banded(scaling.orders, scaling.tau, "measured", style="points")]
    curves.append(Curve(dense, models.log_normal(dense, result.log_normal.value), "log-normal", 1, "dashed"))
    if result.log_poisson:
        curves.append(Curve(dense, models.log_poisson(dense, result.log_poisson.value), "log-Poisson", 2))
    if (exact := exact_tau(study, scaling.orders)) is not None:
        curves.append(Curve(scaling.orders, exact, "exact", 3))
    axis, span = scale_axis(study, scaling)
    sides = np.array(axis.ticks)
    panes = [replace(tau_plot(scaling, curves), title="Exponents"), spectrum_plot([spectrum_curve(result)])]
    for order, (title, quantity) in enumerate([("Slope c₁", "mean of ln L"), ("Slope c₂", "variance of ln L")]):
        curve, logs = result.cumulant_curves[order], np.log(sides[scaling.fitted])
        line = curve.value[scaling.fitted][0] + result.cumulants.value[order] * (logs - logs[0])
        fit = Curve(sides[scaling.fitted], line, "fit", 1)
        panes.append(Plot(title, axis, Axis(quantity), [banded(sides, curve, "measured", style="points"), fit], [span]))
    note = (
        f"{verdict(result)} c₁ = {interval(result.cumulants[0])}, c₂ = {interval(result.cumulants[1])} "
        f"(95%; {fit_text(study, scaling)}, {name or counted(scaling.images)})."
    )
    return Figure(panes, note)


VIEW = View(
    "Multifractal analysis",
    "Wavelet leaders: c₁ is the commonest local exponent, and −c₂ is how widely it varies. Drag the fit range.",
    draw,
    ("only_selected", "image"),
)
