"""Per-image values, and the comparison of named groups of images."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from scaleinv.analyses.multifractal import exponents, multifractal
from scaleinv.analyses.spectrum import exponents_by_image
from scaleinv.analyses.wavelet import mother
from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate, bootstrapped_mean, permutation_probability
from scaleinv.sources import Source
from scaleinv.study import Study

MEASURES = {
    "c1": "c₁",
    "c2": "c₂",
    "c3": "c₃",
    "tau_1": "τ₁",
    "tau_2": "τ₂",
    "spectral_exponent": "S exponent",
    "flat_share": "flat share",
}
TESTED = ("c1", "c2", "tau_1", "tau_2", "spectral_exponent")
OUTLIER_DEVIATIONS = 3.5


@dataclass(frozen=True, eq=False)
class ImageTable:
    sources: list[Source]
    values: dict[str, Array]  # by measure; NaN where an image has none

    @property
    def groups(self) -> Array:
        return np.array([source.group for source in self.sources])

    @property
    def outliers(self) -> Array:
        """Further from its group's median c1 or c2 than 3.5 robust standard deviations."""
        far, groups = np.zeros(len(self.sources), bool), self.groups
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


def image_table(study: Study) -> ImageTable:
    """Every image is fitted over the set's levels, so the values compare."""
    low_orders = exponents(study.varied(orders=(1, 2)))
    found = {
        name: dict(zip(low_orders.sources, low_orders.by_image[:, k], strict=True))
        for k, name in enumerate(("tau_1", "tau_2"))
    }
    with suppress(ScaleinvError):
        result = multifractal(study)
        for name, column in zip(
            ("c1", "c2", "c3", "flat_share"), [*result.by_image.T, result.flat_shares], strict=True
        ):
            found[name] = dict(zip(result.scaling.sources, column, strict=True))
    found["spectral_exponent"] = exponents_by_image(study)
    sources = [source for source in study.sources if source not in study.skipped]
    values = {name: np.array([found.get(name, {}).get(source, np.nan) for source in sources]) for name in MEASURES}
    return ImageTable(sources, values)


def group_studies(study: Study, leaders: bool = False) -> dict[str, Study]:
    """A study for each group, held to the whole set's N, levels, wavelet and integration."""
    if leaders:
        study = study.varied(estimator="leaders")
    whole = exponents(study)
    pinned = study.varied(levels=whole.levels)
    if whole.estimator == "leaders":
        pinned = pinned.varied(integration=multifractal(study).regularity.integration)
    elif whole.wavelet == "learnt":
        pinned = replace(pinned, held=mother(study, "learnt"))
    members: dict[str, list[Source]] = {}
    for source in whole.sources:
        members.setdefault(source.group, []).append(source)
    return {name: pinned.of(sources) for name, sources in sorted(members.items())}


def comparisons(study: Study) -> dict[str, Comparison]:
    table, seed = image_table(study), study.settings.seed
    groups = table.groups
    results = {}
    for measure in TESTED:
        study.tick()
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
    labels = np.array([source.group for source in result.sources])
    return permutation_probability(result.by_image[:, used] / result.orders[used], labels, study.settings.seed)
