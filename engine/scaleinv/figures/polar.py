"""Values by direction, drawn round a centre. A direction and its opposite have the same value."""

import numpy as np

from scaleinv.figures.description import Axis, Curve, Label, Plot, Table, tick_text
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate

MOST_RINGS = 3


def polar_plot(title: str, quantity: str, angles: Array, found: Estimate, axis: float | None = None) -> Plot:
    """`angles` cover a half turn, in degrees, and `axis` is one to mark. The centre is 0 unless a value is under it."""
    low, high = (np.where(np.isfinite(end), end, found.value) for end in (found.low, found.high))
    span = high.max() - min(low.min(), 0)
    step = next((one for one in (0.1, 0.2, 0.25, 0.5, 1, 2) if MOST_RINGS * one >= span), 5)
    centre = step * np.floor(min(low.min(), 0) / step)
    radii = step * np.arange(1, np.ceil((high.max() - centre) / step) + 1)
    rim = radii[-1]

    def around(values: Array) -> Array:
        turns = np.exp(1j * np.radians([*angles, *(angles + 180), angles[0]]))
        return (np.r_[values, values, values[0]] - centre) * turns

    gap = complex(np.nan, np.nan)
    circles = np.outer(radii, np.r_[np.exp(2j * np.pi * np.arange(61) / 60), gap]).ravel()
    spokes = np.outer(rim * np.exp(1j * np.radians([0, 45, 90, 135])), [-1, 1, gap]).ravel()
    grid = np.r_[circles, spokes]
    line, band = around(found.value), np.r_[around(high), around(low)[::-1]]
    curves = [
        Curve(grid.real, grid.imag, series=None, style="grid"),
        Curve(line.real, line.imag, style="joined", outline=(band.real, band.imag)),
    ]
    if axis is not None:
        ends = rim * np.exp(1j * np.radians(axis)) * np.array([-1, 1])
        curves.append(Curve(ends.real, ends.imag, series=1, style="dashed"))
    labels = [
        Label(1.06 * rim, 0, "0°", "left"),
        Label(0.76 * rim, 0.84 * rim, "45°", "left"),
        Label(0, 1.14 * rim, "90°"),
        Label(-0.76 * rim, 0.84 * rim, "135°", "right"),
        Label(0, -1.18 * rim, f"centre {tick_text(centre)}, rim {tick_text(round(centre + rim, 6))}"),
    ]
    rows = np.column_stack([angles, found.value, found.low, found.high]).tolist()
    bounds = Axis("", limits=(-1.35 * rim, 1.35 * rim))
    return Plot(
        f"{title}: {quantity}",
        bounds,
        bounds,
        curves,
        square=True,
        framed=False,
        labels=labels,
        numbers=Table("", ["angle", quantity, "low", "high"], rows),
    )
