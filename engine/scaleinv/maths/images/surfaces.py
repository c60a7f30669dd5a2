"""Surfaces with a power-law spectrum, made in Fourier space and so on no grid of blocks."""

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

import numpy as np

from scaleinv.maths.arrays import Array

# Given a key and the way to compute a value, it gives the value. One that remembers lets a picture follow a slider.
Keep: TypeAlias = Callable[[Hashable, Callable[[], Any]], Any]


def afresh(key: Hashable, compute: Callable[[], Any]) -> Any:
    return compute()


def surface(side: int, seed: int, hurst: float, c2: float, stretch: float, angle: float, keep: Keep) -> Array:
    """White noise times the exponential of a log-correlated field, integrated to the spectrum f^−(2+2H).

    The product is still white, so τ₂ = 2H whatever c2 is, and τ_p = (H − c2)·p + c2·p²/2.
    """
    from scipy import fft

    whole = 2 * side

    def noise() -> Array:
        return keep(("noise", whole, seed), lambda: np.random.default_rng(seed).standard_normal((whole, whole)))

    def radial() -> Array:
        return keep(("frequencies", whole), lambda: frequencies(whole))

    def log_correlated() -> Array:
        """Its covariance is −ln(distance), whose spectrum is 1/(2πf²)."""
        white = np.random.default_rng([seed, 1]).standard_normal((whole, whole))
        return (fft.irfft2(fft.rfft2(white) / radial()) / np.sqrt(2 * np.pi)).astype(np.float32)

    if c2:
        # In single precision, which lets c2 follow a slider and is still finer than 16 bits.
        flux = np.exp((-c2) ** 0.5 * keep(("log-correlated", whole, seed), log_correlated))
        flux *= noise()
        spectrum = fft.rfft2(flux)
    else:
        spectrum = keep(("noise spectrum", whole, seed), lambda: fft.rfft2(noise()))
    return integrated(spectrum, radial() if stretch == 1 else _stretched_frequencies(whole, stretch, angle), hurst)


def integrated(spectrum: Array, frequency: Array, hurst: float) -> Array:
    """A quarter of the periodic surface, so that it does not wrap."""
    from scipy import fft

    side = len(spectrum) // 2
    gains = frequency.astype(spectrum.real.dtype, copy=False) ** (-1 - float(hurst))
    rows = fft.ifft(spectrum * gains, axis=0, overwrite_x=True)[:side]
    return fft.irfft(rows)[:, :side].astype(np.float64)


def frequencies(side: int) -> Array:
    """On the grid of a real FFT, to divide by: infinite at f = 0."""
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    frequency[0, 0] = np.inf
    return frequency


def stretch_metric(stretch: float, angle: float) -> tuple[float, float, float]:
    """(a, b, c) for which a·x² + 2b·xy + c·y² = 1 is an ellipse of area π, long at `angle`, with y down the rows."""
    cos, sin = np.cos(np.radians(angle)), -np.sin(np.radians(angle))
    a = cos**2 / stretch + sin**2 * stretch
    b = cos * sin * (1 / stretch - stretch)
    c = sin**2 / stretch + cos**2 * stretch
    return a, b, c


def _stretched_frequencies(side: int, stretch: float, angle: float) -> Array:
    """What is long in the picture is short in its spectrum."""
    a, b, c = stretch_metric(stretch, angle + 90)
    down, across = np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side)
    squares = a * across**2 + 2 * b * across * down + c * down**2
    squares[0, 0] = np.inf
    return np.sqrt(squares, out=squares)
