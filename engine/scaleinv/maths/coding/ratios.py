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


def ratio_statistics(field: Field, family: Family) -> dict[str, Array]:
    """Arrays indexed [octave − 1, …] that are NaN where the image has nothing to measure."""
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
    logs, measured = [], depth
    for row, alpha in enumerate(coefficients_by_scale(field, family)):
        if count := np.count_nonzero(~np.isnan(alpha)):
            for name, value in _alpha_statistics(alpha).items():
                out[name][row] = value
        else:
            measured = min(measured, row)
        zeros = np.abs(alpha, out=alpha) < ROUNDING
        if row and count:
            out["zero_parents"][row - 1] = np.count_nonzero(zeros) / count
        alpha[zeros] = np.nan
        logs.append(np.log2(alpha, out=alpha))
    for row in range(measured):
        out["alpha_correlation"][row] = _correlations(logs[row].copy())
        if row + 1 < depth:
            out["eta_shares"][row], out["eta_correlation"][row] = _eta_statistics(logs[row], logs[row + 1])
        if row + 2 < depth:
            out["two_octave_shares"][row] = _shares(_log_ratios(logs[row], enlarged(logs[row + 2])), LOG_RATIOS)
    return out


def _alpha_statistics(alpha: Array) -> dict[str, Array]:
    present = ~np.isnan(alpha[0])
    values = [one[present] for one in alpha]
    energies = np.array([np.mean(one * one, dtype=np.float64) for one in values])
    out = {"mean_size": np.array([np.abs(one).mean(dtype=np.float64) for one in values]), "mean_square": energies}
    live = [(one, energy) for one, energy in zip(values, energies, strict=True) if energy > ROUNDING**2]
    if live:
        spreads = [np.divide(one, float(np.sqrt(energy)), out=one) for one, energy in live]
        out["log_kurtosis"] = np.log(np.mean([np.square(one * one).mean(dtype=np.float64) for one in spreads]))
        out["alpha_shares"] = np.mean([_shares(one, SPREADS) for one in spreads], axis=0)
    return out


def _eta_statistics(children: Array, parents: Array) -> tuple[list[Array], list[float]]:
    ratios = _log_ratios(children, parents)
    return [_shares(one, LOG_RATIOS) for one in ratios], _correlations(ratios)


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
    values, counts = values.ravel(), np.zeros(len(centres))
    for start in range(0, len(values), CHUNK):
        part = values[start : start + CHUNK]
        places = (part[~np.isnan(part)] - float(centres[0])) / float(centres[1] - centres[0]) + 0.5
        counts += np.bincount(np.clip(places, 0, len(centres) - 1).astype(np.intp), minlength=len(centres))
    return counts / (counts.sum() or np.nan)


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
    return float(np.einsum("rij,rij->ri", first, second).sum(dtype=np.float64))
