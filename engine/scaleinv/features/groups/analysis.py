"""Groups compared, by the means of their independent units."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Study
from scaleinv.compute.units import originals, unit_numbers
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import mother
from scaleinv.estimators.scaling.exponents import Scaling, exponents
from scaleinv.features.groups.matching import Matched, matched
from scaleinv.features.groups.table import ImageTable, image_table
from scaleinv.maths import comparing
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate, mean_of
from scaleinv.model.sample import Entry

LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Test:
    values: Array  # [unit, group], with NaN where a unit has none
    groups: list[str]
    probability: float  # of so large a difference in any measure, were the groups dealt at random
    uncorrected: float
    allowed: float  # how much of a difference the way of recording may have made

    @property
    def means(self) -> dict[str, Estimate]:
        found = (column[np.isfinite(column)] for column in self.values.T)
        return {name: mean_of(values) for name, values in zip(self.groups, found, strict=True) if len(values)}

    @cached_property
    def difference(self) -> Estimate | None:
        """The second of two groups less the first."""
        if len(self.groups) != 2 or len(self.means) != 2:
            return None
        found = comparing.difference(*self.values.T)
        return replace(found, error=found.error + self.allowed / Estimate(0, 1, found.units).margin)

    @property
    def effect_size(self) -> float:
        return comparing.effect_size(*self.values.T) if self.difference else np.nan


@dataclass(frozen=True, eq=False)
class Comparison:
    matched: Matched
    parts: dict[str, Study]  # of the groups that can be measured
    empty: dict[str, str]  # why the others cannot
    tests: dict[str, Test]  # by column
    curve_probability: float  # of the τ_p curves, corrected with the rest
    least_probability: float
    present: Array  # [unit, group]
    unit_names: list[str]
    mixed: bool  # whether boxes counted white in some images and black in others
    crossed: list[str]  # the samples that repeat one in another group
    table: ImageTable

    @property
    def units(self) -> dict[str, int]:
        counts = dict(zip(self.parts, self.present.sum(axis=0).tolist(), strict=True))
        return counts | dict.fromkeys(self.empty, 0)

    @property
    def pairs(self) -> int:
        """How many units are in more than one group."""
        return int(np.count_nonzero(self.present.sum(axis=1) > 1))


@remembered
def comparison(study: Study) -> Comparison:
    match = matched(study)
    table, whole = image_table(match.study), _exponents(match.study)
    tested = [one for one in table.columns if one.tested and np.isfinite(table.values[one.key]).any()]
    by_row, orders = np.column_stack([table.values[column.key] for column in tested]), np.zeros(0, bool)
    parts, empty = _parts(match.study, table, whole, np.isfinite(by_row).any(axis=1))
    if whole:
        orders = whole.orders != 0
        curves = dict(zip(whole.samples, whole.by_image[:, orders] / whole.orders[orders], strict=True))
        by_row = np.hstack([by_row, [curves.get(one.sample, np.full(orders.sum(), np.nan)) for one in table.entries]])
    values = np.stack([_by_unit(table, by_row, name, part) for name, part in parts.items()], axis=1)
    by_column = [match.allowed_in(column, values[..., k]) for k, column in enumerate(tested)]
    allowed = np.array(by_column + [match.allowed(1)] * orders.sum())
    tick()
    chances = comparing.probabilities(values, allowed, study.settings.seed)
    tests = {
        column.key: Test(values[..., k], list(parts), chances.corrected[k], chances.alone[k], allowed[k])
        for k, column in enumerate(tested)
    }
    curve = float(np.fmin.reduce(chances.corrected[len(tested) :], initial=np.nan))
    names = {unit: one.labels.subject or one.image.name for unit, one in zip(table.units, table.entries, strict=True)}
    present, unit_names = np.isfinite(values).any(axis=2), [names[unit] for unit in range(len(values))]
    mixed = {0, 1} <= set(table.values.get("white_counted", ()))
    return Comparison(
        match, parts, empty, tests, curve, chances.least, present, unit_names, mixed, _crossed(match.study), table
    )


def has_groups(study: Study) -> bool:
    return len({entry.labels.group for entry in study.entries}) > 1


def _crossed(study: Study) -> list[str]:
    firsts, entries = originals(study.batch), {entry.sample: entry for entry in reversed(study.entries)}
    pairs = ((entry, entries[firsts[entry.sample]]) for entry in study.entries if entry.sample in firsts)
    return [
        f"{one.name} in {one.labels.group} is identical to {first.name} in {first.labels.group}"
        for one, first in pairs
        if one.labels.group != first.labels.group
    ]


def _exponents(study: Study) -> Scaling | None:
    """Two-valued images have none."""
    try:
        return exponents(study)
    except ScaleinvError:
        return None


def _parts(
    study: Study, table: ImageTable, whole: Scaling | None, measured: Array
) -> tuple[dict[str, Study], dict[str, str]]:
    """A study for each group, with the whole set's N, wavelet and band; and why any group has none."""
    if whole and whole.fit.estimator.wavelet == "learnt":
        study = replace(study, held=mother(study, "learnt"))
    members, reasons = dict[str, list[Entry]](), dict[str, str]()
    for entry, reason, usable in zip(table.entries, table.reasons, measured, strict=True):
        if usable:
            members.setdefault(entry.labels.group, []).append(entry)
        else:
            reasons.setdefault(entry.labels.group, f"{entry.name}: {reason}")
    parts = {name: study.part(entries) for name, entries in sorted(members.items())}
    return parts, {name: reason for name, reason in sorted(reasons.items()) if name not in parts}


def _by_unit(table: ImageTable, by_row: Array, name: str, part: Study) -> Array:
    """[unit, measure], from the very samples that make the group's curve."""
    counted = set(unit_numbers(part.batch))
    if found := _exponents(part):
        counted -= {one.sample for one, member in zip(found.fit.images, found.fit.members, strict=True) if member < 0}
    rows = [k for k, entry in enumerate(table.entries) if entry.labels.group == name and entry.sample in counted]
    sums, counts = np.zeros((2, table.units.max() + 1, by_row.shape[1]))
    np.add.at(sums, table.units[rows], np.nan_to_num(by_row[rows]))
    np.add.at(counts, table.units[rows], np.isfinite(by_row[rows]))
    return sums / np.where(counts > 0, counts, np.nan)
