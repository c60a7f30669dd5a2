"""Cheap looks at a large image, which flips and quarter turns do not change."""

from functools import lru_cache

import numpy as np

from scaleinv.maths.arrays import Array, strips

# With fewer levels, or with less of it varying from pixel to pixel, an image is a drawing.
FEWEST_LEVELS = 6
LEAST_TEXTURE = 0.15


@lru_cache(maxsize=64)
def spaced(length: int, count: int) -> Array:
    """About `count` indices, which are the same from either end."""
    half = np.linspace(0, (length - 1) // 2, count // 2 + 1).astype(int)
    return np.union1d(half, length - 1 - half)


def sample(image: Array, count: int = 48) -> Array:
    return image[spaced(image.shape[0], count)[:, None], spaced(image.shape[1], count)].astype(float)


def quantile(values: Array, share: float) -> Array:
    """Along the last axis, without NaN. Much quicker than NumPy's on small arrays."""
    ordered = np.sort(values)
    last = np.maximum((ordered == ordered).sum(-1) - 1, 0)
    below, above = np.floor(share * last).astype(int), np.ceil(share * last).astype(int)
    flat, starts = ordered.ravel(), np.arange(0, ordered.size, ordered.shape[-1]).reshape(np.shape(last))
    return flat[starts + below] / 2 + flat[starts + above] / 2


def median(values: Array) -> float:
    return float(quantile(values.ravel(), 0.5)) if values.size else np.nan


def is_textured(image: Array, rows: Array | None = None, columns: Array | None = None) -> bool:
    """Whether it is a recording around these points, and not flat areas, a ramp or stripes."""
    if rows is None or columns is None:
        rows, columns = spaced(image.shape[0], 32)[:, None], spaced(image.shape[1], 32)
    y, x = rows.clip(1, image.shape[0] - 2), columns.clip(1, image.shape[1] - 2)
    centre = image[y, x].astype(float)
    down = np.abs(centre - image[y - 1, x] + (centre - image[y + 1, x]))
    across = np.abs(centre - image[y, x - 1] + (centre - image[y, x + 1]))
    known = np.isfinite(down + across)
    levels = np.unique(centre[known])
    if len(levels) < FEWEST_LEVELS:
        return False
    rounding = 1e-6 * (levels[-3] - levels[2])
    return bool((np.minimum(down, across)[known] > rounding).mean() >= LEAST_TEXTURE)


def row_extremes(image: Array) -> tuple[Array, Array]:
    """The least and greatest of each row, so that later searches can skip most rows."""
    parts = [(np.fmin.reduce(image[rows], 1), np.fmax.reduce(image[rows], 1)) for rows in strips(image, 1 << 17)]
    lows, highs = zip(*parts, strict=True)
    return np.concatenate(lows), np.concatenate(highs)
