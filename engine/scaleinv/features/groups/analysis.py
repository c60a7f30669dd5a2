"""Per-image values, and the comparison of named groups of images."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv import features
from scaleinv.compute.passes import skipped
from scaleinv.compute.runner import tick
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.features.contract import Column
from scaleinv.features.exponents.scaling import Scaling, exponents
from scaleinv.features.wavelet.learning import mother
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate, bootstrapped_mean, permutation_probability
from scaleinv.model.sample import Entry

OUTLIER_DEVIATIONS = 3.5


@dataclass(frozen=True, eq=False)
class ImageTable:
    entries: list[Entry]
    values: dict[str, Array]  # by measure; NaN where an image has none
    reasons: list[str]  # for any NaN

    @property
    def groups(self) -> Array:
        return np.array([entry.labels.group for entry in self.entries])

    @property
    def outliers(self) -> Array:
        """Further from its group's median c1 or c2 than 3.5 robust standard deviations."""
        far, groups = np.zeros(len(self.entries), bool), self.groups
        for name in np.unique(groups):
            for values in (self.values["c1"], self.values["c2"]):
                members = (groups == name) & np.isfinite(values)
                if members.sum() >= 5:
                    gaps = np.abs(values[members] - np.median(values[members]))
                    # The deviation of a few images is itself unsure, so they get a wider limit.
                    far[members] |= gaps > OUTLIER_DEVIATIONS * (1 + 50 / members.sum() ** 2) * 1.4826 * np.median(gaps)
        return far


@dataclass(frozen=True, eq=False)
class Comparison:
    means: dict[str, Estimate]  # by group
    probability: float  # of so large a difference, were the groups dealt at random


def columns() -> list[Column]:
    return [column for feature in features.features() if feature.values for column in feature.values.columns]


def image_table(study: Study) -> ImageTable:
    """What every feature measures in each usable sample."""
    exponents(study.varied(orders=(1, 2)))  # a table without these would say nothing
    unusable = skipped(study.batch)
    entries = [entry for entry in study.entries if entry.sample not in unusable]
    values: dict[str, Array] = {}
    reasons = [""] * len(entries)
    for part in (feature.values for feature in features.features() if feature.values):
        try:
            found = part.measure(study)
        except ScaleinvError as error:
            found = {entry.sample: {"reason": str(error)} for entry in entries}
        rows = [found.get(entry.sample, {}) for entry in entries]
        new = {column.key: np.array([row.get(column.key, np.nan) for row in rows]) for column in part.columns}
        for place in np.flatnonzero(~np.isfinite(list(new.values())).all(axis=0)):
            reasons[place] = reasons[place] or rows[place].get("reason", "")
        values |= new
    return ImageTable(entries, values, reasons)


def group_studies(study: Study) -> dict[str, Study]:
    """A study for each group, with the whole set's N and wavelet, and its levels if moments are pooled."""
    whole = exponents(study)
    pinned = study.varied(levels=whole.levels, scales=None) if whole.fit.estimator.pooled else study
    if whole.fit.estimator.wavelet == "learnt":
        pinned = replace(pinned, held=mother(study, "learnt"))
    members: dict[str, list[Entry]] = {}
    for entry in _measured(study, whole):
        members.setdefault(entry.labels.group, []).append(entry)
    return {name: pinned.of(entries) for name, entries in sorted(members.items())}


def _measured(study: Study, result: Scaling) -> list[Entry]:
    samples = set(result.samples)
    return [entry for entry in study.entries if entry.sample in samples]


def comparisons(study: Study) -> dict[str, Comparison]:
    table, seed = image_table(study), study.settings.seed
    groups = table.groups
    results = {}
    for measure in (column.key for column in columns() if column.tested):
        tick()
        present = np.isfinite(table.values[measure])
        values, labels = table.values[measure][present], groups[present]
        parts = {str(name): values[labels == name] for name in np.unique(labels)}
        means = {name: bootstrapped_mean(v, seed) for name, v in parts.items()}
        results[measure] = Comparison(means, permutation_probability(values, labels, seed))
    return results


def curve_probability(study: Study) -> float:
    """The same test for the whole τ_p curve, on each image's τ_p/p."""
    result = exponents(study)
    used = result.orders != 0
    labels = np.array([entry.labels.group for entry in _measured(study, result)])
    return permutation_probability(result.by_image[:, used] / result.orders[used], labels, study.settings.seed)


def has_groups(study: Study) -> bool:
    return len(group_studies(study)) > 1
