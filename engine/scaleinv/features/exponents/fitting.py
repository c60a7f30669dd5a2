"""The one fit and the one resampling that turn any estimator's ladders into exponents."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Batch, Study
from scaleinv.errors import ScaleinvError
from scaleinv.features.exponents.estimators import CELLS, Estimator, cells_for
from scaleinv.features.exponents.scales import ChosenRange, Scales, chosen_range, scales_text
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.exponents.ladder import EXPONENTS, LEADERS, Ladder, Measurement
from scaleinv.maths.resampling import Estimate, bootstrapped, draws, normal_draws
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
    units: float
    scales: Array  # of the rungs, in pixels
    curves: Array  # [draw, curve, rung]
    weights: Array
    fitted: Scales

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


def own_hursts(study: Study, estimator: Estimator) -> dict[Sample, Estimate]:
    """Each image's H with its interval, as if it were analysed alone."""
    if estimator.grid_free:
        return {one.sample: Estimate(one.hurst, one.error, np.inf) for one in fit(study, estimator).images}
    return _resampled_hursts(study.batch, estimator, chosen_range(study), study.settings.seed)


@remembered
def _resampled_hursts(
    batch: Batch, estimator: Estimator, chosen: ChosenRange | None, seed: int
) -> dict[Sample, Estimate]:
    fits = (_image_fit(*pair, estimator, chosen) for pair in estimator.measurements(batch, CELLS))
    return {one.sample: _of_one(one, estimator, {}, seed).hurst for one in fits if isinstance(one, ImageFit)}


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
    if len(images) > 1:
        return _of_set(images, estimator, left_out, seed)
    if len(batch.samples) > 1:
        alone = replace(batch, samples=Samples([images[0].sample]))
        return replace(_fit(alone, estimator, chosen, seed), left_out=left_out)
    return _of_one(images[0], estimator, left_out, seed)


def _image_fit(
    sample: Sample, measurement: Measurement, estimator: Estimator, wanted: ChosenRange | None
) -> ImageFit | str:
    """Or else the reason why there is none."""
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
    # Blocks count for less when some hold more of the coarsest rung than others.
    counts = ladder.counts[:, rungs[-1]]
    units = float(counts.sum() ** 2 / (counts @ counts))
    units = max(units, 2) if estimator.grid_free else units
    batches = np.array_split(draws(len(cells), seed), 6)  # that stay in the processor's cache
    curves = np.concatenate([ladder.curves_of(np.tensordot(picks, cells, 1)) for picks in batches])
    hurst = image.hurst + image.error * normal_draws(units, seed)
    slopes = _slopes(estimator, ladder.scales, curves, image.weights, hurst)
    if estimator.grid_free:  # a draw that lacks a rung still has its H
        slopes[:, estimator.statistic.row(2)] = 2 * hurst
    return Fit(
        estimator, [image], left_out, slopes[:1], slopes, units, ladder.scales, curves, image.weights, image.scales
    )


def _of_set(images: list[ImageFit], estimator: Estimator, left_out: dict[Sample, str], seed: int) -> Fit:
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
    units, picks = int(used.sum()), draws(int(used.sum()), seed)
    if estimator.pooled:
        mean_curves = _pooled(curves[used], picks / units, estimator)
        slopes = _slopes(estimator, usual_scales, mean_curves, usual_weights, np.array(np.nan))
        ends = usual_scales[usual_weights > 0][[0, -1]]
    else:
        mean_curves, slopes = _mean_steps(curves[used], present[used], picks), picks @ by_image[used] / units
        ends = np.quantile(np.array([one.scales for one in images])[used], 0.5, axis=0, method="nearest")
    if doubts := [one.measurement.law.doubt for one in images if one.measurement.law]:
        slopes += np.outer(SHARED_DOUBT * np.mean(doubts) * normal_draws(units, seed), estimator.statistic.degrees)
    fitted = (float(ends[0]), float(ends[1]))
    return Fit(estimator, images, left_out, by_image, slopes, units, usual_scales, mean_curves, usual_weights, fitted)


def _usual_weights(weights: Array) -> Array:
    """Those of the image whose fitted rungs are the most typical."""
    fitted = weights > 0
    return weights[np.abs(fitted - fitted.mean(axis=0)).sum(axis=1).argmin()]


def _mean_steps(curves: Array, present: Array, picks: Array) -> Array:
    """The images' mean curve, built step by step so that it does not jump where some of them end."""
    both = present[:, 1:] & present[:, :-1]
    steps = np.tensordot(picks, np.where(both[:, None], np.diff(curves), 0), 1) / np.maximum(picks @ both, 1)[:, None]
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
