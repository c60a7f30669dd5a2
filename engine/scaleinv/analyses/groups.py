"""Per-image values, and the comparison of named groups of images."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from scaleinv.analyses.estimators import cells_for
from scaleinv.analyses.fitting import fit, own_hursts
from scaleinv.analyses.scaling import exponents, leader_estimator
from scaleinv.analyses.spectrum import exponents_by_image
from scaleinv.analyses.wavelet import mother
from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.ladder import CUMULANTS
from scaleinv.maths.resampling import Estimate, bootstrapped_mean, permutation_probability
from scaleinv.sources import Source
from scaleinv.study import Study

MEASURES = {
    "hurst": "H",
    "hurst_low": "H low",
    "hurst_high": "H high",
    "c1": "c₁",
    "c2": "c₂",
    "c3": "c₃",
    "tau_1": "τ₁",
    "tau_2": "τ₂",
    "spectral_exponent": "S exponent",
    "flat_share": "flat share",
    "left_out_share": "left out",
}
TESTED = ("hurst", "c1", "c2", "tau_1", "tau_2", "spectral_exponent")
OUTLIER_DEVIATIONS = 3.5


@dataclass(frozen=True, eq=False)
class ImageTable:
    sources: list[Source]
    values: dict[str, Array]  # by measure; NaN where an image has none
    reasons: list[str]  # for any NaN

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
    """Each image as if it were analysed alone."""
    main = exponents(study.varied(orders=(1, 2))).fit
    found: dict[Source, dict[str, float]] = {source: {} for source in study.sources}
    first, second = main.estimator.statistic.row(1), main.estimator.statistic.row(2)
    for source, measurement in main.estimator.measurements(study, cells_for(study)):
        found[source]["left_out_share"] = sum(measurement.origin.left_out.values())
    for one, slopes in zip(main.images, main.by_image, strict=True):
        found[one.source] |= {"tau_1": slopes[first], "tau_2": slopes[second], "hurst": slopes[second] / 2}
    for source, hurst in own_hursts(study, main.estimator).items():
        found[source] |= {"hurst_low": hurst.low, "hurst_high": hurst.high}
    try:
        leaders = fit(study, leader_estimator(study))
        reasons = leaders.left_out | main.left_out
        for one, slopes in zip(leaders.images, leaders.by_image, strict=True):
            found[one.source] |= dict(zip(("c1", "c2", "c3"), slopes[CUMULANTS], strict=True))
            found[one.source]["flat_share"] = one.measurement.flat_share
    except ScaleinvError as error:
        reasons = dict.fromkeys(study.sources, str(error)) | main.left_out
    with suppress(ScaleinvError):
        for source, exponent in exponents_by_image(study).items():
            found[source]["spectral_exponent"] = exponent
    sources = [source for source in study.sources if source not in study.skipped]
    values = {name: np.array([found[source].get(name, np.nan) for source in sources]) for name in MEASURES}
    return ImageTable(sources, values, [_reason(study, one, found[one], reasons.get(one, "")) for one in sources])


def _reason(study: Study, source: Source, found: dict[str, float], known: str) -> str:
    lacking = {name for name in MEASURES if not np.isfinite(found.get(name, np.nan))}
    if not lacking or known:
        return known if lacking else ""
    if "spectral_exponent" in lacking:
        return study.too_small(source) or "no window is free of masked pixels, so there is no spectrum"
    return "its coarsest fitted scale lies in one block, so there is no interval"


def group_studies(study: Study) -> dict[str, Study]:
    """A study for each group, with the whole set's N and wavelet, and its levels if moments are pooled."""
    whole = exponents(study)
    pinned = study.varied(levels=whole.levels, scales=None) if whole.fit.estimator.pooled else study
    if whole.fit.estimator.wavelet == "learnt":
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
