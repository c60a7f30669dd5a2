"""Decides whether a sample of pixels is a false-colour rendering, and in which colour map."""

from typing import TYPE_CHECKING

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.false_colour.curve import (
    COLOUR_ROUNDING,
    GREY_CHROMA,
    ONE_HUE_DEGREES,
    Shape,
    chroma,
    hue_range,
    shape_of,
    spreads,
)

if TYPE_CHECKING:
    from scaleinv.io.false_colour.known_maps import Match

FEWEST_COLOURS = 7  # A chart in the six primaries and secondaries lies on several rainbows.
FEWEST_ON_A_CURVE = 24
VIVID_CHROMA = 100
LARGEST_SCATTER = 20
LARGEST_READABLE_SCATTER = 7
WAYS_OUT = (
    "export the values themselves, or choose a channel or As recorded (--as-recorded) "
    "to measure the colours as they are"
)


def identify(pixels: np.ndarray) -> "Match | None":
    """None for an ordinary picture, and an ImageError for a rendering that cannot be undone."""
    _, first, counts = np.unique(np.rint(pixels) @ [65536, 256, 1], return_index=True, return_counts=True)
    # Margins and lettering are grey.
    colours, coloured = (some[chroma(some) > GREY_CHROMA] for some in (pixels[first], pixels))
    if len(colours) < FEWEST_COLOURS:
        return None
    (flatness, bend, _), hues = spreads(colours), hue_range(colours)
    straight, drawn = bend < COLOUR_ROUNDING, np.sort(counts)[-3:].sum() > 0.75 * len(pixels)
    # Shades of one colour lie on a line, and blends of three inks in a plane.
    if (straight and hues < ONE_HUE_DEGREES) or (drawn and flatness < COLOUR_ROUNDING):
        return None
    if len(colours) < FEWEST_ON_A_CURVE:
        scatter, certain = 0.0, False
    else:
        shape, strength = shape_of(colours, coloured), float(np.median(chroma(colours)))
        scatter, certain = _allowed_scatter(shape, pixels, strength), _is_surely_a_map(shape, pixels, strength)
        thin = shape.thickness < COLOUR_ROUNDING and shape.length > 60
        stepped = len(colours) <= 64 and strength > VIVID_CHROMA / 2  # too few to trace a winding curve
        if not (scatter or certain or thin or stepped):
            return None

    from scaleinv.io.false_colour.known_maps import matches  # Slow to import, and photographs do not come this far.

    found = matches(colours, scatter)
    fault = _fault(found, coloured)
    if not fault:
        return found[0]
    # Along a straight line, luminance is as good as the values.
    if (found or certain) and not (straight or drawn):
        raise ImageError(f"it is a false-colour rendering {fault}; {WAYS_OUT}")
    return None


def _allowed_scatter(shape: Shape, pixels: np.ndarray, strength: float) -> float:
    """How far JPEG or resizing may have moved the colours off a map; 0 where a photograph could pass for that."""
    hues, has_shadows = hue_range(pixels), np.mean(pixels.sum(1) < 100) > 0.05
    diverging = hues > 120 and shape.length > 400 and strength > 30 and not has_shadows
    slender = shape.length > (20 if strength > VIVID_CHROMA else 25 if diverging else 45) * shape.stray
    sharp = shape.length > 250 * shape.thickness
    if hues < 40 or shape.length < 150 or shape.widest_gap > 0.2 or not (slender or sharp):
        return 0
    return min(LARGEST_SCATTER, shape.length / 25, strength / 3, 1 + 3 * shape.thickness)


def _is_surely_a_map(shape: Shape, pixels: np.ndarray, strength: float) -> bool:
    """Whether no photograph, tint or drawing has such colours, even if no known map does."""
    hues = hue_range(pixels)
    # A tinted picture may hold a patch of a second tint.
    if (hues < 90 and hue_range(pixels, trim=0.2) < 10) or hues < ONE_HUE_DEGREES or shape.widest_gap > 0.15:
        return False
    exact = shape.thickness < COLOUR_ROUNDING and shape.length > max(100, 15 * shape.stray)
    rainbow = hues > 140 and strength > VIVID_CHROMA and shape.length > max(400, 30 * shape.stray)
    return exact or rainbow or shape.length > max(300, 120 * shape.stray)


def _fault(found: "list[Match]", pixels: np.ndarray) -> str:
    if not found:
        return "whose colour map cannot be identified"
    best, *rivals = found
    if best.error > LARGEST_READABLE_SCATTER:
        return "whose colours have been spoilt by compression or resizing"
    if best.ambiguous_share(pixels) > 0.02:
        return f"in {best.name}, whose colours do not fix the values"
    rival = next((rival for rival in rivals if not best.agrees_with(rival, pixels)), None)
    return "" if rival is None else f"that could be {best.name} or {rival.name}, which give different values"
