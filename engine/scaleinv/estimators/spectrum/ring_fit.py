"""Each image's spectrum in rings, fitted over the band of its H, and their mean."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from scaleinv.compute.passes import each
from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.units import Unit, recording_of
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.choice import pyramid_estimator
from scaleinv.estimators.scaling.fitting import fit
from scaleinv.estimators.tasks import rings_task
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.maths.resampling import Estimate, bootstrapped, mean_over_units, unit_draws
from scaleinv.maths.spectra.line import Line, Points, fitted_lines, points_of
from scaleinv.maths.spectra.rings import RINGS, Rings, ring_of
from scaleinv.model.sample import Sample
from scaleinv.model.settings import Settings

LEAST_PRESENT = 0.25  # a ring that fewer of the images have does not describe the set
NO_SPECTRUM = "the clear area is too small or too plain to have a spectrum"


@dataclass(frozen=True, eq=False)
class Spectrum:
    frequencies: Array  # cycles per pixel
    fitted: Array
    log_power: Estimate  # log10 S, as recorded
    corrected: Estimate | None  # the same behind the instrument, if that was allowed for
    exponent: Estimate  # S ∝ f^−exponent
    misfit: Estimate  # the root mean square distance from the fitted line, in dB
    images: int
    units: int
    ruler: tuple[float, str] = (1.0, "pixels")  # the side of a pixel, and its unit

    def matched(self, shape: Array) -> Array:
        """A curve known up to a constant, scaled to lie over the measured one."""
        gaps = ((self.corrected or self.log_power).value - np.log10(shape))[self.fitted]
        return shape * 10 ** np.median(gaps[~np.isnan(gaps)])


def rings_by_image(study: Study) -> Iterator[tuple[Sample, Rings]]:
    return each(study.batch, "Spectrum", *rings_task(study.settings))


@remembered
def lines_by_image(study: Study) -> dict[Sample, Line]:
    """The regions and frames of one recording share the instrument's term."""
    settings, batch, lines = study.settings, study.batch, dict[Sample, Line]()
    bands = {one.sample: one.scales for one in fit(study, pyramid_estimator(settings)).images}
    recordings: dict[Unit, dict[Sample, Points]] = defaultdict(dict)
    for sample, rings in rings_by_image(study):
        widen = _known_blur(sample, settings) is None and not (settings.scales or settings.levels)
        if sample in bands and (points := points_of(rings, bands[sample], settings.sensor_noise or 0, widen)):
            recordings[recording_of(batch, sample)][sample] = points
    for parts in recordings.values():
        tick()
        blur = _known_blur(next(iter(parts)), settings)
        lines.update(zip(parts, fitted_lines(list(parts.values()), blur), strict=True))
    return lines


def _known_blur(sample: Sample, settings: Settings) -> float | None:
    sharp = settings.as_recorded or isinstance(sample.image.made_from, Recipe)
    return 0.0 if sharp and settings.blur is None else settings.blur


def mean_spectrum(study: Study) -> Spectrum:
    """The mean of ln S and of the images' exponents; or, if pooled, the mean of S and its own slope."""
    found, by_image = fit(study, pyramid_estimator(study.settings)), lines_by_image(study)
    pairs = zip(found.images, found.members, strict=True)
    members = {one.sample: int(unit) for one, unit in pairs if unit >= 0 and one.sample in by_image}
    if not members:
        raise ScaleinvError(NO_SPECTRUM)
    lines, pooled = [by_image[sample] for sample in members], study.settings.average == "pooled"
    picks, units = unit_draws(np.array(list(members.values())), study.settings.seed)
    exponent = _mean_exponent(study.batch, by_image, members)

    log_f, recorded, corrected, errors, weights = _by_ring(lines)
    # Means are taken about the line, so that they do not jump where some images' rings end.
    recorded, corrected = (
        _mean_departures(one + exponent.value * log_f, pooled, picks) for one in (recorded, corrected)
    )
    log_f, usage = np.nanmean(log_f, axis=0), np.mean(weights > 0, axis=0)
    fitted = (usage >= usage.max() / 2) & ~np.isnan(corrected[0])
    recorded, corrected = (one - exponent.value * log_f for one in (recorded, corrected))
    if pooled:
        slopes = bootstrapped(-slope(log_f[fitted], corrected[:, fitted], np.nanmean(weights, axis=0)[fitted]), units)
        exponent = slopes if units > 1 else replace(exponent, value=slopes.value)

    misfit = bootstrapped(10 / np.log(10) * np.std((corrected + exponent.value * log_f)[:, fitted], axis=1), units)
    powers = [bootstrapped(one / np.log(10), units) for one in (recorded, corrected)]
    if units == 1:
        powers[1] = Estimate(powers[1].value, np.nanmean(errors, axis=0) / np.log(10), np.inf)
    return Spectrum(np.exp(log_f), fitted, powers[0], powers[1], exponent, misfit, len(lines), units, scale_unit(study))


def _mean_exponent(batch: Batch, lines: dict[Sample, Line], members: dict[Sample, int]) -> Estimate:
    own = [Estimate(lines[sample].exponent, lines[sample].error, np.inf) for sample in members]
    mean = mean_over_units(own, np.array(list(members.values())))
    recordings: dict[Unit, dict[int, float]] = defaultdict(dict)
    for sample, unit in members.items():
        recordings[recording_of(batch, sample)][unit] = lines[sample].shared_error
    # Units within one recording share the error of its instrument's term, which their scatter therefore does not show.
    unseen = [sum(errors.values()) / mean.units for errors in recordings.values() if len(errors) > 1]
    return replace(mean, error=np.linalg.norm([mean.error, *unseen]))


def _by_ring(lines: list[Line]) -> Array:
    """ln f, ln S as recorded and corrected, its error, and its weight: each as [image, ring], from the lowest f up."""
    tables = np.full((5, len(lines), RINGS), np.nan)
    for image, line in enumerate(lines):
        one = line.points
        rows = [np.log(one.frequencies), one.recorded, line.corrected, np.sqrt(one.chance), one.weights]
        tables[:, image, RINGS - 1 - ring_of(one.frequencies)] = rows
    return tables[..., np.mean(~np.isnan(tables[0]), axis=0) >= LEAST_PRESENT]


def _mean_departures(values: Array, pooled: bool, picks: Array) -> Array:
    """[draw, ring] from [image, ring], with NaN where too few of the images have a value."""
    present = ~np.isnan(values)
    # Each image's own level is taken off first, since they do not all have the same rings.
    levels = 0 if pooled else np.nanmedian(values, axis=1, keepdims=True)
    terms = np.where(present, np.exp(values) if pooled else values - levels, 0)
    means = picks @ terms / np.where(picks @ present > 0, picks @ present, np.nan)
    return np.where(present.mean(axis=0) >= LEAST_PRESENT, np.log(means) if pooled else means + np.mean(levels), np.nan)
