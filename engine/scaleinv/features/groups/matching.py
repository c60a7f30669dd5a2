"""Groups that were recorded differently are measured over the scales that they share."""

from dataclasses import dataclass

import numpy as np

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.boxes import Counted, counts
from scaleinv.estimators.scaling.band import scales_text
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.estimators.scaling.fitting import ImageFit
from scaleinv.figures.parts import listed
from scaleinv.maths.arrays import Array
from scaleinv.model.sample import Sample

# Groups differ in a way when their medians are further apart than these factors.
WAYS = {"image size": 1.2, "grey levels": 1.5, "pixel size": 1.02}
# Steps finer than this share of the contrast change nothing.
HARMLESS_STEP = 0.02
LEAST_SPAN, WANTED_SPAN = 2.0, 4.0
AMPLE_VALUES = 16
# What may be left of the estimator's bias between such groups, in H and in c2; see benchmarks/groups.py.
H_BIAS, C2_BIAS = 0.015, 0.005


@dataclass(frozen=True, eq=False)
class Matched:
    study: Study
    ways: tuple[str, ...] = ()  # in which the groups were recorded differently
    doubt: float = 0.0  # in H, from blur and noise, which are not judged alike in such groups

    def allowed(self, degree: float) -> float:
        """The difference that is not to count, in a measure that gains `degree` when H gains 1."""
        return (abs(degree) * (H_BIAS + self.doubt) or C2_BIAS) if self.ways else 0.0

    @property
    def text(self) -> str:
        if not self.ways:
            return ""
        scales = self.study.settings.scales
        over = f" all are fitted over {scales_text((1, scale_unit(self.study)[1]), *scales)}, and" if scales else ""
        return (
            f"The groups differ in {listed(self.ways)}, so{over} a difference counts only beyond "
            f"{self.allowed(1):.2g} in H or {C2_BIAS:g} in c₂. The table of images keeps each one's own range."
        )


def matched(study: Study) -> Matched:
    """A test is of the images' own values, so their mean is what is drawn too, and never pooled moments."""
    try:
        pooled = exponents(study).fit.estimator.pooled
    except ScaleinvError:
        return _matched_boxes(study)
    study = study.varied(average="images") if pooled else study
    groups: dict[str, list[Array]] = {}
    fits = {one.sample: one for one in exponents(study).fit.images}
    for entry in study.entries:
        if entry.sample in fits:
            groups.setdefault(entry.labels.group, []).append(_traits(study, fits[entry.sample]))
    *formats, firsts, lasts, limits, doubts = _medians(groups)
    ways = _ways(formats)
    if not (ways or pooled) or study.settings.scales or study.settings.levels:
        return Matched(study, ways, float(doubts.max()))
    pixel, finest = scale_unit(study)[0], float(firsts.max())
    coarsest = float(np.clip(WANTED_SPAN * finest, lasts.min(), limits.min()))
    if coarsest < LEAST_SPAN * finest:
        raise ScaleinvError(f"the groups differ so much in {listed(ways)} that they share too few scales to compare")
    return Matched(study.varied(scales=(pixel * finest, pixel * coarsest)), ways, float(doubts.max()))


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


def _traits(study: Study, image: ImageFit) -> Array:
    """`WAYS`; its first and last fitted rungs and its last ample one, in the set's pixels; and its doubt."""
    ladder, law, factor = image.ladder, image.measurement.law, _pixel_factor(study, image.sample)
    rungs = factor * ladder.scales[image.weights > 0]
    last = max(factor * ladder.scales[ladder.values >= AMPLE_VALUES].max(initial=0), rungs[-1])
    side = np.sqrt(np.prod(image.sample.shape) * max(1 - sum(image.measurement.origin.left_out.values()), 0.01))
    return np.array(
        [
            side,
            max(image.measurement.grey_step, HARMLESS_STEP),
            factor,
            rungs[0],
            rungs[-1],
            last,
            law.doubt if law else 0,
        ]
    )
