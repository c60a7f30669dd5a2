"""Mutual information between two samples, in bits."""

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.images.contrast import ROUNDING

BINS = 32
EQUAL_WIDTH_BINS = 2048
# With fewer pairs than cells, the estimate is all bias.
FEWEST_PAIRS = BINS * BINS


def rank_bins(values: Array, rng: np.random.Generator) -> Array:
    """Equal-probability bins of the magnitudes. A little noise breaks ties, also those blurred by rounding."""
    sizes = np.abs(values, dtype=np.float64) + rng.random(len(values)) * ROUNDING
    # Positive floats are ordered as their bits are. So counting their leading bits places all but those that share
    # them with an edge, and only those need sorting.
    keys = sizes.view(np.int64) >> 45
    keys -= keys.min()
    counts, edge_ranks = np.bincount(keys), np.arange(1, BINS) * len(sizes) // BINS
    edges_by_key = np.bincount(np.searchsorted(np.cumsum(counts), edge_ranks, side="right"), minlength=len(counts))
    bins = np.where(edges_by_key, -1, np.cumsum(edges_by_key))[keys]
    near = np.flatnonzero(bins < 0)
    placed_below = np.repeat(np.cumsum(np.where(edges_by_key, 0, counts)), edges_by_key)
    edges = np.sort(sizes[near])[edge_ranks - placed_below]
    bins[near] = np.searchsorted(edges, sizes[near], side="right")
    return bins


def bits(counts: Array) -> float:
    """The mutual information of a table of counts."""
    return _entropy(counts.sum(axis=0)) + _entropy(counts.sum(axis=1)) - _entropy(counts)


def shared_bits(first: Array, second: Array) -> float:
    """Between two arrays of `rank_bins`."""
    return bits(np.bincount(first * BINS + second, minlength=BINS * BINS).reshape(BINS, BINS))


def equal_width_bits(first: Array, second: Array) -> float:
    """With 2,048 equal bins on the signed values, which put most of a heavy-tailed variable in one bin."""
    a, b = (
        ((values - values.min()) / (np.ptp(values) or 1) * (EQUAL_WIDTH_BINS - 1e-3)).astype(np.int32)
        for values in (first, second)
    )
    joint = np.unique(a * EQUAL_WIDTH_BINS + b, return_counts=True)[1]
    return _entropy(np.bincount(a)) + _entropy(np.bincount(b)) - _entropy(joint)


def _entropy(counts: Array) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log2(shares))
