"""95% intervals from the bootstrap and the jackknife."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from scaleinv.maths.arrays import Array, strips

REPLICATES = 400
JACKKNIFE_FOLDS = 8
DRAWN_AT_ONCE = 1 << 14


@dataclass(frozen=True, eq=False)
class Estimate:
    """A number, or an array of them, with a 95% interval.

    Attributes
    ----------
    value, low, high : float or ndarray
        The estimate and the ends of its interval, which are NaN when there is nothing to resample.
    error : float or ndarray
        Its standard error.
    units : float
        How many independent pieces of data the error rests on.
    """

    value: Any
    error: Any
    units: float
    ends: tuple[Any, Any] | None = None  # of an interval that is not symmetric

    @property
    def margin(self) -> Any:
        from scipy.special import stdtrit

        # Student's factor keeps the interval honest when there are only a few images or blocks.
        return self.error * stdtrit(max(self.units - 1, 1), 0.975)

    @property
    def low(self) -> Any:
        return self.ends[0] if self.ends else self.value - self.margin

    @property
    def high(self) -> Any:
        return self.ends[1] if self.ends else self.value + self.margin

    def within(self, low: float, high: float) -> bool | None:
        """Whether its whole interval is in that range, or all outside; None if it is neither."""
        if self.high < low or self.low > high:
            return False
        return True if low <= self.low and self.high <= high else None

    def __getitem__(self, index: Any) -> "Estimate":
        ends = self.ends and (self.ends[0][index], self.ends[1][index])
        return Estimate(self.value[index], self.error[index], self.units, ends)

    def as_dict(self) -> dict[str, Any]:
        return {"value": self.value, "low": self.low, "high": self.high}

    def as_columns(self, name: str) -> dict[str, Any]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


UNKNOWN = Estimate(np.nan, np.nan, 0)


def draws(units: int, seed: int) -> Array:
    """How often each unit is drawn, as [replicate, unit]. Row 0 is the sample itself."""
    random, counts = np.random.default_rng(seed), np.empty((REPLICATES + 1, units))
    # A few rows at a time stay in the processor's cache, however many units there are.
    for rows in strips(counts, DRAWN_AT_ONCE):
        picks = random.integers(0, units, counts[rows].shape)
        picks += units * np.arange(len(picks))[:, None]
        counts[rows] = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
    counts[0] = 1
    return counts


def unit_draws(units: Array, seed: int) -> tuple[Array, int]:
    """The same for items that belong to these units, and how many there are. A unit's items share its weight.

    An item whose unit is negative has no weight.
    """
    counted = units >= 0
    _, places, sizes = np.unique(units[counted], return_inverse=True, return_counts=True)
    if np.array_equal(places, np.arange(len(units))):  # each item is a unit
        return draws(len(sizes), seed), len(sizes)
    picks = np.zeros((REPLICATES + 1, len(units)))
    picks[:, counted] = (draws(len(sizes), seed) / sizes)[:, places]
    return picks, len(sizes)


def replicated(value: Array, errors: Array, units: float, seed: int) -> Array:
    """Normal replicates of `value` after row 0, from which `bootstrapped` reads the variance Σ errors², exactly.

    So does any linear statistic of them.
    """
    spread = np.sqrt(REPLICATES * max(units - 1, 0) / units)
    replicates = np.tensordot(spread * _orthonormal_scores(len(errors), seed), errors, 1)
    replicates += value
    return replicates


@lru_cache(maxsize=32)
def _orthonormal_scores(count: int, seed: int) -> Array:
    """A row of zeros, then columns of mean 0 and length 1 that are at right angles."""
    scores = np.random.default_rng([seed, 1]).standard_normal((REPLICATES, count))
    return np.vstack([np.zeros(count), np.linalg.qr(scores - scores.mean(axis=0))[0]])


def far_from_the_rest(values: Array) -> Array:
    """Further from their median than 3.5 robust deviations (Iglewicz and Hoaglin 1993). It takes five values."""
    known = values[np.isfinite(values)]
    if len(known) < 5:
        return np.zeros(len(values), bool)
    middle = np.median(known)
    deviation = 1.4826 * np.median(np.abs(known - middle))
    # The deviation of a few values is itself unsure, so they get a wider limit.
    return np.abs(values - middle) > 3.5 * (1 + 50 / len(known) ** 2) * deviation


def bootstrapped(replicates: Array, units: float) -> Estimate:
    """From a statistic's values for each row of `draws`."""
    if units < 2:
        return Estimate(replicates[0], replicates[0] * np.nan, units)
    if np.isfinite(replicates).all():
        deviations = replicates[1:].std(axis=0)
    else:
        deviations = np.ma.filled(np.ma.masked_invalid(replicates[1:]).std(axis=0), np.nan)
    return Estimate(replicates[0], deviations * np.sqrt(units / (units - 1)), units)


def mean_of(values: Array) -> Estimate:
    """Of independent values, with Student's interval."""
    count = len(values)
    return Estimate(float(np.mean(values)), np.std(values, ddof=1) / np.sqrt(count) if count > 1 else np.nan, count)


def unit_means(values: Array, units: Array) -> Array:
    """The mean of each unit's values, in order of their numbers. Those with a negative number are left out."""
    counted = units >= 0
    places = np.unique(units[counted], return_inverse=True)[1]
    return np.bincount(places, values[counted]) / np.bincount(places)


def mean_over_units(estimates: Sequence[Estimate], units: Array) -> Estimate:
    """Of images' arrays of values. With one unit, it is as precise as one of its images."""
    values = np.array([one.value for one in estimates])
    means = np.array([values[units == unit].mean(axis=0) for unit in np.unique(units)])
    if len(means) == 1:
        return Estimate(means[0], np.mean([one.error for one in estimates], axis=0), estimates[0].units)
    return Estimate(means.mean(axis=0), means.std(axis=0, ddof=1) / np.sqrt(len(means)), len(means))


def percentiles(replicates: Array, units: float) -> Estimate:
    """As `bootstrapped`, for a bounded or skewed statistic: quantiles, widened as Student's factor is."""
    from scipy.special import ndtr, stdtrit

    estimate = bootstrapped(replicates, units)
    if units < 2:
        return estimate
    tail = ndtr(stdtrit(units - 1, 0.025) * np.sqrt(units / (units - 1)))
    return replace(estimate, ends=tuple(np.nanquantile(replicates, [tail, 1 - tail], axis=0)))


def jackknife_error(left_out: Array) -> Array:
    """√((n − 1)/n · Σ(θᵢ − θ̄)²), for the n estimates θᵢ that each leave one part out (Tukey 1958)."""
    return np.sqrt((len(left_out) - 1) * left_out.var(axis=0))


def jackknifed(value: float, left_out: list[float]) -> Estimate:
    """From a statistic's values with each fold left out in turn."""
    folds = len(left_out)
    return Estimate(value, float(jackknife_error(np.array(left_out))) if folds > 1 else np.nan, folds)
