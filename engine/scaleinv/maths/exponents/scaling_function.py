"""What every estimator makes of one image: statistics against scale, which are straight for a power law."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.images.contrast import Origin

SCALE_COUNT = 14
# One image's interval comes from leaving out each of so many blocks a side.
CELLS = 3
ORDERS = np.array([0, 0.5, *range(1, 13)])
LEADER_ORDERS = np.array([-4, -3, -2, -1, -0.5, *ORDERS])
# Along the last axis of leaders' sums: Σ ln^k L for k = 0 … 3, then Σ L^q, then Σ L^q ln L,
# then the sum and the sum of squares of ln L less what brightness explains.
POWERS = slice(4, 4 + len(LEADER_ORDERS))
WEIGHTED_LOGS = slice(POWERS.stop, POWERS.stop + len(LEADER_ORDERS))
LEADER_SUMS = WEIGHTED_LOGS.stop + 2
# Leaders' curves: ln⟨L^q⟩, then ⟨L^q ln L⟩/⟨L^q⟩, then the cumulants of ln L, then its variance beyond brightness.
MOMENTS = slice(len(LEADER_ORDERS))
EXPONENTS = slice(len(LEADER_ORDERS), 2 * len(LEADER_ORDERS))
CUMULANTS = slice(EXPONENTS.stop, EXPONENTS.stop + 3)
VARIANCE, BEYOND_TONE = CUMULANTS.start + 1, CUMULANTS.stop


@dataclass(frozen=True)
class Statistic:
    """Which curves a scaling function has. The first ones are the logarithms of the moments."""

    name: str
    orders: Array = field(compare=False)
    degrees: Array = field(compare=False)  # what each curve gains when ln of every value gains 1
    by_variance: Array = field(compare=False)  # and when the variance of that logarithm gains 1

    def row(self, order: float) -> int:
        return int(self.orders.searchsorted(order))

    def amplitude(self, curves: Array) -> Array:
        """½ ln⟨L²⟩, from [..., curve, scale]. Its slope is H."""
        return curves[..., self.row(2), :] / 2

    def intermittency(self, slopes: Array) -> Array:
        """τ₂ − 2τ₁, from [..., curve]. It is 0 for a single fractal, and c2 for a log-normal cascade."""
        return slopes[..., self.row(2)] - 2 * slopes[..., self.row(1)]


COEFFICIENTS = Statistic("coefficients", ORDERS, ORDERS, ORDERS**2 / 2)
LEADERS = Statistic(
    "leaders",
    LEADER_ORDERS,
    np.r_[LEADER_ORDERS, np.ones_like(LEADER_ORDERS), 1, 0, 0, 0],
    np.r_[LEADER_ORDERS**2 / 2, LEADER_ORDERS, 0, 1, 0, 1],
)


@dataclass(frozen=True, eq=False)
class ScalingFunction:
    """One image's statistics at each of its estimator's scales, from fine to coarse, with NaN where it has none."""

    curves: Array  # [curve, scale]
    errors: Array  # [cell, curve, scale]: the squares of any linear statistic of these add up to its variance
    counts: Array  # of independent values
    blocks: Array  # how many independent parts the errors rest on
    ample: int  # the place of the coarsest scale that has enough data to be fitted by default
    shares: Array  # of ⟨|α|^p⟩ that its largest coefficient carries, as [order, scale]
    largest: Array  # ln of that coefficient
    flat_shares: Array  # of the area


@dataclass(frozen=True, eq=False)
class PoolPart:
    """What an object that is too small for its own exponents adds to a pool."""

    sums: Array  # Σ Lᵖ as [scale, order]
    largest: Array  # L, by scale
    gain: float  # from its contrast back to its image's values


@dataclass(frozen=True, eq=False)
class Measurement:
    functions: Mapping[str, ScalingFunction]  # by the statistic's name
    origin: Origin
    problem: str = ""  # why there are none, if not for want of pixels
    line_offsets: bool = False  # whether any were taken off first
    deviation: float = 1.0  # of the contrast
    grey_step: float = 0.0  # between its grey levels, as a share of that
    rounding: Array | None = None  # what rounding to those levels adds to ⟨L²⟩ at each scale, if that is known
    finest_clear: float = 0.0  # if it is not: rounding shapes finer scales than this
    integration: float = np.nan
    local_variance: float = np.nan  # of ln L within the usual small block, beyond that of a Gaussian surface
    part: PoolPart | None = None
    pooled_with: int = 1  # how many objects share its functions


def moment_curves(sums: Array) -> Array:
    """ln⟨|α|^p⟩ as [..., order, scale], from Σ|α|^p as [..., scale, order]."""
    return np.log(sums / sums[..., :1]).swapaxes(-1, -2)


def leader_curves(sums: Array) -> Array:
    """[..., curve, scale] from sums as [..., scale, over its own area | over the next scale's, sum].

    Borders and masks eat more of the image at each coarser scale, and a smaller area holds less of its variety.
    That would bias c2 and scatter it, so each step between two scales is measured over the area that both cover.
    """
    own, shared = _curves_of_leaders(np.moveaxis(sums, -2, 0))
    # What a scale loses when it is cut down to the next one's area is made up in all the coarser ones.
    losses = own - shared
    losses[~np.isfinite(losses)] = 0
    return own + np.cumsum(losses, axis=-1) - losses


def _curves_of_leaders(sums: Array) -> Array:
    """The cumulants are those of ln L (Wendt, Abry and Jaffard 2007)."""
    means = sums / np.where(sums[..., :1] >= 4, sums[..., :1], np.nan)
    first, second, third, toneless, toneless_square = (means[..., k] for k in (1, 2, 3, -2, -1))
    cumulants = [first, second - first**2, third - first * (3 * second - 2 * first**2), toneless_square - toneless**2]
    moments = np.log(means[..., POWERS])
    moments[..., LEADERS.row(0)] *= 0  # ln⟨L⁰⟩, which is only rounding error
    exponents = means[..., WEIGHTED_LOGS] / means[..., POWERS]
    return np.concatenate([moments, exponents, np.stack(cumulants, axis=-1)], axis=-1).swapaxes(-1, -2)


def jackknifed_curves(cells: Array, curves_of: Callable[[Array], Array]) -> tuple[Array, Array]:
    """The curves of all n cells' sums, and their `errors`: √((n − 1)/n) times each one's influence (Tukey 1958)."""
    count = max(len(cells), 1)
    whole = cells.sum(axis=0)
    # Not the whole less one cell, which would lose the digits of high moments.
    without = np.tensordot(1 - np.eye(len(cells)), cells, 1)
    with np.errstate(all="ignore"):
        curves = curves_of(whole)
        influences = curves_of(without) - curves
    curves[np.isinf(curves)] = np.nan
    influences[~np.isfinite(influences)] = 0
    errors = (influences - influences.sum(axis=0) / count) * np.sqrt((count - 1) / count)
    return curves, errors.astype(np.float32)


def largest_shares(largest: Array, sums: Array) -> Array:
    """[order, scale], from each scale's largest |α|, and its Σ|α|^p as [scale, order]."""
    shares = np.maximum(largest[:, None], 1e-20) ** ORDERS / np.maximum(sums, 1e-300)
    return np.minimum(shares, 1).T.astype(np.float32)
