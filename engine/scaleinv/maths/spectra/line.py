"""The spectral exponent β, by one weighted least-squares fit to an image's rings over its band:

    ln(S − noise²) = a − β ln f + b f²

The last term is the instrument's. A Gaussian spot of deviation σ multiplies S by exp(−(2πσf)²), so b = −(2πσ)².
Other blurs, and sharpening, have the same form to first order.
"""

from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array, slope_weights
from scaleinv.maths.spectra.rings import FEWEST_RINGS, Rings

# How far a real scene's ln S lies from any line, however many modes it has. It keeps the finest rings from ruling.
DISCREPANCY = 0.06
# Of a ring's power, that is kept however much noise is given, so that it has a logarithm.
LEAST_SIGNAL = 0.1
# Over fewer, f² is hardly told from ln f: at 64 px, the band's own five rings leave β unsure by ±3.
RINGS_FOR_THE_TERM = 10


@dataclass(frozen=True, eq=False)
class Points:
    """One image's rings, ready to be fitted."""

    frequencies: Array
    recorded: Array  # ln S
    signal: Array  # the same without the given noise
    chance: Array  # its variance
    weights: Array  # 0 outside the band

    def residuals(self, values: Array) -> Array:
        """What their best line against ln f leaves of these values."""
        x = np.log(self.frequencies)
        left = values - x * (slope_weights(x, self.weights) @ values)
        return left - np.average(left, weights=self.weights)


@dataclass(frozen=True, eq=False)
class Line:
    points: Points
    corrected: Array  # ln S without the instrument; NaN where that would be extrapolated to finer rings
    exponent: float
    error: float
    shared_error: float  # the part of it that comes from b


def points_of(rings: Rings, band: tuple[float, float], noise: float, widen: bool) -> Points | None:
    """None if there are too few rings. `noise` is a share of the image's deviation.

    With `widen`, a band that is too short for b to be fitted takes in the nearest rings.
    """
    if (used := rings.within(band, fewest=RINGS_FOR_THE_TERM if widen else FEWEST_RINGS)) is None:
        return None
    kept, logs = np.maximum(1 - noise**2 / rings.power, LEAST_SIGNAL), np.log(rings.power) + log_shortfall(rings.modes)
    chance = 1 / (rings.effective * kept**2)
    return Points(rings.frequencies, logs, logs + np.log(kept), chance, used * ring_weights(rings.modes))


def fitted_lines(parts: list[Points], blur: float | None) -> list[Line]:
    """Each part has its own a and β. They share b, which is fitted unless σ is given as `blur`, in pixels."""
    term, variance = _shared_term(parts) if blur is None else (-((2 * np.pi * blur) ** 2), 0.0)
    lines = []
    for one in parts:
        f, line = one.frequencies, -slope_weights(np.log(one.frequencies), one.weights)
        corrected = one.signal - term * f**2
        shared = abs(line @ f**2) * np.sqrt(variance)
        error = np.sqrt(line**2 @ _variances(one, term) + shared**2)
        unknown = (f > f[one.weights > 0].max()) & (corrected != one.recorded)
        lines.append(Line(one, np.where(unknown, np.nan, corrected), float(line @ corrected), float(error), shared))
    return lines


def _shared_term(parts: list[Points]) -> tuple[float, float]:
    """b and its variance. It is the slope of ln S on what each part's own line leaves of f² (Frisch and Waugh 1933)."""
    pulls = [one.weights * one.residuals(one.frequencies**2) for one in parts]
    total = sum(pull @ one.frequencies**2 for pull, one in zip(pulls, parts, strict=True))
    term = sum(pull @ one.signal for pull, one in zip(pulls, parts, strict=True)) / total
    variance = sum(pull**2 @ _variances(one, term) for pull, one in zip(pulls, parts, strict=True)) / total**2
    return float(term), float(variance)


def _variances(points: Points, term: float) -> Array:
    residuals = points.residuals(points.signal - term * points.frequencies**2)
    return points.chance + scene_variance(residuals, points.chance, points.weights)


def ring_weights(modes: Array) -> Array:
    """They depend on no pixel's value, so a slope cannot jump."""
    return 1 / (1 / modes + DISCREPANCY**2)


def log_shortfall(modes: Array) -> Array:
    """By how much the logarithm of a mean of m exponential values reads low: ln m − ψ(m)."""
    from scipy.special import digamma

    return np.log(modes) - digamma(modes)


def scene_variance(residuals: Array, chance: Array, weights: Array) -> float:
    """How far rings lie from their line beyond chance. It is doubled, since neighbouring rings depart together."""
    rings = np.count_nonzero(weights)
    excess = np.average(residuals**2 * rings / (rings - 2) - chance, axis=-1, weights=weights)
    return 2 * max(float(np.mean(excess)), 0)
