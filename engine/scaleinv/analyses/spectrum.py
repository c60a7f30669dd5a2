"""The power spectrum of a set (Eq. 1), and what its wavelets predict for it (Eq. 12–13)."""

from dataclasses import dataclass

import numpy as np

from scaleinv.analyses.cascade import cascade
from scaleinv.analyses.ensemble import ensemble
from scaleinv.analyses.fitting import Fit, fit
from scaleinv.analyses.scaling import coefficient_estimator
from scaleinv.analyses.wavelet import block_family
from scaleinv.errors import ScaleinvError
from scaleinv.maths import spectra
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.exponents.rings import RINGS, ring_of
from scaleinv.maths.resampling import Estimate, bootstrapped, draws
from scaleinv.sources import Source
from scaleinv.study import Study


@dataclass(frozen=True, eq=False)
class Spectrum:
    frequencies: Array  # cycles per pixel
    fitted: Array
    log_power: Estimate  # log10 S, as recorded
    corrected: Estimate | None  # the same behind the instrument, if that was allowed for
    exponent: Estimate  # S ∝ f^−exponent
    misfit: Estimate  # the root mean square distance from the fitted line, in dB
    images: int

    def matched(self, shape: Array) -> Array:
        """A curve known up to a constant, scaled to lie over the measured one."""
        gaps = ((self.corrected or self.log_power).value - np.log10(shape))[self.fitted]
        return shape * 10 ** np.median(gaps[~np.isnan(gaps)])


def spectrum(study: Study) -> Spectrum:
    """The one that gives H; with a named wavelet, which corrects nothing, the paper's plain one."""
    if study.settings.wavelet:
        return window_spectrum(study)
    return _behind_instrument(fit(study, coefficient_estimator(study)), study.settings.seed)


def window_spectrum(study: Study) -> Spectrum:
    merged = ensemble(study, "Spectrum", spectra.power_spectrum, study.size)
    rings = spectra.rings(study.size)
    if not (merged.mean("rings") > 0).all():
        raise ScaleinvError("the windows have no power at some frequencies, so there is no spectrum to fit")
    x = np.log10(rings.frequencies[rings.fitted])

    def fit(power: Array) -> list[float]:
        y = np.log10(power[rings.fitted])
        return [float(-slope(x, y)), 10 * np.std(y - slope(x, y) * x)]

    line, logs = merged.estimate(fit, "rings"), merged.estimate(np.log10, "rings")
    return Spectrum(rings.frequencies, rings.fitted, logs, None, line[0], line[1], merged.images)


def spectrum_plane(study: Study) -> Array:
    return ensemble(study, "Spectrum", spectra.power_spectrum, study.size).mean("plane")


def _behind_instrument(found: Fit, seed: int) -> Spectrum:
    """The mean of ln S, taken about the fitted slope so that it does not jump where some images' rings end."""
    hurst, points = found.hurst, [one.measurement.law.points for one in found.images if one.measurement.law]
    exponent = Estimate(2 * hurst.value + 2, 2 * hurst.error, hurst.units)
    stacks = np.full((4, len(points), RINGS), np.nan)
    for image, one in enumerate(points):
        logs = np.log(one.scales)
        line = exponent.value * logs
        rows = [logs, one.recorded - line, one.corrected - line, np.sqrt(np.diag(one.covariance))]
        stacks[:, image, RINGS - 1 - ring_of(1 / one.scales)] = rows
    stacks = stacks[..., np.mean(~np.isnan(stacks[0]), axis=0) >= 0.25]
    logs = np.nanmean(stacks[0], axis=0)
    recorded, corrected = (_mean_departures(stack, found.estimator.pooled, seed) for stack in stacks[1:3])
    estimates = [bootstrapped((one + exponent.value * logs) / np.log(10), len(points)) for one in (recorded, corrected)]
    if len(points) == 1:
        estimates[1] = Estimate(estimates[1].value, stacks[3, 0] / np.log(10), np.inf)
    fitted = (np.exp(logs) >= found.fitted[0] / 1.05) & (np.exp(logs) <= 1.05 * found.fitted[1])
    fitted &= ~np.isnan(corrected[0])
    misfit = bootstrapped(10 / np.log(10) * corrected[:, fitted].std(axis=1), len(points))
    return Spectrum(np.exp(-logs), fitted, estimates[0], estimates[1], exponent, misfit, len(points))


def _mean_departures(values: Array, pooled: bool, seed: int) -> Array:
    """[draw, ring] from [image, ring], with NaN where under a quarter of the images have a value."""
    present, picks = ~np.isnan(values), draws(len(values), seed)
    # Each image's own level is taken off first, since they do not all have the same rings.
    levels = 0 if pooled else np.nanmedian(values, axis=1, keepdims=True)
    terms = np.where(present, np.exp(values) if pooled else values - levels, 0)
    means = picks @ terms / np.where(picks @ present > 0, picks @ present, np.nan)
    return np.where(present.mean(axis=0) >= 0.25, np.log(means) if pooled else means + np.mean(levels), np.nan)


def exponents_by_image(study: Study) -> dict[Source, float]:
    if not study.settings.wavelet:
        return {one.source: 2 * one.hurst + 2 for one in fit(study, coefficient_estimator(study)).images}
    rings = spectra.rings(study.size)
    x = np.log(rings.frequencies[rings.fitted])

    def gather() -> dict[Source, float]:
        stream = study.each("Spectrum", spectra.power_spectrum, study.size)
        powers = ((source, summary["rings"][rings.fitted]) for source, summary in stream if summary)
        return {source: float(-slope(x, np.log(power))) for source, power in powers if power.all()}

    return study.remember("spectral exponents", gather)


def amplitude_slope(psi: Array) -> float:
    """The slope of the orientation average of |Ψ̂|, which the paper takes as −1."""
    rings = spectra.rings(len(psi))
    amplitude = np.maximum(spectra.amplitude_by_ring(psi), 1e-30)
    return float(slope(np.log(rings.frequencies[rings.fitted]), np.log(amplitude[rings.fitted])))


def predicted_spectrum(study: Study, frequencies: Array) -> tuple[Array, float]:
    """Eq. 12 at these frequencies, up to a constant, and the exponent of Eq. 13."""
    statistics = cascade(study)
    eta_squared = float(statistics.eta_moment(2).value)
    shape = spectra.predicted_power(block_family(study), eta_squared, statistics.orientation_shares)
    logs = np.interp(np.log(frequencies), np.log(spectra.rings(study.size).frequencies), np.log(shape), np.nan)
    return np.exp(logs), 2 - float(np.log2(eta_squared))
