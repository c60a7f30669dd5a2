"""The groups' units and means, and whether they differ."""

from dataclasses import replace
from math import isfinite

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.groups.analysis import LEVEL, Comparison, Test, comparison, has_groups
from scaleinv.features.groups.measures import Measure
from scaleinv.features.groups.table import columns
from scaleinv.features.groups.wording import design, lacking, why_untested
from scaleinv.features.shared.length_columns import handy_unit
from scaleinv.features.shared.scaling_plots import fit_text
from scaleinv.figures.description import Axis, Curve, Figure, Plot, Table, number
from scaleinv.figures.parts import interval, listed, shortened
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate

NOTHING = Estimate(np.nan, np.nan, 0)


def draw(study: Study, shown: Measure) -> Figure:
    found, headings = comparison(study), {column.key: column.heading for column in columns()}
    drawn = shown.column.key if shown.measure in found.tests else next(iter(found.tests))
    numbers = _numbers({headings[key]: test for key, test in found.tests.items()})
    names, tests = list(found.parts), {}
    for key, test in found.tests.items():
        heading, unit = handy_unit(headings[key], test.values)
        tests[heading] = replace(test, values=test.values / unit)
    header = ["Measure", *names, *(["Difference", "g"] if len(names) == 2 else []), *(["p"] if names[1:] else [])]
    rows = [[heading, *_cells(test)] for heading, test in tests.items()]
    plot = _units_plot(found, drawn, headings[drawn])
    sides = f" The difference is {names[1]} less {names[0]}, and g is Hedges' effect size." if len(names) == 2 else ""
    note = f"{design(found)}{sides} Intervals are 95%.{_band(found)}"
    table = Table("", header, rows, numbers=numbers)
    return Figure([table, plot], note, ["aaaaaaabbb"], answer=_answer(found, tests), numbers=numbers)


def _band(found: Comparison) -> str:
    return f" Exponents are over {fit_text(exponents(found.matched.study))}." if "hurst" in found.tests else ""


def _cells(test: Test) -> list[str]:
    means = test.means
    cells = [interval(means.get(name, NOTHING)) for name in test.groups]
    if len(test.groups) == 2:
        cells += [interval(test.difference or NOTHING), number(g, 1) if isfinite(g := test.effect_size) else "–"]
    return cells + ([f"{test.probability:.2g}" if isfinite(test.probability) else "–"] if test.groups[1:] else [])


def _numbers(tests: dict[str, Test]) -> Table:
    header = ["measure", "group", "mean", "low", "high", "probability", "uncorrected", "units"]
    header += ["difference", "difference_low", "difference_high", "effect_size"]
    rows = [
        [
            *(heading, name, *mean.as_dict().values(), test.probability, test.uncorrected, mean.units),
            *(*(test.difference or NOTHING).as_dict().values(), test.effect_size),
        ]
        for heading, test in tests.items()
        for name, mean in test.means.items()
    ]
    return Table("", header, rows)


def _answer(found: Comparison, tests: dict[str, Test]) -> str:
    if reason := why_untested(found):
        return reason
    apart = [heading for heading, test in tests.items() if test.probability < LEVEL]
    if not apart:
        return f"The groups are not shown to differ in any measure. {lacking(found)}".strip()
    test, answer = tests[apart[0]], f"The groups differ in {listed(apart)}"
    if change := test.difference:
        size, higher = Estimate(abs(change.value), change.error, change.units), test.groups[change.value > 0]
        answer += f": {apart[0]} is higher in {higher} by {interval(size)}"
    elif means := sorted(test.means, key=lambda name: test.means[name].value):
        answer += f": {apart[0]} is highest in {means[-1]} and lowest in {means[0]}"
    return f"{answer} (p = {test.probability:.2g}{', paired' if found.pairs else ''}). {lacking(found)}".strip()


def _units_plot(found: Comparison, key: str, heading: str) -> Plot:
    """Each unit as a point, beside its group's mean and interval. A line joins a unit that is in several groups."""
    heading, unit = handy_unit(heading, found.tests[key].values)
    test = replace(found.tests[key], values=found.tests[key].values / unit)
    count, groups = test.values.shape
    # The golden ratio spreads any number of points evenly.
    x = np.arange(groups) - 0.22 + 0.24 * (0.618034 * np.arange(count)[:, None] % 1)
    paired, gap = np.isfinite(test.values).sum(axis=1) > 1, ((0, 0), (0, 1))
    links = (np.pad(one[paired], gap, constant_values=np.nan).ravel() for one in (x, test.values))
    curves = _objects(found, found.table.values[key] / unit, x)
    curves += [Curve(next(links), next(links), series=None, name="pairs")] if paired.any() else []
    means = test.means
    for series, name in enumerate(test.groups):
        at, mean = np.flatnonzero(np.isfinite(test.values[:, series])), means.get(name, NOTHING)
        names = [found.unit_names[place] for place in at]
        curves.append(Curve(x[at, series], test.values[at, series], "", series, "points", names=names, name=name))
        bar_x = series + np.array([0.2, 0.2, np.nan, 0.1, 0.3])
        bar_y = np.array([mean.low, mean.high, np.nan, mean.value, mean.value])
        curves.append(Curve(bar_x, bar_y, series=series, name=f"mean of {name}"))
    ticks, words = range(groups), [shortened(name, max(24 // groups, 4)) for name in test.groups]
    return Plot("", Axis("group", limits=(-0.5, groups - 0.5), ticks=ticks, names=words), Axis(heading), curves)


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


PANEL = Panel(
    "group_tests",
    "Differences",
    "Each point is one unit: a subject, or else a file, with its objects behind it. Bars are 95% intervals.",
    draw,
    ("Compare", 0, 1),
    Measure,
    in_report=InReport(19, wanted=has_groups),
    fits=True,
    learns=False,
    width=14,
)
