"""What each code costs, and the dependence that it leaves, on the half of a set that was not fitted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scaleinv.compute.passes import shown_field
from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.units import by_unit
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.code.halves import halves
from scaleinv.estimators.code.predictive import FEW, NO_WINDOW, coded_side, fitted, fitted_to, pixels_of
from scaleinv.maths.arrays import Array, octave_of
from scaleinv.maths.coding import by_parent, predictive
from scaleinv.maths.coding.eight_bits import format_bits, histogram_bits
from scaleinv.maths.coding.excess import excess_replicates, from_replicates, left_out
from scaleinv.maths.coding.information import FEWEST_PAIRS, rank_bins
from scaleinv.maths.coding.predictive import Coded, Model
from scaleinv.maths.images.contrast import Field
from scaleinv.maths.images.surrogates import image_rng
from scaleinv.maths.resampling import Estimate
from scaleinv.model.sample import Sample

COMPARED_CODES = {
    "alpha": "α",
    "ratio": "ratio η",
    "divisive": "nine parents",
    "pool": "learnt pool",
    "normalised": "predictive",
}
PARTNERS = {"parent": "parent", "neighbour": "neighbour", "orientation": "other orientation"}
PAIRS = 160_000  # at each level, from all the images together
JOINT_BANDS = {"both": slice(0, 2), "r0": slice(0, 1), "r1": slice(1, 2)}
Bits = dict[int, dict[str, dict[str, Estimate]]]
# The images' rows side by side, the unit that each column is from, and how many units have any.
Pooled = tuple[Array, Array, int]
# Where `_variables` keeps the predictive code's two edge bands, their predictions, and the partners.
CODE_ROWS, PREDICTION_ROWS, PARTNER_ROWS = slice(8, 10), slice(10, 12), slice(12, 15)


@dataclass(frozen=True, eq=False)
class Judged:
    """`pairwise` is by level, code and partner, and `joint` by level and band. Both are above a shuffled control."""

    images: int
    costs: dict[str, Array]  # mean bits a pixel by code or format: of all images, then without each unit
    pairwise: Bits
    joint: dict[int, dict[str, Estimate]]  # between the sizes of the predictive code and of its prediction

    @property
    def bits_per_pixel(self) -> dict[str, Estimate]:
        return {name: from_replicates(replicates) for name, replicates in self.costs.items()}

    def excess(self, name: str) -> Estimate:
        """How many more bits a pixel this takes than the predictive code, on the same images."""
        return from_replicates(self.costs[name] - self.costs["predictive"])


@dataclass(frozen=True, eq=False)
class RoundTrip:
    pixels: Array
    code: list[Array]  # from the finest level
    bit_map: Array
    decoded: Array


def judged(study: Study) -> Judged:
    models = tuple(fitted(study, name) for name in predictive.POOL_SIZES)
    return _judged(halves(study)[1].batch, models, coded_side(study), study.settings.seed)


@remembered
def _judged(batch: Batch, models: tuple[Model, ...], side: int, seed: int) -> Judged:
    """The bits of each code, and the dependence that it leaves at each level, on images that it was not fitted to."""
    arguments = models, side, PAIRS // len(batch.samples), seed
    stream = by_unit(batch, "Coding unseen images", _trial, *arguments, bulky=True)
    if not (trials := [(unit, *trial) for _, unit, trial in stream if trial]):
        raise ScaleinvError(NO_WINDOW)
    units, costs, samples = zip(*trials, strict=True)
    found = Judged(len(trials), _mean_costs(units, costs), {}, {})
    for height, level in enumerate(zip(*samples, strict=False)):
        if sum(one.shape[-1] for one in level) >= FEWEST_PAIRS:
            j = octave_of(batch.size) - 1 - height
            found.pairwise[j] = _excesses(_pooled(level, units), seed)
            pairs = [np.array([one[CODE_ROWS], one[PREDICTION_ROWS]]) for one in level]
            found.joint[j] = {
                name: _joint_excess(_pooled([one[:, bands].reshape(2, -1) for one in pairs], units), seed)
                for name, bands in JOINT_BANDS.items()
            }
    return found


def _mean_costs(units: Sequence[int], costs: Sequence[dict[str, float]]) -> dict[str, Array]:
    """Each code's bits a pixel, as the mean over all the images and then without each unit."""
    members = 1.0 * (np.unique(units)[:, None] == units)
    counts = left_out(members.sum(axis=1))
    counts[counts == 0] = np.nan
    return {name: left_out(members @ [one[name] for one in costs]) / counts for name in costs[0]}


def shown_round_trip(study: Study) -> tuple[Sample, RoundTrip | None]:
    """The middle of the selected image. If that was fitted, a few images of the other half make its model."""
    (fitting, judging), (sample, field), side = halves(study), shown_field(study), coded_side(study)
    if (pixels := pixels_of(field, side)) is None:
        return sample, None
    model = fitted_to(judging.subset(FEW).batch, side) if sample in fitting.samples else fitted(study)
    return sample, _round_trip(pixels, model, study.settings.seed)


@remembered
def _round_trip(pixels: Array, model: Model, seed: int) -> RoundTrip:
    coded = predictive.encode(pixels, model, seed)
    return RoundTrip(pixels, coded.codes, coded.bit_map(), predictive.decode(coded.top, coded.codes, model))


def _trial(
    field: Field, models: tuple[Model, ...], side: int, count: int, seed: int
) -> tuple[dict[str, float], list[Array]] | None:
    """One image's bits a pixel, and at each level a sample of `_variables`."""
    if (pixels := pixels_of(field, side)) is None:
        return None
    rng = image_rng(field, seed)
    coded = {model.name: predictive.encode(pixels, model, int(rng.integers(1 << 32))) for model in models}
    costs = {name: float(one.bit_map().mean()) for name, one in coded.items()}
    # Noise one step wide breaks the ties of rounding, and leaves no parent at 0.
    alphas = [
        np.moveaxis(level.details[..., :2] + rng.uniform(-1, 1, (*level.details.shape[:2], 2)) / 4**height, -1, 0)
        for height, level in enumerate(coded["alpha"].levels)
    ]
    samples = []
    for height in range(len(alphas) - 1):
        rows = _variables(coded, height, alphas[height], alphas[height + 1])
        samples.append(rows[:, rng.permutation(rows.shape[1])[:count]])
    return {"pixels": histogram_bits(pixels), **costs, **format_bits(pixels)}, samples


def _variables(coded: dict[str, Coded], height: int, alpha: Array, parents: Array) -> Array:
    """Each code for r = 0 and r = 1, the two predictions, and the three partners; where there is a left neighbour."""
    pool, full = coded["pool"].levels[height], coded["predictive"].levels[height]
    ratios = [alpha / by_parent.enlarged(divisor) for divisor in (parents, by_parent.pooled(parents))]
    maps = pool.code - 0.5, full.code - 0.5, full.predictions / full.spreads
    learnt = [np.moveaxis(one[..., :2], -1, 0) for one in maps]
    partners = [by_parent.enlarged(parents[0]), np.roll(alpha[0], 1, axis=1), alpha[0]]
    rows = np.concatenate([alpha, *ratios, *learnt, partners], dtype=np.float32)
    return rows[..., 1:].reshape(len(rows), -1)


def _pooled(parts: Sequence[Array], units: Sequence[int]) -> Pooled:
    present, places = np.unique(np.repeat(units, [one.shape[-1] for one in parts]), return_inverse=True)
    return np.concatenate(parts, axis=-1), places, len(present)


def _excesses(pooled: Pooled, seed: int) -> dict[str, dict[str, Estimate]]:
    rng, (rows, images, count) = np.random.default_rng(seed), pooled
    partners = {name: rank_bins(values, rng) for name, values in zip(PARTNERS, rows[PARTNER_ROWS], strict=True)}
    shuffled = {name: rng.permutation(ranks) for name, ranks in partners.items()}
    results = {}
    for place, code in enumerate(COMPARED_CODES):
        tick()
        first, second = (rank_bins(values, rng) for values in rows[2 * place : 2 * place + 2])
        results[code] = {
            name: from_replicates(
                excess_replicates(second if name == "orientation" else first, ranks, shuffled[name], images, count)
            )
            for name, ranks in partners.items()
        }
    return results


def _joint_excess(pooled: Pooled, seed: int) -> Estimate:
    rng, (rows, images, count) = np.random.default_rng(seed), pooled
    code, guess = (rank_bins(values, rng) for values in rows)
    return from_replicates(excess_replicates(code, guess, rng.permutation(guess), images, count))
