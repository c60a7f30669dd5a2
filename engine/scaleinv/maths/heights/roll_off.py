"""Fitting the roll-off model to the spectra of one surface at one or more magnifications."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.heights.spectrum import HeightSpectrum
from scaleinv.maths.resampling import Estimate

FEWEST_RINGS = 8
TOLERANCE = 0.05  # in ln C: what any ring may be off by, however many waves it holds
LEVEL_SCATTER = 0.2  # in ln C, between magnifications: they see different places, and are calibrated apart
WORST_MISFIT = 2.0  # the RMS of the residuals, each over what is expected of it
WIDEST_MARGIN = 0.2  # of H


@dataclass(frozen=True, eq=False)
class RollOff:
    hurst: Estimate
    log_length: Estimate  # ln ξ
    log_plateau: float  # ln C₀
    misfit: float
    band: tuple[float, float]  # of q

    @property
    def refusal(self) -> str:
        """Why the model does not describe the spectrum, or nothing."""
        if self.misfit > WORST_MISFIT:
            return "the spectrum has another shape"
        if not self.hurst.margin <= WIDEST_MARGIN:
            return "too little of the spectrum falls as a power law"
        if not 0 < self.hurst.value <= 1:
            return f"the spectrum falls too {'steeply' if self.hurst.value > 1 else 'slowly'} for an H from 0 to 1"
        return ""

    @property
    def length(self) -> Estimate | None:
        """ξ, if all its interval puts the knee within the band."""
        log = self.log_length
        if not log.high <= -np.log(self.band[0]):
            return None
        value = np.exp(log.value)
        return Estimate(value, value * log.error, log.units, (np.exp(log.low), np.exp(log.high)))

    def power(self, q: Array) -> Array:
        """Without the noise."""
        return np.exp(_log_model(np.log(q), self.log_plateau, self.hurst.value, self.log_length.value))


def _log_model(log_q: Array, log_plateau: float, hurst: float, log_length: float) -> Array:
    """ln C, for C = C₀(1 + q²ξ²)^−(1+H)."""
    return log_plateau - (1 + hurst) * np.logaddexp(0, 2 * (log_q + log_length))


def fit_roll_off(magnifications: Sequence[HeightSpectrum]) -> RollOff | None:
    """C(q) = C₀ (1 + q²ξ²)^−(1 + H) (Palasantzas 1993), with each magnification's own white noise and level.

    It is by weighted least squares in ln C, over the trusted rings; None if they are too few.
    """
    from scipy.optimize import least_squares
    from scipy.special import digamma, polygamma

    parts = [part for one in magnifications if len((part := one[one.trusted & (one.power > 0)]).q)]
    if sum(len(one.q) - 1 for one in parts) < FEWEST_RINGS - 1:
        return None
    q, power, modes = (np.concatenate([getattr(one, name) for one in parts]) for name in ("q", "power", "modes"))
    owners = np.repeat(np.arange(len(parts)), [len(one.q) for one in parts])
    floors = np.array([one.power.min() for one in parts])
    # A ring's mean power has a gamma distribution, whose logarithm has this bias and this variance.
    log_q, log_power = np.log(q), np.log(power) + np.log(modes) - digamma(modes)
    deviations = np.sqrt(polygamma(1, modes) + TOLERANCE**2)

    def residuals(guess: Array) -> Array:
        """Of ln C from the model, with each magnification's own level and noise; and of those levels from 0."""
        noises, levels = guess[3:].reshape(2, -1)
        model = np.exp(_log_model(log_q, *guess[:3]) + levels[owners]) + (noises * floors)[owners]
        return np.append((np.log(model) - log_power) / deviations, levels / LEVEL_SCATTER)

    low = [-np.inf, -0.9, -log_q.max() - 1, *np.repeat([0, -np.inf], len(parts))]
    high = [np.inf, 3, -log_q.min() + 4, *np.repeat([2, np.inf], len(parts))]
    own = np.repeat([0.1, 0], len(parts))
    starts = ([log_power.max(), 0.5, -knee, *own] for knee in np.quantile(log_q, [0, 0.5]))
    best = min((least_squares(residuals, start, bounds=(low, high)) for start in starts), key=lambda one: one.cost)
    freedom = len(best.fun) - len(best.x)
    misfit = float(np.sqrt(2 * best.cost / freedom))
    errors = np.linalg.norm(np.linalg.pinv(best.jac, 1e-12), axis=1) * max(misfit, 1)
    hurst, log_length = (Estimate(float(best.x[k]), float(errors[k]), np.inf) for k in (1, 2))
    return RollOff(hurst, log_length, float(best.x[0]), misfit, (float(q.min()), float(q.max())))
