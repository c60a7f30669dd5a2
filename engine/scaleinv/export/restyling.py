"""A panel's pane with the words, limits and colours that the user gave it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from scaleinv.figures.description import PALETTES, Axis, Curve, Pane, Picture, Plot, Table, tick_text
from scaleinv.maths.arrays import Array
from scaleinv.model.composition import AUTOMATIC, ComposedPane, Limits, Source
from scaleinv.model.options import refuse_unknown, require

MARGIN = 0.05  # of the data's range, beyond an end that was left to them


def restyled(pane: Pane, edits: ComposedPane) -> Pane:
    pane = replace(pane, title=_or(edits.title, pane.title))
    if isinstance(pane, Plot):
        curves = _curves(pane, edits)
        if not pane.framed:
            return replace(pane, curves=curves)
        ys = [values for one in curves for values in (one.y, one.low, one.high) if values is not None]
        x = _axis(pane.x, edits.x_label, edits.x_limits, (one.x for one in curves))
        return replace(pane, x=x, y=_axis(pane.y, edits.y_label, edits.y_limits, ys), curves=curves)
    if isinstance(pane, Table):
        return replace(pane, listing=False)  # it was asked for, so it is printed
    if pane.axes:  # their limits say where its cells lie, so only their words can change
        x, y = pane.axes
        axes = replace(x, label=_or(edits.x_label, x.label)), replace(y, label=_or(edits.y_label, y.label))
        pane = replace(pane, axes=axes)
    return replace(pane, over=_coloured(pane.over, edits)) if pane.over else _coloured(pane, edits)


def named_curves(plot: Plot, source: Source) -> dict[str, Curve]:
    """Those that can be restyled. The rest, such as fitted lines, follow the named curve of their series."""
    named = {source.lasting_name(curve.label): curve for curve in plot.curves if curve.label and curve.printed}
    for curve in plot.curves:
        if curve.printed and curve.style != "grid" and all(curve.series != one.series for one in named.values()):
            named[curve.name or ("reference" if curve.series is None else f"series {curve.series + 1}")] = curve
    return named


def _curves(plot: Plot, edits: ComposedPane) -> list[Curve]:
    styles = {curve: edits.style_of(name) for name, curve in named_curves(plot, edits.source).items()}
    colours = {curve.series: style.colour for curve, style in styles.items() if style.colour}
    # A series goes whole, with its fitted lines, once all its named curves are hidden.
    shown_series = {curve.series for curve, style in styles.items() if not style.hidden}
    hidden_series = {curve.series for curve in styles} - shown_series
    curves = []
    for curve in plot.curves:
        if style := styles.get(curve):
            if style.hidden:
                continue
            # One that is taken out of the legend keeps its name in the CSV.
            label = _or(style.label, curve.label)
            name = curve.name or ("" if label else curve.label)
            curves.append(replace(curve, label=label, name=name, own_colour=style.colour or curve.own_colour))
        elif curve.style == "grid":
            curves.append(curve)
        elif curve.series not in hidden_series:
            curves.append(replace(curve, own_colour=colours.get(curve.series, curve.own_colour)))
    return curves


def _coloured(picture: Picture, edits: ComposedPane) -> Picture:
    palette, limits = _or(edits.colour_map, picture.palette), _filled(edits.bar_limits, picture.limits)
    refuse_unknown("colour map", [palette], PALETTES)
    return replace(picture, palette=palette, limits=limits, quantity=_or(edits.bar_label, picture.quantity))


def _axis(axis: Axis, label: str | None, limits: Limits, data: Iterable[Array]) -> Axis:
    axis = replace(axis, label=_or(label, axis.label))
    if limits == AUTOMATIC:
        return axis
    require(not axis.log or all(end is None or end > 0 for end in limits), "a log axis needs limits above 0")
    return replace(axis, limits=_filled(limits, axis.limits or _reach(data, axis.log)))


def _reach(data: Iterable[Array], log: bool) -> tuple[float, float]:
    values = np.concatenate([np.zeros(0), *map(np.ravel, data)])
    values = np.log(values[values > 0]) if log else values
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if values.size else (0.0, 1.0)
    ends = np.array([low, high]) + MARGIN * (high - low or 1) * np.array([-1, 1])
    first, last = np.exp(ends) if log else ends
    return float(first), float(last)


def _filled(limits: Limits, own: tuple[float, float]) -> tuple[float, float]:
    if limits == AUTOMATIC:
        return own
    low, high = (usual if end is None else end for end, usual in zip(limits, own, strict=True))
    require(low < high, f"its limits would run backwards, from {tick_text(low)} to {tick_text(high)}")
    return low, high


def _or(given: str | None, own: str) -> str:
    return own if given is None else given
