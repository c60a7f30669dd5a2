"""Differences between groups of independent units, some of which may be in more than one group.

Values are [unit, group, measure], with NaN where a unit has none.
"""

from collections import Counter
from dataclasses import dataclass
from math import exp, lgamma

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate

MOST_SHUFFLES, FEWEST_SHUFFLES = 9999, 399
WORK, WORK_AT_ONCE = 40_000_000, 1_000_000
ROUNDING = 1e-14  # what is left of a measure that should be 0; a picometre is well above it


@dataclass(frozen=True, eq=False)
class Probabilities:
    """Of so large a difference between any two groups, were the groups dealt at random."""

    corrected: Array  # in any of the measures (Westfall and Young's max-T)
    alone: Array
    least: float  # that so few units allow


def difference(first: Array, second: Array) -> Estimate:
    """The mean of `second` less that of `first`. Both are by unit, with NaN for a unit that is not in them.

    The interval is that of T_new2 in Derrick, Toher and White (2017): Welch's with no pairs, and the paired one with
    nothing else. With c pairs whose correlation is r, and Welch's degrees of freedom γ,

        error² = s₁²/n₁ + s₂²/n₂ − 2 r s₁ s₂ c / (n₁ n₂),    ν = c − 1 + (γ − c + 1) (n₁ + n₂ − 2c) / (n₁ + n₂).
    """
    values = np.stack([first, second], axis=1)[..., None]
    means, covariance = (part[..., 0] for part in _moments(values))
    counts, paired = np.isfinite(values).sum(axis=0)[:, 0], np.isfinite(first + second)
    if counts.min() < 2:
        return Estimate(float(means[1] - means[0]), np.nan, 1)
    variances = np.diag(covariance) + 1e-100  # s²/n
    pairs = np.count_nonzero(paired)
    welch = variances.sum() ** 2 / np.sum(variances**2 / (counts - 1))
    freedom = pairs - 1 + (welch - pairs + 1) * (1 - 2 * pairs / counts.sum())
    correlation = _correlation(first[paired], second[paired])
    shared = correlation * pairs * np.sqrt(variances.prod() / counts.prod())
    error = np.sqrt(max(variances.sum() - 2 * shared, 0))
    return Estimate(float(means[1] - means[0]), float(error), freedom + 1)


def _correlation(first: Array, second: Array) -> float:
    """Pearson's, or 0 where there is none to be had, as from one pair."""
    if len(first) < 2 or not np.ptp(first) or not np.ptp(second):
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])


def effect_size(first: Array, second: Array) -> float:
    """g = (1 − 3/(4ν − 1)) (m₂ − m₁)/s, with the pooled deviation s and ν = n₁ + n₂ − 2 (Hedges 1981)."""
    first, second = (values[np.isfinite(values)] for values in (first, second))
    if min(len(first), len(second)) < 2:
        return np.nan
    freedom = len(first) + len(second) - 2
    spread = np.sqrt((first.var() * len(first) + second.var() * len(second)) / freedom)
    if not spread > ROUNDING:
        return np.nan
    unbiased = 1 - 3 / (4 * freedom - 1)
    return float((second.mean() - first.mean()) / spread * unbiased)


def probabilities(values: Array, allowed: Array, seed: int) -> Probabilities:
    """`allowed` is how much of each measure's difference is not to count.

    A unit in several groups has its values shuffled among them, and the other units swap groups with each other.
    """
    present = np.asarray(np.isfinite(values).any(axis=2))
    values, present = values[present.any(axis=1)], present[present.any(axis=1)]
    if present.shape[1] < 2 or not len(values):
        return Probabilities(np.nan * allowed, np.nan * allowed, 1.0)
    # Each measure is put on a scale of 1, or the floor under a variance would hide nanometres given in metres.
    sizes = np.abs(np.nan_to_num(values)).max(axis=(0, 1))
    sizes[sizes < ROUNDING] = 1
    values, allowed = values / sizes, allowed / sizes
    observed = _largest_t(values, allowed)

    cost = max(values.size * values.shape[1], 1)
    count = int(np.clip(WORK // cost, FEWEST_SHUFFLES, MOST_SHUFFLES))
    step = max(WORK_AT_ONCE // cost, 1)
    rng = np.random.default_rng(seed)
    batches = (_shuffled(values, present, min(step, count - done), rng) for done in range(0, count, step))
    null = np.nan_to_num(np.concatenate([_largest_t(batch, 0 * allowed) for batch in batches]))
    least = max(_least(present), 1 / (count + 1))

    def chance(statistics: Array) -> Array:
        """p = (1 + the shuffles whose t is at least the observed one) / (1 + all the shuffles)."""
        # The margin counts the groups as they are as a tie, whatever the rounding.
        share = (1 + np.sum(statistics >= observed * (1 - 1e-9), axis=0)) / (count + 1)
        if present.shape[1] == 2 and least > 0.01:  # so few ways of dealing that the exact share can be read off
            share = np.rint(share / least) * least
        return np.where(np.isnan(observed), np.nan, np.maximum(share, least))

    return Probabilities(chance(null.max(axis=1, keepdims=True)), chance(null), least)


def _moments(values: Array) -> tuple[Array, Array]:
    """The groups' means […, group, measure], and the covariance of those […, group, group, measure]."""
    present = np.isfinite(values)
    counts = present.sum(axis=-3, keepdims=True)
    means = np.where(present, values, 0).sum(axis=-3, keepdims=True) / np.where(counts > 0, counts, np.nan)
    scaled = np.where(present, values - means, 0) / np.sqrt(np.maximum(counts * (counts - 1), 1))
    return means[..., 0, :, :], np.einsum("...ugm,...uhm->...ghm", scaled, scaled)


def _largest_t(values: Array, allowed: Array) -> Array:
    """t = (|m₁ − m₂| − allowed) / the difference's standard error, at its largest over the pairs of groups.

    It is […, measure], and NaN if no pair has three values between them.
    """
    means, covariance = _moments(values)
    counts, (first, second) = np.isfinite(values).sum(axis=-3), np.triu_indices(values.shape[-2], 1)
    own = covariance[..., first, first, :] + covariance[..., second, second, :]
    variance = np.maximum(own - 2 * covariance[..., first, second, :], 1e-20)
    apart = np.abs(means[..., first, :] - means[..., second, :])
    t = np.maximum(apart - allowed, 0) / np.sqrt(variance)
    enough = counts[..., first, :] + counts[..., second, :] > 2
    return np.fmax.reduce(np.where(enough, t, np.nan), axis=-2, initial=np.nan)


def _shuffled(values: Array, present: Array, count: int, rng: np.random.Generator) -> Array:
    units, groups = np.nonzero(present)
    # The units that are in one group form one block, and each of the others a block of its own.
    blocks = np.where(present.sum(axis=1)[units] > 1, units, -1)
    dealt = np.empty((count, len(units)), np.intp)
    dealt[:, np.argsort(blocks, kind="stable")] = groups[np.argsort(blocks + rng.random(dealt.shape), axis=1)]
    shuffled = np.full((count, *values.shape), np.nan)
    shuffled[np.arange(count)[:, None], units, dealt] = values[units, groups]
    return shuffled


def _least(present: Array) -> float:
    """The least p that the design allows: the ways of dealing the units that tie with any one, over all the ways."""
    shared = present.sum(axis=1) > 1
    alone = present[~shared].sum(axis=0)
    log_ways = lgamma(alone.sum() + 1) - sum(lgamma(count + 1) for count in alone)
    log_ways += sum(lgamma(count + 1) for count in present[shared].sum(axis=1))
    # Groups that are made alike can swap names, which changes no difference.
    alike = Counter((count, *column) for count, column in zip(alone, present[shared].T, strict=True))
    return min(exp(sum(lgamma(count + 1) for count in alike.values()) - log_ways), 1.0)
