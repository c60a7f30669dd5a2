"""Filling narrow gaps from their neighbours, so that a few lost pixels do not cost every wavelet that spans them."""

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array, any_within

WIDEST = 4
# Beyond this share of the scene, what is filled in would shape the exponents.
MOST_FILLED = 0.25


def fill_gaps(values: Array, box: tuple[slice, ...]) -> float:
    """Replace, in place, the NaN of gaps up to four pixels wide by the smoothest surface through their rims.

    Gives the share of the scene within `box` that is now filling.
    """
    from scaleinv.maths.scene.gap_loops import relax

    missing = np.isnan(values)
    if min(values.shape) <= WIDEST or not missing.any():
        return 0.0
    narrow = missing & ~_holes(missing)
    checkpoint()
    filled, lost = (int(np.count_nonzero(marks[box])) for marks in (narrow, missing))
    share = filled / max(filled + missing[box].size - lost, 1)
    if share > MOST_FILLED:
        return 0.0
    rows, columns = np.divmod(np.flatnonzero(narrow), values.shape[1])
    half_the_digits = float(np.sqrt(np.finfo(values.dtype).eps))
    relax(values, rows, columns, half_the_digits)
    return float(share)


def _holes(missing: Array) -> Array:
    """The wider gaps, with their ragged fringes and any slivers between them and the frame."""
    cores = ~any_within(~missing, WIDEST + 1)
    if not cores.any():
        return np.zeros_like(missing)
    from scipy import ndimage

    holes = any_within(np.pad(cores, WIDEST), WIDEST + 1)
    return holes if np.array_equal(holes, missing) else ndimage.binary_propagation(holes, None, missing, border_value=1)
