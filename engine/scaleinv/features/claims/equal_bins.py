"""Information from 2,048 equal bins: our guess at the paper's estimator, whose entropies reach 11 bits."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.code.information import finest_pairs
from scaleinv.maths.arrays import Array
from scaleinv.maths.coding.excess import from_replicates, left_out
from scaleinv.maths.resampling import Estimate

BINS = 2048


def equal_bin_excess(study: Study) -> Estimate:
    """The bits that η shares with its parent at the finest level, above a shuffled copy."""
    child, parent, folds = finest_pairs(study)
    ratios, parents = _bins(child / parent), _bins(parent)
    folds = np.unique(folds, return_inverse=True)[1]
    shuffled = np.random.default_rng(study.settings.seed).permutation(parents)
    real, control = (
        _entropies(other, folds) - _entropies(ratios * BINS + other, folds) for other in (parents, shuffled)
    )
    return from_replicates(real - control)


def _bins(values: Array) -> Array:
    return ((values - values.min()) / (np.ptp(values) or 1) * (BINS - 1e-3)).astype(np.int32)


def _entropies(cells: Array, folds: Array) -> Array:
    """In bits: of all the cells, and then without each fold."""
    count = int(folds.max()) + 1
    keys, sizes = np.unique(cells * count + folds.astype(np.int32), return_counts=True)
    occupied, places = np.unique(keys // count, return_inverse=True)
    by_fold = np.zeros((count, len(occupied)))
    by_fold[keys % count, places] = sizes
    counts = left_out(by_fold)
    totals = np.maximum(counts.sum(axis=1), 1)
    return np.log2(totals) - (counts * np.log2(np.maximum(counts, 1))).sum(axis=1) / totals
