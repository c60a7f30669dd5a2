"""A normalisation fitted on half of a set, and the dependence that each code leaves on the other half."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from scaleinv.compute.passes import each
from scaleinv.compute.runner import remembered, report, tick
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.units import by_unit, unit_numbers
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import block_family, block_wavelet_name, learn
from scaleinv.maths.arrays import Array, box_sums, octave_of
from scaleinv.maths.coding import by_parent, joint, normalisation
from scaleinv.maths.coding.excess import excess_replicates, from_replicates
from scaleinv.maths.coding.information import FEWEST_PAIRS, rank_bins
from scaleinv.maths.coding.normalisation import TABLE_SHAPE, Normalisation, Swept
from scaleinv.maths.images.contrast import ROUNDING, Field, grey_step
from scaleinv.maths.images.surrogates import image_rng
from scaleinv.maths.resampling import Estimate
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.inverse import restore
from scaleinv.maths.wavelets.rebuild import mirrored, window_means
from scaleinv.maths.wavelets.transform import analyse, project_field

COMPARED_CODES = {
    "alpha": "α",
    "ratio": "ratio η",
    "divisive": "nine parents",
    "pool": "learnt pool",
    "normalised": "pool and curve",
}
PARTNERS = {"parent": "parent", "neighbour": "neighbour", "orientation": "other orientation"}
MOST_IMAGES = 64
POOL_ROWS = 32_000
# At each level, from all the images together.
PAIRS, JOINT_PAIRS = 160_000, 48_000
# Of each level, only a middle square is coded: at least so many coefficients a side, and more in a small set.
FIT_SPAN, MEASURE_SPAN = 80, 128
SMALL_SET = 16
LONGEST_SIDE = 2048
JOINT_BANDS = {"both": slice(0, 2), "r0": slice(0, 1), "r1": slice(1, 2)}
Bits = dict[int, dict[str, dict[str, Estimate]]]
Level = tuple[int, Array, Array]
# The images' rows side by side, the unit that each column is from, and how many units have any.
Pooled = tuple[Array, Array, int]


@dataclass(frozen=True, eq=False)
class Fitted:
    family: Family
    model: Normalisation
    predictor: Array  # for the joint figure, by level from the finest


@dataclass(frozen=True, eq=False)
class Remaining:
    pairwise: Bits
    joint: dict[int, dict[str, Estimate]]


def halves(study: Study) -> tuple[Study, Study]:
    """Every other unit for fitting, and the rest for measuring. A lone unit is split by its images."""
    if study.settings.wavelet is None:
        # With a wavelet named, this reading does not measure the exponents too, which would take far longer.
        with suppress(ScaleinvError):
            learn(study.varied(wavelet="learnt"))
    numbers = unit_numbers(study.batch)
    entries = [one for one in study.entries if one.sample in numbers and min(one.sample.shape) >= study.size]
    if len(entries) < 2:
        raise ScaleinvError("this needs at least two images: half are fitted, and the other half measured")
    study = study.varied(wavelet=block_wavelet_name(study))
    chosen = study.of(entries).subset(MOST_IMAGES).entries
    places = np.unique([numbers[one.sample] for one in chosen], return_inverse=True)[1]
    places = places if places.any() else np.arange(len(chosen))
    first, second = ([one for one, at in zip(chosen, places, strict=True) if at % 2 == half] for half in (0, 1))
    return replace(study.of(first), held=None), study.of(second)


def fitted(study: Study) -> Fitted:
    """The wavelet, too, is learnt from the fitting half alone."""
    half = halves(study)[0]
    return _fitted(half.batch, block_family(half, orientations=2, corner=True), study.settings.seed)


@remembered
def _fitted(batch: Batch, family: Family, seed: int) -> Fitted:
    images = len(batch.samples)
    count, span = POOL_ROWS // images // TABLE_SHAPE[0], _span(FIT_SPAN, images)
    stream = each(batch, "Sampling pools", _levels, family, span, TABLE_SHAPE[0], seed, bulky=True)
    by_image, rng = [levels for _, levels in stream], np.random.default_rng(seed)
    parts = [normalisation.pool_sample(*level[1:], count, rng) for levels in by_image for level in levels]
    bands = [np.vstack(band) for band in zip(*parts, strict=True)]
    if len(bands[0]) < FEWEST_PAIRS:
        raise ScaleinvError(f"too few data: a fit needs {FEWEST_PAIRS} coefficients with a parent that is not 0")
    tick()
    start = Normalisation(np.array([normalisation.fit_weights(rows) for rows in bands]), np.zeros(TABLE_SHAPE))
    adapted = []
    for levels in by_image:
        adapted.append(_adapted(levels, start, JOINT_PAIRS // images, rng))
        report("Fitting the curve", len(adapted), len(by_image))
    tables, products = zip(*adapted, strict=True)
    predictor = joint.fit_predictor(np.array(products, np.float64).sum(axis=0))
    return Fitted(family, replace(start, tables=np.mean(tables, axis=0)), predictor)


def remaining_information(study: Study) -> Bits:
    """Bits above the shuffled control, by level, code and partner, on images that the fit has not seen."""
    return _measured(study).pairwise


def joint_information(study: Study) -> dict[int, dict[str, Estimate]]:
    """By level and band, a lower bound on the bits that the learnt code's size shares with all decoded before it."""
    return _measured(study).joint


def _measured(study: Study) -> Remaining:
    if (found := _remaining(halves(study)[1].batch, fitted(study), study.settings.seed)).pairwise:
        return found
    raise ScaleinvError(f"too few data: information needs {FEWEST_PAIRS} coefficients with a parent that is not 0")


@remembered
def _remaining(batch: Batch, fit: Fitted, seed: int) -> Remaining:
    images, found = len(batch.samples), Remaining({}, {})
    arguments = fit, _span(MEASURE_SPAN, images), PAIRS // images, JOINT_PAIRS // images, seed
    _, units, parts = zip(*by_unit(batch, "Coding unseen images", _coded_rows, *arguments, bulky=True), strict=True)
    for row, level in enumerate(zip(*parts, strict=True)):
        j, (pairs, predictions) = octave_of(batch.size) - 1 - row, zip(*level, strict=True)
        if sum(one.shape[-1] for one in pairs) >= FEWEST_PAIRS:
            found.pairwise[j] = _excesses(_pooled(pairs, units), seed)
        if sum(one.shape[-1] for one in predictions) >= FEWEST_PAIRS:
            found.joint[j] = {
                name: _joint_excess(_pooled([one[:, bands].reshape(2, -1) for one in predictions], units), seed)
                for name, bands in JOINT_BANDS.items()
            }
    return found


@remembered
def learnt_round_trip(values: Array, fit: Fitted, seed: int) -> tuple[dict[int, Array], Array]:
    """An image's learnt code, and the image decoded from it, the window means and the dither's step."""
    (rows, columns), size = values.shape, fit.family.mother.size
    noise = normalisation.dither((rows, columns), grey_step(values), seed)
    padded = mirrored(values.astype(np.float64) + noise, size)
    encoded = normalisation.encode(analyse(padded, fit.family.patterns()), fit.model)
    tick()
    decoded = restore(normalisation.decode(encoded, fit.model), fit.family) + window_means(padded, size)
    return encoded, decoded[:rows, :columns] - noise


def middle(field: Field, longest: int) -> Field:
    """At most so many pixels a side; but more if some are masked, as the middle may be."""
    longest = longest if field.mask is None else max(longest, LONGEST_SIDE)
    starts = (min(max((start + end - longest) // 2, 0), max(end - longest, 0)) for start, end in field.extent)
    # On the grid of the whole image, whose blocks may be those of a cascade or of JPEG.
    crop = tuple(slice(start - start % 64, start - start % 64 + longest) for start in starts)
    return Field(np.ascontiguousarray(field.values[crop]), None if field.mask is None else field.mask[crop])


def _pooled(parts: Sequence[Array], units: Sequence[int]) -> Pooled:
    present, places = np.unique(np.repeat(units, [one.shape[-1] for one in parts]), return_inverse=True)
    return np.concatenate(parts, axis=-1), places, len(present)


def _span(least: int, images: int) -> int:
    return 2 * int(least / 2 * max(SMALL_SET / images, 1) ** 0.5)


def _levels(field: Field, family: Family, span: int, count: int, seed: int) -> list[Level]:
    """(side, children, parents) for the middle of the dithered image, at so many levels from the finest up."""
    patterns = dict(sorted(family.patterns(np.float32).items())[: count + 1])
    field = middle(field, max(min(span << (count - 1), LONGEST_SIDE), 2 * max(patterns)))
    step = grey_step(field.values if field.mask is None else field.values[~field.mask])
    field = Field(field.values + normalisation.dither(field.values.shape, step, seed), field.mask)
    alphas = {side: project_field(field, level) for side, level in patterns.items()}
    return [(side, *_cropped(alphas[side], alphas[2 * side], span // 2)) for side in list(alphas)[:-1]]


def _cropped(children: Array, parents: Array, span: int) -> tuple[Array, Array]:
    """The middle span×span parents with their children; or, if most of those are masked, the clearest square."""
    usable = np.abs(parents[0]) >= ROUNDING
    rows, columns = (min(span, length) for length in usable.shape)
    top, left = (len(usable) - rows) // 2, (usable.shape[1] - columns) // 2
    if 2 * np.count_nonzero(usable[top : top + rows, left : left + columns]) < rows * columns:
        counts = box_sums(usable, rows, columns)
        top, left = divmod(int(counts.argmax()), counts.shape[1])
    return (
        children[:, 2 * top : 2 * (top + rows), 2 * left : 2 * (left + columns)].copy(),
        parents[:, top : top + rows, left : left + columns].copy(),
    )


def _some(usable: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The rows and columns of at most so many usable places, in random order."""
    places = np.flatnonzero(usable)
    return np.divmod(rng.choice(places, min(count, len(places)), replace=False), usable.shape[1])


def _adapted(levels: list[Level], model: Normalisation, count: int, rng: np.random.Generator) -> list[Array]:
    """The curve as one image leaves it, and that image's part of the joint predictor's equations."""
    tables, products = model.tables.copy(), []
    for row, (side, children, parents) in enumerate(levels):
        swept = normalisation.sweep_level(model, side, children, parents)
        tables[row] = swept.tables
        products.append(joint.products(swept, parents, *_some(~np.isnan(swept.code[0]), count, rng)))
    return [tables, np.array(products)]


def _coded_rows(field: Field, fit: Fitted, span: int, count: int, joint_count: int, seed: int) -> list[list[Array]]:
    """For each level, a sample of `_variables`, and one of [code or prediction, band, coefficient]."""
    rng, levels = image_rng(field, seed), []
    depth = octave_of(fit.family.mother.size)
    for row, (side, children, parents) in enumerate(_levels(field, fit.family, span, depth, seed)):
        swept = normalisation.sweep_level(fit.model, side, children[:2], parents)
        variables = _variables(swept, by_parent.with_parents(children[:2], parents), parents)
        rows, columns = _some(~np.isnan(variables.sum(axis=0)), count, rng)
        predictions = np.empty((2, 2, 0), np.float32)
        if row < len(fit.predictor):
            at = rows[:joint_count], columns[:joint_count]
            guess = joint.predicted(fit.predictor[row], swept, parents, *at)
            predictions = np.array([swept.code[:, *at], guess], np.float32)
        levels.append([variables[:, rows, columns], predictions])
    return levels


def _variables(swept: Swept, alpha: Array, parents: Array) -> Array:
    """Each code for r = 0 and r = 1, then the three partners."""
    divisors = [by_parent.divisors(parents[:2], "ratio"), by_parent.divisors(parents[:2], "divisive"), swept.pools]
    coded = [alpha, *(alpha / divisor for divisor in divisors), swept.code]
    left = np.pad(alpha[0, :, :-1], [(0, 0), (1, 0)], constant_values=np.nan)
    return np.concatenate([*coded, [by_parent.enlarged(parents[0]), left, alpha[0]]], dtype=np.float32)


def _excesses(pooled: Pooled, seed: int) -> dict[str, dict[str, Estimate]]:
    rng, (rows, images, count) = np.random.default_rng(seed), pooled
    partners = {name: rank_bins(values, rng) for name, values in zip(PARTNERS, rows[-3:], strict=True)}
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
