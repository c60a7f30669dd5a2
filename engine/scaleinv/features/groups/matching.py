"""How groups were recorded differently, and how much of a difference between them that may make."""

from dataclasses import dataclass

import numpy as np

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.boxes import Counted, counts
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.features.contract import Column
from scaleinv.figures.parts import listed
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.scaling_function import Measurement
from scaleinv.model.sample import Sample

# Groups differ in a way when their medians are further apart than these factors.
WAYS = {"image size": 1.2, "grey levels": 1.5, "pixel size": 1.02}
# Steps finer than this share of the contrast change nothing.
HARMLESS_STEP = 0.02
LEAST_SPAN = 2.0
# What may be left of the estimator's bias between such groups, in H and in c2; see benchmarks/groups.py.
# Cascades of 64² read a c2 that is 0.013 weaker than those of 128².
H_BIAS, C2_BIAS = 0.015, 0.015
# What Gaussian noise gives, in the measures whose excess over that depends on an image's size.
GAUSSIAN_VALUES = {"anisotropy": 1.0, "kurtosis": 3.0}


@dataclass(frozen=True, eq=False)
class Matched:
    study: Study
    ways: tuple[str, ...] = ()  # in which the groups were recorded differently
    size_ratio: float = 1.0  # of the largest group's median side to the smallest's

    def allowed(self, degree: float) -> float:
        """The difference that is not to count, in a measure that gains `degree` when H gains 1."""
        return (abs(degree) * H_BIAS or C2_BIAS) if self.ways else 0.0

    def allowed_in(self, column: Column, values: Array) -> float:
        """The same for a column, whose values are [unit, group]. With NaN, it gets no test.

        Chance anisotropy falls as 1/side, and kurtosis rises more slowly than the side. So neither one's excess over
        a Gaussian's should change by more than the larger excess times ln(ratio of sides).
        """
        if column.key not in GAUSSIAN_VALUES or "pixel size" in self.ways:
            return self.allowed(column.degree)
        means = [np.nanmean(group) for group in values.T if np.isfinite(group).any()]
        excess = max(means, default=0) - GAUSSIAN_VALUES[column.key]
        return float(max(excess, 0) * np.log(self.size_ratio))

    @property
    def text(self) -> str:
        if not self.ways:
            return ""
        return (
            f"The groups differ in {listed(self.ways)}, so a difference counts only beyond {H_BIAS:g} in H or "
            f"{C2_BIAS:g} in c₂. Anisotropy and kurtosis "
            + ("are not tested." if "pixel size" in self.ways else "have an allowance for size alone.")
        )


def matched(study: Study) -> Matched:
    """A test is of the images' own values, so their mean is what is drawn too, and never pooled moments."""
    try:
        found = exponents(study).fit
    except ScaleinvError:
        return _matched_boxes(study)
    groups: dict[str, list[Array]] = {}
    measured = found.estimator.measurements(study.batch)
    for entry in study.entries:
        if entry.sample in measured and measured[entry.sample].functions:
            groups.setdefault(entry.labels.group, []).append(_traits(study, entry.sample, measured[entry.sample]))
    formats = list(_medians(groups))
    sides = formats[0]
    study = study.varied(average="images") if found.estimator.pooled else study
    return Matched(study, _ways(formats), float(sides.max() / sides.min()))


def _matched_boxes(study: Study) -> Matched:
    """For two-valued images."""
    groups: dict[str, list[Array]] = {}
    found, ruler = counts(study), scale_unit(study)[0]
    for entry in study.entries:
        if isinstance(one := found.get(entry.sample), Counted):
            factor, sides = _pixel_factor(study, entry.sample), one.boxes.sides[one.fit.used]
            traits = [np.sqrt(one.boxes.area), 1, factor, factor * sides[0], factor * sides[-1]]
            groups.setdefault(entry.labels.group, []).append(np.array(traits))
    if not groups:
        raise ScaleinvError(str(next(iter(found.values()))))
    *formats, firsts, lasts = _medians(groups)
    if not (ways := _ways(formats)) or study.settings.scales or lasts.min() < LEAST_SPAN * firsts.max():
        return Matched(study, ways)
    return Matched(study.varied(scales=(ruler * float(firsts.max()), ruler * float(lasts.min()))), ways)


def _medians(groups: dict[str, list[Array]]) -> Array:
    return np.array([np.quantile(rows, 0.5, 0, method="lower") for rows in groups.values()]).T


def _ways(formats: list[Array]) -> tuple[str, ...]:
    return tuple(way for (way, far), one in zip(WAYS.items(), formats, strict=True) if one.max() > far * one.min())


def _pixel_factor(study: Study, sample: Sample) -> float:
    return sample.image.pixel.side / study.pixel_side if sample.image.pixel and study.pixel_side else 1.0


def _traits(study: Study, sample: Sample, measurement: Measurement) -> Array:
    """One for each of `WAYS`."""
    side = np.sqrt(np.prod(sample.shape) * max(1 - sum(measurement.origin.left_out.values()), 0.01))
    return np.array([side, max(measurement.grey_step, HARMLESS_STEP), _pixel_factor(study, sample)])
