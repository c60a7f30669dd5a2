"""The few array operations that the method is written in."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scaleinv.cancelling import checkpoint

Array: TypeAlias = NDArray[Any]


def floor_power_of_two(value: float) -> int:
    return 1 << (max(int(value), 1).bit_length() - 1)


def octave_of(side: int) -> int:
    """log2 of a power of two."""
    return side.bit_length() - 1


def blocks(image: Array, side: int) -> Array:
    """A view of the complete blocks, indexed [block row, y, block column, x]."""
    rows, columns = image.shape[0] // side, image.shape[1] // side
    return image[: rows * side, : columns * side].reshape(rows, side, columns, side)


def halve(image: Array) -> Array:
    """The mean of each 2×2 block of the last two axes."""
    if image.ndim == 2 and image.size >= 1 << 18 and image.dtype.kind == "f" and image.flags.c_contiguous:
        from scaleinv.maths import kernels

        checkpoint()
        out = np.empty((len(image) // 2, image.shape[1] // 2), image.dtype)
        kernels.halve(image, out)
        return out
    rows, columns = image.shape[-2] // 2 * 2, image.shape[-1] // 2 * 2
    pairs = image[..., 0:rows:2, :columns] + image[..., 1:rows:2, :columns]
    return (pairs[..., 0::2] + pairs[..., 1::2]) * 0.25


def shrink(square: Array, side: int) -> Array:
    """The block mean of a power-of-two square, down to side×side."""
    while square.shape[-1] > side:
        square = halve(square)
    return square


def unit(pattern: Array) -> Array:
    """Mean 0 and mean square 1. A pattern that is flat to rounding becomes all zeros."""
    centred = pattern - pattern.mean()
    # Not BLAS, whose last digits depend on its number of threads.
    size = np.sqrt(np.einsum("i,i", centred.ravel(), centred.ravel()) / centred.size)
    centred *= 1 / size if size > 1e-12 else 0
    return centred


def haar_edge(side: int) -> Array:
    """H: +1 on the top half and −1 on the bottom."""
    edge = np.ones((side, side))
    edge[side // 2 :] = -1
    return edge


def strips(image: Array, pixels: int = 1 << 15) -> Iterator[slice]:
    """Runs of rows small enough to stay in cache, so that no temporary is image-sized. Each is a checkpoint."""
    step = max(1, pixels // image.shape[1])
    for start in range(0, image.shape[0], step):
        checkpoint()
        yield slice(start, start + step)


def energy(image: Array) -> float:
    """Σv², by rows, since one long sum in single precision would lose digits."""
    return float(np.vecdot(image, image).sum(dtype=np.float64))


def slope(x: Array, y: Array, weights: Array | float = 1.0) -> Array:
    """The least-squares slope of y against x, along the last axis."""
    return np.vecdot(y, slope_weights(x, weights))


def slope_weights(x: Array, weights: Array | float = 1.0) -> Array:
    """What each y adds to that slope."""
    x, weights = np.broadcast_arrays(x, weights)
    centred = x - (np.vecdot(weights, x) / weights.sum(axis=-1))[..., None]
    return weights * centred / np.vecdot(weights, centred**2)[..., None]


def any_within(marks: Array, side: int) -> Array:
    """Whether a square holds a mark, at every position where it fits, using one byte a pixel."""
    covered = 1
    while covered < side:
        checkpoint()
        step = min(covered, side - covered)
        marks = marks[:-step] | marks[step:]
        marks, covered = marks[:, :-step] | marks[:, step:], covered + step
    return marks


def box_sums(values: Array, height: int, width: int) -> Array:
    """The sum over a box at every position where it fits."""
    from scaleinv.maths import kernels

    sums = np.empty(
        (values.shape[0] - height + 1, values.shape[1] - width + 1), np.float32 if values.dtype == bool else np.float64
    )
    kernels.box_sums(np.ascontiguousarray(values), height, width, np.zeros(values.shape[1]), sums)
    return sums


def enlarged(parents: Array) -> Array:
    """Each value repeated under its four children."""
    return parents.repeat(2, axis=-2).repeat(2, axis=-1)
