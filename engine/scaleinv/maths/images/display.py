"""From a pattern to the grey levels that give a chosen mean and contrast on a display."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array

TOLERANCE = 0.01  # of the mean and of the contrast; a worse result is refused
CLOSE_ENOUGH = 0.0005
NEGLIGIBLE_ROUNDING = 0.002  # of the power in the finest detail
LARGEST_GAIN = 1e4  # over the one that would do without clipping


@dataclass(frozen=True, eq=False)
class Shown:
    """Grey levels, with the mean and the RMS contrast of the light that they give."""

    levels: Array
    gamma: float
    mean: float
    rms: float
    clipped: float  # the share of the pixels that were beyond black or white

    @property
    def light(self) -> Array:
        """As a share of full scale."""
        return _light(self.levels, self.gamma)

    @property
    def rounding_share(self) -> float:
        """Of the power in the finest detail, that which rounding adds, were its errors white."""
        return 1 / max(12 * float(np.mean(_corners(self.levels.astype(np.float32)) ** 2)) / 4, 1)


def require_possible(mean: float, rms: float) -> None:
    """No image has more contrast than one of black and white alone."""
    if rms >= (most := np.sqrt((1 - mean) / mean)):
        raise ScaleinvError(
            f"a contrast of {rms:g} cannot be reached at a mean of {mean:g}: it must be under {most:.3g}"
        )


def displayed(pattern: Array, mean: float, rms: float, bits: int, gamma: float) -> Shown:
    """Offset and gain are chosen so that the mean and the contrast hold after clipping and rounding."""
    require_possible(mean, rms)
    if not (deviation := pattern.std()) > 0:
        raise ScaleinvError("the image is constant, so it has no contrast")
    unit = (pattern - pattern.mean()) / deviation

    def error(shown: Shown) -> float:
        return max(abs(shown.mean / mean - 1), abs(shown.rms / rms - 1))

    shown = _encoded(mean + mean * rms * unit, bits, gamma)
    if error(shown) > CLOSE_ENOUGH:
        offset, gain = _solved(np.sort(unit, axis=None), mean, rms, bits, gamma)
        shown = min(shown, _encoded(offset + gain * unit, bits, gamma), key=error)
    if error(shown) > TOLERANCE:
        raise ScaleinvError(
            f"a contrast of {rms:g} cannot be reached at a mean of {mean:g} with this image in {bits} bits: "
            f"the nearest found is {shown.rms:.3g} at {shown.mean:.3g}"
        )
    return shown


def with_room_for_rounding(pattern: Array, hurst: float, mean: float, rms: float, bits: int, gamma: float) -> Array:
    """A pattern whose spectrum is f^−(2+2H), less the white power that rounding will add, so that the sum is that law.

    Rounding adds a twelfth of a squared step. Where the law has less than that, nothing can make room.
    """
    from scipy import fft

    step = gamma * mean ** (1 - 1 / gamma) / (2**bits - 1)  # in light, at the mean
    added = (step * pattern.std() / (mean * rms)) ** 2 / 12
    if added < NEGLIGIBLE_ROUNDING * np.mean(_corners(pattern) ** 2) / 4:
        return pattern
    down, across = (np.arange(length) / (2 * length) for length in pattern.shape)
    squares, spectrum = down[:, None] ** 2 + across**2, fft.dctn(pattern, norm="ortho")
    inverse_law, finest_octave = squares ** (1 + hurst), (squares > 0.25**2) & (squares <= 0.5**2)
    level = np.mean((spectrum**2 * inverse_law)[finest_octave])
    return fft.idctn(spectrum * np.sqrt(np.maximum(1 - added / level * inverse_law, 0)), norm="ortho")


def _corners(image: Array) -> Array:
    """The finest detail. White noise has four times its variance here."""
    return np.diff(np.diff(image, axis=0), axis=1)


def _light(levels: Array, gamma: float) -> Array:
    share = levels / np.iinfo(levels.dtype).max
    return share if gamma == 1 else share**gamma


def _encoded(wanted: Array, bits: int, gamma: float) -> Shown:
    held = wanted.clip(0, 1)
    levels = np.rint((held if gamma == 1 else held ** (1 / gamma)) * (2**bits - 1)).astype(f"uint{bits}")
    light = _light(levels, gamma)
    mean = float(light.mean())
    return Shown(levels, gamma, mean, float(light.std()) / (mean or 1), np.count_nonzero(held != wanted) / held.size)


def _solved(ordered: Array, mean: float, rms: float, bits: int, gamma: float) -> tuple[float, float]:
    """The best offset and gain met on the way, since a pattern of few values moves in jumps and may have no root."""
    from scipy.optimize import brentq

    moments = _rounded_moments(ordered, gamma) if bits == 8 else _clipped_moments(ordered)
    tried: list[tuple[list[float], float, float]] = []

    def errors(offset: float, gain: float) -> tuple[float, float]:
        first, second = moments(offset, gain)
        found = first / mean - 1, np.sqrt(max(second - first**2, 0)) / (first or 1) / rms - 1
        tried.append((sorted(map(abs, found), reverse=True), offset, gain))
        return found

    def contrast_error(log_gain: float) -> float:
        gain = mean * rms * np.exp(log_gain)
        black, white = -gain * ordered[-1], 1 - gain * ordered[0]
        return errors(brentq(lambda offset: errors(offset, gain)[0], black, white, xtol=1e-6 * mean), gain)[1]

    with suppress(ValueError):  # no gain gives that contrast
        brentq(contrast_error, -3, np.log(LARGEST_GAIN), xtol=1e-5)
    return min(tried)[1:]


def _rounded_moments(ordered: Array, gamma: float) -> Callable[[float, float], tuple[float, float]]:
    """The mean light and its mean square, from how many pixels fall on each of 256 levels."""
    lights, edges = (np.arange(256) / 255) ** gamma, np.r_[-np.inf, ((np.arange(255) + 0.5) / 255) ** gamma, np.inf]

    def moments(offset: float, gain: float) -> tuple[float, float]:
        shares = np.diff(np.searchsorted(ordered, (edges - offset) / gain)) / len(ordered)
        return shares @ lights, shares @ lights**2

    return moments


def _clipped_moments(ordered: Array) -> Callable[[float, float], tuple[float, float]]:
    """The same where the levels are too fine to matter."""
    sums, squares, count = np.r_[0, ordered.cumsum()], np.r_[0, (ordered**2).cumsum()], len(ordered)

    def moments(offset: float, gain: float) -> tuple[float, float]:
        low, high = np.searchsorted(ordered, (-offset / gain, (1 - offset) / gain))
        inside, first, second = high - low, gain * (sums[high] - sums[low]), gain**2 * (squares[high] - squares[low])
        white = count - high
        total, of_squares = inside * offset + first, inside * offset**2 + 2 * offset * first + second
        return (white + total) / count, (white + of_squares) / count

    return moments
