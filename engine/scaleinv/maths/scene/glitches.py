"""Scars and spikes, which a scanning instrument adds to single lines and pixels.

What tells them from twigs, wires and bright spots is that they jump from one pixel to the next, which nothing
seen through a lens or a tip does. Heights are in units of the image's roughness: see `_tilts_and_roughness`.
"""

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.scene.glitch_limits import SCAR_HEIGHT, SHORTEST, SPIKE_HEIGHT
from scaleinv.maths.scene.sampling import is_textured, quantile, spaced

# So many squares along each side give the roughness to a few per cent.
SQUARES = 40
# A smaller image has too little ground to judge by, and no exponents.
SMALLEST_SIDE = 2 * SHORTEST
# Up to so many pixels, converting costs next to nothing, and every type can share one compiled search.
CHEAP_TO_CONVERT = 1 << 19


def mark_glitches(image: Array, kinds: Array, scar: int, spike: int) -> None:
    """Gives these two numbers to pixels of `kinds` that are still 0. It must be C-contiguous."""
    # A drawing is flat nearly everywhere, and its lines and dots are its scene.
    if min(image.shape) < SMALLEST_SIDE or not is_textured(image):
        return
    # Each type and layout is compiled anew, and half precision cannot be.
    dtype = np.float32 if image.dtype.kind == "f" and image.itemsize < 4 else image.dtype.newbyteorder("=")
    image = np.require(image, np.float64 if image.size <= CHEAP_TO_CONVERT else dtype, ["C", "A"]).view()
    image.flags.writeable = False
    down, across, roughness = _tilts_and_roughness(image, kinds)
    if not 0 < roughness < np.inf:
        return
    from scaleinv.maths.scene.glitch_loops import mark_scars, mark_spikes

    (rows, columns), pixels, marks = image.shape, image.ravel(), kinds.ravel()
    mark_scars(pixels, marks, rows, columns, columns, 1, down, SCAR_HEIGHT * roughness, scar)
    mark_scars(pixels, marks, columns, rows, 1, columns, across, SCAR_HEIGHT * roughness, scar)
    mark_spikes(pixels, marks, rows, columns, down, across, SPIKE_HEIGHT * roughness, spike)


def _tilts_and_roughness(image: Array, kinds: Array) -> tuple[float, float, float]:
    """The median steps down and across, and the departure from them that a tenth exceed, in the rougher direction."""
    # All four sides of each 2×2 square are taken, so that flips and turns change nothing.
    y, x = (spaced(length - 1, SQUARES) for length in image.shape)
    places = (y[:, None] * image.shape[1] + x).ravel() + np.add.outer([0, image.shape[1]], [0, 1])[..., None]
    squares = np.where(kinds.take(places), np.nan, image.take(places).astype(float))
    steps = np.stack([squares[1] - squares[0], squares[:, 1] - squares[:, 0]]).reshape(2, -1)
    tilts = quantile(steps, 0.5)
    return float(tilts[0]), float(tilts[1]), float(quantile(np.abs(steps - tilts[:, None]), 0.9).max())
