"""Sq, Sa, the RMS slope and the height-difference function of levelled heights. NaN is a gap."""

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import jackknife_error

BLOCKS = 3  # along each side, for the jackknife; smaller ones would share their long waves
LAGS = np.unique(np.rint(2 ** np.arange(0, 13, 0.5)).astype(int))  # in pixels


def parameters(heights: Array, width: float, height: float) -> tuple[Array, Array]:
    """Sq = √⟨h²⟩, Sa = ⟨|h|⟩ and Sdq = √⟨|∇h|²⟩ (ISO 25178-2), and their standard errors.

    The gradient is from a pixel of this width and height to the next across and down, in each whole 2×2 square.
    """
    corner = heights[:-1, :-1]
    gradient = ((heights[:-1, 1:] - corner) / width) ** 2 + ((heights[1:, :-1] - corner) / height) ** 2
    gradient[np.isnan(heights[1:, 1:])] = np.nan
    checkpoint()
    means = [_block_means(one) for one in (heights**2, np.abs(heights), gradient)]
    found = [np.sqrt(means[0]), means[1], np.sqrt(means[2])]
    errors = [jackknife_error(one[1:]) if len(one) > 2 else np.nan for one in found]
    return np.array([one[0] for one in found]), np.array(errors)


def _block_means(values: Array) -> Array:
    """The mean of all, then the means with each block left out."""
    blocks = [block for band in np.array_split(values, BLOCKS) for block in np.array_split(band, BLOCKS, axis=1)]
    sums, counts = np.array([(np.nansum(block), np.isfinite(block).sum()) for block in blocks]).T
    sums, counts = (np.append(one.sum(), one.sum() - one[counts > 0]) for one in (sums, counts))
    return sums / np.where(counts > 0, counts, np.nan)


def squared_differences(heights: Array) -> Array:
    """⟨(h(x + r) − h(x))²⟩ along the rows, for each of `LAGS`; NaN beyond half their length."""
    means = np.full(len(LAGS), np.nan)
    for place, lag in enumerate(LAGS[heights.shape[1] / 2 >= LAGS]):
        checkpoint()
        steps = heights[:, lag:] - heights[:, :-lag]
        if len(steps := steps[np.isfinite(steps)]):
            means[place] = steps @ steps / len(steps)
    return means
