"""Thin lines on a plain ground. They are nearly all edge, so their grey levels alone do not show two values."""

import numpy as np

from scaleinv.maths.arrays import Array

LEAST_GROUND = 0.8  # of the pixels
FAINT = 0.25  # of the lines' contrast: what is fainter is ground
CLEARANCE = 5  # deviations of the ground's noise, below that
GREATEST_CORRELATION = 0.5  # between neighbours, for the ground to be noise and not a surface
WIDEST, SHORTEST = 5, 32  # pixels
MOST = 0.9
SPARSER = 5  # some 1,600 pairs rule out a photograph


def is_line_drawing(values: Array, mask: Array | None, step: int) -> bool:
    """Whether all that stands out is long, thin and of one strength. Every `step`th pixel rules out most images."""
    if min(values.shape) < SHORTEST or not _is_noise(_neighbours(values, mask, SPARSER * step)):
        return False
    pairs = _neighbours(values, mask, step)
    ground = np.median(pairs[0])
    pairs -= ground
    contrast = pairs.flat[np.abs(pairs).argmax()]
    if not contrast or not _is_plain(pairs / contrast):
        return False
    ink = (values - ground) / contrast
    return _is_lines(np.nan_to_num(ink if mask is None else np.where(mask, 0, ink)))


def _neighbours(values: Array, mask: Array | None, step: int) -> Array:
    pairs = np.stack([values[::step, :-1:step], values[::step, 1::step]]).astype(np.float64)
    unseen = False if mask is None else mask[::step, :-1:step] | mask[::step, 1::step]
    return pairs[:, np.isfinite(pairs).all(axis=0) & ~np.asarray(unseen)]


def _is_noise(pairs: Array) -> bool:
    """Whether the ground is noise, and not a surface. Medians, since the lines are among these pixels."""
    first, second = pairs
    if not len(first):
        return False
    spread, change = np.median(np.abs(first - np.median(first))), np.median(np.abs(first - second))
    return bool(change >= np.sqrt(2 * (1 - GREATEST_CORRELATION)) * spread)


def _is_plain(pairs: Array) -> bool:
    """Of neighbours, on a scale from the ground at 0 to the lines at 1."""
    bare = pairs[:, (np.abs(pairs) < FAINT).all(axis=0)]
    return bool(bare.size >= LEAST_GROUND * pairs.size and pairs.min() >= -FAINT and CLEARANCE * bare.std() <= FAINT)


def _is_lines(ink: Array) -> bool:
    from scipy import ndimage

    marked = ink > FAINT
    pieces, _ = ndimage.label(marked, np.ones((3, 3)))
    lengths = np.array([0, *(max(y.stop - y.start, x.stop - x.start) for y, x in ndimage.find_objects(pieces))])
    if np.mean(lengths[pieces[marked]] >= SHORTEST) < MOST:
        return False
    strong = ink > ink.max() / 2
    thin = np.mean(~ndimage.minimum_filter(strong, WIDEST)[strong]) >= MOST
    return bool(thin and np.mean(ndimage.maximum_filter(strong, WIDEST)[marked]) >= MOST)
