"""The spectrum that a set's H was fitted to."""

from dataclasses import dataclass

import numpy as np

from scaleinv.estimators.scaling.fitting import Fit
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.rings import RINGS, ring_of
from scaleinv.maths.resampling import Estimate, bootstrapped, unit_draws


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


def mean_spectrum(found: Fit, seed: int) -> Spectrum:
    """The mean of ln S, taken about the fitted slope so that it does not jump where some images' rings end."""
    counted = (one.measurement.law for one, unit in zip(found.images, found.members, strict=True) if unit >= 0)
    hurst, points = found.hurst, [law.points for law in counted if law]
    picks, units = unit_draws(found.members[found.members >= 0], seed)
    exponent = Estimate(2 * hurst.value + 2, 2 * hurst.error, hurst.units)
    stacks = np.full((4, len(points), RINGS), np.nan)
    for image, one in enumerate(points):
        logs = np.log(one.scales)
        line = exponent.value * logs
        rows = [logs, one.recorded - line, one.corrected - line, np.sqrt(np.diag(one.covariance))]
        stacks[:, image, RINGS - 1 - ring_of(1 / one.scales)] = rows
    stacks = stacks[..., np.mean(~np.isnan(stacks[0]), axis=0) >= 0.25]
    logs = np.nanmean(stacks[0], axis=0)
    recorded, corrected = (_mean_departures(stack, found.estimator.pooled, picks) for stack in stacks[1:3])
    estimates = [bootstrapped((one + exponent.value * logs) / np.log(10), units) for one in (recorded, corrected)]
    if units == 1:
        estimates[1] = Estimate(estimates[1].value, np.nanmean(stacks[3], axis=0) / np.log(10), np.inf)
    fitted = (np.exp(logs) >= found.fitted[0] / 1.05) & (np.exp(logs) <= 1.05 * found.fitted[1])
    fitted &= ~np.isnan(corrected[0])
    strays = corrected[:, fitted].std(axis=1) if fitted.any() else np.full(len(picks), np.nan)
    misfit = bootstrapped(10 / np.log(10) * strays, units)
    return Spectrum(np.exp(-logs), fitted, estimates[0], estimates[1], exponent, misfit, len(points), units)


def _mean_departures(values: Array, pooled: bool, picks: Array) -> Array:
    """[draw, ring] from [image, ring], with NaN where under a quarter of the images have a value."""
    present = ~np.isnan(values)
    # Each image's own level is taken off first, since they do not all have the same rings.
    levels = 0 if pooled else np.nanmedian(values, axis=1, keepdims=True)
    terms = np.where(present, np.exp(values) if pooled else values - levels, 0)
    means = picks @ terms / np.where(picks @ present > 0, picks @ present, np.nan)
    return np.where(present.mean(axis=0) >= 0.25, np.log(means) if pooled else means + np.mean(levels), np.nan)
