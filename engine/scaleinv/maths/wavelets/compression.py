"""How well a wavelet compresses a window: quality against coefficients kept, and against entropy."""

import numpy as np

from scaleinv.maths.arrays import Array, octave_of
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.inverse import restore
from scaleinv.maths.wavelets.transform import analyse

SHARES = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.4])
# Quantiser steps, in units of the window's standard deviation.
QUANTA = 2.0 ** np.arange(2, -6, -1)
Levels = dict[int, Array]


def rate_and_quality(window: Array, wavelet: Family | str) -> dict[str, Array]:
    """The SNR in dB when only the largest coefficients are kept; and the bits a pixel and SNR when all are quantised.

    The window has variance 1, so SNR = −10 log₁₀ of the mean squared error.
    """
    window = (window - window.mean()) / window.std()
    levels = _transform(window, wavelet)

    sizes = np.concatenate([np.abs(level).ravel() for level in levels.values()])
    cuts, steps = (one.astype(window.dtype)[:, None, None] for one in (np.quantile(sizes, 1 - SHARES), QUANTA))
    # Each level as [band, version, row, column].
    whole = {side: np.rint(level[:, None] / steps) for side, level in levels.items()}
    errors = {}
    for side, level in levels.items():
        values = level[:, None]
        dropped = values * (np.abs(values) < cuts)
        rounded_off = values - whole[side] * steps
        errors[side] = np.concatenate([dropped, rounded_off], axis=1)
    if isinstance(wavelet, Family) and wavelet.mother.edge_overlap < 1 - 1e-12:
        # The versions are restored at once, as the windows of one tall image.
        tall = restore({side: (e / side).reshape(len(e), -1, e.shape[-1]) for side, e in errors.items()}, wavelet)
        energies = np.square(tall).reshape(-1, window.size).sum(axis=1)
    else:  # orthogonal, so the image's error is that of the coefficients
        energies = np.sum([np.square(error).sum(axis=(0, 2, 3)) for error in errors.values()], axis=0)
    decibels = -10 * np.log10(np.maximum(energies / window.size, 1e-10), dtype=float)
    kept, quantised = np.split(decibels, [len(SHARES)])
    bits = np.sum([_bits(band) for level in whole.values() for band in level], axis=0) / window.size
    return {"kept_snr": kept, "bits": bits, "quantised_snr": quantised}


def _transform(window: Array, wavelet: Family | str) -> Levels:
    """Coefficients scaled so that equal ones carry equal energy."""
    if isinstance(wavelet, Family):
        return {side: level * side for side, level in analyse(window, wavelet.patterns(window.dtype)).items()}
    import pywt

    # A level at a time, since `wavedec2` would warn that the coarsest ones wrap round.
    smooth, levels = window, {}
    for octave in range(1, octave_of(len(window)) + 1):
        smooth, bands = pywt.dwt2(smooth, wavelet, "periodization")
        levels[2**octave] = np.array(bands)
    return dict(reversed(levels.items()))


def _bits(versions: Array) -> Array:
    """The entropy of each version's whole numbers, times how many there are."""
    values = versions.reshape(len(versions), -1).astype(np.intp)
    least, width = values.min(), np.ptp(values) + 1
    values += width * np.arange(len(values))[:, None] - least
    counts = np.bincount(values.ravel())
    seen = np.flatnonzero(counts)
    return np.bincount(seen // width, counts[seen] * np.log2(values.shape[1] / counts[seen]))
