"""Orthogonal filter wavelets (db3 and the like), keeping only coefficients that touch no border or mask."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array, any_within
from scaleinv.maths.images.contrast import Field


@dataclass(frozen=True, eq=False)
class Octave:
    """The details at one scale, scaled as α: orthonormal coefficients divided by the block side."""

    side: int
    details: Array  # [horizontal | vertical | diagonal, row, column]; NaN where a mask is touched
    centre: float  # of the first coefficient's support, in pixels along both axes


@cache
def filters(name: str) -> tuple[Array, Array]:
    """Low- and high-pass taps in correlation order, with gain 1/√2 so that each octave divides by 2."""
    import pywt

    if name not in pywt.wavelist(kind="discrete") or not _is_orthogonal(pywt.Wavelet(name).filter_bank[:2]):
        raise ScaleinvError(
            f"unknown wavelet {name!r}: use learnt, haar, a .npy file, "
            "or an orthogonal wavelet such as db3, sym4 or coif2"
        )
    wavelet = pywt.Wavelet(name)
    return np.array(wavelet.dec_lo[::-1]) / np.sqrt(2), np.array(wavelet.dec_hi[::-1]) / np.sqrt(2)


def _is_orthogonal(bank: tuple[list[float], list[float]]) -> bool:
    """Whether the filters and their even shifts are orthonormal. PyWavelets' flag also passes the truncated dmey."""
    low, high = bank
    products = np.array([np.correlate(a, b, "full")[1::2] for a, b in ((low, low), (high, high), (low, high))])
    products[:2, len(low) // 2 - 1] -= 1
    return bool(np.abs(products).max() < 1e-8)


def vanishing_moments(name: str) -> int:
    """A wavelet cannot measure an exponent higher than this."""
    import pywt

    return pywt.Wavelet(name).vanishing_moments_psi or len(filters(name)[0]) // 2


def decompose(field: Field, name: str) -> Iterator[Octave]:
    """From the finest scale up, on the same sampling grid as `pywt.wavedec2`."""
    low, high = (taps.astype(field.values.dtype) for taps in filters(name))
    smooth = np.ascontiguousarray(field.values)
    touched = field.mask
    side, origin, border = 1, 0, 0
    while min(smooth.shape) - border % 2 >= len(low):
        # PyWavelets would have `border` border coefficients before ours, and keeps even positions.
        skip = border % 2
        bands = _step(smooth, low, high, skip)
        if touched is not None:
            touched = any_within(touched[skip:, skip:], len(low))[::2, ::2].copy()
            np.copyto(bands[1:], np.nan, where=touched)
        origin += skip * side
        side *= 2
        border = (border + skip + len(low) - 2) // 2
        smooth = bands[0]
        yield Octave(side, bands[1:], origin + ((len(low) - 1) * (side - 1) + 1) / 2)


def _step(image: Array, low: Array, high: Array, skip: int) -> Array:
    from scaleinv.maths import kernels

    rows, columns = ((length - skip - len(low)) // 2 + 1 for length in image.shape)
    bands = np.empty((4, rows, columns), image.dtype)
    kernels.filter_bank(image, low, high, skip, skip, bands)
    return bands


def under(centre: float, side: int, shape: tuple[int, ...], finer_centre: float) -> tuple[slice, ...]:
    """The part of the next finer grid that lies under a grid of this shape."""
    start = round((centre - side / 4 - finer_centre) / (side / 2))
    return tuple(slice(start, start + 2 * length) for length in shape)
