"""The non-linear code (Eq. 9): each coefficient relative to the level above, and the way back."""

import numpy as np

from scaleinv.maths.arrays import Array, enlarged
from scaleinv.maths.images.contrast import ROUNDING

CODES = {"ratio": "ratio η", "log": "log transfer", "divisive": "divisive normalisation"}


def with_parents(children: Array, parents: Array) -> Array:
    """The children that lie inside a complete parent block."""
    return children[..., : 2 * parents.shape[-2], : 2 * parents.shape[-1]]


def without_zeros(values: Array) -> Array:
    return np.where(np.abs(values) < ROUNDING, np.nan, values)


def pooled(parents: Array) -> Array:
    """The mean magnitude of each parent and those of its eight neighbours that exist."""

    def sums(values: Array) -> Array:
        padded = np.pad(values, [(0, 0)] * (values.ndim - 2) + [(1, 1)] * 2)
        columns = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
        return columns[..., :-2] + columns[..., 1:-1] + columns[..., 2:]

    present = ~np.isnan(parents)
    return sums(np.where(present, np.abs(parents), 0)) / np.maximum(sums(present.astype(parents.dtype)), 1)


def divisors(parents: Array, code: str) -> Array:
    """What each child is divided by; NaN where that would be zero."""
    return enlarged(without_zeros(pooled(parents) if code == "divisive" else parents))


def responses(children: Array, parents: Array, code: str) -> Array:
    """A level's code, to look at or to measure: NaN where it is undefined."""
    children = with_parents(children, parents)
    if code == "log":
        return np.log(np.abs(without_zeros(children) / divisors(parents, code)))
    return children / divisors(parents, code)


def encode(coefficients: dict[int, Array], code: str) -> dict[int, Array]:
    """The code by block side. The top level, and a child of a zero, are kept as they are.

    The log transfer is complex: its imaginary part, 0 or π, carries the sign.
    """
    top, *finer = sorted(coefficients, reverse=True)
    encoded, parents = {top: coefficients[top]}, coefficients[top]
    for side in finer:
        by = np.nan_to_num(divisors(parents, code), nan=1)
        with np.errstate(divide="ignore"):
            ratios = coefficients[side] / by
            encoded[side] = np.log(ratios + 0j) if code == "log" else ratios
        # Going on from what the decoder will have makes both agree on which parents are zero.
        parents = _restored(encoded[side], by, code)
    return encoded


def decode(encoded: dict[int, Array], code: str) -> dict[int, Array]:
    top, *finer = sorted(encoded, reverse=True)
    coefficients = {top: encoded[top]}
    for side in finer:
        coefficients[side] = _restored(
            encoded[side], np.nan_to_num(divisors(coefficients[2 * side], code), nan=1), code
        )
    return coefficients


def _restored(values: Array, by: Array, code: str) -> Array:
    return (np.exp(values).real if code == "log" else values) * by
