"""One image's statistics of α and η at every level: what the cascade makes claims about."""

from typing import Any

import numpy as np

from scaleinv.maths.arrays import Array, enlarged, octave_of
from scaleinv.maths.coding.by_parent import with_parents
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.wavelets.coefficients import coefficients_by_scale
from scaleinv.maths.wavelets.family import Family

STEP, REACH = 0.125, 12
# The centres of the bins for log2|η|; the outermost two also take what lies beyond.
LOG_RATIOS = np.arange(-REACH, REACH + STEP, STEP)
# The same for α in units of its level's root mean square.
SPREADS = np.arange(-12, 12.1, 0.5)
DISTANCES = (1, 2, 4, 8, 16, 32)
CHUNK = 1 << 16


def central_rows(depth: int) -> slice:
    """The three levels that summary figures use: sides 4, 8 and 16, past the blur and rich in data."""
    first = min(1, depth - 4)
    return slice(first, first + 3)


def ratio_statistics(field: Field, family: Family) -> dict[str, Array]:
    """Arrays indexed [octave − 1, …] that are NaN where the image has nothing to measure.

    The correlations and the two-octave shares cost the most, and are taken only at the first central row.
    """
    depth, n = octave_of(family.mother.size), family.orientations + family.corner
    shapes = {
        "mean_size": (n,),
        "mean_square": (n,),
        "log_kurtosis": (),
        "alpha_shares": SPREADS.shape,
        "eta_shares": (n, len(LOG_RATIOS)),
        "two_octave_shares": LOG_RATIOS.shape,
        "zero_parents": (),
        "alpha_correlation": (len(DISTANCES),),
        "eta_correlation": (len(DISTANCES),),
    }
    out = {name: np.full((depth, *shape), np.nan, np.float32) for name, shape in shapes.items()}
    # Each level is overwritten by its logarithm, and no temporary outlives its use: an image may fill the memory.
    logs, measured, central = [], depth, central_rows(depth).start
    for row, alpha in enumerate(coefficients_by_scale(field, family)):
        if count := np.count_nonzero(~np.isnan(alpha)):
            for name, value in _alpha_statistics(alpha, row >= central).items():
                out[name][row] = value
        else:
            measured = min(measured, row)
        zeros = np.abs(alpha, out=alpha) < ROUNDING
        if row and count:
            out["zero_parents"][row - 1] = np.count_nonzero(zeros) / count
        alpha[zeros] = np.nan
        logs.append(np.log2(alpha, out=alpha))
    for row in range(min(measured, depth - 1)):
        out["eta_shares"][row] = [_shares(one, LOG_RATIOS) for one in _log_ratios(logs[row], logs[row + 1])]
        if row == central:
            out["alpha_correlation"][row] = _correlations(logs[row].copy())
            out["eta_correlation"][row] = _correlations(_log_ratios(logs[row], logs[row + 1]))
            out["two_octave_shares"][row] = _shares(_log_ratios(logs[row], enlarged(logs[row + 2])), LOG_RATIOS)
    return out


def log_kurtoses(field: Field, family: Family) -> dict[str, Array]:
    """As in `ratio_statistics`, for the central rows alone."""
    levels = list(coefficients_by_scale(field, family))[central_rows(octave_of(family.mother.size))]
    found = [{} if np.isnan(alpha).all() else _alpha_statistics(alpha, False) for alpha in levels]
    return {"log_kurtosis": np.array([one.get("log_kurtosis", np.nan) for one in found])}


def _alpha_statistics(alpha: Array, shares: bool) -> dict[str, Array]:
    present = ~np.isnan(alpha[0])
    values = [one.flatten() if present.all() else one[present] for one in alpha]
    energies = np.array([np.mean(one * one, dtype=np.float64) for one in values])
    out = {"mean_size": np.array([np.abs(one).mean(dtype=np.float64) for one in values]), "mean_square": energies}
    live = [(one, energy) for one, energy in zip(values, energies, strict=True) if energy > ROUNDING**2]
    if live:
        spreads = [np.divide(one, float(np.sqrt(energy)), out=one) for one, energy in live]
        out["log_kurtosis"] = np.log(np.mean([np.square(one * one).mean(dtype=np.float64) for one in spreads]))
        if shares:
            out["alpha_shares"] = np.mean([_shares(one, SPREADS) for one in spreads], axis=0)
    return out


def _log_ratios(children: Array, parents: Array) -> Array:
    above = enlarged(parents)
    return np.subtract(with_parents(children, parents), above, out=above)


def product_shares(first: Array, second: Array) -> Array:
    """The distribution of the product of two independent ratios, on the same bins."""
    wide, margin = np.convolve(first, second), len(LOG_RATIOS) // 2
    shares = wide[margin:-margin].copy()
    shares[[0, -1]] += wide[:margin].sum(), wide[-margin:].sum()
    return shares


def distance(first: Array, second: Array) -> float:
    """Kolmogorov's distance: the largest gap between two cumulative distributions."""
    return float(np.abs(np.cumsum(first - second, axis=-1)).max())


def _shares(values: Array, centres: Array) -> Array:
    """A histogram that sums to 1, on evenly spaced centres. Its two ends take all that lies beyond them."""
    values, counts = values.ravel(), np.zeros(len(centres) + 1)
    for start in range(0, len(values), CHUNK):
        places = (values[start : start + CHUNK] - float(centres[0])) / float(centres[1] - centres[0]) + 0.5
        # NaN passes the clip, and then falls into a last bin that is dropped.
        np.fmin(np.clip(places, 0, len(centres) - 1, out=places), len(centres), out=places)
        counts += np.bincount(places.astype(np.intp), minlength=len(counts))
    return counts[:-1] / (counts[:-1].sum() or np.nan)


def _correlations(values: Array) -> list[float]:
    """Between values of one orientation that lie a given number of blocks apart, down or across.

    `values` is overwritten.
    """
    present = ~np.isnan(values)
    centred = values
    centred[~present] = 0
    counts = np.maximum(present.sum(axis=(1, 2), keepdims=True), 1)
    means = (centred.sum(axis=(1, 2), keepdims=True) / counts).astype(centred.dtype)
    np.subtract(centred, means, out=centred, where=present)
    variance = _dot(centred, centred) / counts.sum()
    correlations = []
    for step in DISTANCES:
        shifts: list[Any] = [(np.s_[:, step:], np.s_[:, :-step]), (np.s_[..., step:], np.s_[..., :-step])]
        pairs = sum(np.count_nonzero(present[a] & present[b]) for a, b in shifts)
        total = sum(_dot(centred[a], centred[b]) for a, b in shifts)
        correlations.append(total / pairs / variance if pairs and variance > 1e-8 else np.nan)
    return correlations


def _dot(first: Array, second: Array) -> float:
    return float(np.vecdot(first, second).sum(dtype=np.float64))
