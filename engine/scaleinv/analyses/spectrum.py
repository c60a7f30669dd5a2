"""The power spectrum of a set (Eq. 1), and what its wavelets predict for it (Eq. 12–13)."""

from dataclasses import dataclass

import numpy as np

from scaleinv.analyses.cascade import cascade
from scaleinv.analyses.ensemble import ensemble
from scaleinv.analyses.wavelet import block_family
from scaleinv.errors import ScaleinvError
from scaleinv.maths import spectra
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.resampling import Estimate
from scaleinv.sources import Source
from scaleinv.study import Study


@dataclass(frozen=True, eq=False)
class Spectrum:
    frequencies: Array  # cycles per pixel
    fitted: Array
    log_power: Estimate  # log10 S
    exponent: Estimate  # S ∝ f^−exponent
    misfit: Estimate  # the root mean square distance from the fitted line, in dB
    plane: Array
    images: int

    def matched(self, shape: Array) -> Array:
        """A curve known up to a constant, scaled to lie over the measured one."""
        return shape * 10 ** np.mean(self.log_power.value[self.fitted] - np.log10(shape[self.fitted]))


def spectrum(study: Study) -> Spectrum:
    merged = ensemble(study, "Spectrum", spectra.power_spectrum, study.size)
    rings = spectra.rings(study.size)
    if not (merged.mean("rings") > 0).all():
        raise ScaleinvError("the windows have no power at some frequencies, so there is no spectrum to fit")
    x = np.log10(rings.frequencies[rings.fitted])

    def fit(power: Array) -> list[float]:
        y = np.log10(power[rings.fitted])
        return [float(-slope(x, y)), 10 * np.std(y - slope(x, y) * x)]

    line, logs = merged.estimate(fit, "rings"), merged.estimate(np.log10, "rings")
    return Spectrum(rings.frequencies, rings.fitted, logs, line[0], line[1], merged.mean("plane"), merged.images)


def exponents_by_image(study: Study) -> dict[Source, float]:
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


def predicted_spectrum(study: Study) -> tuple[Array, float]:
    """Eq. 12 by ring, up to a constant, and the exponent of Eq. 13."""
    statistics = cascade(study)
    eta_squared = float(statistics.eta_moment(2).value)
    shape = spectra.predicted_power(block_family(study), eta_squared, statistics.orientation_shares)
    return shape, 2 - float(np.log2(eta_squared))
