"""Drawing the singularity spectrum D(h)."""

import numpy as np

from scaleinv.estimators.multifractal import Multifractal
from scaleinv.figures.description import Axis, Curve, Plot


def spectrum_curve(result: Multifractal, label: str = "", series: int = 0) -> Curve:
    spectrum = result.spectrum
    dimension, h = spectrum.dimension, spectrum.h
    names = [f"p = {order:g}" for order in spectrum.orders]
    high = np.minimum(dimension.high, 2)
    return Curve(h.value, dimension.value, label, series, "joined", dimension.low, high, names, h.margin)


def spectrum_plot(curves: list[Curve]) -> Plot:
    return Plot("Singularity spectrum", Axis("local exponent h"), Axis("dimension D(h)"), curves)
