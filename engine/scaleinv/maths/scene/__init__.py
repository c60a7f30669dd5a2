"""Finds the pixels of a grey image that are not the scene."""

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array, strips
from scaleinv.maths.images.two_valued import is_two_valued
from scaleinv.maths.scene.bands import constant_depths, data_strip_depths, inner_box, repeated_depths, sides
from scaleinv.maths.scene.glitches import mark_glitches
from scaleinv.maths.scene.no_data import is_conventional, no_data_values
from scaleinv.maths.scene.sampling import is_textured, row_extremes
from scaleinv.maths.scene.scale_bars import scale_bars
from scaleinv.maths.scene.surround import surround

CLUTTER = ("no-data values", "a surround", "a data strip", "a scale bar", "filler lines", "scars", "spikes")
NO_DATA, SURROUND, DATA_STRIP, SCALE_BAR, FILLER, SCAR, SPIKE = range(1, len(CLUTTER) + 1)
THICKEST_FILLER = 3
SMALLEST_SIDE = 8
# A frame around a strip beside filler lines is as deep as borders nest.
MOST_LAYERS = 3


def find_clutter(luminance: Array) -> Array | None:
    """uint8, the image's shape: 0 for the scene, else 1 + the place in CLUTTER. None if it is all scene."""
    if min(luminance.shape) < SMALLEST_SIDE or is_two_valued(luminance):
        return None
    kinds = np.zeros(luminance.shape, np.uint8)
    # No-data values may be as large as the type allows, and gaps spread NaN through every difference.
    with np.errstate(all="ignore"):
        _mark_inside(*_peel_borders(luminance, kinds))
        checkpoint()
        mark_glitches(luminance, kinds, SCAR, SPIKE)
    if not kinds.max():
        return None
    if luminance.dtype.kind == "f":
        for rows in strips(luminance):
            kinds[rows][np.isnan(luminance[rows])] = 0
    return kinds if kinds.max() else None


def _peel_borders(picture: Array, kinds: Array) -> tuple[Array, Array]:
    """Marks straight bands, all four sides at once so that none comes first, and gives views of what is left."""
    for _ in range(MOST_LAYERS):
        checkpoint()
        if any(depths := constant_depths(picture)):
            found = [SURROUND if depth > THICKEST_FILLER else FILLER for depth in depths]
        elif any(depths := repeated_depths(picture, THICKEST_FILLER)):
            found = [FILLER] * 4
        else:
            depths, lettered = data_strip_depths(picture)
            found = [DATA_STRIP if has_ink else SURROUND for has_ink in lettered]
        box = inner_box(picture, depths)
        if not any(depths) or min(picture[box].shape) < SMALLEST_SIDE or not is_textured(picture[box]):
            break
        for lines, depth, kind in zip(sides(kinds), depths, found, strict=True):
            np.maximum(lines[:depth], kind, out=lines[:depth])
        picture, kinds = picture[box], kinds[box]
    return picture, kinds


def _mark_inside(picture: Array, kinds: Array) -> None:
    lows, highs = row_extremes(picture)
    checkpoint()
    values = no_data_values(picture, lows, highs)
    for value in values:
        for rows in strips(picture):
            kinds[rows][picture[rows] == value] = NO_DATA
    # Islands in a sea of −9999 are all scene, however small.
    if not (picture[0, 0] in values and all(value and is_conventional(value) for value in values)):
        np.copyto(kinds, SURROUND, where=surround(picture))
    checkpoint()
    for box in scale_bars(picture, lows, highs):
        kinds[box] = SCALE_BAR
