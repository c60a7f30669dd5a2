"""The usual estimate of information, with each unit left out in turn, so that differences can be paired."""

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.coding.information import BINS
from scaleinv.maths.resampling import Estimate, jackknifed


def excess_replicates(first: Array, second: Array, shuffled: Array, images: Array, count: int) -> Array:
    """The bits of `first` with `second`, less those with its shuffled copy: of all pairs, then without each unit."""
    cells = (images * BINS + first) * BINS
    real, control = (
        _bits(left_out(np.bincount(cells + other, minlength=count * BINS**2).reshape(count, BINS, BINS)))
        for other in (second, shuffled)
    )
    return real - control


def left_out(parts: Array) -> Array:
    """The sum of all the parts, then the sum without each."""
    total = parts.sum(axis=0, keepdims=True)
    return np.concatenate([total, total - parts])


def from_replicates(replicates: Array) -> Estimate:
    """From a statistic of each row of `left_out`. It has no interval if it rests on one unit alone."""
    return jackknifed(float(replicates[0]), replicates[1:].tolist())


def _bits(tables: Array) -> Array:
    """The mutual information of each table of counts (Shannon 1948), from its cells, rows, columns and total n:

    I = (Σ n_ij log₂ n_ij − Σ n_i log₂ n_i − Σ n_j log₂ n_j + n log₂ n) / n.
    """

    def summed(counts: Array) -> Array:
        return (counts * np.log2(np.maximum(counts, 1))).reshape(len(counts), -1).sum(axis=1)

    totals = tables.sum(axis=(1, 2))
    shared = summed(tables) + summed(totals) - summed(tables.sum(axis=1)) - summed(tables.sum(axis=2))
    return shared / np.where(totals > 0, totals, np.nan)
