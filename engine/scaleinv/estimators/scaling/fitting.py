"""The one fit and the one resampling that turn any estimator's scaling functions into a set's exponents."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.summaries import summaries
from scaleinv.compute.units import unit_numbers_among
from scaleinv.compute.worker import Task
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.band import Scales
from scaleinv.estimators.scaling.choice import Estimator
from scaleinv.estimators.scaling.image_fits import ImageFits, image_fits
from scaleinv.estimators.scaling.refusals import why_unfitted
from scaleinv.estimators.scaling.shared_band import Band, shared_band
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.scaling_function import EXPONENTS, LEADERS, Measurement, ScalingFunction
from scaleinv.maths.resampling import Estimate, bootstrapped, replicated, unit_draws
from scaleinv.model.sample import Sample

# In ½ ln⟨L²⟩: a grating misses its line by more than this, and micrographs by under a third of it.
LAWLESS_MISFIT = 0.5


@dataclass(frozen=True, eq=False)
class ImageFit:
    """One image's part in a fit."""

    fits: ImageFits
    place: int

    @property
    def sample(self) -> Sample:
        return self.fits.samples[self.place]

    @property
    def measurement(self) -> Measurement:
        return self.fits.measurements[self.place]

    @property
    def function(self) -> ScalingFunction:
        return self.fits.function(self.place)

    @property
    def scales(self) -> Scales:
        """The band, in its own pixels."""
        band, scales = self.fits.band, self.fits.estimator.grid.scales
        return float(scales[band.first] / band.factor(self.sample)), float(scales[band.last] / band.factor(self.sample))

    @property
    def hurst(self) -> float:
        """H = τ₂/2."""
        return float(self.fits.slopes[self.place, self.fits.estimator.statistic.row(2)] / 2)

    @property
    def recorded_hurst(self) -> float:
        return float(np.nan_to_num(self.fits.recorded[self.place]) @ self.fits.lines[self.place])

    @property
    def error(self) -> float:
        """Of H."""
        return float(self.estimates(np.eye(self.fits.curves.shape[1])[self.fits.estimator.statistic.row(2)] / 2).error)

    def in_band(self, values: Array) -> Array:
        """From its own scales, along the last axis."""
        return self.fits.onto_band(self.place, values)[..., self.fits.band.places]

    def estimates(self, mixes: Array) -> Estimate:
        """Of sums of its slopes, weighted as [curve, ...], with intervals from this image alone."""
        errors, _ = self.fits.fitted_errors(self.place)
        return self.estimate(self.fits.slopes[self.place] @ mixes, errors @ mixes)

    def estimate(self, value: Array, errors: Array) -> Estimate:
        """From errors as [part, ...], whose squares add up."""
        units = self.fits.units(self.place)
        error = np.sqrt(np.sum(errors**2, axis=0))
        return Estimate(value, error if units >= 2 else error * np.nan, units)


@dataclass(frozen=True, eq=False)
class Fit:
    """Draw 0 is the sample itself. Every slope is that of the line through its curve over the band."""

    fits: ImageFits
    places: Array  # of its images among those
    members: Array  # each image's unit, or −1 if it does not count in the mean
    left_out: dict[Sample, str]  # readable, but not counted, and why
    units: float  # that were resampled, which are blocks if there is one independent unit
    scales: Array  # in the study's pixels
    curves: Array  # [draw, curve, scale], corrected
    slopes: Array  # [draw, curve]
    recorded: Array  # [draw, scale]: ½ ln⟨L²⟩ with nothing allowed for
    recorded_slopes: Array

    @property
    def estimator(self) -> Estimator:
        return self.fits.estimator

    @cached_property
    def images(self) -> list[ImageFit]:
        return [ImageFit(self.fits, place) for place in self.places.tolist()]

    @property
    def counted(self) -> list[ImageFit]:
        return [ImageFit(self.fits, place) for place in self.counted_places.tolist()]

    @property
    def counted_places(self) -> Array:
        return self.places[self.members >= 0]

    @property
    def by_image(self) -> Array:
        """[image, curve]"""
        return self.fits.slopes[self.places]

    @property
    def independent(self) -> int:
        return len(np.unique(self.members[self.members >= 0]))

    @property
    def band(self) -> slice:
        return self.fits.band.places

    @property
    def fitted(self) -> Scales:
        return float(self.scales[self.band][0]), float(self.scales[self.band][-1])

    def estimate(self, replicates: Array) -> Estimate:
        return bootstrapped(replicates, self.units)

    @property
    def hurst(self) -> Estimate:
        return self.estimate(self.slopes[:, self.estimator.statistic.row(2)] / 2)

    @property
    def recorded_hurst(self) -> Estimate:
        return self.estimate(self.recorded_slopes)

    @property
    def intermittency(self) -> Estimate:
        """τ₂ − 2τ₁."""
        return self.estimate(self.estimator.statistic.intermittency(self.slopes))

    @cached_property
    def counts(self) -> Array:
        """The usual image's independent values, over the band."""
        return np.median(self.fits.counts[self.places, self.band], axis=0)

    @cached_property
    def weights(self) -> Array:
        """How much each scale of the band matters to a line."""
        return 1 / np.diag(self.estimator.grid.covariance(self.scales[self.band], self.counts))

    def line(self, curve: Array, slope: float) -> Array:
        """Of that slope through a curve, over the band, at the level that the fit's weights give it."""
        line = slope * np.log(self.scales[self.band])
        return line + np.average(curve[self.band] - line, weights=self.weights)


def fit(study: Study, estimator: Estimator, without: tuple[Sample, ...] = (), *, draw_curves: bool = True) -> Fit:
    """A part of a set has the whole's band, unless none of its images do. Those `without` count in no mean.

    Resampling the curves takes most of the time, so without `draw_curves` they may have draw 0 alone.
    """
    if (levels := study.settings.levels) and levels[1] > study.finest_level:
        raise ScaleinvError(
            f"level {levels[1]} is out of range: with N = {study.size} the finest is {study.finest_level}"
        )
    for whole in [replace(study, entries=study.whole, whole=None), study] if study.whole else [study]:
        band = shared_band(whole, estimator)
        pixel = band.pixel_side / study.pixel_side if band.pixel_side and study.pixel_side else 1.0
        if found := _fit(whole.batch, study.batch, estimator, band, pixel, without, study.settings.seed, draw_curves):
            return replace(found, left_out=_left_out(study, found) | found.left_out)
    measured = estimator.measurements(study.batch)
    raise ScaleinvError(why_unfitted(study, estimator, band, *next(iter(measured.items()))))


def _left_out(study: Study, found: Fit) -> dict[Sample, str]:
    if len(found.estimator.summaries(study.batch).samples) == len(found.places):
        return {}
    measured = found.estimator.measurements(study.batch)
    fitted = {one.sample for one in found.images}
    lacking = ((sample, one) for sample, one in measured.items() if sample not in fitted)
    return {sample: why_unfitted(study, found.estimator, found.fits.band, sample, one) for sample, one in lacking}


@remembered
def _fit(
    whole: Batch,
    batch: Batch,
    estimator: Estimator,
    band: Band,
    pixel: float,
    without: tuple[Sample, ...],
    seed: int,
    draw_curves: bool,
) -> Fit | None:
    """The mean over the units of `batch`, of curves that were fitted within `whole`.

    Several units are resampled by the bootstrap (Efron 1979). One unit has the errors of its middle image.
    """
    if not (fits := image_fits(whole, estimator, band)):
        return None
    # By the rows of the whole, so that a new band looks up no sample.
    is_own, numbers = (column[fits.rows] for column in _membership(whole, batch, estimator.task))
    if not len(places := np.flatnonzero(is_own)):
        return None
    left_out = dict.fromkeys(without, "it is far from the rest")
    if not estimator.pooled and not (lawless := fits.misfits[places] > LAWLESS_MISFIT).all():
        left_out |= {fits.samples[k]: "no slope describes it, so it counts in no mean" for k in places[lawless]}
    members = numbers[places]
    if left_out:
        members[[fits.samples[k] in left_out for k in places.tolist()]] = -1
    if (members < 0).all():  # only copies are left, whose originals have other pixel sizes
        members[0] = 0
    counted = places[members >= 0]
    shares, count = _shares(members[members >= 0], seed)
    means, units = _means(fits, counted, shares, draw_curves), float(count)
    if count == 1:
        # The pages of one file may be nearly the same, so together they are taken to be as precise as one.
        image = counted[len(counted) // 2]
        errors, recorded_errors = fits.errors(image)
        line, units = fits.lines[image], fits.units(image)
        parts = errors, errors @ line, recorded_errors, recorded_errors @ line
        means = [replicated(mean[0], part, units, seed) for mean, part in zip(means, parts, strict=True)]
    return Fit(fits, places, members, left_out, units, pixel * estimator.grid.scales, *means)


@remembered
def _membership(whole: Batch, batch: Batch, task: Task) -> tuple[Array, Array]:
    """For each usable sample of the whole: whether the part has it, and its unit there, or −1."""
    samples = summaries(whole, "Exponents", task).samples
    numbers = unit_numbers_among(batch, summaries(batch, "Exponents", task))
    own = None if batch == whole else set(batch.samples)
    is_own = np.array([own is None or sample in own for sample in samples])
    return is_own, np.array([numbers.get(sample, -1) for sample in samples])


@remembered
def _shares(units: Array, seed: int) -> tuple[Array, int]:
    """Of each image in the mean, as [draw, image], and the number of units. One unit has only the sample itself."""
    picks, count = unit_draws(units, seed)
    picks /= count
    return (picks if count > 1 else picks[:1].copy()), count


def _means(fits: ImageFits, images: Array, shares: Array, draw_curves: bool) -> list[Array]:
    """The corrected curves and their slopes, then the recorded one and its slope, for each row of shares."""
    curves = fits.curves if len(images) == len(fits.curves) else fits.curves[images]
    recorded, lines = fits.recorded[images], fits.lines[images]
    if not fits.estimator.pooled:
        parts = fits.slopes[images], recorded, np.vecdot(np.nan_to_num(recorded), lines)
        mean_curves = np.tensordot(shares if draw_curves else shares[:1], curves, 1)
        return [mean_curves, *(np.tensordot(shares, part, 1) for part in parts)]
    curves, line = _pooled(curves, shares, fits.estimator), lines.mean(axis=0)
    recorded = np.log(shares @ np.exp(2 * recorded)) / 2
    return [curves, np.nan_to_num(curves) @ line, recorded, np.nan_to_num(recorded) @ line]


def _pooled(curves: Array, shares: Array, estimator: Estimator) -> Array:
    """ln of the mean moments. Leaders' other curves are means, each image weighted by its moment where it has one."""
    count, pooled = len(estimator.statistic.orders), np.tensordot(shares, curves, 1)
    moments = np.exp(curves[:, :count] - pooled[0, :count])
    totals = np.tensordot(shares, moments, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled[:, :count] = np.log(totals) + pooled[0, :count]
        if estimator.statistic is LEADERS:
            pooled[:, EXPONENTS] = np.tensordot(shares, moments * curves[:, EXPONENTS], 1) / totals
    return pooled
