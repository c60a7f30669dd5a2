"""One scaling function from many objects that are each too small for their own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.curvature import AMPLE_VALUES, FEWEST_VALUES
from scaleinv.maths.exponents.pyramid import GAINS, NUMBERS, STEPS, independent_values
from scaleinv.maths.exponents.scaling_function import (
    CELLS,
    COEFFICIENTS,
    ORDERS,
    SCALE_COUNT,
    Measurement,
    ScalingFunction,
    jackknifed_curves,
    largest_shares,
)
from scaleinv.maths.images.contrast import ROUNDING

SQUARES = COEFFICIENTS.row(2)


def pooled(objects: Sequence[Measurement]) -> list[Measurement]:
    """Each with the scaling function of them all, in their image's own grey levels.

    From one scale to the next, ln⟨Lᵖ⟩ gains ln(Σ n′m′ / Σ n′m), where an object's mean Lᵖ is m at the finer scale and
    m′, over n′ samples, at the coarser. So objects that drop out on the way leave no step, however bright they are.
    """
    parts = [one.part for one in objects if one.part]
    gains = np.array([part.gain for part in parts])
    gains /= gains.max()
    sums = np.array([part.sums for part in parts]) * gains[:, None, None] ** ORDERS
    finer = np.zeros_like(sums)
    finer[:, 1:] = sums[:, :-1] * sums[:, 1:, :1] / np.maximum(sums[:, :-1, :1], 1)
    # Dealt out in order of size, so that every fold has some of the few that reach furthest.
    ranked = np.stack([sums, finer], axis=1)[np.argsort(-sums[:, 0, 0], kind="stable")]
    folds = min(len(parts), CELLS**2)
    curves, errors = jackknifed_curves(np.array([ranked[k::folds].sum(axis=0) for k in range(folds)]), _chained)
    errors = np.pad(errors, ((0, CELLS**2 - folds), (0, 0), (0, 0)))

    totals = sums.sum(axis=0)
    counts = independent_values(totals[:, 0] * STEPS**2)
    curves[:, counts < FEWEST_VALUES] = np.nan
    curves += np.outer(COEFFICIENTS.by_variance, 1 / np.maximum(counts, 1))
    largest = np.max([part.largest * gain for part, gain in zip(parts, gains, strict=True)], axis=0)
    shares = np.minimum(largest_shares(largest, totals) * 2 * GAINS.astype(np.float32), 1)
    blocks = np.clip(np.count_nonzero(sums[:, :, 0], axis=0), 1, folds)
    ample, peaks = int(NUMBERS[counts >= AMPLE_VALUES].max(initial=0)), np.log(np.maximum(largest, ROUNDING))
    function = ScalingFunction(curves, errors, counts, blocks, ample, shares, peaks, np.zeros(SCALE_COUNT))

    weights = sums[:, :, 0] * gains[:, None] ** 2
    roundings = np.array([np.zeros(SCALE_COUNT) if one.rounding is None else one.rounding for one in objects])
    rounded_shares = (weights * roundings).sum(axis=0) / np.maximum(totals[:, SQUARES], 1e-300)
    rounding = rounded_shares * np.nan_to_num(np.exp(curves[SQUARES]))
    deviation = float(np.sqrt(weights[:, 0] @ np.square([one.deviation for one in objects]) / totals[0, 0]))
    functions = {COEFFICIENTS.name: function}
    return [
        replace(one, functions=functions, deviation=deviation, rounding=rounding, pooled_with=len(objects))
        for one in objects
    ]


def _chained(sums: Array) -> Array:
    """ln⟨Lᵖ⟩ as [..., order, scale], from [..., Σ n′m′ | Σ n′m, scale, order]."""
    own, finer = np.moveaxis(sums, -3, 0)
    steps = np.log(own / finer)
    steps[..., 0, :] = np.log(own[..., 0, :] / own[..., 0, :1])
    return np.cumsum(steps, axis=-2).swapaxes(-1, -2)
