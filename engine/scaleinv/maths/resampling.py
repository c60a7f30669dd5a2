"""95% intervals from the bootstrap and the jackknife."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scaleinv.maths.arrays import Array

REPLICATES = 400
JACKKNIFE_FOLDS = 8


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

    def __getitem__(self, index: Any) -> "Estimate":
        ends = self.ends and (self.ends[0][index], self.ends[1][index])
        return Estimate(self.value[index], self.error[index], self.units, ends)

    def as_dict(self) -> dict[str, Any]:
        return {"value": self.value, "low": self.low, "high": self.high}


def draws(units: int, seed: int) -> Array:
    """How often each unit is drawn, as [replicate, unit]. Row 0 is the sample itself."""
    picks = np.random.default_rng(seed).integers(0, units, (REPLICATES + 1, units))
    picks[0] = np.arange(units)
    picks += units * np.arange(REPLICATES + 1)[:, None]
    return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(np.float64)


def normal_draws(units: float, seed: int) -> Array:
    """To add to replicates, after row 0, so that `bootstrapped` reads a normal interval of standard error 1."""
    scores = np.random.default_rng([seed, 1]).standard_normal(REPLICATES)
    scores = np.r_[0, scores - scores.mean()]
    return scores * Estimate(0, 1, np.inf).margin / bootstrapped(scores, max(units, 2)).margin


def bootstrapped(replicates: Array, units: float) -> Estimate:
    """From a statistic's values for each row of `draws`."""
    if units < 2:
        return Estimate(replicates[0], replicates[0] * np.nan, units)
    if np.isfinite(replicates).all():
        deviations = replicates[1:].std(axis=0)
    else:
        deviations = np.ma.filled(np.ma.masked_invalid(replicates[1:]).std(axis=0), np.nan)
    return Estimate(replicates[0], deviations * np.sqrt(units / (units - 1)), units)


def bootstrapped_mean(values: Array, seed: int) -> Estimate:
    return bootstrapped(draws(len(values), seed) @ values / len(values), len(values))


def percentiles(replicates: Array, units: float) -> Estimate:
    """The same for a bounded or skewed statistic: quantiles of the replicates, widened as Student's factor is."""
    from scipy.special import ndtr, stdtrit

    estimate = bootstrapped(replicates, units)
    if units < 2:
        return estimate
    tail = ndtr(stdtrit(units - 1, 0.025) * np.sqrt(units / (units - 1)))
    return replace(estimate, ends=tuple(np.nanquantile(replicates, [tail, 1 - tail], axis=0)))


def jackknifed(value: float, left_out: list[float]) -> Estimate:
    """From a statistic's values with each fold left out in turn."""
    folds = len(left_out)
    return Estimate(value, float(np.std(left_out) * np.sqrt(folds - 1)) if folds > 1 else np.nan, folds)


def permutation_probability(values: Array, labels: Array, seed: int) -> float:
    """How often shuffled labels part the values, [item] or [item, measure], as widely as the real ones do."""
    from scipy import stats

    names, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(names) < 2 or not values.size:
        return float("nan")
    centred = (values - values.mean(axis=0)).reshape(len(values), -1)[np.argsort(groups, kind="stable")]

    def spread(orders: Array, axis: int) -> Array:
        sums = np.add.reduceat(centred[orders.astype(np.intp)], np.cumsum(sizes) - sizes, axis=-2)
        return (sums**2 / sizes[:, None]).sum(axis=(-2, -1))

    options = {"n_resamples": 9999 if len(values) <= 200 else 999, "batch": 100, "alternative": "greater"}
    places, rng = (np.arange(len(values)),), np.random.default_rng(seed)
    test = stats.permutation_test(places, spread, permutation_type="pairings", random_state=rng, **options)
    return float(test.pvalue)
