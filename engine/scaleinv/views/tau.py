"""τ_p beside the single-fractal line, and the moments that it was fitted to."""

from functools import partial

import numpy as np

from scaleinv.analyses.instrument import allowed_text
from scaleinv.analyses.scaling import Scaling, exact_tau, exponents, scaling
from scaleinv.errors import ScaleinvError
from scaleinv.figure import Axis, Curve, Figure, Plot, Span, tick_text
from scaleinv.maths.exponents.ladder import LEADERS
from scaleinv.study import Study
from scaleinv.views.fits import fit_text, fitted_line, headline, scale_axis
from scaleinv.views.parts import banded, counted, interval, wavelet_label
from scaleinv.views.view import Focus, Show, View, showing_if_slow

SERIES = {"learnt": 1, "haar": 2}
MOST_ORDERS_DRAWN = 7


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    main = exponents(study)
    wanted = {"haar": focus.overlay_haar, "learnt": focus.overlay_learnt}
    overlays: list[Scaling] = []
    missing = ""
    for name in wanted:
        if wanted[name] and (name, "coefficients") != (main.fit.estimator.wavelet, study.settings.estimator):
            patient = showing_if_slow(study, show, partial(_figure, study, main, overlays, missing))
            try:
                overlays.append(scaling(patient, name))
            except ScaleinvError:
                missing += f" The {wavelet_label(name)} wavelet cannot measure these images."
    return _figure(study, main, overlays, missing)


def tau_plot(result: Scaling, curves: list[Curve]) -> Plot:
    last = result.orders[-1]
    dominated = result.critical_order is not None and result.critical_order < last
    spans = (
        [Span(max(result.critical_order or 0, result.orders[0]), last, "past the critical order")] if dominated else []
    )
    return Plot("", Axis("order p"), Axis(f"τₚ of the {result.fit.estimator.statistic.name}"), curves, spans)


def _figure(study: Study, main: Scaling, overlays: list[Scaling], missing: str) -> Figure:
    orders, tau = main.orders, main.tau.value
    anchor = int(np.argmin(np.abs(orders - 1.1)))
    name, leaders = main.fit.estimator.wavelet, main.fit.estimator.statistic is LEADERS
    label = "measured" if main.fit.estimator.grid_free else wavelet_label(name) + (" leaders" if leaders else "")
    curves = [banded(orders, main.tau, label, 0 if leaders else SERIES.get(name, 0))]
    for other in overlays:
        name = other.fit.estimator.wavelet
        curves.append(
            Curve(other.orders, other.tau.value, f"{wavelet_label(name)}, uncorrected", SERIES[name], "joined")
        )
    if orders[anchor]:
        ends = np.array([min(orders[0], 0), max(orders[-1], 0)])
        curves.append(Curve(ends, ends * tau[anchor] / orders[anchor], "single fractal", None, "dashed"))
    if (exact := exact_tau(study, orders)) is not None:
        curves.append(Curve(orders, exact, "exact", 3))
    lowered = str.maketrans("-0123456789", "₋₀₁₂₃₄₅₆₇₈₉")
    quoted = [
        f"τ{f'{orders[k]:g}'.translate(lowered)} = {interval(main.tau[k])}" for k in range(len(orders))[anchor:][:2]
    ]
    if study.settings.orders[0] < 0 and not leaders:
        missing += " Negative orders need leaders."
    note = (
        f"{main.warning} {headline(main.fit.hurst)}; {', '.join(quoted)} (95%; {fit_text(study, main)}, "
        f"{counted(main.images)}). {allowed_text(study, main.fit)}{missing}"
    )
    return Figure([tau_plot(main, curves), _moments(study, main)], note.strip())


def _moments(study: Study, result: Scaling) -> Plot:
    fit = result.fit
    axis, span, sides = scale_axis(study, fit)
    drawn = np.flatnonzero(result.orders)
    curves = []
    for series, place in enumerate(drawn[:: -(-len(drawn) // MOST_ORDERS_DRAWN) or 1]):
        order, row = result.orders[place], result.rows[place]
        # The p-th root keeps the orders from crossing; a single fractal's lines are then parallel.
        curves.append(Curve(sides, np.exp(fit.curves[0, row] / order), f"p = {tick_text(order)}", series, "points"))
        line = np.exp(fitted_line(fit, row) / order)
        curves.append(Curve(sides[fit.weights > 0], line, "", series, name=f"fit, p = {order:g}"))
    quantity = "⟨Lᵖ⟩" if fit.estimator.statistic is LEADERS else "⟨|α|ᵖ⟩"
    return Plot("", axis, Axis(f"p-th root of {quantity}", log=True), curves, [span])


VIEW = View(
    "Multiscaling exponents",
    "How moments grow with scale. A single fractal has a straight τₚ. The gradient has τₚ − p.",
    draw,
    ("overlay_learnt", "overlay_haar"),
)
