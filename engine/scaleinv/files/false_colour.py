"""Turns a false-colour rendering back into the values that were drawn."""

from typing import TYPE_CHECKING

import numpy as np

from ..errors import ImageError
from .colour_curve import GREY_CHROMA, ONE_HUE_DEGREES, ROUNDING, chroma, hue_range, shape_of, spreads
from .figure_margins import clear_margins
from .luminance import gaps, luminance, strips
from .palette import palette_values
from .raster import Colour, Raster

if TYPE_CHECKING:
    from .colour_maps import Match

SAMPLE_PIXELS = 2048
FEWEST_COLOURS = 5
FEWEST_ON_A_CURVE = 24
SHORTEST_CURVE = 40
# JPEG and resizing scatter the colours. Such a curve must be longer, and this slender, to be told from a photograph.
SHORTEST_SCATTERED_CURVE, SCATTERED_SLENDERNESS = 150, 25
SHORTEST_UNKNOWN_SCATTERED_CURVE, UNKNOWN_SLENDERNESS = 350, 70
LARGEST_SCATTER = 14
WAYS_OUT = (
    "export the values themselves, or choose a channel or As recorded (--as-recorded) "
    "to measure the colours as they are"
)


def values(raster: Raster, channel: str, srgb: bool) -> tuple[np.ndarray, str]:
    """The places along a colour map and the map's name, or else the luminance and ""."""
    if channel == "luminance" and raster.colour is Colour.RGB:
        if raster.palette is not None and (table := palette_values(raster.palette)) is not None:
            return _from_indices(raster, raster.palette.indices, table), "the file's palette"
        pixels, scale = _sample(raster)
        if (match := _identify(pixels)) is not None:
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


def _identify(pixels: np.ndarray) -> "Match | None":
    _, first, counts = np.unique(np.rint(pixels) @ [65536, 256, 1], return_index=True, return_counts=True)
    distinct = pixels[first]
    colours = distinct[chroma(distinct) > GREY_CHROMA]  # Margins and lettering are grey.
    if len(colours) < FEWEST_COLOURS:
        return None
    flatness, bend, _ = spreads(colours)
    one_hue, straight = hue_range(colours) < ONE_HUE_DEGREES, bend < ROUNDING
    drawn = np.sort(counts)[-3:].sum() > 0.75 * len(pixels)
    # Blends of three inks lie in a plane.
    if (one_hue and straight) or (drawn and flatness < ROUNDING):
        return None
    shape = shape_of(colours)
    sparse = len(colours) < FEWEST_ON_A_CURVE
    if shape.length > SHORTEST_CURVE and (shape.thickness < ROUNDING or len(colours) < 70):
        certain = shape.thickness < ROUNDING and shape.length > 100 * shape.thickness and not sparse
        scatter = 0.0
    elif (
        not one_hue
        and 100 * shape.stray < shape.length
        and shape.length > max(SHORTEST_SCATTERED_CURVE, SCATTERED_SLENDERNESS * shape.thickness)
    ):
        certain = shape.length > max(SHORTEST_UNKNOWN_SCATTERED_CURVE, UNKNOWN_SLENDERNESS * shape.thickness)
        scatter = min(LARGEST_SCATTER, shape.length / 30)
    else:
        return None
    match = _known_map(colours, pixels, scatter)
    if match is None and certain and not (one_hue or straight or drawn):
        raise ImageError(f"it is a false-colour rendering whose colour map cannot be identified; {WAYS_OUT}")
    return match


def _known_map(colours: np.ndarray, pixels: np.ndarray, scatter: float) -> "Match | None":
    from .colour_maps import EXACT_ERROR, agree, matches  # Slow to import, and photographs never need it.

    found = matches(colours, max(EXACT_ERROR, scatter))
    if not found:
        return None
    best, *rivals = found
    coloured = pixels[chroma(pixels) > GREY_CHROMA]
    distance, nearest = best.colours.query(coloured)
    if np.isnan(best.places[nearest[distance < best.tolerance]]).mean() > 0.02:
        raise ImageError(
            f"it is a false-colour rendering in {best.name}, whose colours do not fix the values; {WAYS_OUT}"
        )
    for rival in rivals:
        if not agree(best.locate(coloured), rival.locate(coloured)):
            raise ImageError(f"it is a false-colour rendering that could be {best.name} or {rival.name}; {WAYS_OUT}")
    return best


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
