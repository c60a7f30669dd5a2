"""What box counting weighs in an image: one of its two colours, or its values as a density."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.mass import DENSITY, BoxSums, box_sums
from scaleinv.maths.exponents.shapes import is_label_image, shaped
from scaleinv.maths.images.contrast import Field, fourier_crop
from scaleinv.maths.images.squaring import NEARLY_SQUARE
from scaleinv.maths.images.two_valued import is_two_valued, white_is_foreground


@dataclass(frozen=True)
class Weighing:
    count: str  # "automatic", "threshold" or DENSITY
    threshold: float  # the share of the pixels that are black
    foreground: str | None
    shape: str | None = None  # "filled", "outline" or "skeleton"


def mass_of(field: Field, how: Weighing) -> tuple[Array, Array | None, str] | str:
    """The mass, 0 where masked; the mask; and its kind. Or else why there is none."""
    mask = None if field.mask is None else fourier_crop(field.mask)
    field = replace(field, values=fourier_crop(field.values), mask=mask)
    scene, two = field.values if mask is None else field.values[~mask], is_two_valued(field.values, mask)
    if not scene.size:
        return "the middle of it is all masked"
    if field.origin.silhouette_at:
        return shaped(field.values > 0, None, how.shape), None, "white"
    if how.shape and not two and how.count != "threshold":
        labels = np.where(False if mask is None else mask, scene.min(), field.values) - scene.min()
        if not is_label_image(labels):
            return "it is no mask or label image, so it has no shape; find its objects, or set a threshold"
        return _with_shape(labels, mask, "white", how.shape)
    if (how.count == DENSITY and not how.shape) or (how.count == "automatic" and not two):
        if not field.lowest >= 0:
            return "it is not two-valued, and a density cannot have negative values; set a threshold"
        light = field.to_luminance(field.values)
        lowest, highest = np.nanmin(light), np.nanmax(light)
        # The least value is known exactly, so that zeros stay zeros.
        light -= lowest
        light += field.lowest
        light /= highest
        if mask is not None:
            light[mask] = 0
        return light, mask, DENSITY
    few = scene.ravel()[:: scene.size // 100_000 | 1]
    cut = (scene.min() + scene.max()) / 2 if two else np.quantile(few, how.threshold)
    # A saturated ground may hold the quantile, and is white all the same.
    white = field.values >= cut if cut == scene.max() and how.threshold < 1 else field.values > cut
    # A threshold picks out the smaller part.
    is_white = white_is_foreground(white, mask) if two else white_is_foreground(white, mask, most_white=50)
    colour = how.foreground or ("white" if is_white else "black")
    held = (white if colour == "white" else ~white) & (True if mask is None else ~mask)
    return _with_shape(held, mask, colour, how.shape) if held.any() else f"nothing in it is {colour} at this threshold"


def _with_shape(
    labels: Array, mask: Array | None, colour: str, shape: str | None
) -> tuple[Array, Array | None, str] | str:
    held = shaped(labels, mask, shape)
    return (held, mask, colour) if held.any() else f"it has no {shape}"


def counted_boxes(field: Field, how: Weighing) -> BoxSums | str:
    if isinstance(found := mass_of(field, how), str):
        return found
    mass, mask, kind = found
    aspect = field.origin.aspect
    if (elongation := max(aspect, 1 / aspect)) > NEARLY_SQUARE:
        # Oblong pixels are merged along their short side, so that a box is square on the ground.
        axis = int(aspect < 1)
        starts = np.arange(0, mass.shape[axis], elongation).astype(int)
        widths = np.expand_dims(np.diff(starts, append=mass.shape[axis]), 1 - axis)
        mass = np.add.reduceat(mass, starts, axis, np.float64) / widths
        if kind != DENSITY:
            mass = mass > 0
        if mask is not None:
            mask = np.logical_and.reduceat(mask, starts, axis)
    return box_sums(mass, mask, kind, lone=bool(field.origin.silhouette_at))
