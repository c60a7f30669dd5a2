"""Power spectra in windows (Eq. 1), and the wavelet's spectrum (Fig. 4)."""

from functools import lru_cache

import numpy as np

from scaleinv.maths.arrays import Array, any_within, shrink
from scaleinv.maths.images.contrast import Field

BINS_PER_OCTAVE = 3
PLANE_SIDE = 128


class Rings:
    """Log-spaced rings of the half plane that a real FFT of a square gives."""

    def __init__(self, size: int) -> None:
        radius = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size)).ravel()
        self._inside = (radius > 0) & (radius <= 0.5)
        logs = np.log2(radius[self._inside])
        self._ring = np.unique(np.rint(logs * BINS_PER_OCTAVE), return_inverse=True)[1]
        # The first and last columns have no mirror image in the other half.
        self._weights = np.tile([1, *[2] * (size // 2 - 1), 1], size)[self._inside]
        self.counts = np.bincount(self._ring, self._weights)
        self.frequencies = 2 ** (np.bincount(self._ring, self._weights * logs) / self.counts)  # cycles per pixel
        # The taper blurs the lowest frequencies, and optics and aliasing shape the highest.
        self.fitted = (self.frequencies >= min(4 / size, 1 / 12)) & (self.frequencies <= 0.26)

    def mean(self, half_plane: Array) -> Array:
        return np.bincount(self._ring, self._weights * half_plane.ravel()[self._inside]) / self.counts


rings = lru_cache(maxsize=2)(Rings)


def clean_corners(field: Field, size: int) -> list[tuple[int, int]]:
    """The top left corners of windows that neither overlap nor touch a masked pixel."""
    rows, columns = field.values.shape
    if field.mask is None:
        tops, lefts = (range(length % size // 2, length - size + 1, size) for length in (rows, columns))
        return [(top, left) for top in tops for left in lefts]
    free = ~any_within(field.mask, size)
    corners = []
    for top, row in enumerate(free):
        while row.any():
            left = int(row.argmax())
            corners.append((top, left))
            free[top : top + size, max(left - size + 1, 0) : left + size] = False
    return corners


def middle_window(field: Field, size: int) -> Array | None:
    """A window that touches no masked pixel, from the middle of the image if it can be."""
    top, left = (max((start + end - size) // 2, 0) for start, end in field.extent)
    if field.mask is not None and (field.mask[top : top + size, left : left + size] == 0).sum() < size * size:
        if not (corners := clean_corners(field, size)):
            return None
        top, left = corners[len(corners) // 2]
    return field.values[top : top + size, left : left + size].copy()


def power_spectrum(field: Field, size: int) -> dict[str, Array] | None:
    """The mean over Hann-tapered windows: by ring, and as a small plane with f = 0 at its centre."""
    from scipy import fft

    corners = clean_corners(field, size)
    if not corners:
        return None
    hann = np.sin(np.pi * (np.arange(size, dtype=np.float32) + 0.5) / size) ** 2
    taper = np.outer(hann, hann)
    power, weight = np.zeros((size, size // 2 + 1)), taper.sum()
    for top, left in corners:
        window = field.values[top : top + size, left : left + size] * taper
        power += np.abs(fft.rfft2(window - taper * (window.sum() / weight))) ** 2
    power /= len(corners) * np.sum(taper**2, dtype=np.float64)
    plane = np.hstack([np.roll(power[::-1, :0:-1], 1, axis=0), power[:, :-1]])
    plane = shrink(np.fft.fftshift(plane, axes=0), PLANE_SIDE)
    return {"rings": rings(size).mean(power), "plane": plane.astype(np.float32)}


def amplitude_by_ring(psi: Array) -> Array:
    """The orientation average of |Ψ̂|, with the window as the unit square."""
    from scipy import fft

    return rings(len(psi)).mean(np.abs(fft.rfft2(psi)) / psi.size)


def amplitude_along_normal(psi: Array) -> tuple[Array, Array]:
    """Frequencies in cycles per pixel, and |Ψ̂| on the axis that crosses Ψ's edge, with the window as the unit square.

    A sharp edge has only odd harmonics k, of size 2/πk, so each is given with the energy of the even one above it.
    """
    half = len(psi) // 2
    profile = max(psi.mean(axis=1), psi.mean(axis=0), key=lambda one: abs(one[:half].sum() - one[half:].sum()))
    harmonics = np.abs(np.fft.rfft(profile))[1:] / len(psi)
    return np.arange(1, half, 2) / len(psi), np.hypot(harmonics[::2], harmonics[1::2])


def normal_slope(psi: Array) -> float:
    """The slope of log|Ψ̂| along the normal, over the rings' band. It is −1 for an edge, whose rings give −2."""
    frequencies, amplitudes = amplitude_along_normal(psi)
    band = rings(len(psi)).frequencies[rings(len(psi)).fitted]
    used = (frequencies >= band[0]) & (frequencies <= band[-1]) & (amplitudes > 1e-12)
    if used.sum() < 2:
        return np.nan
    # Each octave has the same weight, as it has among the rings.
    weights = frequencies[used] ** -0.5
    return float(np.polyfit(np.log(frequencies[used]), np.log(amplitudes[used]), 1, w=weights)[0])
