"""H and the corrected spectrum, averaged over the accounts so that they do not jump when one overtakes another."""

from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array, slope_weights
from scaleinv.maths.exponents.instrument import ALIASES, BEND, BLUR, LEVEL, NOISE, SLOPE, WANDERS, Fits, Known
from scaleinv.maths.exponents.rings import PER_OCTAVE, Rings

# A ring is past correcting when less than this share of it is the scene's, or the blur has left less than that.
LEAST_SHARE, LEAST_GAIN = 0.25, 0.02
MOST_DOUBT = 1.5  # or when the accounts disagree by this much in ln S
HUMP_RINGS, HUMP_HEIGHT = 7, np.log(3)
# A blur or a noise too slight to be told from the scene still moves H by about this much.
UNSEEN = 0.004
TELLING_BLUR = 0.4  # one that is named even when it is unsure
# A value with its standard error.
Measured = tuple[float, float]


@dataclass(frozen=True)
class Break:
    scale: float  # in pixels
    fine: Measured  # H on each side
    coarse: Measured
    hump: bool  # a peak that stands on the power law, and not a change of its slope


@dataclass(frozen=True)
class Instrument:
    """What was allowed for; 0 is not found."""

    blur: float = 0.0
    noise: float = 0.0
    aliased: bool = False
    spoilt_below: float = 0.0  # the scale under which no account of blur and noise fits


@dataclass(frozen=True, eq=False)
class Points:
    """ln S by ring, from coarse to fine. A ring's scale is its wavelength in pixels."""

    scales: Array
    recorded: Array
    corrected: Array  # NaN where it is past correcting
    covariance: Array  # of the corrected points
    weights: Array  # their precision
    shares: Array  # of the recorded power that is the scene's

    def used(self, finest: float, coarsest: float) -> Array:
        return np.isfinite(self.corrected) & (self.scales >= finest) & (self.scales <= coarsest)

    def within(self, finest: float, coarsest: float) -> tuple[float, float]:
        """The part of this range that the usable rings cover."""
        scales = self.scales[self.used(0, np.inf)]
        return max(finest, float(scales.min())), min(coarsest, float(scales.max()))

    def hurst(self, finest: float, coarsest: float) -> Measured:
        """Over these scales alone; NaN if they hold under an octave of rings."""
        used = self.used(finest, coarsest)
        if used.sum() < PER_OCTAVE:
            return np.nan, np.nan
        line = slope_weights(np.log(self.scales[used]), self.weights[used]) / 2
        return float(line @ self.corrected[used] - 1), float(np.sqrt(line @ self.covariance[np.ix_(used, used)] @ line))


@dataclass(frozen=True, eq=False)
class PowerLaw:
    hurst: Measured  # on the fine side of a break
    fitted: tuple[float, float]  # the finest and coarsest scale that it describes
    points: Points
    instrument: Instrument
    wander: float  # how far ln S strays from it, beyond chance
    broken: Break | None
    misfit: float  # the root mean square distance of the usable rings from the accounts, in ln S
    doubt: float  # the part of the error of H that comes from not knowing the instrument


def power_law(rings: Rings, known: Known) -> PowerLaw:
    """Power is in units of the image's variance."""
    f, modes = rings.frequencies[::-1], rings.modes[::-1]
    # The logarithm of a mean of few values reads low, and the lowest rings catch what leaks from below them.
    logs = np.log(rings.power[::-1]) + 0.5 / np.maximum(modes, 2)
    variances = 1 / modes + 0.25 * (f[0] / f) ** 4 + 0.005**2
    hump = _hump(f, logs, variances)
    variances = variances + (2 * hump) ** 2
    fits = Fits(f, logs, variances, known)
    accounts, odds = fits.accounts, np.exp(fits.evidence - fits.evidence.max())
    odds /= odds.sum()
    wander = float(odds @ WANDERS[accounts.wander])
    points = _points(fits, odds, variances + wander**2)
    hurst, fitted, broken = _hurst(fits, odds), points.within(0, np.inf), None
    if (bent := odds * accounts.free[:, BEND]).sum() > 0.5:
        scale = float(np.exp(-np.average(np.log(np.nan_to_num(accounts.corner, nan=1)), weights=bent)))
        broken = Break(scale, hurst, _hurst(fits, bent, coarse=True), hump=False)
        fitted = (min(fitted[0], scale / 2), scale)
    elif hump.any():
        inside = points.scales[hump > 0]
        sides = points.hurst(0, inside.min() / 1.01), points.hurst(inside.max() * 1.01, np.inf)
        broken = Break(float(points.scales[hump.argmax()]), *sides, hump=True)
    misfit = float(np.sqrt(np.mean((logs - odds @ fits.prediction.recorded)[points.used(0, np.inf)] ** 2)))
    doubt = float(np.sqrt(max(hurst[1] ** 2 - odds @ fits.chance / 4, 0)))
    return PowerLaw(hurst, fitted, points, _instrument(fits, odds), wander, broken, misfit, doubt)


def _hurst(fits: Fits, odds: Array, coarse: bool = False) -> Measured:
    picked = np.zeros(fits.parameters.shape[1])
    picked[[SLOPE, BEND]] = 0.5, 0.5 * coarse
    values, variances = fits.parameters @ picked - 1, fits.covariance @ picked @ picked
    mean = np.average(values, weights=odds)
    return float(mean), float(np.sqrt(np.average((values - mean) ** 2 + variances, weights=odds) + UNSEEN**2))


def _instrument(fits: Fits, odds: Array) -> Instrument:
    values, spreads = fits.parameters, np.sqrt(np.abs(np.diagonal(fits.covariance, axis1=1, axis2=2)))
    clear, noise = odds @ (values > 1.5 * spreads) > 0.5, odds @ (values[:, NOISE] * fits.floor[:, 0])
    noise = min(noise, np.exp(fits.logs.min()))  # what lies above a ring that was given up is not white
    blur = np.sqrt(odds @ values[:, BLUR])
    aliased, cut = odds @ fits.accounts.free[:, ALIASES] > 0.5, odds @ (fits.accounts.top < 0.5) > 0.5
    return Instrument(
        float(blur) if clear[BLUR] or blur > TELLING_BLUR else 0.0,
        float(np.sqrt(noise)) if clear[NOISE] else 0.0,
        bool(aliased),
        float(1 / (odds @ fits.accounts.top)) if cut else 0.0,
    )


def _points(fits: Fits, odds: Array, variances: Array) -> Points:
    likely = np.flatnonzero(odds > 0.01 * odds.max())
    odds, model = odds[likely] / odds[likely].sum(), fits.prediction
    scene, recorded, shares = model.scene[likely], model.recorded[likely], model.share[likely]
    # Taking noise away magnifies what is left of a ring's departure from the model.
    gains = 1 / np.maximum(shares, LEAST_SHARE)
    each = scene + gains * (fits.logs - recorded)
    corrected, share = odds @ each, odds @ shares
    unsure = model.jacobian[likely] * gains[..., None]
    unsure[..., [LEVEL, SLOPE, BEND]] = 0
    scatter = fits.scatter[fits.accounts.wander[likely]] * gains[:, None] * gains[..., None]
    apart = (each - corrected)[..., None]
    covariance = np.tensordot(odds, scatter + unsure @ fits.covariance[likely] @ unsure.mT + apart @ apart.mT, 1)
    left = share * np.exp(np.clip(odds @ (recorded - scene), -50, 50))
    usable = (odds @ fits.kept[likely] > 0.5) & (share > LEAST_SHARE) & (left > LEAST_GAIN)
    usable &= np.diag(covariance) < np.maximum(MOST_DOUBT**2, 2 * np.diag(np.tensordot(odds, scatter, 1)))
    usable[:4] = True
    weights = np.maximum(share, LEAST_SHARE) ** 2 / variances
    return Points(1 / fits.f, fits.logs, np.where(usable, corrected, np.nan), covariance, weights, share)


def _hump(f: Array, logs: Array, variances: Array) -> Array:
    """How far the rings of the highest narrow peak stand above their surroundings; 0 elsewhere."""
    from scipy import ndimage

    clear = slice(max(int(np.sum(f < 0.15)), 6))
    level = logs - np.log(f) * np.median(np.diff(logs[clear]) / np.diff(np.log(f[clear])))
    heights = level - ndimage.grey_opening(np.pad(level, HUMP_RINGS, "edge"), HUMP_RINGS)[HUMP_RINGS:-HUMP_RINGS]
    # The side lobes of a blur are peaks too, but far under the power law.
    tall = (heights > HUMP_HEIGHT + 3 * np.sqrt(variances)) & (level > np.median(level[clear]))
    runs = ndimage.label(heights > 0.2)[0]
    return heights * (runs == runs[np.argmax(heights * tall)]) * tall.any()
