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
    edges = np.sort(sizes)[np.arange(1, BINS) * len(sizes) // BINS]
    # Positive floats are ordered as their bits are, so a table of the leading bits places all but those near an edge.
    keys, edge_keys = (part.view(np.int64) >> 43 for part in (sizes, edges))
    table = np.searchsorted(edge_keys, np.arange(edge_keys[0] - 1, edge_keys[-1] + 2))
    table[edge_keys - edge_keys[0] + 1] = -1
    keys -= edge_keys[0] - 1
    bins = table.take(keys, mode="clip")
    near = np.flatnonzero(bins < 0)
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
