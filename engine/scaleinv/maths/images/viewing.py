"""What an observer is to see of a pattern: a band of frequencies, through a round aperture."""

import math

import numpy as np

from scaleinv.maths.arrays import Array

Band = tuple[float | None, float | None]  # in cycles per pixel; None leaves that end open


def subtended(size_mm: float, distance_cm: float) -> float:
    """In degrees, straight ahead: 2·atan(size / 2·distance)."""
    return math.degrees(2 * math.atan(size_mm / (20 * distance_cm)))


def aperture(shape: tuple[int, ...], softness: float) -> Array:
    """A disc as wide as the shorter side, which fades as a raised cosine over that share of its radius."""
    down, across = (np.arange(length) - (length - 1) / 2 for length in shape)
    radius = np.hypot(down[:, None], across) / (min(shape) / 2)
    return _rising((1 - radius) / softness)


def band_gain(frequency: Array, band: Band) -> Array:
    """Each end is a raised cosine one octave wide, which passes half the amplitude at its limit."""
    octaves, gain = np.log2(np.maximum(frequency, 1e-12)), np.ones(frequency.shape)
    for limit, sign in zip(band, (1, -1), strict=True):
        if limit:
            gain *= _rising(sign * (octaves - np.log2(limit)) + 0.5)
    return gain


def band_passed(pattern: Array, band: Band) -> Array:
    """It keeps its mean, and is mirrored at its borders so that they do not become edges."""
    from scipy import fft

    if not any(band):
        return pattern
    down, across = (np.arange(length) / (2 * length) for length in pattern.shape)
    gain = band_gain(np.hypot(down[:, None], across), band)
    gain[0, 0] = 1
    return fft.idctn(fft.dctn(pattern) * gain)


def _rising(share: Array) -> Array:
    return (1 - np.cos(np.pi * share.clip(0, 1))) / 2
