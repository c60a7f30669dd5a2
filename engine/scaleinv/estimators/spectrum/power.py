"""The power spectrum of a set (Eq. 1), and what its wavelets predict for it (Eq. 12–13)."""

import numpy as np

from scaleinv.compute.ensemble import ensemble
from scaleinv.compute.passes import each
from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Batch, Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.code.cascade import cascade
from scaleinv.estimators.learning import block_family
from scaleinv.estimators.spectrum.ring_fit import Spectrum, lines_by_image, mean_spectrum
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.images import spectra
from scaleinv.maths.wavelets.family import Family
from scaleinv.model.sample import Sample


def spectrum(study: Study) -> Spectrum:
    """Fitted over the band of H; with a named wavelet, which corrects nothing, the paper's plain one."""
    return window_spectrum(study) if study.settings.wavelet else mean_spectrum(study)


def window_spectrum(study: Study) -> Spectrum:
    merged = ensemble(study.windowed, study.settings.seed, "Spectrum", spectra.power_spectrum, study.size)
    rings = spectra.rings(study.size)
    if not (merged.mean("rings") > 0).all():
        raise ScaleinvError("the windows have no power at some frequencies, so there is no spectrum to fit")
    x = np.log10(rings.frequencies[rings.fitted])

    def fit(power: Array) -> Array:
        """The exponent of S ∝ f^−exponent, and the RMS misfit in dB, for each row."""
        y = np.log10(power[:, rings.fitted])
        return np.column_stack([-slope(x, y), 10 * np.std(y - np.outer(slope(x, y), x), axis=1)])

    line, logs = (merged.estimate(statistic, "rings", at_once=True) for statistic in (fit, np.log10))
    counts = merged.images, merged.units
    return Spectrum(rings.frequencies, rings.fitted, logs, None, line[0], line[1], *counts, scale_unit(study))


def spectrum_plane(study: Study) -> Array:
    return ensemble(study.windowed, study.settings.seed, "Spectrum", spectra.power_spectrum, study.size).mean("plane")


def exponents_by_image(study: Study) -> dict[Sample, float]:
    if not study.settings.wavelet:
        return {sample: line.exponent for sample, line in lines_by_image(study).items()}
    return _plain_exponents(study.windowed)


@remembered
def _plain_exponents(batch: Batch) -> dict[Sample, float]:
    rings, stream = spectra.rings(batch.size), each(batch, "Spectrum", spectra.power_spectrum, batch.size)
    powers = ((sample, summary["rings"][rings.fitted]) for sample, summary in stream if summary)
    x = np.log(rings.frequencies[rings.fitted])
    return {sample: float(-slope(x, np.log(power))) for sample, power in powers if power.all()}


def amplitude_slope(psi: Array) -> float:
    """The slope of the orientation average of |Ψ̂|, which the paper takes as −1."""
    rings = spectra.rings(len(psi))
    amplitude = spectra.amplitude_by_ring(psi)
    # A sharp edge has only odd harmonics. A ring that holds none is averaged with the next one, which does.
    holes = amplitude < np.maximum(np.r_[amplitude[1:], 0] / 10, 1e-12 * amplitude.max())
    bands, counts = np.r_[0, np.cumsum(~holes[:-1])], rings.counts
    logs, means, fitted = (
        np.bincount(bands, counts * values) / np.bincount(bands, counts)
        for values in (np.log(rings.frequencies), amplitude, rings.fitted)
    )
    used = (fitted > 0) & (means > 1e-12 * means.max())
    return float(slope(logs[used], np.log(means[used]))) if used.sum() > 1 else np.nan


def predicted_spectrum(study: Study, frequencies: Array) -> tuple[Array, float]:
    """Eq. 12 at these frequencies, up to a constant, and the exponent of Eq. 13."""
    statistics = cascade(study)
    eta_squared = float(statistics.eta_moment(2).value)
    shape = predicted_power(block_family(study), eta_squared, statistics.orientation_shares)
    logs = np.interp(np.log(frequencies), np.log(spectra.rings(study.size).frequencies), np.log(shape), np.nan)
    return np.exp(logs), 2 - float(np.log2(eta_squared))


def predicted_power(family: Family, eta_squared: float, shares: Array) -> Array:
    """Eq. 12 by ring, up to a constant: 4^j uncorrelated copies of the wavelet at level j."""
    from scipy import fft

    size = family.mother.size
    power = np.zeros((size, size // 2 + 1))
    for level, (_, patterns) in enumerate(sorted(family.patterns().items(), reverse=True)):
        for share, pattern in zip(shares, patterns, strict=True):
            power += (4 * eta_squared) ** level * share * np.abs(fft.rfft2(pattern, (size, size))) ** 2
    return spectra.rings(size).mean(power)
