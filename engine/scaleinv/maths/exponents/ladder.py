"""What every estimator makes of one image: statistics on a ladder of scales, which are straight for a power law."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.exponents.power_law import PowerLaw
from scaleinv.maths.exponents.rings import Rings
from scaleinv.maths.exponents.sectors import Isotropy
from scaleinv.maths.images.contrast import Origin

RUNGS = 14
# One image is resampled as this many blocks a side.
CELLS = 3
ORDERS = np.array([0, 0.5, *range(1, 13)])
LEADER_ORDERS = np.array([-4, -3, -2, -1, -0.5, *ORDERS])
# Along the last axis of leaders' sums: Σ ln^k L for k = 0 … 3, then Σ L^q, then Σ L^q ln L,
# then the sum and the sum of squares of ln L less what brightness explains.
POWERS = slice(4, 4 + len(LEADER_ORDERS))
WEIGHTED_LOGS = slice(POWERS.stop, POWERS.stop + len(LEADER_ORDERS))
LEADER_SUMS = WEIGHTED_LOGS.stop + 2
# Leaders' curves: ln⟨L^q⟩, then ⟨L^q ln L⟩/⟨L^q⟩, then the cumulants of ln L, then its variance beyond brightness.
EXPONENTS = slice(len(LEADER_ORDERS), 2 * len(LEADER_ORDERS))
CUMULANTS = slice(EXPONENTS.stop, EXPONENTS.stop + 3)
BEYOND_TONE = CUMULANTS.stop


@dataclass(frozen=True)
class Statistic:
    """Which curves a ladder has. The first ones are the logarithms of the moments."""

    name: str
    orders: Array = field(compare=False)
    degrees: Array = field(compare=False)  # what each curve gains when ln of every value gains 1
    quoted: list[int] = field(compare=False)  # the curves whose slopes each image is given: τ₁, τ₂ and any cumulants

    def row(self, order: float) -> int:
        return int(np.searchsorted(self.orders, order))


COEFFICIENTS = Statistic("coefficients", ORDERS, ORDERS, [2, 3])
LEADERS = Statistic(
    "leaders",
    LEADER_ORDERS,
    np.r_[LEADER_ORDERS, np.ones_like(LEADER_ORDERS), 1, 0, 0, 0],
    [*np.searchsorted(LEADER_ORDERS, [1, 2]), *range(CUMULANTS.start, CUMULANTS.stop)],
)


@dataclass(frozen=True, eq=False)
class Ladder:
    """Rungs run from fine to coarse."""

    sums: Array  # [cell, rung, order] of |α|, or [cell, rung, own area | the next rung's area, sum] of leaders
    scales: Array  # in pixels
    values: Array  # how many independent ones each rung has
    weights: Array  # in the fit; 0 where there are too few
    default: Array  # whether each rung is fitted when no range is chosen
    shares: Array  # of ⟨|α|^p⟩ that its largest coefficient carries, as [rung, order]
    correction: Array | float = 0.0  # added to the curves
    # Once the cells are merged: the quoted curves without each, less what H explains; and what `blocks` was.
    without_cells: Array | None = None
    merged_blocks: Array | None = None

    @cached_property
    def curves(self) -> Array:
        """[curve, rung]"""
        return self.curves_of(self.sums.sum(axis=0))

    @property
    def counts(self) -> Array:
        """[cell, rung]"""
        return self.sums.reshape(*self.sums.shape[:2], -1)[..., 0]

    @property
    def blocks(self) -> Array:
        """How many cells each rung has. They count for less when some hold more of it than others."""
        if self.merged_blocks is not None:
            return self.merged_blocks
        return self.counts.sum(axis=0) ** 2 / np.maximum(np.sum(self.counts**2, axis=0), 1)

    def merged(self, statistic: Statistic) -> "Ladder":
        """As one cell, which is all that a set needs."""
        cells, rows = self.sums[self.counts.any(axis=1)], statistic.quoted
        curves = self.curves_of(np.tensordot(1 - np.eye(len(cells)), cells, 1))
        shapes = curves[:, rows] - statistic.degrees[rows, None] * curves[:, [statistic.row(2)]] / 2
        sums = self.sums.sum(axis=0, keepdims=True)
        return replace(self, sums=sums, without_cells=shapes.astype(np.float32), merged_blocks=self.blocks)

    def slopes(self) -> Array:
        """Of each curve over the default rungs."""
        return slope(np.log(self.scales[self.default]), self.curves[:, self.default], self.weights[self.default])

    def curves_of(self, sums: Array) -> Array:
        with np.errstate(all="ignore"):
            curves = _leader_curves(sums) if self.sums.ndim == 4 else np.log(sums / sums[..., :1]).swapaxes(-1, -2)
        curves[np.isinf(curves)] = np.nan
        return curves + self.correction


@dataclass(frozen=True, eq=False)
class Measurement:
    ladders: Mapping[str, Ladder]  # by the statistic's name
    origin: Origin
    law: PowerLaw | None = None  # where it gives H, the ladders give only what bends τ_p
    allowed: tuple[str, ...] = ()  # what else was undone first
    problem: str = ""  # why there are no ladders, if not for want of pixels
    finest_clear: float = 0.0  # rounding to grey levels shapes finer rungs
    rings: Rings | None = None  # that `law` was fitted to, in units of the variance
    isotropy: Isotropy | None = None
    grey_step: float = 0.0  # between its grey levels, as a share of its contrast
    flat_share: float = np.nan
    minimal: float = np.nan  # h_min, the slope of the largest coefficient
    integration: float = np.nan


def _leader_curves(sums: Array) -> Array:
    """Borders and masks eat more of the image at each coarser rung, and a smaller area holds less of its variety.

    That would bias c2 by a fifth at 512², so each step between two rungs is measured over the area that both cover.
    """
    sums = np.ascontiguousarray(np.moveaxis(sums, (-2, -1), (0, 1)))  # so that each operation runs along long rows
    count = np.where(sums[:, 0] >= 4, sums[:, 0], np.nan)
    first, second, third, toneless, toneless_square = (sums[:, k] / count for k in (1, 2, 3, -2, -1))
    cumulants = [first, second - first**2, third - first * (3 * second - 2 * first**2), toneless_square - toneless**2]
    moments = np.log(sums[:, POWERS] / count[:, None])
    own, shared = np.hstack([moments, sums[:, WEIGHTED_LOGS] / sums[:, POWERS], np.stack(cumulants, axis=1)])
    # What a rung loses when it is cut down to the next one's area is made up in all the coarser ones.
    losses = own - shared
    losses[np.isnan(losses)] = 0
    curves = np.moveaxis(own + np.cumsum(losses, axis=-1) - losses, 0, -2)
    curves[..., LEADERS.row(0), :] *= 0  # ln⟨L⁰⟩, which is only rounding error
    return curves


def largest_shares(largest: Array, sums: Array) -> Array:
    """From each rung's largest |α|, and its Σ|α|^p as [rung, order]."""
    return np.maximum(largest[:, None], 1e-20) ** ORDERS / np.maximum(sums, 1e-300)
