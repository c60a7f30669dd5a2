"""An object's outline and its skeleton, as sets of pixels for boxes to count."""

import numpy as np

from scaleinv.maths.arrays import Array


def shaped(labels: Array, mask: Array | None, shape: str | None) -> Array:
    """`labels` are 0 on the ground, and tell touching objects apart."""
    if shape == "outline":
        return (labels != 0) & beside_another(labels, mask)
    if shape == "skeleton":
        from skimage.morphology import skeletonize

        touching = beside_another(labels, labels == 0)
        return skeletonize((labels != 0) & ~touching)
    return labels != 0


def beside_another(labels: Array, mask: Array | None = None) -> Array:
    """The pixels that share a side with one of another value. The frame and masked pixels make no edge."""
    beside = np.zeros(labels.shape, bool)
    known = np.ones(labels.shape, bool) if mask is None else ~mask
    for lines, seen, marks in ((labels, known, beside), (labels.T, known.T, beside.T)):
        differ = (lines[1:] != lines[:-1]) & seen[1:] & seen[:-1]
        marks[1:] |= differ
        marks[:-1] |= differ
    return beside


def is_label_image(values: Array) -> bool:
    """Whether all but its least value lie in flat patches, where a photograph's shade into each other."""
    ground = values == values.min()
    return bool(beside_another(values, ground)[~ground].mean() < 0.25)
