"""One measure in each unit, beside the means of the groups and of their pins."""

import numpy as np

from scaleinv.features.groups.analysis import Comparison, Test
from scaleinv.features.groups.measures import Tested
from scaleinv.features.groups.pinned import Condition, Conditions
from scaleinv.figures.description import Axis, Curve, Plot
from scaleinv.figures.parts import shortened
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import UNKNOWN


def units_plot(sets: Conditions, measure: Tested) -> Plot:
    """Each unit as a point, beside its group's mean and interval. A line joins a unit that is in several groups."""
    found, pins = sets.present.found, [one for one in sets.pins if measure.key in one.found.tests]
    names = list(dict.fromkeys(name for one in (sets.present, *pins) for name in one.found.parts))
    width = 1 / (1 + len(pins))  # of a group's place, for each condition
    test, centres = measure.test(found), np.arange(len(found.parts)) - 0.5 + width / 2
    x = _scattered(centres, len(test.values), width)
    curves = _objects(found, found.table.values[measure.key] / measure.unit, x)
    paired, gap = np.isfinite(test.values).sum(axis=1) > 1, ((0, 0), (0, 1))
    if paired.any():
        ends_x, ends_y = (np.pad(one[paired], gap, constant_values=np.nan).ravel() for one in (x, test.values))
        curves.append(Curve(ends_x, ends_y, series=None, name="pairs"))
    for slot, one in enumerate([sets.present, *pins]):
        places = np.array([names.index(name) for name in one.found.parts])
        centres = places - 0.5 + width * (slot + 0.5)
        curves += _points_and_means(one, measure.test(one.found), centres, width, len(found.parts))
    count = len(names)
    words = [shortened(name, max(24 // count, 4)) for name in names]
    groups = Axis("group", limits=(-0.5, count - 0.5), ticks=range(count), names=words)
    return Plot("", groups, Axis(measure.heading), curves)


def _scattered(centres: Array, count: int, width: float) -> Array:
    """x as [unit, group]. The golden ratio spreads any number of points evenly."""
    return centres + width * (0.24 * (0.618034 * np.arange(count)[:, None] % 1) - 0.22)


def _points_and_means(condition: Condition, test: Test, centres: Array, width: float, groups: int) -> list[Curve]:
    """The present set has a colour for each of its `groups`, and each pin has one of those that follow."""
    x, means, curves = _scattered(centres, len(test.values), width), test.means, []
    for place, group in enumerate(test.groups):
        at, mean = np.flatnonzero(np.isfinite(test.values[:, place])), means.get(group, UNKNOWN)
        series = place if condition.pin is None else groups + condition.pin
        label = condition.name if condition.pin is not None and not place else ""
        names, name = [condition.found.unit_names[unit] for unit in at], condition.label(group)
        curves.append(Curve(x[at, place], test.values[at, place], label, series, "points", names=names, name=name))
        bar_x = centres[place] + width * np.array([0.2, 0.2, np.nan, 0.1, 0.3])
        bar_y = np.array([mean.low, mean.high, np.nan, mean.value, mean.value])
        curves.append(Curve(bar_x, bar_y, series=series, name=f"mean of {name}"))
    return curves


def _objects(found: Comparison, values: Array, x: Array) -> list[Curve]:
    """Each region as a small point, around the place `x` of its unit's mean."""
    table, curves = found.table, []
    groups = table.groups
    drawn = np.array([bool(entry.sample.region) for entry in table.entries]) & np.isfinite(values) & (table.units >= 0)
    for series, name in enumerate(found.parts):
        if len(rows := np.flatnonzero(drawn & (groups == name))):
            places = x[table.units[rows], series] + 0.1 * (0.618034 * rows % 1 - 0.5)
            curves.append(Curve(places, values[rows], "", series, "specks", name=f"objects of {name}"))
    return curves
