"""τ_p beside the single-fractal line, and the moments that it was fitted to."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from time import monotonic
from typing import ClassVar

import numpy as np

from scaleinv.compute.runner import current, preview
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.allowance import allowed_text
from scaleinv.estimators.scaling.exponents import Scaling, exact_tau, exponents, scaling
from scaleinv.estimators.verdict import bend_verdict, verdict
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.scaling_plots import (
    drawn_scales,
    fit_text,
    fitted_line,
    headline,
    scale_axis,
    tau_plot,
    verdict_sentence,
)
from scaleinv.features.shared.wording import continued, gist
from scaleinv.figures.description import Axis, Curve, Figure, Picture, Plot, tick_text
from scaleinv.figures.parts import banded, interval, wavelet_label
from scaleinv.maths.exponents.scaling_function import LEADERS
from scaleinv.maths.images.synthetic import KINDS, Recipe
from scaleinv.model.document import Controls
from scaleinv.model.options import option

OVERLAY_SERIES = {"learnt": 1, "haar": 2}
MOST_ORDERS_DRAWN = 7
LARGE_SET = 200
PATIENCE_SECONDS = 0.03


@dataclass(frozen=True)
class Overlays(Controls):
    name: ClassVar = "overlays"
    overlay_learnt: bool = option(True, "Learnt", "Also draw τₚ as measured with the learnt wavelet.")
    overlay_haar: bool = option(True, "Haar", "Also draw τₚ as measured with the Haar wavelet.")


def draw(study: Study, shown: Overlays) -> Figure:
    main = exponents(study)
    wanted = {"haar": shown.overlay_haar, "learnt": shown.overlay_learnt}
    overlays: list[Scaling] = []
    missing = ""
    for name in wanted:
        if wanted[name] and (name, "coefficients") != (main.fit.estimator.wavelet, study.settings.estimator):
            try:
                with _previewing_if_slow(partial(_figure, study, main, overlays, missing)):
                    overlays.append(scaling(study, name))
            except ScaleinvError:
                missing += f" The {wavelet_label(name)} wavelet cannot measure these images."
    if len(study.entries) >= LARGE_SET and not study.settings.wavelet:
        # The cause of a bend needs two more fits, of the leaders, which a dragged band should not wait for.
        preview(_figure(study, main, overlays, missing, with_cause=False))
    return _figure(study, main, overlays, missing)


def _previewing_if_slow(unfinished: Callable[[], Figure]) -> AbstractContextManager[None]:
    """Once the work within has taken long enough to notice."""
    runner, deadline = current(), monotonic() + PATIENCE_SECONDS

    def progress(what: str, done: int, total: int) -> None:
        nonlocal deadline
        runner.progress(what, done, total)
        if monotonic() > deadline:
            deadline = inf
            with runner.running():
                preview(unfinished())

    return replace(runner, progress=progress).running()


def gaskets() -> list[Picture]:
    return [Picture(KINDS[kind], 1 - Recipe(kind, 256).luminance(), (0, 1), "") for kind in KINDS if "gasket" in kind]


def _with_gaskets(figure: Figure) -> Figure:
    note = f"The gaskets are single fractals, each with a straight τₚ. For these images: {figure.note}"
    return Figure([*gaskets(), *figure.panes], note, answer=figure.answer)


def _figure(study: Study, main: Scaling, overlays: list[Scaling], missing: str, with_cause: bool = True) -> Figure:
    orders, tau = main.orders, main.tau.value
    anchor = int(np.argmin(np.abs(orders - 1.1)))
    name, leaders = main.fit.estimator.wavelet, main.fit.estimator.statistic is LEADERS
    label = wavelet_label(name) + (" leaders" if leaders else "") if main.fit.estimator.label else "measured"
    curves = [banded(orders, main.tau, label, 0 if leaders else OVERLAY_SERIES.get(name, 0))]
    for other in overlays:
        name = other.fit.estimator.wavelet
        curves.append(
            Curve(other.orders, other.tau.value, f"{wavelet_label(name)}, as recorded", OVERLAY_SERIES[name], "joined")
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
    # A named wavelet's leaders would cost another pass, so the cause of its bend is left to Measure.
    judged = verdict(study) if with_cause and not study.settings.wavelet else bend_verdict(study)
    note = (
        f"{judged.text} {main.warning} {headline(main)}; {', '.join(quoted)} (95%; {fit_text(main)}, "
        f"{main.counted}). {allowed_text(main.fit)}{missing}"
    )
    answer, fault = verdict_sentence(judged), gist(main.warning)
    if fault and fault not in answer:
        answer = continued(answer, f" ({fault})")
    return Figure([tau_plot(main, curves), _moments(study, main)], note.replace("  ", " ").strip(), answer=answer)


def _moments(study: Study, result: Scaling) -> Plot:
    fit = result.fit
    axis, span, sides = scale_axis(study, fit)
    drawn, shown = np.flatnonzero(result.orders), drawn_scales(fit)
    curves = []
    for series, place in enumerate(drawn[:: -(-len(drawn) // MOST_ORDERS_DRAWN) or 1]):
        order, row = result.orders[place], result.rows[place]
        # The p-th root keeps the orders from crossing; a single fractal's lines are then parallel.
        points = np.exp(fit.curves[0, row, shown] / order)
        curves.append(Curve(sides[shown], points, f"p = {tick_text(order)}", series, "points"))
        line = np.exp(fitted_line(fit, row) / order)
        curves.append(Curve(sides[fit.band], line, "", series, name=f"fit, p = {order:g}"))
    quantity = "⟨Lᵖ⟩" if fit.estimator.statistic is LEADERS else "⟨|α|ᵖ⟩"
    return Plot("", axis, Axis(f"p-th root of {quantity}", log=True), curves, [span])


PANEL = Panel(
    "tau",
    "Multiscaling exponents",
    "How moments grow with scale. A single fractal has a straight τₚ. The gradient has τₚ − p.",
    draw,
    ("Explore", 1, 1),
    Overlays,
    settings=("estimator", "scales"),
    in_report=InReport(2, "Fig. 1", adapt=_with_gaskets),
    fits=True,
    compares=("hurst", "intermittency"),
)
