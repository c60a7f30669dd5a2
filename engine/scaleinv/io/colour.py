"""Conversions between colour models, on float64 planes in the stored units."""

from collections.abc import Sequence

import numpy as np

from scaleinv.io.raster import Colour

RED_WEIGHT, BLUE_WEIGHT = 0.2126, 0.0722


def rec709(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> np.ndarray:
    # Weighting the differences from green returns grey exactly; the plain weighted sum rounds.
    return green + RED_WEIGHT * (red - green) + BLUE_WEIGHT * (blue - green)


def decode_srgb(values: np.ndarray, white: float) -> np.ndarray:
    encoded = values / white
    curve = ((np.maximum(encoded, 0) + 0.055) / 1.055) ** 2.4
    return white * np.where(encoded <= 0.04045, encoded / 12.92, curve)


def cmyk_to_rgb(planes: Sequence[np.ndarray], white: float) -> list[np.ndarray]:
    *inks, black = planes
    return [(white - ink) * (white - black) / white for ink in inks]


def stored_lab(planes: Sequence[np.ndarray], white: float, encoding: Colour) -> list[np.ndarray]:
    """L*, a* and b*, from a Lab file's samples."""
    lightness, *chroma = planes
    levels = white + 1
    if encoding is Colour.CIELAB:
        chroma = [(plane + levels / 2) % levels for plane in chroma]
    return [lightness * (100 / white), *(plane * (256 / levels) - 128 for plane in chroma)]


def lab_to_rgb(planes: Sequence[np.ndarray], white: float, encoding: Colour) -> list[np.ndarray]:
    from skimage.color import lab2rgb

    return list(np.moveaxis(lab2rgb(np.dstack(stored_lab(planes, white, encoding))) * white, 2, 0))


def rgb_to_lab(planes: Sequence[np.ndarray], white: float) -> list[np.ndarray]:
    """L*, a* and b* of sRGB, under D65."""
    from skimage.color import rgb2lab

    return list(np.moveaxis(rgb2lab(np.dstack(planes) / white), 2, 0))
