"""How well a wavelet compresses a window: quality against coefficients kept, and against entropy."""

import warnings
from collections.abc import Callable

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
    window = (window - window.mean()) / window.std()
    levels, invert = _transform(window, wavelet)

    def snr(changed: Levels) -> float:
        if invert:
            error = float(np.var(invert(changed) - window))
        else:
            error = sum(float(np.square(changed[side] - v).sum()) for side, v in levels.items()) / window.size
        return float(-10 * np.log10(max(error, 1e-10)))

    sizes = np.concatenate([np.abs(level).ravel() for level in levels.values()])
    kept = [
        snr({side: v * (np.abs(v) >= cut) for side, v in levels.items()})
        for cut in np.quantile(sizes, 1 - SHARES).tolist()
    ]
    bits, quantised = [], []
    for step in QUANTA.tolist():
        whole = {side: np.rint(level / step) for side, level in levels.items()}
        bits.append(sum(_bits(band) for level in whole.values() for band in level) / window.size)
        quantised.append(snr({side: level * step for side, level in whole.items()}))
    return {"kept_snr": np.array(kept), "bits": np.array(bits), "quantised_snr": np.array(quantised)}


def _transform(window: Array, wavelet: Family | str) -> tuple[Levels, Callable[[Levels], Array] | None]:
    """Coefficients scaled so that equal ones carry equal energy, and the way back.

    An orthogonal wavelet needs none: by Parseval's theorem, the image's error is that of the coefficients.
    """
    if isinstance(wavelet, Family):
        levels = {side: level * side for side, level in analyse(window, wavelet.patterns(window.dtype)).items()}
        if wavelet.mother.edge_overlap > 1 - 1e-12:
            return levels, None
        return levels, lambda changed: restore({side: level / side for side, level in changed.items()}, wavelet)
    import pywt

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the coarsest levels wrap round
        _, *details = pywt.wavedec2(window, wavelet, "periodization", octave_of(len(window)))
    return {len(window) >> j: np.array(bands) for j, bands in enumerate(details)}, None


def _bits(whole_numbers: Array) -> float:
    counts = np.bincount((whole_numbers - whole_numbers.min()).astype(np.intp).ravel())
    counts = counts[counts > 0]
    return float(-counts @ np.log2(counts / counts.sum()))
