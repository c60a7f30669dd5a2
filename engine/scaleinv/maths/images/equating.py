"""Gives pictures one histogram, one ring spectrum or both, as SHINE does (Willenbockel et al. 2010).

Patterns here have mean 0 and variance 1, so the two targets agree on the total power.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.display import standardised
from scaleinv.maths.images.viewing import Band, band_gain

RINGS_PER_CYCLE = 4
SPARSE_CYCLES = 8  # under this the frequencies are so few and strong that each radius needs its own ring
MOST_ROUNDS = 40
CLOSE_ENOUGH = 0.05  # dB, RMS over the rings
EMPTY = 1e-14  # a ring with less power holds only the arithmetic's rounding, which is not raised into view


class WholeRings:
    """Rings of a real FFT, out to its corners, in cycles per shorter side.

    They are narrower than SHINE's, of one cycle, so that spectra still agree when they are binned in another way.
    """

    def __init__(self, shape: tuple[int, ...]) -> None:
        rows, columns = shape
        radius = np.hypot(np.fft.fftfreq(rows)[:, None], np.fft.rfftfreq(columns)) * min(shape)
        per_cycle = np.where(radius < SPARSE_CYCLES, 16 * RINGS_PER_CYCLE, RINGS_PER_CYCLE)
        ring = np.floor(radius * per_cycle + 1e-6) / per_cycle
        ring[0, 0] = ring[0, 1]  # where it has no weight
        cycles, self.ring = np.unique(ring, return_inverse=True)
        self.frequencies = cycles / min(shape)  # cycles per pixel
        # A column counts twice if it has a mirror image in the other half.
        self._weights = np.tile(np.where(2 * np.arange(radius.shape[1]) % columns, 2.0, 1.0), (rows, 1))
        self._weights[0, 0] = 0
        self.counts = np.bincount(self.ring.ravel(), self._weights.ravel())

    def power(self, spectrum: Array) -> Array:
        squares = (spectrum.real**2 + spectrum.imag**2) * self._weights
        return np.maximum(np.bincount(self.ring.ravel(), squares.ravel()) / self.counts, EMPTY)

    def within(self, band: Band) -> Array:
        return (self.frequencies <= 0.5) & (band_gain(self.frequencies, band) >= 0.25)


whole_rings = lru_cache(maxsize=2)(WholeRings)


def ring_power(pattern: Array) -> Array:
    from scipy import fft

    return whole_rings(pattern.shape).power(fft.rfft2(pattern, norm="ortho"))


def decibels_apart(power: Array, other: Array) -> float:
    """RMS over the rings."""
    return float(np.sqrt(np.mean((10 * np.log10(power / other)) ** 2)))


@dataclass(frozen=True, eq=False)
class Average:
    """Of a set, within any aperture: its values rank by rank, and its amplitude ring by ring."""

    values: Array
    power: Array

    @classmethod
    def of(cls, patterns: Iterable[Array], window: Array | None) -> "Average":
        """The mean of the sorted values, and the squared mean of the amplitudes by ring, each scaled to variance 1."""
        values = amplitude = np.zeros(1)
        for pattern in patterns:
            values = values + np.sort(standardised(pattern, window)[_inside(window)], axis=None)
            amplitude = amplitude + np.sqrt(ring_power(_seen(standardised(pattern, window), window)))
        counts = whole_rings(pattern.shape).counts
        energy = pattern.size if window is None else np.sum(window**2)
        return cls(standardised(values), amplitude**2 * energy / (counts @ amplitude**2))


def with_histogram(pattern: Array, values: Array, window: Array | None) -> Array:
    """Exactly those values, in the pattern's order. Equal pixels are ranked by their neighbours, and then by chance."""
    from scipy import ndimage

    chance = np.random.default_rng(0).random(pattern.shape)
    return _dealt(pattern + 1e-7 * ndimage.gaussian_filter(pattern, 2) + 1e-12 * chance, values, window)


def with_spectrum(
    pattern: Array, power: Array, values: Array | None, limits: tuple[float, float], window: Array | None, band: Band
) -> Array:
    """Each ring is scaled to that power, which keeps phases and orientations.

    Imposing the `values`, or else only clipping to the display's `limits`, spoils that, so the two are done in turn.
    """
    from scipy import fft

    rings = whole_rings(pattern.shape)
    judged, best, least = rings.within(band), pattern, np.inf
    values = None if values is None else _within(values, limits)
    pattern = standardised(pattern, window)
    spectrum = fft.rfft2(_seen(pattern, window), norm="ortho")
    own = rings.power(spectrum)
    for _ in range(MOST_ROUNDS):
        checkpoint()
        gains = np.where(own > EMPTY, np.sqrt(power / own), 0)
        change = fft.irfft2(spectrum * (gains - 1)[rings.ring], pattern.shape, norm="ortho")
        pattern = pattern + _seen(change, window)
        pattern = standardised(pattern if values is None else _dealt(pattern, values, window), window).clip(*limits)
        spectrum = fft.rfft2(_seen(standardised(pattern, window), window), norm="ortho")
        own = rings.power(spectrum)
        if (apart := decibels_apart(own[judged], power[judged])) < least:
            best, least = pattern, apart
        if apart < CLOSE_ENOUGH:
            break
    return best


def _seen(pattern: Array, window: Array | None) -> Array:
    return pattern if window is None else pattern * window


def _inside(window: Array | None) -> Array | slice:
    return np.s_[:] if window is None else window > 0


def _dealt(pattern: Array, values: Array, window: Array | None) -> Array:
    inside, dealt, result = pattern[_inside(window)], np.empty(len(values)), np.zeros(pattern.shape)
    dealt[np.argsort(inside, axis=None)] = values
    result[_inside(window)] = dealt.reshape(inside.shape)
    return result


def _within(values: Array, limits: tuple[float, float]) -> Array:
    """Clipped, and yet with mean 0 and variance 1."""
    for _ in range(MOST_ROUNDS):
        values = standardised(values.clip(*limits))
    return values
