"""Oblong pixels made square, so that a scale is the same length in every direction."""

from dataclasses import replace

import numpy as np

from scaleinv.maths.arrays import Array, strips
from scaleinv.maths.images.contrast import Field

NEARLY_SQUARE = 1.01


def squared(field: Field) -> Field:
    """With fewer pixels along the finer axis. Its spectrum is cut, so what is left of it is unchanged."""
    from scipy import fft

    aspect = field.origin.aspect
    if max(aspect, 1 / aspect) < NEARLY_SQUARE:
        return field
    # The work is done along the rows.
    turn = np.transpose if aspect > 1 else np.asarray
    values, mask = turn(field.values), None if field.mask is None else turn(field.mask)
    length = values.shape[1]
    kept = max(round(length / max(aspect, 1 / aspect)), 1)
    fewer = np.empty((len(values), kept), values.dtype)
    for rows in strips(values, 1 << 20):
        lines = values[rows] if mask is None else _bridged(values[rows], mask[rows])
        fewer[rows] = fft.idct(fft.dct(lines, norm="forward")[:, :kept], norm="forward")
    if mask is not None:
        mask = np.logical_or.reduceat(mask, np.arange(kept) * length // kept, axis=1)
        fewer[mask] = 0
        mask = np.ascontiguousarray(turn(mask))
    origin = replace(field.origin, filled=0.0, extent=None, aspect=1.0)
    return replace(field, values=np.ascontiguousarray(turn(fewer)), mask=mask, origin=origin)


def _bridged(values: Array, mask: Array) -> Array:
    """With a straight line across each gap, since a step would ring."""
    bridged, places = values.copy(), np.arange(values.shape[1])
    for row in np.flatnonzero(mask.any(axis=1) & ~mask.all(axis=1)):
        bridged[row] = np.interp(places, places[~mask[row]], values[row, ~mask[row]])
    return bridged
