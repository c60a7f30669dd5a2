"""How a spectrum's slope and level depend on direction. Each is measured against their mean over directions.

Blur that is the same in all directions cancels in that comparison.
"""

from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array, slope_weights
from scaleinv.maths.exponents.power_law import PowerLaw
from scaleinv.maths.exponents.rings import SECTORS, Rings

ANGLES = np.arange(0, 180, 15)
_APART = np.abs((np.arange(SECTORS) * 180 / SECTORS - ANGLES[:, None] + 90) % 180 - 90)
WINDOWS = np.clip(2.5 - _APART / 7.5, 0, 1)  # [angle, sector]: 30° wide
FEWEST_MODES, FEWEST_RINGS = 3, 5
# Finer rings show the square grid of the pixels, and those with more noise show nothing.
HIGHEST_FREQUENCY, LEAST_SHARE = 0.3, 0.5
# No ring is surer than this, in ln S.
FLOOR = 0.04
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
    hurst: Array  # less its mean: a row of values and a row of errors
    amplitude: Array  # over its root mean square, likewise
    isotropy: Isotropy
    evened: Array  # by ring: the factor that makes the mean of the power that of its logarithm


def by_angle(rings: Rings, law: PowerLaw, finest: float, coarsest: float) -> ByAngle | None:
    """Over these scales; None if they hold too few rings."""
    from scipy.special import ndtr

    f, signal = rings.frequencies, np.interp(rings.frequencies, 1 / law.points.scales, law.points.shares)
    weights = rings.shares @ WINDOWS.T
    modes = rings.modes[:, None] * weights**2 / np.maximum(rings.shares @ WINDOWS.T**2, 1e-30)
    recorded = np.maximum((rings.ratios * rings.shares) @ WINDOWS.T / np.maximum(weights, 1e-30), 1e-12)
    ample = modes.min(axis=1) >= FEWEST_MODES
    evened = np.exp(np.mean(np.log(recorded) + 0.5 / np.maximum(modes, 1), axis=1))
    usable = ample & (signal > LEAST_SHARE) & (f * coarsest >= 0.99)
    wanted = usable & (f * finest <= 1.01)
    # Rings that blur has spoilt for H still compare directions.
    choices = (wanted & (f < HIGHEST_FREQUENCY), wanted, usable & (f < HIGHEST_FREQUENCY))
    if (used := next((one for one in choices if one.sum() >= FEWEST_RINGS), None)) is None:
        return None
    evened = np.interp(f, f[ample][::-1], evened[ample][::-1])

    recorded, modes, share = recorded[used].T, modes[used].T, signal[used]
    ratios = np.maximum(recorded - (1 - share), 0.3 * share * recorded) / share
    chance = (recorded / ratios / share) ** 2 / modes
    logs = np.log(ratios) + 0.5 / modes
    logs -= logs.mean(axis=0)
    x, variances = -np.log(f[used]), chance.mean(axis=0) + FLOOR**2
    for _ in range(3):  # a real scene strays further than chance, which is read from the residuals
        line, level = slope_weights(x, 1 / variances), 1 / variances / np.sum(1 / variances)
        residuals = logs - (logs @ level)[:, None] - np.outer(logs @ line, x - level @ x)
        strays = max(float(np.mean(residuals**2 * len(x) / (len(x) - 2) - chance, axis=0) @ level), 0)
        variances = chance.mean(axis=0) + max(strays, FLOOR**2)
    # Neighbouring rings stray together.
    spread = chance + 2 * strays
    hurst, level_error = np.stack([logs @ line / 2, np.sqrt(spread @ line**2) / 2]), np.sqrt(spread @ level**2)
    scores = [
        ((np.abs(logs @ level) - HARMLESS_LEVEL) / level_error, 3 * len(ANGLES)),
        ((np.abs(hurst[0]) - HARMLESS_SLOPE) / hurst[1], 3 * len(ANGLES)),
        ((logs - HARMLESS_PEAK) / np.sqrt(chance), 3 * logs.size),
    ]
    probability = min(1.0, *(float(2 * tests * ndtr(-z.max())) for z, tests in scores))
    amplitude = np.sqrt(ratios @ level / np.mean(ratios @ level))
    power = level @ (rings.ratios * rings.shares)[used] / np.maximum(level @ rings.shares[used], 1e-30)
    power = np.where(rings.shares[used].any(axis=0), power, power.mean())
    turn = power**2 @ np.exp(2j * np.pi * np.arange(SECTORS) / SECTORS)
    if scores[1][0].max() > max(scores[0][0].max(), scores[2][0].max()):  # the slopes differ more plainly
        turn = -hurst[0] @ np.exp(2j * np.radians(ANGLES))
    axis = np.degrees(np.angle(turn)) / 2 % 180
    isotropy = Isotropy(probability, float(axis), float(amplitude.max() / amplitude.min()))
    return ByAngle(hurst, np.stack([amplitude, amplitude * level_error / 2]), isotropy, evened)
