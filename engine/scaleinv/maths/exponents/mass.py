"""Box counting at every position of the grid: the dimensions D_q of a set or a density, f(α) and lacunarity.

Pixels bend a set's counts at fine scales, and the outline of the whole bends them at coarse ones. Both can be fitted.
"""

from dataclasses import dataclass

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array, floor_power_of_two, strips
from scaleinv.maths.images.contrast import unmarked_extent
from scaleinv.maths.resampling import jackknife_error

SET_ORDERS = np.array([0, 0.5, 1, 2, 3, 4])
DENSITY_ORDERS = np.array([-2, -1, *SET_ORDERS])
DENSITY = "density"
CELLS = 8  # strips across the object, for the jackknife
POSITIONS = 4  # of the grid down the image, at least; across it, every one is used
# Each is a whole number of steps of its grid, so that every pixel is in equally many boxes.
SIDES = np.r_[1, 2, 3, np.outer(2 ** np.arange(12), [4, 5, 6]).ravel()]
FINEST = 2
OBJECT_SHARE, TEXTURE_SHARE = 1 / 6, 1 / 12  # of its length, for the coarsest side that is fitted
FEWEST_SIDES = 5
# In ln of a count: the prior deviations of the two bends, and how far a side may stray from the model.
PIXEL_BEND, OUTLINE_BEND, SCATTER = 0.3, 3.0, 0.01
STEPS, LEAST_POWER = 12, 0.1
GREATEST_CHANGE = 0.11  # in D that the bends may make: a filled disc needs 0.1
LEAST_ERROR = 0.01
# A density with no great peaks is sampled with about this many boxes of each side.
MOST_BOXES, GREAT_PEAK = 300_000, 50


@dataclass(frozen=True, eq=False)
class BoxSums:
    sides: Array
    orders: Array
    sums: Array  # [cell, side, μ^q or μ^q ln μ, order], each box counted once for all positions of the grid
    length: float  # of the object
    area: float  # of the scene
    areas: Array  # by side, over which the boxes' centres lie: the scene, and wherever else a box holds mass
    kind: str  # what was counted: one of the two colours, or DENSITY
    fills: bool  # whether it is a texture that goes on past the frame

    @property
    def bends(self) -> bool:
        return not self.fills and self.kind != DENSITY


@dataclass(frozen=True, eq=False)
class MassFit:
    """Each has a row of values and a row of standard errors."""

    dimensions: Array
    alpha: Array
    f: Array
    lacunarity: Array  # by side
    curves: Array  # [order, side]: ln of the number of boxes that would hold the mass evenly
    model: Array  # the same as fitted; NaN for the sides that are not
    plain: Array  # D_q from a straight line
    excess: float  # of the change in D₀ that the bends ask for, over what pixels and an outline can explain

    @property
    def used(self) -> Array:
        return ~np.isnan(self.model[0])


def box_sums(mass: Array, mask: Array | None, kind: str, lone: bool = False) -> BoxSums:
    """`mass` is 0 where masked. A texture that fills its frame is mirrored there; beyond an object there is nothing."""
    area, held = mass.size if mask is None else int(np.count_nonzero(~mask)), mass > 0
    spans = unmarked_extent(~held)
    if np.ptp(spans[1]) > np.ptp(spans[0]):  # so that the strips are rows
        return box_sums(mass.T, None if mask is None else mask.T, kind, lone)
    length, box = spans[0][1] - spans[0][0], tuple(slice(*span) for span in spans)
    sides = SIDES[: max(np.searchsorted(SIDES, length / 4, "right"), 1)]
    reach = int(sides[-1])
    fills = not lone and _fills_frame(held, mask)
    # Negative orders are ruled by the emptiest boxes, so they need mass everywhere.
    orders = DENSITY_ORDERS if kind == DENSITY and np.count_nonzero(held) == area else SET_ORDERS
    even = kind == DENSITY and mass.max() < GREAT_PEAK * mass.mean()
    thinning = int(np.sqrt(mass.size / MOST_BOXES)) | 1 if even else 1
    rim = 0 if fills else reach // 2 + 1  # how far past the object the boxes' centres go
    totals = _running_totals(np.pad(mass[box], rim) if rim else mass[box], reach)
    covers = None if mask is None else _running_totals(np.pad(~mask[box], rim, constant_values=True), reach)
    cuts = rim + length * np.arange(1, CELLS) / CELLS
    sums = np.zeros((CELLS, len(sides), 2, len(orders)))
    areas = np.zeros(len(sides))
    scene = np.pad(np.ones(mass.shape, bool) if mask is None else ~mask, rim)
    scene = scene[tuple(slice(start, end + 2 * rim) for start, end in spans)]
    elsewhere = area - np.count_nonzero(scene)
    least = 1e-13 * totals[-1, -1]  # Below this, a sum is only the rounding of the running totals.
    for place, side in enumerate(sides.tolist()):
        step = max(floor_power_of_two(side / POSITIONS), thinning)
        steps = step, step if even else 1
        masses = _in_boxes(totals, side, steps, reach)
        in_scene = scene[step // 2 :: step, :: steps[1]]
        if covers is not None:
            shares = _in_boxes(covers, side, steps, reach) / side**2
            masses = np.where(shares > 0.5, masses / np.maximum(shares, 0.5), 0)
            in_scene = shares > 0.5 if fills else in_scene
        # Lacunarity's two means must be over the same boxes, or it can fall below 1.
        each, holding = steps[0] * steps[1], masses > least
        if fills:
            areas[place] = elsewhere + each * np.count_nonzero(in_scene)
        else:
            beyond = each * np.count_nonzero(holding & ~in_scene)
            areas[place] = max(area + beyond, each * np.count_nonzero(holding))
        parts = np.split(masses, np.rint(cuts / step).astype(int))
        sums[:, place] = [_powers(part, orders, least) for part in parts]
        sums[:, place] *= each / side**2
    return BoxSums(sides, orders, sums, length, area, areas, kind, fills)


def fitted(boxes: BoxSums, chosen: tuple[float, float] | None) -> MassFit | None:
    """Over the `chosen` sides, with a straight line, or the usual ones. None if there are too few."""
    sides, orders, bends = boxes.sides, boxes.orders, boxes.bends and not chosen
    low, high = chosen or (FINEST, max((OBJECT_SHARE if boxes.bends else TEXTURE_SHARE) * boxes.length, 8))
    used = (sides >= low / 1.01) & (sides <= 1.01 * high)
    cells = boxes.sums[boxes.sums.any(axis=(1, 2, 3))]
    if used.sum() < (3 if chosen else FEWEST_SIDES) or len(cells) < 2:
        return None
    whole = cells.sum(axis=0, keepdims=True)
    sums = np.concatenate([whole, np.tensordot(1 - np.eye(len(cells)), cells, 1)])
    powers = np.maximum(sums[:, :, 0], 1e-300)
    means = sums[:, :, 1] / powers
    total = powers[..., orders == 1]
    logs, means = np.log(powers) - orders * np.log(total), means - np.log(total)
    counts = np.where(orders == 1, -means, logs / np.where(orders == 1, 1, 1 - orders))
    curves = np.stack([counts, -means, logs - orders * means], axis=1).swapaxes(-1, -2)[..., used]  # D, α and f

    x = sides[used].astype(float)
    terms = np.column_stack([np.ones_like(x), -np.log(x), 1 / x, x / boxes.length])
    weights, errors = _solution(terms if bends else terms[:, :2])
    lines = curves @ _solution(terms[:, :2])[0].T
    slopes, model, excess = lines[0, ..., 1], lines[0] @ terms[:, :2].T, np.zeros(len(orders))
    doubt = jackknife_error(lines[1:, ..., 1])
    if bends:
        bent, model[0] = _with_bends(curves[0, 0], terms, weights)
        change = np.clip(bent - slopes[0], -GREATEST_CHANGE, GREATEST_CHANGE)
        excess = bent - slopes[0] - change
        # Moving α and f with D keeps them its Legendre transform. One object is no sample: its doubt is the bends.
        slopes, doubt = slopes + change, np.hypot(change / 6, excess / 2)
    strays = np.sqrt(np.mean((curves[0] - model) ** 2, axis=-1))
    found = np.stack([slopes, np.sqrt(doubt**2 + (errors[1] * strays / SCATTER) ** 2 + LEAST_ERROR**2)], axis=1)

    gaps = powers[..., orders == 2][..., 0] / total[..., 0] ** 2 * boxes.areas / sides**2
    gaps[1:] *= total[1:, :, 0] / total[0, :, 0]  # a cell takes its share of the area with it
    drawn = np.full((len(orders), len(sides)), np.nan)
    drawn[:, used] = model[0]
    return MassFit(
        found[0],
        found[1],
        found[2],
        np.stack([np.maximum(gaps[0], 1), jackknife_error(gaps[1:])]),  # an even mass can round to just under 1
        counts[0].T,
        drawn,
        lines[0, 0, :, 1],
        float(excess[0]),
    )


def _with_bends(curves: Array, terms: Array, weights: Array) -> tuple[Array, Array]:
    """The slopes, and the fitted curves. The terms are only the bends' first orders, so the rest is iterated."""
    coefficients, curl = curves @ weights.T, np.zeros_like(curves)
    for _ in range(STEPS):
        # A box acts as if its side were r + δ, and the outline adds an area.
        power = np.maximum(2 - coefficients[:, 1:2], LEAST_POWER)
        shift = np.clip(coefficients[:, 2:3] / power, -1, 1) * terms[:, 2]
        rim = np.clip(coefficients[:, 3:4] * terms[:, 3], -0.5, 2)
        curl = power * (np.log1p(shift) - shift) + np.log1p(rim) - rim
        coefficients = (curves - curl) @ weights.T
    return coefficients[:, 1], coefficients @ terms.T + curl


def _solution(terms: Array) -> tuple[Array, Array]:
    """What each point adds to each coefficient, and their standard errors."""
    priors = np.array([np.inf, np.inf, PIXEL_BEND, OUTLINE_BEND])[: terms.shape[1]]
    covariance = np.linalg.inv(terms.T @ terms / SCATTER**2 + np.diag(priors**-2.0))
    return covariance @ terms.T / SCATTER**2, np.sqrt(np.diag(covariance))


def _running_totals(values: Array, reach: int) -> Array:
    from scaleinv.maths.exponents import mass_loops

    checkpoint()
    totals = np.ascontiguousarray(np.pad(values, reach // 2 + 1, "symmetric"), np.float64)
    mass_loops.accumulate(totals)
    return totals


def _in_boxes(totals: Array, side: int, steps: tuple[int, int], reach: int) -> Array:
    """The sum in a box centred on each pixel of a lattice with these steps, down and across."""
    from scaleinv.maths.exponents import mass_loops

    checkpoint()
    margin, (step, across) = reach // 2 + 1, steps
    (rows, columns), left = (size - 2 * margin for size in totals.shape), margin - 1 - side // 2
    sums = np.empty((len(range(step // 2, rows, step)), len(range(0, columns, across))))
    mass_loops.in_boxes(totals, left + step // 2, left, side, step, across, sums)
    return sums


def _powers(masses: Array, orders: Array, least: float) -> Array:
    from scaleinv.maths.exponents import mass_loops

    sums = np.zeros((2, len(DENSITY_ORDERS)))
    for rows in strips(masses):
        mass_loops.add_powers(masses[rows], np.log(np.maximum(masses[rows], least)), least, sums)
    return sums[:, -len(orders) :]


def _fills_frame(held: Array, mask: Array | None) -> bool:
    """Whether it reaches nearly every stretch of each side, or else is cut off by an outline."""
    box = tuple(slice(*span) for span in unmarked_extent(np.zeros(held.shape, bool) if mask is None else mask))
    held, width = held[box], max(min(held.shape) // 32, 1)
    edges = held[:width].T, held[-width:].T, held[:, :width], held[:, -width:]
    reached = (sum(part.any() for part in np.array_split(edge, CELLS)) for edge in edges)
    return bool((mask is not None and mask[box].mean() > 0.1) or min(reached) >= CELLS - 1)
