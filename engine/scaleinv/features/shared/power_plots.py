"""Drawing the power spectrum."""

from collections.abc import Sequence

import numpy as np

from scaleinv.compute.ruler import pixel_sides
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.spectrum.ring_fit import Spectrum
from scaleinv.figures.description import Axis, Curve, Picture, Plot, Span, display_limits
from scaleinv.maths.arrays import Array


def power_curve(result: Spectrum, label: str, series: int) -> Curve:
    logs = result.log_power
    return Curve(
        result.frequencies / result.ruler[0], 10**logs.value, label, series, "points", 10**logs.low, 10**logs.high
    )


def power_plot(unit: str, curves: list[Curve], spans: Sequence[Span] = ()) -> Plot:
    return Plot("Power spectrum", Axis(f"f ({cycles_per(unit)})", log=True), Axis("S(f)", log=True), curves, spans)


def fitted_power_plot(result: Spectrum, curves: list[Curve]) -> Plot:
    """With the range that `result` was fitted over."""
    pixel, unit = result.ruler
    fitted = result.frequencies[result.fitted] / pixel
    return power_plot(unit, curves, [Span(fitted[0], fitted[-1], "fit range")])


def plane_picture(plane: Array, study: Study) -> Picture:
    if not plane.any():
        raise ScaleinvError("the windows have no contrast")
    logs = np.log10(np.maximum(plane, plane.max() * 1e-20))[::-1]
    low, high = -0.5 - 0.5 / study.size, 0.5 - 0.5 / study.size  # each frequency lies at the centre of its cell
    width, height, unit = pixel_sides(study)
    axes = (
        Axis(f"f across ({cycles_per(unit)})", limits=(low / width, high / width), ticks=_round_ticks(width)),
        Axis(f"f up ({cycles_per(unit)})", limits=(-high / height, -low / height), ticks=_round_ticks(height)),
    )
    return Picture("2-D spectrum", logs, display_limits(logs), "log₁₀ S", "amount", axes=axes)


def _round_ticks(pixel: float) -> list[float]:
    """Clear of the ends, where a label has no room."""
    frequency = float(f"{0.3 / pixel:.1g}")
    return [-frequency, 0, frequency]


def cycles_per(unit: str) -> str:
    return f"cycles/{unit.removesuffix('s') if unit in ('pixels', 'degrees') else unit}"
