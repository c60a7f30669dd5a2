"""Wavelet leaders: τ_p with the cascade models, D(h), and the cumulants that c1 and c2 are slopes of."""

from dataclasses import replace

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.multifractal import multifractal
from scaleinv.estimators.scaling.exponents import exact_tau
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.scaling_plots import (
    Scope,
    analysed,
    drawn_scales,
    fit_text,
    fitted_line,
    of_image,
    scale_axis,
    tau_plot,
    verdict_sentence,
)
from scaleinv.features.shared.scaling_spectrum import spectrum_curve, spectrum_plot
from scaleinv.figures.description import Axis, Curve, Figure, Plot
from scaleinv.figures.parts import banded, interval
from scaleinv.maths.exponents import models
from scaleinv.maths.exponents.scaling_function import CUMULANTS


def draw(study: Study, shown: Scope) -> Figure:
    study, name = analysed(study, shown)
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
    axis, span, sides = scale_axis(study, scaling.fit)
    drawn = drawn_scales(scaling.fit)
    panes = [replace(tau_plot(scaling, curves), title="Exponents"), spectrum_plot([spectrum_curve(result)])]
    for row, (title, quantity) in enumerate(
        [("Slope c₁", "mean of ln L"), ("Slope c₂", "variance of ln L")], CUMULANTS.start
    ):
        curve = scaling.fit.estimate(scaling.fit.curves[:, row, drawn])
        fit = Curve(sides[scaling.fit.band], fitted_line(scaling.fit, row), "fit", 1)
        panes.append(
            Plot(title, axis, Axis(quantity), [banded(sides[drawn], curve, "measured", style="points"), fit], [span])
        )
    note = (
        f"{result.verdict} c₁ = {interval(result.cumulants[0])}, c₂ = {interval(result.cumulants[1])} "
        f"(95%; {fit_text(scaling)}, {name or scaling.counted})."
    )
    return Figure(panes, note, answer=of_image(study, name, verdict_sentence(result.judged)))


PANEL = Panel(
    "multifractal",
    "Multifractal analysis",
    "Wavelet leaders: c₁ is the commonest local exponent, and −c₂ is how widely it varies. Drag the fit range.",
    draw,
    ("Measure", 1, 0),
    Scope,
    settings=("scales",),
    selects=True,
    subject=lambda study, shown: analysed(study, shown)[0],
    in_report=InReport(8, controls={"only_selected": False}),
    fits=True,
    learns=False,
    compares=("c1", "c2"),
)
