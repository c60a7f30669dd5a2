"""τ_p beside the single-fractal line, and the moments that it was fitted to."""

from functools import partial

import numpy as np

from scaleinv.analyses.fitting import Scaling, scale_unit
from scaleinv.analyses.multifractal import exponents
from scaleinv.analyses.scaling import exact_tau, scaling
from scaleinv.errors import ScaleinvError
from scaleinv.figure import Axis, Changes, Curve, Figure, Plot, Span, tick_text
from scaleinv.maths.arrays import octave_of
from scaleinv.study import Study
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
        if wanted[name] and (name, "coefficients") != (main.wavelet, main.estimator):
            patient = showing_if_slow(study, show, partial(_figure, study, main, overlays, missing))
            try:
                overlays.append(scaling(patient, name, intervals=False))
            except ScaleinvError:
                missing += f" The {wavelet_label(name)} wavelet cannot measure these images."
    return _figure(study, main, overlays, missing)


def fit_text(study: Study, result: Scaling) -> str:
    pixel, unit = scale_unit(study)
    low, high = (tick_text(pixel * 2.0**octave) for octave in result.octaves[result.fitted][[0, -1]])
    return f"{wavelet_label(result.wavelet)} {result.estimator}, {low}–{high} {unit}"


def tau_plot(result: Scaling, curves: list[Curve]) -> Plot:
    last = result.orders[-1]
    dominated = result.critical_order is not None and result.critical_order < last
    spans = (
        [Span(max(result.critical_order or 0, result.orders[0]), last, "past the critical order")] if dominated else []
    )
    return Plot("", Axis("order p"), Axis(f"τₚ of the {result.estimator}"), curves, spans)


def scale_axis(study: Study, result: Scaling) -> tuple[Axis, Span]:
    """The axis of scales, and the fit range on it, which can be dragged."""
    pixel, unit = scale_unit(study)
    finest, coarsest, depth = int(result.octaves[0]), int(result.octaves[-1]), octave_of(study.size)
    fitted = result.octaves[result.fitted]

    def on_drag(low: float, high: float) -> Changes:
        first = int(np.clip(np.ceil(np.log2(low / pixel)), finest, coarsest - 2))
        last = int(np.clip(np.floor(np.log2(high / pixel)), first + 2, coarsest))
        return {"levels": (depth - last, depth - first)}

    axis = Axis(f"scale ({unit})", log=True, ticks=list(pixel * 2.0**result.octaves))
    return axis, Span(pixel * 2 ** (fitted[0] - 0.4), pixel * 2 ** (fitted[-1] + 0.4), "fit range", on_drag)


def _figure(study: Study, main: Scaling, overlays: list[Scaling], missing: str) -> Figure:
    orders, tau = main.orders, main.tau.value
    anchor = int(np.argmin(np.abs(orders - 1.1)))
    leaders = main.estimator == "leaders"
    label = wavelet_label(main.wavelet) + " leaders" * leaders
    curves = [banded(orders, main.tau, label, 0 if leaders else SERIES.get(main.wavelet, 0))]
    curves += [Curve(o.orders, o.tau.value, wavelet_label(o.wavelet), SERIES[o.wavelet], "joined") for o in overlays]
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
        f"{main.warning} {', '.join(quoted)} (95%; {fit_text(study, main)}, {counted(main.images)}). "
        f"The gradient's exponents are τₚ − p.{missing}"
    )
    return Figure([tau_plot(main, curves), _moments(study, main)], note.strip())


def _moments(study: Study, result: Scaling) -> Plot:
    axis, span = scale_axis(study, result)
    sides, fitted = np.array(axis.ticks), result.octaves[result.fitted]
    drawn = np.flatnonzero(result.orders)
    curves = []
    for series, place in enumerate(drawn[:: -(-len(drawn) // MOST_ORDERS_DRAWN) or 1]):
        order, logs = result.orders[place], result.log_moments.value[place]
        line = logs[result.fitted].mean() + result.tau.value[place] * (fitted - fitted.mean())
        # The p-th root keeps the orders from crossing; a single fractal's lines are then parallel.
        curves.append(Curve(sides, 2 ** (logs / order), f"p = {tick_text(order)}", series, "points"))
        curves.append(Curve(sides[result.fitted], 2 ** (line / order), "", series, name=f"fit, p = {order:g}"))
    quantity = "⟨Lᵖ⟩" if result.estimator == "leaders" else "⟨|α|ᵖ⟩"
    return Plot("", axis, Axis(f"p-th root of {quantity}", log=True), curves, [span])


VIEW = View(
    "Multiscaling exponents",
    "How moments grow with scale. A single fractal has a straight τₚ.",
    draw,
    ("overlay_learnt", "overlay_haar"),
)
