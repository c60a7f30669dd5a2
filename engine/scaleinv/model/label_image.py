"""Files that mark pixels: label images and masks. Each is read once for all that it marks."""

from dataclasses import dataclass

import numpy as np

from scaleinv import io
from scaleinv.errors import ImageError
from scaleinv.io.labels import is_inverting, read_labels
from scaleinv.io.reading import read_raster
from scaleinv.maths.arrays import Array
from scaleinv.maths.scene.regions import Box
from scaleinv.memory import MEMORY

NOT_LABELS = "its values shade into each other, as in a photograph or a soft mask, so it is not a label image"
GLIMPSE = 256  # the side of the part by which a photograph is told at once


@dataclass(frozen=True, eq=False)
class LabelImage:
    values: Array
    boxes: dict[int, Box]  # of each label but 0
    coloured: bool
    shaded: float  # the share of the labels that lie mostly against other labels, as shades of grey do

    def name(self, label: int) -> str:
        return f"#{label:06x}" if self.coloured else str(label)

    def inside(self, label: int) -> Array:
        """Within its box."""
        left, top, right, bottom = self.boxes[label]
        return self.values[top:bottom, left:right] == label


def label_image(path: str, page: int = 0) -> LabelImage:
    return MEMORY.remember((LabelImage, path, io.stamp(path), page), lambda: _read(path, page))


def mask_pixels(path: str) -> Array:
    """White is analysed, and so is every label of a label image; black and transparent are not.

    Under an inverting table, what is stored counts, and not how it looks.
    """
    return MEMORY.remember((mask_pixels, path, io.stamp(path)), lambda: _read_mask(path))


def _read_mask(path: str) -> Array:
    try:
        labels = label_image(path)
        # With two values, the lighter is meant.
        if labels.shaded < 0.5 and len(labels.boxes) > 1 + bool(labels.values.all()):
            return labels.values > 0
    except ImageError:
        pass
    palette = read_raster(path, 0).palette
    stored = palette.indices if palette and is_inverting(palette) else None
    values = np.nan_to_num(io.read_samples(path, 0)) if stored is None else stored
    if values.max() <= 0:
        raise ImageError(f"it is all {'black' if stored is None else 0}, so it leaves nothing to analyse")
    # Halfway, so that a mask saved as JPEG or with soft edges still means what it shows.
    return values > values.max() / 2


def _read(path: str, page: int) -> LabelImage:
    from scipy import ndimage

    values, coloured = read_labels(path, page)
    top, left = (max(length - GLIMPSE, 0) // 2 for length in values.shape)
    if _against_others(values[top : top + GLIMPSE, left : left + GLIMPSE]).mean() > 0.8:
        raise ImageError(NOT_LABELS)
    marked = values != 0
    labels, ranks = np.unique(values[marked], return_inverse=True)
    numbered = np.zeros(values.shape, np.min_scalar_type(len(labels)))
    numbered[marked] = ranks + 1
    shares = np.bincount(ranks, _against_others(values)[marked]) / np.bincount(ranks)
    shaded = float(np.mean(shares > 0.5)) if len(labels) else 0.0
    if shaded > 0.5:
        raise ImageError(NOT_LABELS)
    boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(numbered)]
    return LabelImage(values, dict(zip(labels.tolist(), boxes, strict=True)), coloured, shaded)


def _against_others(values: Array) -> Array:
    """The labelled pixels that have another label beside them."""
    touching = np.zeros(values.shape, bool)
    for lines, marks in ((values, touching), (values.T, touching.T)):
        differ = (lines[1:] != lines[:-1]) & (lines[1:] != 0) & (lines[:-1] != 0)
        marks[1:] |= differ
        marks[:-1] |= differ
    return touching
