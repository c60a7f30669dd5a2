"""The one fit and the one resampling that turn any estimator's ladders into exponents."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.units import unit_numbers
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.band import ChosenRange, Scales, chosen_range, scales_text
from scaleinv.estimators.scaling.choice import Estimator
from scaleinv.estimators.tasks import cells_for
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.exponents.ladder import CELLS, EXPONENTS, LEADERS, Ladder, Measurement, Statistic
from scaleinv.maths.resampling import Estimate, bootstrapped, draws, jackknife_error, normal_draws, unit_draws
from scaleinv.maths.scene.gaps import MOST_FILLED
from scaleinv.model.sample import Sample, Samples
from scaleinv.model.scene import GAPS

TOO_FEW = "too few scales"
# In ln S. The roughest photographs miss their power law by a third of this.
LAWLESS_MISFIT = 1.5
# A chosen range takes in a rung that misses it by this factor.
LEEWAY = 1.1
# Images from one instrument share about this much of the doubt over its blur and noise.
SHARED_DOUBT = 0.5


@dataclass(frozen=True, eq=False)
class ImageFit:
    """What is fitted in one image. Nothing in it depends on the other images."""

    sample: Sample
    measurement: Measurement
    ladder: Ladder
    weights: Array  # 0 for the rungs that are not fitted
    scales: Scales
    hurst: float = np.nan  # from the spectrum, if the estimator has one
    error: float = np.nan

    @property
    def rounded(self) -> bool:
        """Whether rounding to grey levels shapes its finest fitted rung."""
        return self.scales[0] < self.measurement.finest_clear

    @property
    def lawless(self) -> bool:
        """As a grating is: no slope describes its spectrum."""
        return self.measurement.law is not None and self.measurement.law.misfit > LAWLESS_MISFIT


@dataclass(frozen=True, eq=False)
class Fit:
    estimator: Estimator
    images: list[ImageFit]
    left_out: dict[Sample, str]  # readable, but with nothing to fit, and why
    by_image: Array  # [image, curve]
    slopes: Array  # [draw, curve]; draw 0 is the sample itself
    units: float  # that were resampled, which are blocks if there is one independent unit
    scales: Array  # of the rungs, in pixels
    curves: Array  # [draw, curve, rung]
    weights: Array
    fitted: Scales
    members: Array  # each image's unit, or −1 if it does not count in the mean

    @property
    def independent(self) -> int:
        return len(np.unique(self.members[self.members >= 0]))

    def estimate(self, replicates: Array) -> Estimate:
        return bootstrapped(replicates, self.units)

    @property
    def rungs(self) -> Scales:
        fitted = self.scales[self.weights > 0]
        return float(fitted[0]), float(fitted[-1])

    @property
    def hurst(self) -> Estimate:
        return self.estimate(self.slopes[:, self.estimator.statistic.row(2)] / 2)


def fit(study: Study, estimator: Estimator) -> Fit:
    if (levels := study.settings.levels) and levels[1] > study.finest_level:
        raise ScaleinvError(
            f"level {levels[1]} is out of range: with N = {study.size} the finest is {study.finest_level}"
        )
    return _fit(study.batch, estimator, chosen_range(study), study.settings.seed)


def own_estimates(study: Study, estimator: Estimator) -> dict[Sample, Estimate]:
    """The slopes of each image's `quoted` curves, with intervals from that image alone."""
    found = fit(study, estimator)
    if len(found.images) == 1:
        return {found.images[0].sample: found.estimate(found.slopes[:, estimator.statistic.quoted])}
    if estimator.grid_free:
        pairs = zip(found.images, found.by_image, strict=True)
        return {one.sample: _jackknifed(one, slopes, estimator.statistic) for one, slopes in pairs}
    return _resampled(study.batch, estimator, chosen_range(study), study.settings.seed)


def _jackknifed(image: ImageFit, slopes: Array, statistic: Statistic) -> Estimate:
    """From the curves without each block, which are far smaller to keep than all that a bootstrap needs."""
    ladder, rungs = image.ladder, np.flatnonzero(image.weights)
    assert ladder.without_cells is not None
    shapes = slope(np.log(ladder.scales[rungs]), ladder.without_cells[..., rungs], image.weights[rungs])
    spread = Estimate(0, jackknife_error(shapes), max(ladder.blocks[rungs[-1]], 2))
    of_hurst = Estimate(0, statistic.degrees[statistic.quoted] * image.error, np.inf)
    error = np.hypot(spread.margin, of_hurst.margin) / Estimate(0, 1, np.inf).margin
    return Estimate(slopes[statistic.quoted], error, np.inf)


@remembered
def _resampled(batch: Batch, estimator: Estimator, chosen: ChosenRange | None, seed: int) -> dict[Sample, Estimate]:
    images = (_image_fit(*pair, estimator, chosen) for pair in estimator.measurements(batch, CELLS))
    fits = (_of_one(one, estimator, {}, seed) for one in images if isinstance(one, ImageFit))
    return {one.images[0].sample: one.estimate(one.slopes[:, estimator.statistic.quoted]) for one in fits}


@remembered
def _fit(batch: Batch, estimator: Estimator, chosen: ChosenRange | None, seed: int) -> Fit:
    images, left_out = [], {}
    for sample, measurement in estimator.measurements(batch, cells_for(batch.samples)):
        if isinstance(outcome := _image_fit(sample, measurement, estimator, chosen), str):
            left_out[sample] = outcome
        else:
            images.append(outcome)
    if not images:
        raise ScaleinvError(next(iter(left_out.values())))
    if len(batch.samples) == 1:
        return _of_one(images[0], estimator, left_out, seed)

    def alone(image: ImageFit) -> Fit:
        return _fit(replace(batch, samples=Samples([image.sample])), estimator, chosen, seed)

    if len(images) == 1:
        return replace(alone(images[0]), left_out=left_out)
    found = _of_set(images, unit_numbers(batch), estimator, left_out, seed)
    if found.units > 1:
        return found
    # The pages of one file may be nearly the same, so together they are taken to be as precise as one.
    counted = np.flatnonzero(found.members >= 0)
    one = alone(images[counted[len(counted) // 2]])
    slopes, curves = found.slopes[0] + one.slopes - one.slopes[0], found.curves[0] + _departures(one.curves)
    return replace(found, slopes=slopes, curves=curves, units=one.units)


def _departures(replicates: Array) -> Array:
    return np.nan_to_num(replicates - replicates[0])


def _image_fit(
    sample: Sample, measurement: Measurement, estimator: Estimator, wanted: ChosenRange | None
) -> ImageFit | str:
    """Or else the reason why there is none."""
    wanted = wanted and wanted.within(sample)
    chosen = wanted.scales if wanted else None
    ladder, law = measurement.ladders.get(estimator.statistic.name), measurement.law
    if ladder is None or (present := ladder.weights > 0).sum() < 3:
        return _why_too_few(measurement, estimator)
    if law and estimator.statistic is LEADERS and measurement.flat_share > 0.5:
        return f"{measurement.flat_share:.0%} of it is flat or clipped, and leaders would see only the rest"
    fitted, hurst = ladder.default, law.hurst if law else (np.nan, np.nan)
    if chosen:
        fitted = (ladder.scales * LEEWAY >= chosen[0]) & (ladder.scales <= chosen[1] * LEEWAY)
    if chosen and law:
        # The spectrum reaches finer and coarser than the rungs, so the nearest three stand in.
        apart = np.where(present, np.abs(np.log(ladder.scales**2 / (chosen[0] * chosen[1]))), np.inf)
        fitted, hurst = (fitted | (apart <= np.sort(apart)[2])) & present, law.points.hurst(*chosen)
    if fitted.sum() >= 3 and present[fitted].all() and not (law and np.isnan(hurst[0])):
        scales = (law.points.within(*chosen) if chosen else law.fitted) if law else ladder.scales[fitted][[0, -1]]
        return ImageFit(sample, measurement, ladder, ladder.weights * fitted, (scales[0], scales[1]), *hurst)
    if not wanted:
        return _why_too_few(measurement, estimator)
    has = scales_text(wanted.ruler, *(law.points.within(0, np.inf) if law else ladder.scales[present][[0, -1]]))
    return (
        f"{wanted.wording} is out of range: a fit needs three scales, and with this estimator {sample.name} has {has}"
    )


def _why_too_few(measurement: Measurement, estimator: Estimator) -> str:
    ladder = measurement.ladders.get(estimator.statistic.name)
    if measurement.problem:
        return measurement.problem
    if ladder and estimator.statistic is not LEADERS and np.count_nonzero(ladder.values >= 1) >= 3:
        return "the coefficients vanish at a fitted level, so there is no power law"
    flat = (
        f", once flat and clipped areas ({measurement.flat_share:.0%}) are left out"
        if measurement.flat_share > 0
        else ""
    )
    if (gaps := measurement.origin.left_out.get(GAPS, 0)) > MOST_FILLED:
        flat += f", and {gaps:.0%} of it is gaps, too many to fill"
    side = 32 if estimator.grid_free or estimator.statistic is not LEADERS else 128
    return f"{TOO_FEW}: {estimator.statistic.name} need a clear area of about {side}×{side} pixels{flat}"


def _slopes(estimator: Estimator, scales: Array, curves: Array, weights: Array, hurst: Array) -> Array:
    """[…, curve] from curves […, curve, rung]. Where H is known from the spectrum, they are moved to agree with it."""
    statistic, weights = estimator.statistic, weights[..., None, :]
    slopes = slope(np.log(scales)[..., None, :], np.where(weights > 0, curves, 0), weights)
    return slopes + statistic.degrees * np.nan_to_num(hurst - slopes[..., statistic.row(2)] / 2)[..., None]


def _of_one(image: ImageFit, estimator: Estimator, left_out: dict[Sample, str], seed: int) -> Fit:
    ladder, rungs = image.ladder, np.flatnonzero(image.weights)
    cells = ladder.sums[ladder.counts[:, rungs[0]] > 0]
    units = float(ladder.blocks[rungs[-1]])
    units = max(units, 2) if estimator.grid_free else units
    batches = np.array_split(draws(len(cells), seed), 6)  # that stay in the processor's cache
    curves = np.concatenate([ladder.curves_of(np.tensordot(picks, cells, 1)) for picks in batches])
    hurst = image.hurst + image.error * normal_draws(units, seed)
    slopes = _slopes(estimator, ladder.scales, curves, image.weights, hurst)
    if estimator.grid_free:  # a draw that lacks a rung still has its H
        slopes[:, estimator.statistic.row(2)] = 2 * hurst
    drawn = ladder.scales, curves, image.weights, image.scales
    return Fit(estimator, [image], left_out, slopes[:1], slopes, units, *drawn, np.zeros(1, int))


def _of_set(
    images: list[ImageFit], numbers: dict[Sample, int], estimator: Estimator, left_out: dict[Sample, str], seed: int
) -> Fit:
    scales, curves = (np.array([getattr(one.ladder, name) for one in images]) for name in ("scales", "curves"))
    weights, present = np.array([one.weights for one in images]), np.array([one.ladder.weights > 0 for one in images])
    by_image = _slopes(estimator, scales, curves, weights, np.array([one.hurst for one in images]))
    usual_scales, usual_weights = np.exp(np.log(scales).mean(axis=0)), _usual_weights(weights)
    if estimator.pooled:
        used, why = np.asarray(present[:, usual_weights > 0].all(axis=1)), f"{TOO_FEW} to be pooled"
    else:
        used = np.array([not (one.rounded or one.lawless) for one in images])
        why = "it has no power law, or too few grey levels, to count in the mean"
        used |= not used.any()
    left_out |= {one.sample: why for one, counted in zip(images, used, strict=True) if not counted}
    members = np.array([numbers.get(one.sample, -1) for one in images])
    members[:] = np.where(used, members, -1)
    if not (used := members >= 0).any():  # only copies are left, whose originals have other pixel sizes
        used[0], members[0] = True, 0
    picks, units = unit_draws(members[used], seed)
    if estimator.pooled:
        mean_curves = _pooled(curves[used], picks / units, estimator)
        slopes = _slopes(estimator, usual_scales, mean_curves, usual_weights, np.array(np.nan))
        ends = usual_scales[usual_weights > 0][[0, -1]]
    else:
        mean_curves, slopes = _mean_steps(curves[used], present[used], picks), picks @ by_image[used] / units
        ends = np.quantile(np.array([one.scales for one in images])[used], 0.5, axis=0, method="nearest")
    if doubts := [one.measurement.law.doubt for one in compress(images, used) if one.measurement.law]:
        slopes += np.outer(SHARED_DOUBT * np.mean(doubts) * normal_draws(units, seed), estimator.statistic.degrees)
    drawn = usual_scales, mean_curves, usual_weights, (float(ends[0]), float(ends[1]))
    return Fit(estimator, images, left_out, by_image, slopes, units, *drawn, members)


def _usual_weights(weights: Array) -> Array:
    """Those of the image whose fitted rungs are the most typical."""
    fitted = weights > 0
    return weights[np.abs(fitted - fitted.mean(axis=0)).sum(axis=1).argmin()]


def _mean_steps(curves: Array, present: Array, picks: Array) -> Array:
    """The images' mean curve, built step by step so that it does not jump where some of them end."""
    both = present[:, 1:] & present[:, :-1]
    steps = (
        np.tensordot(picks, np.where(both[:, None], np.diff(curves), 0), 1) / np.maximum(picks @ both, 1e-9)[:, None]
    )
    shape = np.cumsum(np.pad(steps, ((0, 0), (0, 0), (1, 0))), axis=-1)
    rung = present.sum(axis=0).argmax()
    shape += (curves[present[:, rung], :, rung].mean(axis=0) - shape[..., rung])[..., None]
    return np.where(present.mean(axis=0) >= 0.25, shape, np.nan)


def _pooled(curves: Array, picks: Array, estimator: Estimator) -> Array:
    """ln of the mean moments. Leaders' other curves are means, each image weighted by its moment where it has one."""
    count, pooled = len(estimator.statistic.orders), np.tensordot(picks, curves, 1)
    moments = np.exp(curves[:, :count] - pooled[0, :count])
    totals = np.tensordot(picks, moments, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled[:, :count] = np.log(totals) + pooled[0, :count]
        if estimator.statistic is LEADERS:
            pooled[:, EXPONENTS] = np.tensordot(picks, moments * curves[:, EXPONENTS], 1) / totals
    return pooled
