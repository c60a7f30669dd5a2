"""A normalisation fitted on half of a set, and the dependence that each code leaves on the other half."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.compute.passes import each, skipped
from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Batch, Study
from scaleinv.errors import ScaleinvError
from scaleinv.features.information.analysis import pooled_rows
from scaleinv.features.wavelet.learning import block_family, block_wavelet_name
from scaleinv.maths.arrays import Array, octave_of
from scaleinv.maths.coding import by_parent, normalisation
from scaleinv.maths.coding.information import FEWEST_PAIRS, excess_bits, rank_bins
from scaleinv.maths.coding.normalisation import TABLE_SHAPE, Normalisation
from scaleinv.maths.images.contrast import Field, grey_step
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
POOL_ROWS = 60_000
FIT_SIDE, MEASURE_SIDE = 768, 2048
Bits = dict[int, dict[str, dict[str, Estimate]]]


@dataclass(frozen=True, eq=False)
class Fitted:
    family: Family
    model: Normalisation


def halves(study: Study) -> tuple[Study, Study]:
    """Every other usable image for fitting, and the rest for measuring."""
    unusable = skipped(study.batch)
    entries = [one for one in study.entries if one.sample not in unusable and min(one.sample.shape) >= study.size]
    if len(entries) < 2:
        raise ScaleinvError("this needs at least two images: half are fitted, and the other half measured")
    study = study.varied(wavelet=block_wavelet_name(study))
    chosen = study.of(entries).subset(MOST_IMAGES).entries
    return replace(study.of(chosen[::2]), held=None), study.of(chosen[1::2])


def fitted(study: Study) -> Fitted:
    """The wavelet, too, is learnt from the fitting half alone."""
    half = halves(study)[0]
    return _fitted(half.batch, block_family(half, orientations=2, corner=True), study.settings.seed)


@remembered
def _fitted(batch: Batch, family: Family, seed: int) -> Fitted:
    count = POOL_ROWS // len(batch.samples) // TABLE_SHAPE[0]
    parts = [part for _, part in each(batch, "Sampling pools", _pool_rows, family, count, seed, bulky=True)]
    bands = [np.vstack(band) for band in zip(*parts, strict=True)]
    if len(bands[0]) < FEWEST_PAIRS:
        raise ScaleinvError(f"too few data: a fit needs {FEWEST_PAIRS} coefficients with a parent that is not 0")
    tick()
    start = Normalisation(np.array([normalisation.fit_weights(rows) for rows in bands]), np.zeros(TABLE_SHAPE))
    tables = [part for _, part in each(batch, "Fitting the curve", _tables, family, start, seed, bulky=True)]
    return Fitted(family, replace(start, tables=np.mean(tables, axis=0)))


def remaining_information(study: Study) -> Bits:
    """Bits above the shuffled control, by level, code and partner, on images that the fit has not seen."""
    if by_level := _remaining(halves(study)[1].batch, fitted(study), study.settings.seed):
        return by_level
    raise ScaleinvError(f"too few data: information needs {FEWEST_PAIRS} coefficients with a parent that is not 0")


@remembered
def _remaining(batch: Batch, fit: Fitted, seed: int) -> Bits:
    levels = enumerate(pooled_rows(batch, seed, "Coding unseen images", _coded_rows, fit.family, fit.model, seed), 1)
    return {octave_of(batch.size) - row: _excesses(rows, seed) for row, rows in levels if rows.shape[1] >= FEWEST_PAIRS}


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


def _levels(field: Field, family: Family, longest: int, seed: int) -> list[tuple[int, Array, Array]]:
    """(side, children, parents) from the finest level up, for the dithered middle of the unmasked part."""
    size = family.mother.size
    longest = max(longest, size)
    starts = (min(max((start + end - longest) // 2, 0), max(end - longest, 0)) for start, end in field.extent)
    crop = tuple(slice(start, start + longest) for start in starts)
    values, mask = field.values[crop], None if field.mask is None else field.mask[crop]
    step = grey_step(values if mask is None else values[~mask])
    field = Field(values + normalisation.dither(values.shape, step, seed), mask)
    alphas = {side: project_field(field, patterns) for side, patterns in family.patterns(np.float32).items()}
    return [(side, alphas[side], alphas[2 * side]) for side in sorted(alphas)[:-1]]


def _pool_rows(field: Field, family: Family, count: int, seed: int) -> list[Array]:
    rng, levels = image_rng(field, seed), _levels(field, family, MEASURE_SIDE, seed)[: TABLE_SHAPE[0]]
    parts = [normalisation.pool_sample(children, parents, count, rng) for _, children, parents in levels]
    return [np.vstack(band) for band in zip(*parts, strict=True)]


def _tables(field: Field, family: Family, model: Normalisation, seed: int) -> Array:
    tables = model.tables.copy()
    for row, level in enumerate(_levels(field, family, FIT_SIDE, seed)[: len(tables)]):
        tables[row] = normalisation.sweep_level(model, *level).tables
    return tables


def _coded_rows(field: Field, family: Family, model: Normalisation, seed: int) -> list[Array]:
    """Each code for r = 0 and r = 1, then the three partners."""
    levels = []
    for side, children, parents in _levels(field, family, MEASURE_SIDE, seed):
        swept = normalisation.sweep_level(model, side, children[:2], parents)
        alpha = by_parent.with_parents(children[:2], parents)
        divisors = [by_parent.divisors(parents[:2], "ratio"), by_parent.divisors(parents[:2], "divisive"), swept.pools]
        coded = [alpha, *(alpha / divisor for divisor in divisors), swept.code]
        left = np.pad(alpha[0, :, :-1], [(0, 0), (1, 0)], constant_values=np.nan)
        levels.append(np.concatenate([*coded, [by_parent.enlarged(parents[0]), left, alpha[0]]], dtype=np.float32))
    return levels


def _excesses(rows: Array, seed: int) -> dict[str, dict[str, Estimate]]:
    rng, folds = np.random.default_rng(seed), rows[-1].astype(np.intp)
    partners = {name: rank_bins(values, rng) for name, values in zip(PARTNERS, rows[-4:-1], strict=True)}
    results = {}
    for place, code in enumerate(COMPARED_CODES):
        tick()
        first, second = (rank_bins(values, rng) for values in rows[2 * place : 2 * place + 2])
        results[code] = {
            name: excess_bits(second if name == "orientation" else first, ranks, folds, rng)
            for name, ranks in partners.items()
        }
    return results
