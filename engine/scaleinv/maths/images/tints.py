"""Colour kept apart from luminance, so that a picture's luminance can be altered and then given its colour back."""

from collections.abc import Callable

import numpy as np

from scaleinv.maths.arrays import Array

WEIGHTS = np.array([0.2126, 0.7152, 0.0722])  # of red, green and blue in luminance (Rec. 709)


def tint_of(rgb: Array) -> Array:
    """Each primary's excess over the luminance, as a share of the mean. A tint has no luminance of its own."""
    luminance = (rgb @ WEIGHTS)[..., None]
    return (rgb - luminance) / luminance.mean()


def each_primary(tint: Array, change: Callable[[Array], Array]) -> Array:
    """Changes each primary's difference from the luminance, and takes off any luminance that this brings in."""
    changed = np.dstack([change(tint[..., primary]) for primary in range(3)])
    return changed - (changed @ WEIGHTS)[..., None]


def tinted(luminance: Array, tint: Array, mean: float, black: float) -> Array:
    """Red, green and blue with exactly that luminance. A colour that the display lacks is paled until it fits."""
    red, green, blue = np.moveaxis(tint, 2, 0)
    most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    room = np.minimum((1 - luminance) / np.maximum(most, 1e-12), (luminance - black) / np.maximum(-least, 1e-12))
    return (luminance[..., None] + np.minimum(mean - black, room)[..., None] * tint).clip(black, 1)
