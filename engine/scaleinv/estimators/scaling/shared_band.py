"""The one band that all the images of a result share. It depends on their sizes and pixel sizes, never on values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from statistics import median_high, median_low

import numpy as np

from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Batch, Study
from scaleinv.estimators.scaling.band import ChosenRange, chosen_range
from scaleinv.estimators.scaling.choice import Estimator
from scaleinv.io.channels import CHROMATIC
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.pyramid import SCALE_PER_SIGMA
from scaleinv.model.sample import Entries, Groups, Sample

# A band takes in a scale that misses it by this factor.
LEEWAY = 1.1
FEWEST_SCALES = 3
# A filter much narrower than a known blur sees only noise.
LEAST_SIGMA_PER_BLUR = 0.7


@dataclass(frozen=True)
class Band:
    first: int  # places among the estimator's scales
    last: int
    pixel_side: float | None = None  # in metres, of the pixels in which they are counted; None for each image's own
    known_sides: tuple[float, float] = (0, np.inf)  # in own pixels: the limits for those that do give a size

    @property
    def places(self) -> slice:
        return slice(self.first, self.last + 1)

    def factor(self, sample: Sample) -> float:
        """One of the sample's pixels, in the band's."""
        return sample.image.pixel.side / self.pixel_side if sample.image.pixel and self.pixel_side else 1.0

    def admits(self, sample: Sample) -> bool:
        return not sample.image.pixel or self.known_sides[0] <= sample.image.pixel.side <= self.known_sides[1]


def shared_band(study: Study, estimator: Estimator) -> Band:
    assert isinstance(study.entries, Entries)
    chosen = chosen_range(study)
    by_length = bool(chosen.pixel_side if chosen else study.pixel_side)
    band = _band(study.batch, estimator, chosen, by_length, study.entries.groups)
    if by_length or study.settings.pixel_size or study.settings.levels:
        return band
    return _without_far_sizes(study.batch, estimator, band)


@remembered
def _without_far_sizes(batch: Batch, estimator: Estimator, band: Band) -> Band:
    """A file with no pixel size makes the band one of pixels. Those with a size must still share an octave."""
    if not (sides := [sample.image.pixel.side for sample in batch.samples if sample.image.pixel]):
        return band
    scales, usual = estimator.grid.scales, median_low(sides)
    furthest = max(float(scales[band.last] / scales[band.first]) / 2, LEEWAY)
    return replace(band, known_sides=(usual / furthest, usual * furthest))


@remembered
def _band(batch: Batch, estimator: Estimator, chosen: ChosenRange | None, by_length: bool, groups: Groups) -> Band:
    scales, having = estimator.grid.scales, _with_enough_scales(batch, estimator, by_length, groups)
    if not having.samples:
        return Band(0, FEWEST_SCALES - 1)
    usual_side = float(median_low(having.sides.tolist()))
    factors = having.sides / usual_side
    if chosen:
        finest, coarsest = np.multiply(chosen.scales, (chosen.pixel_side or 1) / usual_side)
        places = _chosen_places(estimator, finest, coarsest, median_high((factors * having.reaches).tolist()))
    else:
        places = _default_places(
            estimator, batch, having.samples, factors, factors * scales[having.ample], having.groups
        )
    return Band(*places, usual_side if by_length else None)


@dataclass(frozen=True, eq=False)
class _Extents:
    samples: list[Sample]
    sides: Array  # of their pixels
    groups: Array
    reaches: Array  # the coarsest scale that each has
    ample: Array  # the place of the coarsest that may be fitted by default


@remembered
def _with_enough_scales(batch: Batch, estimator: Estimator, by_length: bool, groups: Groups) -> _Extents:
    scales, name, measured = estimator.grid.scales, estimator.statistic.name, estimator.summaries(batch)
    pairs = zip(measured.samples, measured.values, strict=True)
    having = [(sample, one.functions[name]) for sample, one in pairs if name in one.functions]
    counts = np.reshape([one.counts for _, one in having], (len(having), len(scales)))
    having = list(compress(having, np.count_nonzero(counts, axis=1) >= FEWEST_SCALES))
    samples = [sample for sample, _ in having]
    group_of = dict(zip(batch.samples, groups, strict=True))
    present = ~np.isnan(np.reshape([one.curves[-1] for _, one in having], (len(having), len(scales))))
    return _Extents(
        samples,
        np.array([one.image.pixel.side if by_length and one.image.pixel else 1.0 for one in samples]),
        np.array([group_of[sample] for sample in samples]),
        np.where(present, scales, scales[0]).max(axis=1),
        np.maximum([one.ample for _, one in having], 0),
    )


def _default_places(
    estimator: Estimator, batch: Batch, samples: list[Sample], factors: Array, ample: Array, groups: Array
) -> tuple[int, int]:
    """From the coarsest usual pixel's first scale to the smallest usual image's last ample one."""
    finest, widest = _limits(estimator, samples)
    finest = max(finest, finest_in_colour(estimator, batch.preparation.reading.channel, samples))
    pixel, reach = 1 / _reached(1 / factors, groups), _reached(ample, groups)
    if pixel > LEEWAY and reach < 2 * pixel * finest:  # they share no octave, so the middle pixel size decides
        alike = np.abs(np.log(factors)) < np.log(LEEWAY)
        pixel, reach = 1.0, _usual_least(ample[alike])
    first, last = _places(estimator.grid.scales, pixel * finest, min(pixel * widest, reach))
    last = max(last, FEWEST_SCALES - 1)
    return min(first, last + 1 - FEWEST_SCALES), last


def finest_in_colour(estimator: Estimator, channel: str, samples: Sequence[Sample]) -> float:
    """Where any file stores colour for fewer pixels, as JPEG does, a* and b* start that much coarser; else 0."""
    side = max((sample.image.chroma_side for sample in samples), default=1) if channel in CHROMATIC else 1
    return side * estimator.grid.finest if side > 1 else 0.0


def _limits(estimator: Estimator, samples: list[Sample]) -> tuple[float, float]:
    """With no blur or noise the finest scales are as good as any. A wide blur moves the whole band up."""
    grid, instrument = estimator.grid, estimator.instrument
    if instrument and not instrument.noise and all(instrument.blur_of(sample) == 0 for sample in samples):
        return grid.scales[0], grid.coarsest
    blur = instrument.blur if instrument and instrument.blur else 0.0
    finest = max(grid.finest, SCALE_PER_SIGMA * LEAST_SIGMA_PER_BLUR * blur)
    return finest, grid.coarsest * finest / grid.finest


def _chosen_places(estimator: Estimator, finest: float, coarsest: float, reach: float) -> tuple[int, int]:
    """Levels are taken as they are given. The pyramid gives what it has of a range, and at least its nearest three."""
    scales = estimator.grid.scales
    first, last = _places(scales, finest, coarsest)
    if estimator.grid.per_octave == 1 or first > last:
        return first, last
    end = _places(scales, finest, reach)[1]
    if first < end and min(last, end) - first < FEWEST_SCALES - 1:
        middle = int(np.abs(np.log(scales**2 / (finest * coarsest))).argmin())
        middle = max(min(middle, end - 1), 1)
        return middle - 1, middle + 1
    return first, min(last, end)


def _places(scales: Array, finest: float, coarsest: float) -> tuple[int, int]:
    return int(np.searchsorted(scales, finest / LEEWAY)), int(np.searchsorted(scales, coarsest * LEEWAY)) - 1


def _reached(values: Array, groups: Array) -> float:
    """What the usual image of every group reaches, since groups are compared over the same band."""
    return min(_usual_least(values[groups == name]) for name in np.unique(groups))


def _usual_least(values: Array) -> float:
    """The lower quartile, without those under half the median: a few small images do not narrow the band."""
    return float(np.quantile(values[values >= median_low(values.tolist()) / 2], 0.25, method="nearest"))
