"""Thin lines on a plain ground. They are nearly all edge, so their grey levels alone do not show two values."""

import numpy as np

from scaleinv.maths.arrays import Array

LEAST_GROUND = 0.8  # of the pixels
FAINT = 0.25  # of the lines' contrast: what is fainter is ground
CLEARANCE = 5  # deviations of the ground's noise, below that
GREATEST_CORRELATION = 0.5  # between neighbours, for the ground to be noise and not a surface
WIDEST, SHORTEST = 5, 32  # pixels
MOST = 0.9


def is_line_drawing(values: Array, mask: Array | None, step: int) -> bool:
    """Whether all that stands out is long, thin and of one strength. Every `step`th pixel rules out most images."""
    if min(values.shape) < SHORTEST:
        return False
    pairs = np.stack([values[::step, :-1:step], values[::step, 1::step]]).astype(np.float64)
    unseen = False if mask is None else mask[::step, :-1:step] | mask[::step, 1::step]
    pairs = pairs[:, np.isfinite(pairs).all(axis=0) & ~np.asarray(unseen)]
    if not pairs.size:
        return False
    ground = np.median(pairs[0])
    pairs -= ground
    contrast = pairs.flat[np.abs(pairs).argmax()]
    if not contrast or not _is_plain(pairs / contrast):
        return False
    ink = (values - ground) / contrast
    return _is_lines(np.nan_to_num(ink if mask is None else np.where(mask, 0, ink)))


def _is_plain(pairs: Array) -> bool:
    """Of neighbours, on a scale from the ground at 0 to the lines at 1."""
    first, second = bare = pairs[:, (np.abs(pairs) < FAINT).all(axis=0)]
    if len(first) < LEAST_GROUND * pairs.shape[1] or pairs.min() < -FAINT or CLEARANCE * bare.std() > FAINT:
        return False
    # Medians, since the lines' faint fringes are among these pixels.
    spread, change = np.median(np.abs(first)), np.median(np.abs(first - second))
    return bool(change**2 >= 2 * (1 - GREATEST_CORRELATION) * spread**2)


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
