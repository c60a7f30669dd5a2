"""One image's statistics of α and η at every level: what the cascade makes claims about."""

from typing import Any

import numpy as np

from scaleinv.maths.arrays import Array, octave_of
from scaleinv.maths.codes import enlarged, with_parents, without_zeros
from scaleinv.maths.contrast import ROUNDING, Field
from scaleinv.maths.family import Family
from scaleinv.maths.moments import coefficients_by_scale

STEP, REACH = 0.125, 12
# The centres of the bins for log2|η|; the outermost two also take what lies beyond.
LOG_RATIOS = np.arange(-REACH, REACH + STEP, STEP)
# The same for α in units of its level's root mean square.
SPREADS = np.arange(-12, 12.1, 0.5)
DISTANCES = (1, 2, 4, 8, 16, 32)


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
    levels = list(coefficients_by_scale(field, family))
    logs = [np.log2(np.abs(without_zeros(alpha))) for alpha in levels]
    for row, alpha in enumerate(levels):
        values = alpha[:, ~np.isnan(alpha[0])]
        if not values.size:
            break
        squares = values * values
        out["mean_size"][row] = np.abs(values).mean(axis=1, dtype=np.float64)
        out["mean_square"][row] = energies = squares.mean(axis=1, dtype=np.float64)
        if (live := energies > ROUNDING**2).any():
            spreads = values[live] / np.sqrt(energies[live, None]).astype(values.dtype)
            out["log_kurtosis"][row] = np.log(np.mean(np.square(spreads * spreads), dtype=np.float64))
            out["alpha_shares"][row] = _shares(spreads, SPREADS)
        out["alpha_correlation"][row] = _correlations(logs[row])
        if row + 1 < depth:
            parents = levels[row + 1][~np.isnan(levels[row + 1])]
            out["zero_parents"][row] = np.mean(np.abs(parents) < ROUNDING) if parents.size else np.nan
            ratios = with_parents(logs[row], logs[row + 1]) - enlarged(logs[row + 1])
            out["eta_shares"][row] = [_shares(one, LOG_RATIOS) for one in ratios]
            out["eta_correlation"][row] = _correlations(ratios)
        if row + 2 < depth:
            above = enlarged(logs[row + 2])
            out["two_octave_shares"][row] = _shares(with_parents(logs[row], above) - enlarged(above), LOG_RATIOS)
    return out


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
    values = values[~np.isnan(values)]
    if not len(values):
        return centres * np.nan
    places = (values - float(centres[0])) / float(centres[1] - centres[0]) + 0.5
    return np.bincount(np.clip(places, 0, len(centres) - 1).astype(np.intp), minlength=len(centres)) / len(values)


def _correlations(values: Array) -> list[float]:
    """Between values of one orientation that lie a given number of blocks apart, down or across."""
    present = ~np.isnan(values)
    centred = np.where(present, values, 0)
    counts = np.maximum(present.sum(axis=(1, 2), keepdims=True), 1)
    centred -= (centred.sum(axis=(1, 2), keepdims=True) / counts).astype(centred.dtype) * present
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
