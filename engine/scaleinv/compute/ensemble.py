"""The mean of per-image summaries, kept in a few folds of whole units, to be resampled in constant memory."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Batch
from scaleinv.compute.units import by_unit
from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate, bootstrapped, draws

MOST_FOLDS = 64


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Each image has the same weight, and a NaN in its summary leaves it out of that one entry."""

    sums: dict[str, Array]  # [fold, …]
    counts: dict[str, Array]
    images: int
    units: int
    seed: int

    def mean(self, name: str) -> Array:
        return self._means(name, np.ones((1, min(self.units, MOST_FOLDS))))[0]

    def estimate(self, statistic: Callable[..., Any], *names: str, at_once: bool = False) -> Estimate:
        """`statistic` of the named means, with a bootstrap interval. `at_once`, it is given [replicate, …]."""
        folds = min(self.units, MOST_FOLDS)
        means = [self._means(name, draws(folds, self.seed)) for name in names]
        with np.errstate(all="ignore"):
            values = statistic(*means) if at_once else [statistic(*one) for one in zip(*means, strict=True)]
            return bootstrapped(np.array(values), folds)

    def _means(self, name: str, weights: Array) -> Array:
        counts = np.tensordot(weights, self.counts[name].astype(np.float64), 1)
        counts[counts == 0] = np.nan
        return np.divide(np.tensordot(weights, self.sums[name], 1), counts, out=counts)


@remembered
def ensemble(batch: Batch, seed: int, what: str, function: Callable[..., Any], *arguments: Any) -> Ensemble:
    """`function` gives a dict of arrays, or None for an image that has no window free of masked pixels."""
    stream = by_unit(batch, what, function, *arguments)
    merged = _merged(((unit, summary) for _, unit, summary in stream if summary is not None), seed)
    if not merged.images:
        raise ScaleinvError(f"no {batch.size}×{batch.size} window is free of masked pixels; use a smaller N")
    return merged


def _merged(summaries: Iterable[tuple[int, Mapping[str, Array]]], seed: int) -> Ensemble:
    sums: dict[str, Array] = {}
    counts: dict[str, Array] = {}
    images, places = 0, dict[int, int]()
    for unit, summary in summaries:
        images, fold = images + 1, places.setdefault(unit, len(places)) % MOST_FOLDS
        for name, values in summary.items():
            if name not in sums:
                sums[name], counts[name] = (
                    np.zeros((MOST_FOLDS, *values.shape)),
                    np.zeros((MOST_FOLDS, *values.shape), np.uint32),
                )
            present = ~np.isnan(values)
            sums[name][fold] += np.where(present, values, 0)
            counts[name][fold] += present
    used = [{name: folds[: len(places)].copy() for name, folds in part.items()} for part in (sums, counts)]
    return Ensemble(used[0], used[1], images, len(places), seed)
