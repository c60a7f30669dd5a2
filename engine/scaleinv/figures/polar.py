"""Values by direction, drawn round a centre. A direction and its opposite have the same value."""

import numpy as np

from scaleinv.figures.description import Axis, Curve, Plot, tick_text
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate


def polar_plot(title: str, quantity: str, angles: Array, found: Estimate, axis: float | None = None) -> Plot:
    """`angles` cover a half turn, in degrees, and `axis` is one to mark. The centre is 0 unless a value is under it."""
    low, high = (np.where(np.isfinite(end), end, found.value) for end in (found.low, found.high))
    step = next(one for one in (0.1, 0.2, 0.25, 0.5, 1, 2, np.inf) if 3 * one >= high.max() - min(low.min(), 0))
    step = min(step, 5)
    centre = step * np.floor(min(low.min(), 0) / step)
    radii = step * np.arange(1, np.ceil((high.max() - centre) / step) + 1)

    def around(values: Array) -> Array:
        turns = np.exp(1j * np.radians([*angles, *(angles + 180), angles[0]]))
        return (np.r_[values, values, values[0]] - centre) * turns

    circles = np.outer(radii, np.r_[np.exp(2j * np.pi * np.arange(61) / 60), np.nan]).ravel()
    line, band = around(found.value), np.r_[around(high), around(low)[::-1]]
    curves = [
        Curve(circles.real, circles.imag, series=None, style="grid"),
        Curve(line.real, line.imag, style="joined", outline=(band.real, band.imag)),
    ]
    if axis is not None:
        ends = radii[-1] * np.exp(1j * np.radians(axis)) * np.array([-1, 1])
        curves.append(Curve(ends.real, ends.imag, series=1, style="dashed"))
    ticks = [-radii[-1], 0.0, radii[-1]]
    names, limits = [tick_text(centre + abs(tick)) for tick in ticks], (-1.2 * radii[-1], 1.2 * radii[-1])
    across, up = (Axis(f"{quantity} {way}", False, limits, ticks, names) for way in ("at 0°", "at 90°"))
    return Plot(f"{title}; rings {tick_text(step)} apart", across, up, curves, square=True)
