"""The information that a coefficient, or its code, shares with its parent (§5)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.units import by_unit
from scaleinv.compute.worker import Task
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import block_family
from scaleinv.maths.arrays import Array, floor_power_of_two, octave_of
from scaleinv.maths.coding import by_parent
from scaleinv.maths.coding.excess import excess_replicates, from_replicates
from scaleinv.maths.coding.information import FEWEST_PAIRS, equal_width_bits, rank_bins, shared_bits
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.images.surrogates import image_rng
from scaleinv.maths.resampling import JACKKNIFE_FOLDS, Estimate
from scaleinv.maths.wavelets.coefficients import coefficients_by_scale
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.inverse import restore
from scaleinv.maths.wavelets.rebuild import mirrored, window_means
from scaleinv.maths.wavelets.transform import analyse

MOST_PAIRS = 1 << 19
HISTOGRAM_BINS = 40
WHAT = "Parents and children"
TOO_FEW = f"too few data: information needs {FEWEST_PAIRS} coefficients with a parent that is not 0"


@dataclass(frozen=True, eq=False)
class Conditional:
    """How log2 of a magnitude is distributed for each log2|parent|; each column's peak is 1."""

    values: Array
    x: tuple[float, float]
    y: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Dependence:
    """One level, for r = 0. The dicts have "alpha" and each of the codes."""

    pairs: int
    zero_parents: int  # among those pairs; left out of the ratio and the log transfer
    bits: dict[str, float]
    shuffled: float
    equal_width_bits: dict[str, float]
    conditionals: dict[str, Conditional]


def information(study: Study) -> dict[int, Dependence]:
    """By level j, for the levels that have enough pairs."""
    by_level = _by_level(study.windowed, block_family(study, orientations=1), study.settings.seed)
    if not by_level:
        raise ScaleinvError(TOO_FEW)
    return by_level


def finest_excess(study: Study) -> Estimate:
    """The bits that η shares with its parent at the finest level, above a shuffled copy."""
    return _ratio_ranks(*finest_pairs(study), np.random.default_rng(study.settings.seed))[1]


def finest_pairs(study: Study) -> tuple[Array, Array, Array]:
    """Children, their parents that are not 0, and their images' folds, at the finest level that has enough."""
    family, seed = block_family(study, orientations=1), study.settings.seed
    for child, parent, _, folds in _pooled_rows(study.windowed, family, seed):
        if np.count_nonzero(live := np.abs(parent) >= ROUNDING) >= FEWEST_PAIRS:
            return child[live], parent[live], folds[live]
    raise ScaleinvError(TOO_FEW)


def pairs_task(study: Study) -> Task:
    """What these two need of each image, for a pass that reads it anyway."""
    return _sampled, block_family(study, orientations=1), _quota(study.windowed), study.settings.seed


@remembered
def _by_level(batch: Batch, family: Family, seed: int) -> dict[int, Dependence]:
    by_level = {}
    for row, pairs in enumerate(_pooled_rows(batch, family, seed), 1):
        tick()
        if np.count_nonzero(np.abs(pairs[1]) >= ROUNDING) >= FEWEST_PAIRS:
            by_level[octave_of(batch.size) - row] = _dependence(pairs, np.random.default_rng(seed))
    return by_level


def _pooled_rows(batch: Batch, family: Family, seed: int) -> list[Array]:
    """For each level, [variable, coefficient] from all images, with each image's fold as a last variable.

    Each image gives an equal, seeded share of at most `MOST_PAIRS` coefficients, so memory does not grow.
    """
    stream = by_unit(batch, WHAT, _sampled, family, _quota(batch), seed, bulky=True)
    parts = [
        [np.vstack([rows, np.full(rows.shape[1], unit % JACKKNIFE_FOLDS, rows.dtype)]) for rows in levels]
        for _, unit, levels in stream
    ]
    return [np.hstack(level) for level in zip(*parts, strict=True)]


def _quota(batch: Batch) -> int:
    return max(MOST_PAIRS // floor_power_of_two(2 * len(batch.samples) - 1), 1)


def _sampled(field: Field, family: Family, quota: int, seed: int) -> list[Array]:
    rng, samples = image_rng(field, seed), []
    for rows in _pairs(field, family):
        rows = rows.reshape(len(rows), -1)
        if np.isnan(rows.min(initial=0)):
            rows = rows.compress(~np.isnan(rows).any(axis=0), axis=1)
        count = rows.shape[1]
        samples.append(rows.take(rng.choice(count, quota, replace=False), axis=1) if count > quota else rows)
    return samples


def _pairs(field: Field, family: Family) -> list[Array]:
    levels = [alpha[0] for alpha in coefficients_by_scale(field, family)]
    return [
        np.stack(
            [
                by_parent.with_parents(child, parent),
                by_parent.enlarged(parent),
                by_parent.enlarged(by_parent.pooled(parent)),
            ]
        )
        for child, parent in pairwise(levels)
    ]


def _ratio_ranks(child: Array, parent: Array, folds: Array, rng: np.random.Generator) -> tuple[list[Array], Estimate]:
    """The bins of η and of its parent, and the bits that they share above a shuffled copy."""
    ranks = [rank_bins(values, rng) for values in (np.where(np.abs(child) < ROUNDING, 0, child) / parent, parent)]
    present, places = np.unique(folds, return_inverse=True)
    replicates = excess_replicates(ranks[0], ranks[1], rng.permutation(ranks[1]), places, len(present))
    return ranks, from_replicates(replicates)


def _dependence(rows: Array, rng: np.random.Generator) -> Dependence:
    child, parent, pool, folds = rows
    child = np.where(np.abs(child) < ROUNDING, 0, child)
    live, pooled = np.abs(parent) >= ROUNDING, pool >= ROUNDING
    eta = child[live] / parent[live]
    pairs = {
        "alpha": (child, parent),
        "ratio": (eta, parent[live]),
        "divisive": (child[pooled] / pool[pooled], parent[pooled]),
    }
    ratio_ranks, excess = _ratio_ranks(child[live], parent[live], folds[live], rng)
    ranks = {name: [rank_bins(values, rng) for values in pairs[name]] for name in ("alpha", "divisive")}
    ranks["ratio"] = ratio_ranks
    bits = {name: shared_bits(*pair) for name, pair in ranks.items()}
    conditionals = {name: _conditional(*pair) for name, pair in pairs.items()}
    # The logarithm keeps the order of the magnitudes, so only equal-width bins can tell it from the ratio.
    bits["log"], conditionals["log"] = bits["ratio"], conditionals["ratio"]
    pairs["log"] = (np.log(np.maximum(np.abs(eta), ROUNDING)), parent[live])
    equal_width = {name: equal_width_bits(*pair) for name, pair in pairs.items()}
    shuffled = bits["ratio"] - excess.value
    return Dependence(len(child), int(np.sum(~live)), bits, shuffled, equal_width, conditionals)


def _conditional(values: Array, parents: Array) -> Conditional:
    """The histogram of log₂|value| for each log₂|parent|, scaled to a peak of 1."""
    kept = (values != 0) & (np.abs(parents) >= ROUNDING)
    if not kept.any():
        return Conditional(np.zeros((1, 1)), (0, 1), (0, 1))
    down, y_limits = _log_bins(values[kept])
    across, x_limits = _log_bins(parents[kept])
    side = HISTOGRAM_BINS + 2
    counts = np.bincount(down * side + across, minlength=side**2).reshape(side, side)
    inside = counts[1:-1, 1:-1]
    return Conditional(inside / np.maximum(inside.max(axis=0), 1), x_limits, y_limits)


def _log_bins(values: Array) -> tuple[Array, tuple[float, float]]:
    """The bin of each log₂|value|, and the bins' limits. The first and the last bin take what lies outside those."""
    logs = np.log2(np.abs(values))
    # The limits only frame the picture, so a part of the values will do for them.
    some = logs[:: len(logs) >> 15 | 1]
    low, high = (np.quantile(some, [0.005, 0.999]) + np.array([-0.1, 0.1])).tolist()
    places = (logs - low) * (HISTOGRAM_BINS / (high - low)) + 1
    return np.clip(places, 0, HISTOGRAM_BINS + 1).astype(np.intp), (low, high)


def round_trip(study: Study, field: Field, code: str) -> tuple[dict[int, Array], dict[int, Array], Array]:
    """The coefficients in a complete basis, their code, and the image decoded from that code alone."""
    family = block_family(study, orientations=2, corner=True)
    padded = mirrored(field.values.astype(np.float64), study.size)
    coefficients = analyse(padded, family.patterns())
    encoded = by_parent.encode(coefficients, code)
    decoded = restore(by_parent.decode(encoded, code), family) + window_means(padded, study.size)
    return coefficients, encoded, decoded[: field.values.shape[0], : field.values.shape[1]]
