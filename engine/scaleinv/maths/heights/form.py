"""Taking the form off a map of heights, by least squares over the measured points. NaN is a gap."""

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array

DEGREES = {"none": 0, "plane": 1, "quadratic": 2}


def levelled(heights: Array, levelling: str) -> Array:
    """Less their mean (`none`), a `plane`, a `quadratic`, or each row's mean and one tilt along the `rows`."""
    known = np.isfinite(heights)
    centred = np.where(known, heights - np.mean(heights, where=known, dtype=np.float64), 0.0)
    form = _rows(centred, known) if levelling == "rows" else _polynomial(centred, known, DEGREES[levelling])
    return np.where(known, centred - form, np.nan)


def _polynomial(heights: Array, known: Array, degree: int) -> Array:
    """The normal equations need only sums of powers of x and y, so no matrix has a row for each pixel."""
    y, x = (np.vander(np.linspace(-1, 1, length), 2 * degree + 1, increasing=True) for length in heights.shape)
    down, across = np.array([(i, j) for i in range(degree + 1) for j in range(degree + 1 - i)]).T
    moments, sums = y.T @ known @ x, y.T @ heights @ x
    checkpoint()
    normal = moments[down[:, None] + down, across[:, None] + across]
    coefficients = np.linalg.lstsq(normal, sums[down, across], rcond=None)[0]
    return (y[:, down] * coefficients) @ x[:, across].T


def _rows(heights: Array, known: Array) -> Array:
    """Each row's mean, plus the least-squares tilt Σxh/Σx² that all share, with x from the middle of its row."""
    counts = np.maximum(known.sum(axis=1, keepdims=True), 1)
    x = np.arange(heights.shape[1]) * known
    x = (x - x.sum(axis=1, keepdims=True) / counts) * known
    tilt = np.sum(x * heights) / (np.sum(x * x) or 1)
    return heights.sum(axis=1, keepdims=True) / counts + tilt * x
