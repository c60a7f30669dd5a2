"""The groups' units and means, and whether they differ."""

from dataclasses import replace
from math import isfinite

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.groups.analysis import LEVEL, Comparison, Test, has_groups
from scaleinv.features.groups.measures import REPEATS_OF_H, Measure, Tested, tested_measures
from scaleinv.features.groups.pinned import Condition, Conditions, conditions, same_units
from scaleinv.features.groups.units_plot import units_plot
from scaleinv.features.groups.wording import design, headline, rounded, why_untested, with_fault
from scaleinv.features.shared.scaling_plots import fit_text
from scaleinv.features.shared.wording import sentences
from scaleinv.figures.description import Figure, Table, number
from scaleinv.figures.parts import counted, listed, shortened
from scaleinv.maths.resampling import UNKNOWN, Estimate

LONGEST_NAME, LONGEST_HEADING = 20, 14


def draw(study: Study, shown: Measure) -> Figure:
    sets = conditions(study)
    found, names = sets.present.found, list(sets.present.found.parts)
    key = shown.column.key if shown.measure in found.tests else next(iter(found.tests))
    measures = [one for one in tested_measures(found) if one.key == key or one.key not in REPEATS_OF_H]
    drawn = next(one for one in measures if one.key == key)
    rows = []
    for measure in measures:
        rows.append(_row(measure.heading, measure.test(found), names, measure.decimals))
        if measure is drawn:
            rows += [_row(f"… {name}", test, names, drawn.decimals) for name, test in _pinned_tests(sets, drawn)]
    shown_names = [shortened(name, LONGEST_HEADING) for name in names]
    # p comes first, so that no number of groups can push it out of sight.
    header = ["Measure", *(["p"] if names[1:] else []), *shown_names, *(["Difference", "g"] if len(names) == 2 else [])]
    numbers = _numbers(sets, [one.key for one in measures])
    table = Table("", header, rows, numbers=numbers)
    answer = _change_answer(sets, drawn) or headline(found, _finding(found, measures))
    return Figure(
        [table, units_plot(sets, drawn)], _note(sets, measures), ["aaaaaaabbb"], answer=answer, numbers=numbers
    )


def _change(sets: Conditions, pin: Condition, measure: Tested) -> Test | None:
    """Each unit's value now, less its own in the pin. It is an estimate, with no p."""
    found = sets.present.found
    if measure.key not in pin.found.tests or not same_units(found, pin.found):
        return None
    now = measure.test(found)
    values = now.values - measure.test(pin.found).values
    return replace(now, values=values, probability=np.nan, uncorrected=np.nan)


def _pinned_tests(sets: Conditions, measure: Tested) -> list[tuple[str, Test]]:
    tests = []
    for pin in sets.pins:
        if measure.key in pin.found.tests:
            tests.append((pin.name, measure.test(pin.found)))
        if change := _change(sets, pin, measure):
            tests.append(("change", change))
    return tests


def _row(heading: str, test: Test, names: list[str], decimals: int) -> list[str]:
    """A pin may have other groups than these, and then its test is not theirs."""
    means, same = test.means, test.groups == names
    cells = [heading]
    if names[1:]:
        cells.append(f"{test.probability:.2g}" if same and isfinite(test.probability) else "–")
    cells += [rounded(means.get(name, UNKNOWN), decimals) for name in names]
    if len(names) == 2 and same:
        cells.append(rounded(test.difference or UNKNOWN, decimals))
        cells.append(number(test.effect_size, 1) if isfinite(test.effect_size) else "–")
    elif len(names) == 2:
        cells += ["–", "–"]
    return cells


def _numbers(sets: Conditions, keys: list[str]) -> Table:
    """In the units of the table of images, with every measure of each pin."""
    header = ["measure", "group", "mean", "low", "high", "probability", "uncorrected", "units"]
    header += ["difference", "difference_low", "difference_high", "effect_size"]
    tests = []
    for column in (one for one in sets.present.found.table.columns if one.key in keys):
        tests.append((sets.present.label(column.heading), sets.present.found.tests[column.key]))
        for pin in (one for one in sets.pins if column.key in one.found.tests):
            tests.append((pin.label(column.heading), pin.found.tests[column.key]))
            if change := _change(sets, pin, Tested(column.key, column.heading, 1.0, column.decimals)):
                tests.append((f"{column.heading}, change from {pin.name}", change))
    rows = [
        [
            *(heading, name, *mean.as_dict().values(), test.probability, test.uncorrected, mean.units),
            *(*(test.difference or UNKNOWN).as_dict().values(), test.effect_size),
        ]
        for heading, test in tests
        for name, mean in test.means.items()
    ]
    return Table("", header, rows)


def _apart(found: Comparison, measures: list[Tested]) -> list[Tested]:
    return [one for one in measures if found.tests[one.key].probability < LEVEL]


def _finding(found: Comparison, measures: list[Tested]) -> str:
    if not (apart := _apart(found, measures)):
        return "The groups are not shown to differ in any of these measures"
    first, test = apart[0], apart[0].test(found)
    if change := test.difference:
        size, higher = Estimate(abs(change.value), change.error, change.units), test.groups[change.value > 0]
        words = f"higher in {shortened(higher, LONGEST_NAME)} by {rounded(size, first.decimals)}"
    else:
        order = [shortened(name, LONGEST_NAME) for name in sorted(test.means, key=lambda name: test.means[name].value)]
        words = f"highest in {order[-1]} and lowest in {order[0]}"
    others = f", and the groups differ in {counted(len(apart) - 1, 'more measure')}" if apart[1:] else ""
    chance = f"p = {test.probability:.2g}{', paired' if found.pairs else ''}"
    return f"{_capital(first.heading)} is {words} ({chance}){others}"


def _capital(heading: str) -> str:
    """Only of a word: c₁ and τ₁ are symbols."""
    return heading.capitalize() if heading.isalpha() else heading


def _change_answer(sets: Conditions, measure: Tested) -> str:
    change = _change(sets, sets.pins[0], measure) if sets.pins else None
    if not change or not 0 < len(change.means) <= 2:
        return ""
    sizes = [
        f"{rounded(mean, measure.decimals)} in {shortened(name, LONGEST_NAME)}" for name, mean in change.means.items()
    ]
    way = f"From {sets.pins[0].name} to {sets.present.name or 'the present images'}"
    return with_fault(sets.present.found, f"{way}, {measure.heading} changes by {listed(sizes)}")


def _note(sets: Conditions, measures: list[Tested]) -> str:
    found = sets.present.found
    names, apart = list(found.parts), [one.heading for one in _apart(found, measures)]
    return sentences(
        why_untested(found),
        f"The groups differ in {listed(apart)}." if apart else "",
        design(found),
        f"The difference is {names[1]} less {names[0]}, and g is Hedges' effect size." if len(names) == 2 else "",
        "Intervals are 95%.",
        f"Exponents are over {fit_text(exponents(found.matched.study))}." if "hurst" in found.tests else "",
        sets.note,
        "The chosen measure has a row for each pin. A change is each unit's value now less its own in that pin."
        if sets.pins
        else "",
    )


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
    compares=("hurst",),
    draws_pins=True,
    width=14,
)
