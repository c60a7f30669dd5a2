"""How a spectrum's slope and level depend on direction. Each sector is measured against its whole ring.

Blur that is the same in all directions cancels in that comparison.
"""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.maths.arrays import Array, slope_weights
from scaleinv.maths.spectra.line import log_shortfall, ring_weights, scene_variance
from scaleinv.maths.spectra.rings import SECTORS, Rings

ANGLES = np.arange(0, 180, 15)
_APART = np.abs((np.arange(SECTORS) * 180 / SECTORS - ANGLES[:, None] + 90) % 180 - 90)
WINDOWS = np.clip(2.5 - _APART / 7.5, 0, 1)  # [angle, sector]: 30° wide
FEWEST_MODES = 3  # in each direction of a ring; the logarithm of fewer is far from normal
FINEST_COMPARED = 3.3  # pixels; shorter waves are mostly aliases and noise
# A grid, a taper or a mask can make differences this large: in ln S, in H, and in ln S at one ring.
HARMLESS_LEVEL, HARMLESS_SLOPE, HARMLESS_PEAK = 0.08, 0.03, 0.7
SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class Isotropy:
    probability: float  # of so great a dependence on direction, were there none
    axis: float  # in degrees: the direction along which the image varies most, or is roughest
    ratio: float  # of the greatest amplitude to the least

    @property
    def fails(self) -> bool:
        return self.probability < SIGNIFICANCE


@dataclass(frozen=True, eq=False)
class ByAngle:
    hurst: Array  # less that of the whole rings: a row of values and a row of errors
    amplitude: Array  # over its root mean square, likewise
    isotropy: Isotropy


def by_angle(rings: Rings, band: tuple[float, float], finer: bool) -> ByAngle | None:
    """Over the band; None if too few rings have enough modes.

    Most modes are finer than the band, so with `finer` a second test takes those in too. It only compares directions
    at right angles, which the pixels' grid and JPEG's blocks treat alike.
    """
    found = _compared(rings, band, crosswise=False)
    wider = _compared(rings, (min(band[0], FINEST_COMPARED), band[1]), crosswise=True) if finer else None
    if not (found and wider):
        return found
    probability = min(1.0, 2 * found.isotropy.probability, 2 * wider.isotropy.probability)  # Bonferroni's correction
    axis = (wider if wider.isotropy.fails else found).isotropy.axis
    return replace(found, isotropy=Isotropy(probability, axis, found.isotropy.ratio))


def _compared(rings: Rings, band: tuple[float, float], crosswise: bool) -> ByAngle | None:
    """Since S ∝ f^−(2H+2), H(θ) − H is half the slope of ln(S(f, θ) / S(f)) against −ln f."""
    shares = rings.shares @ WINDOWS.T
    modes = rings.effective[:, None] * shares**2 / np.maximum(rings.shares @ WINDOWS.T**2, 1e-30)
    if (used := rings.within(band, modes.min(axis=1) >= FEWEST_MODES)) is None:
        return None
    # From here on, tables are [angle, ring].
    ratios = np.maximum((rings.ratios * rings.shares)[used] @ WINDOWS.T / shares[used], 1e-12).T
    chance, logs = 1 / modes[used].T, np.log(ratios) + log_shortfall(modes[used].T)
    x, weights = -np.log(rings.frequencies[used]), ring_weights(rings.modes[used] * shares[used].mean(axis=1))
    line, level = slope_weights(x, weights), weights / weights.sum()
    departures = (logs - np.roll(logs, len(ANGLES) // 2, axis=0)) / 2 if crosswise else logs - logs.mean(axis=0)
    slopes, levels = departures @ line, departures @ level
    residuals = departures - levels[:, None] - np.outer(slopes, x - level @ x)
    variances = chance + scene_variance(residuals, chance, weights)
    hurst_error, level_error = np.sqrt(variances @ line**2) / 2, np.sqrt(variances @ level**2)

    of_level = (np.abs(levels) - HARMLESS_LEVEL) / level_error
    of_slope = (np.abs(slopes) / 2 - HARMLESS_SLOPE) / hurst_error
    of_peak = (departures - HARMLESS_PEAK) / np.sqrt(chance)
    if of_slope.max() > max(of_level.max(), of_peak.max()):
        axis = _mean_direction(-slopes)
    else:
        axis = _mean_direction(_sector_power(rings, used, level) ** 2)
    amplitude = np.sqrt(ratios @ level / np.mean(ratios @ level))
    isotropy = Isotropy(_probability(of_level, of_slope, of_peak), axis, float(amplitude.max() / amplitude.min()))
    return ByAngle(
        np.stack([logs @ line / 2, hurst_error]), np.stack([amplitude, amplitude * level_error / 2]), isotropy
    )


def _probability(*families: Array) -> float:
    """Of the highest normal score, with Bonferroni's correction within each family of tests and between them."""
    from scipy.special import ndtr

    return min(1.0, *(float(2 * len(families) * scores.size * ndtr(-scores.max())) for scores in families))


def _sector_power(rings: Rings, used: Array, weights: Array) -> Array:
    """In the narrow sectors, which place a groove better. One that cannot be used is given the mean."""
    power = weights @ (rings.ratios * rings.shares)[used] / np.maximum(weights @ rings.shares[used], 1e-30)
    return np.where(rings.shares[used].any(axis=0), power, power.mean())


def _mean_direction(weights: Array) -> float:
    """In degrees, for weights spread evenly over a half turn."""
    turn = weights @ np.exp(2j * np.pi * np.arange(len(weights)) / len(weights))
    return float(np.degrees(np.angle(turn)) / 2 % 180)
