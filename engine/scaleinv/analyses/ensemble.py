"""The mean of per-image summaries, kept in a few folds so that it can be resampled in constant memory."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate, bootstrapped, draws
from scaleinv.study import Study

FOLDS = 64


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Each image has the same weight, and a NaN in its summary leaves it out of that one entry."""

    sums: dict[str, Array]  # [fold, …]
    counts: dict[str, Array]
    images: int
    seed: int

    def mean(self, name: str) -> Array:
        return self._means(name, np.ones((1, min(self.images, FOLDS))))[0]

    def estimate(self, statistic: Callable[..., Any], *names: str) -> Estimate:
        """`statistic` of the named means, with a bootstrap interval."""
        folds = min(self.images, FOLDS)
        means = [self._means(name, draws(folds, self.seed)) for name in names]
        with np.errstate(all="ignore"):
            return bootstrapped(np.array([statistic(*replicate) for replicate in zip(*means, strict=True)]), folds)

    def _means(self, name: str, weights: Array) -> Array:
        counts = np.tensordot(weights, self.counts[name], 1)
        return np.tensordot(weights, self.sums[name], 1) / np.where(counts > 0, counts, np.nan)


def ensemble(study: Study, what: str, summarise: Callable[..., Any], *arguments: Hashable) -> Ensemble:
    """`summarise` gives a dict of arrays, or None for an image that has no window free of masked pixels."""

    def merge() -> Ensemble:
        summaries = (summary for _, summary in study.each(what, summarise, *arguments) if summary is not None)
        merged = _merged(summaries, study.settings.seed)
        if not merged.images:
            raise ScaleinvError(f"no {study.size}×{study.size} window is free of masked pixels; use a smaller N")
        return merged

    return study.remember((summarise, arguments, study.settings.seed), merge)


def _merged(summaries: Iterable[Mapping[str, Array]], seed: int) -> Ensemble:
    sums: dict[str, Array] = {}
    counts: dict[str, Array] = {}
    images = 0
    for images, summary in enumerate(summaries, 1):
        for name, values in summary.items():
            if name not in sums:
                sums[name], counts[name] = np.zeros((FOLDS, *values.shape)), np.zeros((FOLDS, *values.shape), np.uint16)
            present = ~np.isnan(values)
            sums[name][(images - 1) % FOLDS] += np.where(present, values, 0)
            counts[name][(images - 1) % FOLDS] += present
    used = [{name: folds[:images].copy() for name, folds in part.items()} for part in (sums, counts)]
    return Ensemble(used[0], used[1], images, seed)
