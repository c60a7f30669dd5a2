"""τ_p beside the single-fractal line, and the moments that it was fitted to."""

import numpy as np

from scaleinv.analyses.fitting import Scaling
from scaleinv.analyses.scaling import exact_tau, scaling
from scaleinv.errors import ScaleinvError
from scaleinv.figure import Axis, Changes, Curve, Figure, Plot, Span, number
from scaleinv.maths.arrays import octave_of
from scaleinv.study import Study
from scaleinv.views.parts import wavelet_label
from scaleinv.views.view import Focus, Show, View

OVERLAY_SERIES = {"haar": 2, "learnt": 1}


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    main = scaling(study)
    wanted = {"haar": focus.overlay_haar, "learnt": focus.overlay_learnt}
    overlays: list[Scaling] = []
    missing = ""
    for name in OVERLAY_SERIES:
        if wanted[name] and name != main.wavelet:
            show(_figure(study, main, overlays, missing))
            try:
                overlays.append(scaling(study, name))
            except ScaleinvError as error:
                missing += f" No {name} overlay: {error}."
    return _figure(study, main, overlays, missing)


def _figure(study: Study, main: Scaling, overlays: list[Scaling], missing: str) -> Figure:
    orders = main.orders
    anchor = int(np.argmin(np.abs(orders - 1)))
    ends = np.array([0, orders[-1]])
    curves = [Curve(orders, main.tau.value, wavelet_label(main.wavelet), 0, "joined", main.tau.low, main.tau.high)]
    curves += [
        Curve(other.orders, other.tau.value, wavelet_label(other.wavelet), OVERLAY_SERIES[other.wavelet], "joined")
        for other in overlays
    ]
    curves.append(Curve(ends, ends * main.tau.value[anchor] / orders[anchor], "single fractal", None, "dashed"))
    if (exact := exact_tau(study, orders)) is not None:
        curves.append(Curve(orders, exact, "exact", 3))
    values = ", ".join(map(number, main.tau.value))
    note = (
        f"τₚ = {values} for p = {', '.join(f'{p:g}' for p in orders)} "
        f"({wavelet_label(main.wavelet)}, levels {main.levels[0]}–{main.levels[1]}, {main.images} images). "
        f"Gradient exponents are these less p.{missing}"
    )
    exponents = Plot("", Axis("order p"), Axis("τₚ of the coefficients"), curves)
    return Figure([exponents, _moments(study, main)], note)


def _moments(study: Study, result: Scaling) -> Plot:
    sides, fitted = 2.0**result.octaves, result.octaves[result.fitted]
    curves = []
    for series, (order, tau, logs) in enumerate(zip(result.orders, result.tau.value, result.log_moments, strict=True)):
        line = logs[result.fitted].mean() + tau * (fitted - fitted.mean())
        # The p-th root keeps the orders from crossing; a single fractal's lines are then parallel.
        curves.append(Curve(sides, 2 ** (logs / order), f"p = {order:g}", series, "points"))
        curves.append(Curve(2.0**fitted, 2 ** (line / order), "", series))
    finest, coarsest, depth = int(result.octaves[0]), int(result.octaves[-1]), octave_of(study.size)

    def on_drag(low: float, high: float) -> Changes:
        first = int(np.clip(np.ceil(np.log2(low)), finest, coarsest - 2))
        last = int(np.clip(np.floor(np.log2(high)), first + 2, coarsest))
        return {"levels": (depth - last, depth - first)}

    span = Span(2 ** (fitted[0] - 0.4), 2 ** (fitted[-1] + 0.4), "fit range", on_drag)
    return Plot(
        "",
        Axis("scale (pixels)", log=True, ticks=list(sides)),
        Axis("p-th root of ⟨|α|ᵖ⟩", log=True),
        curves,
        [span],
    )


VIEW = View(
    "Multiscaling exponents",
    "How the moments of α grow with scale: a single fractal gives a straight τₚ. Drag the fit range.",
    draw,
    ("overlay_learnt", "overlay_haar"),
)
