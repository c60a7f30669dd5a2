"""Drawing the power spectrum."""

from scaleinv.estimators.spectrum.ring_fit import Spectrum
from scaleinv.figures.description import Axis, Curve, Plot, Span


def power_curve(result: Spectrum, label: str, series: int) -> Curve:
    logs = result.log_power
    return Curve(
        result.frequencies / result.ruler[0], 10**logs.value, label, series, "points", 10**logs.low, 10**logs.high
    )


def power_plot(unit: str, curves: list[Curve], spans: list[Span]) -> Plot:
    return Plot("Power spectrum", Axis(f"f ({cycles_per(unit)})", log=True), Axis("S(f)", log=True), curves, spans)


def cycles_per(unit: str) -> str:
    return f"cycles/{unit.removesuffix('s') if unit in ('pixels', 'degrees') else unit}"
