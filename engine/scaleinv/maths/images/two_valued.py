"""Pictures of a set: which are, and which of their two values is the set."""

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.images.line_drawings import is_line_drawing

# A drawing may have soft edges. So many pixels are near an end of the range, and so many of each end's exactly at it.
AT_AN_END, NEAR_AN_END, NEAR = 0.3, 0.93, 0.12
TWO_VALUED = "it is two-valued, so it is a set and has no surface's exponents; see Box counting"
RIM, PLAIN_RIM = 0.02, 0.95


def is_two_valued(values: Array, mask: Array | None = None) -> bool:
    """Whether nearly all of it lies at its two extremes, as a mask or a drawing does. About 40,000 pixels decide."""
    step = int(np.sqrt(values.size / 40_000)) | 1
    few = values[::step, ::step].ravel() if mask is None else values[::step, ::step][~mask[::step, ::step]]
    if not len(few := few[~np.isnan(few)].astype(np.float64)):
        return False
    low, high = few.min(), few.max()
    if low == high:  # the few have missed a thin line, or a few specks
        low, high = np.nanmin(values, initial=low), np.nanmax(values, initial=high)
        return mask is None and bool(np.all((values == low) | (values == high)))
    shares = (few - low) / (high - low)
    dark, bright = np.mean(shares < NEAR), np.mean(shares > 1 - NEAR)
    # Spots on a black ground have many more middling pixels than bright ones.
    few_between = 1 - dark - bright <= 2 * min(dark, bright)
    exact = np.mean(few == low) >= AT_AN_END * dark and np.mean(few == high) >= AT_AN_END * bright
    return bool(exact and dark + bright >= NEAR_AN_END and few_between) or is_line_drawing(values, mask, step)


def white_is_foreground(white: Array, mask: Array | None, most_white: int = 80) -> bool:
    """A plain margin is the background; or else white is, if it covers more than so many per cent."""
    scene = np.ones(white.shape, bool) if mask is None else ~mask
    rim, width = scene.copy(), max(round(RIM * min(white.shape)), 1)
    rim[width:-width, width:-width] = False
    if rim.any() and abs((share := white[rim].mean()) - 0.5) > PLAIN_RIM - 0.5:
        return bool(share < 0.5)
    # In whole per cent, so that a threshold at this limit treats every image alike.
    return bool(round(100 * white[scene].mean()) <= most_white)
