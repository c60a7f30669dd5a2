"""From a pattern to the grey levels that give a chosen mean and contrast on a display."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.screen import Screen
from scaleinv.maths.images.tints import WEIGHTS, tinted

TOLERANCE = 0.01  # of the mean and of the contrast; a worse result is refused
CLOSE_ENOUGH = 0.0005
NEGLIGIBLE_ROUNDING = 0.002  # of the power in the finest detail
MOST_TRIALS = 60
LARGEST_GAIN = 1e4  # over the one that would do without clipping


@dataclass(frozen=True, eq=False)
class Shown:
    """Grey or RGB levels, with the mean and the RMS contrast of the luminance that they give within any aperture."""

    levels: Array
    screen: Screen
    mean: float
    rms: float
    clipped: float  # the share of the pixels that were beyond black or white
    window: Array | None = None  # how much of the pattern an aperture lets through

    @property
    def light(self) -> Array:
        """The luminance, as a share of white's."""
        return _light(self.levels, self.screen)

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


def standardised(pattern: Array, window: Array | None = None) -> Array:
    """With mean 0 and variance 1, as it is seen through any aperture."""
    centred = pattern - np.average(pattern, weights=window)
    deviation = np.sqrt(np.average(centred**2, weights=None if window is None else window**2))
    if not deviation > 0:
        raise ScaleinvError("the image is constant, so it has no contrast")
    centred /= deviation
    return centred


def displayed(
    pattern: Array, mean: float, rms: float, screen: Screen, window: Array | None = None, tint: Array | None = None
) -> Shown:
    """Offset and gain are chosen so that the mean and the contrast hold after clipping and rounding."""
    require_possible(mean, rms)
    if mean <= screen.black:
        raise ScaleinvError(f"a mean of {mean:g} is darker than this display's black, which is {screen.black:.3g}")
    unit = standardised(pattern, window)

    def error(shown: Shown) -> float:
        return max(abs(shown.mean / mean - 1), abs(shown.rms / rms - 1))

    def encoded(offset: float, gain: float) -> Shown:
        return _encoded(offset + gain * unit, screen, mean, window, tint)

    offset, gain = mean, mean * rms
    shown = latest = encoded(offset, gain)
    if error(shown) > CLOSE_ENOUGH and window is None:
        offset, gain = _solved(np.sort(unit, axis=None), mean, rms, screen)
        shown = min(shown, latest := encoded(offset, gain), key=error)
    # An aperture, or the rounding of three primaries, does not act on the values alone, so it is met by trial.
    for _ in range(0 if window is None and tint is None else MOST_TRIALS):
        if error(shown) <= CLOSE_ENOUGH or not latest.rms:
            break
        checkpoint()
        offset, gain = offset + mean - latest.mean, gain * mean * rms / (latest.mean * latest.rms)
        shown = min(shown, latest := encoded(offset, gain), key=error)
    if error(shown) > TOLERANCE:
        raise ScaleinvError(
            f"a contrast of {rms:g} cannot be reached at a mean of {mean:g} with this image in {screen.bits} bits: "
            f"the nearest found is {shown.rms:.3g} at {shown.mean:.3g}"
        )
    return shown


def with_room_for_rounding(pattern: Array, hurst: float, mean: float, rms: float, screen: Screen) -> Array:
    """A pattern whose spectrum is f^−(2+2H), less the white power that rounding will add, so that the sum is that law.

    Rounding adds a twelfth of a squared step. Where the law has less than that, nothing can make room.
    """
    from scipy import fft

    added = (screen.step(mean) * pattern.std() / (mean * rms)) ** 2 / 12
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


def _light(levels: Array, screen: Screen) -> Array:
    light = levels / np.iinfo(levels.dtype).max if screen.is_linear else screen.lights.take(levels)
    return light if light.ndim == 2 else light @ WEIGHTS


def _encoded(wanted: Array, screen: Screen, surround: float, window: Array | None, tint: Array | None) -> Shown:
    """The light is clipped, faded by the aperture w and rounded to levels, and then measured.

    With e the light less the surround's, the mean is the surround's plus m = Σe/Σw, and the variance is Σ(e − mw)²/Σw².
    """
    held = wanted.clip(screen.black, 1)
    clipped = float(np.average(held != wanted, weights=window))
    if window is not None:
        held = surround + window * (held - surround)
        tint = None if tint is None else tint * window[..., None]
    levels = screen.levels(held if tint is None else tinted(held, tint, surround, screen.black))
    light = _light(levels, screen)
    if window is None:
        mean, deviation = light.mean(), light.std()
    else:
        excess = light - light[0, 0]  # over the surround, as it was rounded
        shift = excess.sum() / window.sum()
        mean = light[0, 0] + shift
        deviation = np.sqrt(np.sum((excess - shift * window) ** 2) / np.sum(window**2))
    return Shown(levels, screen, float(mean), float(deviation / (mean or 1)), clipped, window)


def _solved(ordered: Array, mean: float, rms: float, screen: Screen) -> tuple[float, float]:
    """The best offset and gain met on the way, since a pattern of few values moves in jumps and may have no root."""
    from scipy.optimize import brentq

    moments = _rounded_moments(ordered, screen) if screen.bits == 8 else _clipped_moments(ordered, screen.black)
    tried: list[tuple[list[float], float, float]] = []

    def errors(offset: float, gain: float) -> tuple[float, float]:
        first, second = moments(offset, gain)
        contrast = np.sqrt(max(second - first**2, 0)) / (first or 1)
        found = first / mean - 1, contrast / rms - 1
        tried.append((sorted(map(abs, found), reverse=True), offset, gain))
        return found

    def contrast_error(log_gain: float) -> float:
        gain = mean * rms * np.exp(log_gain)
        black, white = -gain * ordered[-1], 1 - gain * ordered[0]
        right_offset = brentq(lambda offset: errors(offset, gain)[0], black, white, xtol=1e-6 * mean)
        return errors(right_offset, gain)[1]

    with suppress(ValueError):  # no gain gives that contrast
        brentq(contrast_error, -3, np.log(LARGEST_GAIN), xtol=1e-5)
    return min(tried)[1:]


def _rounded_moments(ordered: Array, screen: Screen) -> Callable[[float, float], tuple[float, float]]:
    """The mean light and its mean square, from how many pixels fall on each of 256 levels."""
    lights, edges = screen.lights, np.r_[-np.inf, screen.edges, np.inf]

    def moments(offset: float, gain: float) -> tuple[float, float]:
        shares = np.diff(np.searchsorted(ordered, (edges - offset) / gain)) / len(ordered)
        return shares @ lights, shares @ lights**2

    return moments


def _clipped_moments(ordered: Array, black: float) -> Callable[[float, float], tuple[float, float]]:
    """The same where the levels are too fine to matter."""
    sums, squares, count = np.r_[0, ordered.cumsum()], np.r_[0, (ordered**2).cumsum()], len(ordered)

    def moments(offset: float, gain: float) -> tuple[float, float]:
        low, high = np.searchsorted(ordered, ((black - offset) / gain, (1 - offset) / gain))
        inside, white = high - low, count - high
        # The pixels that are not clipped give the light offset + gain·value.
        first = gain * (sums[high] - sums[low])
        second = gain**2 * (squares[high] - squares[low])
        total = inside * offset + first
        of_squares = inside * offset**2 + 2 * offset * first + second
        return (white + low * black + total) / count, (white + low * black**2 + of_squares) / count

    return moments
