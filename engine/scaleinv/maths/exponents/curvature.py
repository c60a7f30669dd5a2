"""The default estimator's scaling functions: the moments and the leaders of L = σ²‖∇∇(G_σ ∗ I)‖.

The Hessian's norm, √(I_xx² + I_yy² + 2I_xy²), is the same in every direction and blind to tilt (Lindeberg 1998).
"""

from dataclasses import replace

import numpy as np

from scaleinv.maths.arrays import Array, any_within, energy
from scaleinv.maths.exponents import pyramid
from scaleinv.maths.exponents.corner_leaders import Cells, CornerLeaders
from scaleinv.maths.exponents.levelling import Tiles, without_bow
from scaleinv.maths.exponents.pyramid import GAINS, NUMBERS, SIGMAS, STEPS, Layer
from scaleinv.maths.exponents.rounding import rounding_energies
from scaleinv.maths.exponents.scaling_function import (
    CELLS,
    COEFFICIENTS,
    LEADERS,
    ORDERS,
    SCALE_COUNT,
    Measurement,
    PoolPart,
    ScalingFunction,
    jackknifed_curves,
    largest_shares,
    leader_curves,
    moment_curves,
)
from scaleinv.maths.images.contrast import ROUNDING, Field, rounding_step
from scaleinv.maths.images.squaring import squared
from scaleinv.maths.images.two_valued import TWO_VALUED, is_two_valued

# Blur carries what lies beyond an outline, such as a cell's dark ground, about this many pixels in.
RIM = 3
# In independent values: a scale needs the first to exist, and the second to be fitted by default.
FEWEST_VALUES, AMPLE_VALUES = 3, 12
# The third scale of the default band, 15 pixels. An object that lacks it is too small for its own exponents.
OWN_LAYER = 4


def measure(field: Field, level_lines: bool, norm: float) -> Measurement:
    """Cut the rim, level, smooth, take L and average: the steps of The scale space in docs/exponents.md."""
    if is_two_valued(field.values, field.mask):
        return Measurement({}, field.origin, TWO_VALUED)
    step, square = rounding_step(field), squared(field)
    if (inner := without_rim(square)) is None:
        return Measurement({}, field.origin)
    tiles = Tiles(inner, level_lines)
    moments, largest = np.zeros((CELLS**2, SCALE_COUNT, len(ORDERS))), np.zeros(SCALE_COUNT)
    leaders, roughness, lines_per_pixel = CornerLeaders(tiles.shape, norm), 0.0, []
    for tile in tiles:
        lines_per_pixel.append(np.sum(np.divide(tile.offsets, tile.values.shape[::-1])))
        roughness = max(roughness, np.sqrt(energy(tile.levelled) / tile.area))
        cells, lattices = Cells(tiles.shape, tile.corner), []
        room = np.empty(tile.values.size, np.float32)
        for layer in pyramid.layers(tile.levelled, tile.mask):
            sizes = layer.curvatures(room)
            _add_moments(moments, largest, layer, sizes, cells)
            lattices.append(leaders.lattice(layer, sizes))
        leaders.add([one for one in lattices if one], tile.values, cells)
    if roughness < ROUNDING:
        problem = "nothing is left once its tilt and bow are taken off, so there is no power law"
        return Measurement({}, field.origin, problem)

    occupied, deviation = np.flatnonzero(moments.any(axis=(1, 2))), field.deviation
    coefficients = _coefficients(moments[occupied], largest, leaders.counts >= 4)
    coefficients = _with_line_means(coefficients, float(np.mean(lines_per_pixel)))
    is_small = coefficients.counts[OWN_LAYER] < FEWEST_VALUES
    return Measurement(
        {COEFFICIENTS.name: coefficients, LEADERS.name: _leaders(leaders, occupied, coefficients)},
        field.origin,
        line_offsets=any(lines_per_pixel),
        deviation=deviation,
        grey_step=step / deviation,
        rounding=rounding_energies(field.values, field.mask, step) if step and square is field else None,
        local_variance=leaders.local_variance,
        part=_pool_part(inner, field.gain) if is_small else None,
    )


def _pool_part(field: Field, gain: float) -> PoolPart | None:
    """Only the tilt is taken off: across so few pixels, a bow is most of the coarsest scale."""
    from scaleinv.maths.exponents import loops

    sums, largest = np.zeros((SCALE_COUNT, 1, len(ORDERS))), np.zeros(SCALE_COUNT)
    room = np.empty(field.values.size, np.float32)
    for layer in pyramid.layers(without_bow(field.values, field.mask, degree=1), field.mask):
        largest[layer.number] = loops.power_sums(layer.curvatures(room), [np.s_[:, :]], sums[layer.number])
    return PoolPart(sums[:, 0], largest, gain) if sums.any() else None


def without_rim(field: Field) -> Field | None:
    """None if that leaves nothing."""
    if min(field.values.shape) <= 4 * RIM:
        return None
    mask = None if field.mask is None else any_within(field.mask, 2 * RIM + 1)
    return None if mask is not None and mask.all() else Field(field.values[RIM:-RIM, RIM:-RIM], mask)


def _add_moments(moments: Array, largest: Array, layer: Layer, sizes: Array, cells: Cells) -> None:
    from scaleinv.maths.exponents import loops

    number, margin = layer.number, layer.margin
    step = int(STEPS[number])
    down, across = (range(step * margin, step * (length - margin), step) for length in layer.smooth.shape)
    boxes = (box for _, box in cells.boxes(down, across))
    largest[number] = max(largest[number], loops.power_sums(sizes, boxes, moments[:, number]))


def _coefficients(moments: Array, largest: Array, has_leaders: Array) -> ScalingFunction:
    """ln⟨L^p⟩ + p²/2n at each scale, which has n independent values, from the sums of L^p as [block, scale, order]."""
    totals = moments.sum(axis=0)
    counts = pyramid.independent_values(totals[:, 0] * STEPS**2)
    curves, errors = jackknifed_curves(moments, moment_curves)
    curves[:, counts < FEWEST_VALUES] = np.nan
    # The logarithm of a mean of few values reads low, by half its variance.
    curves += np.outer(COEFFICIENTS.by_variance, 1 / np.maximum(counts, 1))
    # Each peak spans an independent value's worth of samples.
    shares = np.minimum(largest_shares(largest, totals) * 2 * GAINS.astype(np.float32), 1)
    ample = int(NUMBERS[(counts >= AMPLE_VALUES) & has_leaders].max(initial=0))
    blocks, peaks = np.full(SCALE_COUNT, max(len(moments), 2)), np.log(np.maximum(largest, ROUNDING))
    return ScalingFunction(curves, errors, counts, blocks, ample, shares, peaks, np.zeros(SCALE_COUNT))


def _with_line_means(function: ScalingFunction, lines_per_pixel: float) -> ScalingFunction:
    """Levelling scan lines of length W also takes off the surface's own means along them.

    Those are the modes on one axis of the spectrum, which hold 4σ/(√π W) of a Brownian surface's ⟨L²⟩.
    """
    lost = np.minimum(4 / np.sqrt(np.pi) * SIGMAS * lines_per_pixel, 0.5)
    return replace(function, curves=function.curves - np.outer(COEFFICIENTS.degrees, np.log1p(-lost) / 2))


def _leaders(found: CornerLeaders, occupied: Array, coefficients: ScalingFunction) -> ScalingFunction:
    """Their level is set to that of the coefficients, which see every pixel, so that both give the same H."""
    amplitudes, degrees = COEFFICIENTS.amplitude(coefficients.curves), LEADERS.degrees[:, None]
    sums, flat_shares = found.sums(np.exp(amplitudes))
    curves, errors = jackknifed_curves(sums[occupied], leader_curves)
    # Each step to a scale with n values, from one with twice as many in the same area, reads low by 1/2n.
    curves += np.outer(LEADERS.by_variance, np.cumsum(0.5 / np.maximum(coefficients.counts, 1)))
    curves += degrees * (amplitudes - LEADERS.amplitude(curves))
    errors += degrees * (COEFFICIENTS.amplitude(coefficients.errors) - LEADERS.amplitude(errors))[:, None]
    return replace(coefficients, curves=curves, errors=errors, flat_shares=flat_shares)
