"""Turns a false-colour rendering back into the values that were drawn."""

from typing import TYPE_CHECKING

import numpy as np

from scaleinv.io.false_colour.curve import GREY_CHROMA, chroma
from scaleinv.io.false_colour.identity import identify
from scaleinv.io.false_colour.margins import clear_margins
from scaleinv.io.false_colour.palette import palette_values
from scaleinv.io.luminance import gaps, luminance, strips
from scaleinv.io.raster import Colour, Raster

if TYPE_CHECKING:
    from scaleinv.io.false_colour.known_maps import Match

SAMPLE_PIXELS = 2048


def values(raster: Raster, channel: str, srgb: bool) -> tuple[np.ndarray, str]:
    """The places along a colour map and the map's name, or else the luminance and ""."""
    if channel == "luminance" and raster.colour is Colour.RGB:
        if raster.palette is not None and (table := palette_values(raster.palette)) is not None:
            return _from_indices(raster, raster.palette.indices, table), "the file's palette"
        pixels, scale = _sample(raster)
        if (match := identify(pixels)) is not None:
            return _from_colours(raster, scale, match), match.name
    return luminance(raster, channel, srgb), ""


def _sample(raster: Raster) -> tuple[np.ndarray, float]:
    """Some opaque pixels from 0 to 255, and the factor that put them on that scale."""
    first = raster.channels[0]
    at = np.unravel_index(np.random.default_rng(0).integers(first.size, size=SAMPLE_PIXELS), first.shape)
    pixels = np.column_stack([plane[at] for plane in raster.channels[:3]]).astype(float)
    pixels = pixels[np.isfinite(pixels).all(1) & ~gaps(raster, raster.channels, at)]
    largest = pixels.max(initial=0)
    if first.dtype.kind == "u" and first.itemsize <= 2:
        white = raster.white or np.iinfo(first.dtype).max
    else:
        white = 1 if largest < 2 else 255 if largest < 512 else 65535
    return (pixels * (255 / white)).clip(0, 255), 255 / white


def _from_indices(raster: Raster, indices: np.ndarray, table: np.ndarray) -> np.ndarray:
    result = np.empty(indices.shape, np.float32)
    for rows in strips(indices):
        result[rows] = np.where(gaps(raster, raster.channels, rows), np.nan, table[indices[rows]])
    return result


def _from_colours(raster: Raster, scale: float, match: "Match") -> np.ndarray:
    first = raster.channels[0]
    result = np.empty(first.shape, np.float32)
    coloured, white = np.empty(first.shape, bool), np.empty(first.shape, bool)
    for rows in strips(first):
        colours = np.dstack([plane[rows] for plane in raster.channels[:3]]).astype(float) * scale
        absent = gaps(raster, raster.channels, rows) | np.isnan(colours.sum(2))
        colours[absent] = 0
        listed = colours.reshape(-1, 3)
        _, distinct, back = np.unique(np.rint(257 * listed) @ [2**34, 2**17, 1], return_index=True, return_inverse=True)
        result[rows] = np.where(absent, np.nan, match.locate(listed[distinct])[back].reshape(absent.shape))
        coloured[rows] = (chroma(colours) > 2 * GREY_CHROMA) & np.isfinite(result[rows])
        white[rows] = colours.sum(2) > 750
    clear_margins(result, coloured, white)
    return result
