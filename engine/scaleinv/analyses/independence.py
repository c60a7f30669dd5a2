"""A normalisation fitted on half of a set, and the dependence that each code leaves on the other half."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.analyses.information import pooled_samples
from scaleinv.analyses.wavelet import block_family
from scaleinv.errors import ScaleinvError
from scaleinv.maths import codes, normalisation
from scaleinv.maths.arrays import Array
from scaleinv.maths.contrast import Field, grey_step
from scaleinv.maths.family import Family
from scaleinv.maths.information import FEWEST_PAIRS, excess_bits, rank_bins
from scaleinv.maths.inverse import restore
from scaleinv.maths.normalisation import TABLE_SHAPE, Normalisation
from scaleinv.maths.rebuild import mirrored, window_means
from scaleinv.maths.resampling import Estimate
from scaleinv.maths.surrogates import image_rng
from scaleinv.maths.transform import analyse, project_field
from scaleinv.sources import Source
from scaleinv.study import Study

CODES = {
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
    sources: list[Source]  # those that could be used


def halves(study: Study) -> tuple[Study, Study]:
    """Every other image for fitting, and the rest for measuring."""
    sources = [source for source in study.sources if not source.problem and min(source.shape) >= study.size]
    if len(sources) < 2:
        raise ScaleinvError("this needs at least two images: half are fitted, and the other half measured")
    sources = list(study.of(sources).subset(MOST_IMAGES).sources)
    return replace(study.of(sources[::2]), held=None), study.of(sources[1::2])


def fitted(study: Study) -> Fitted:
    """The wavelet, too, is learnt from the fitting half alone."""
    half, seed = halves(study)[0], study.settings.seed
    family = block_family(half, orientations=2, corner=True)

    def fit() -> Fitted:
        count = POOL_ROWS // len(half.sources) // TABLE_SHAPE[0]
        parts = [part for _, part in half.each("Sampling pools", _pool_rows, family, count, seed, bulky=True)]
        samples = [np.vstack(band) for band in zip(*parts, strict=True)]
        if len(samples[0]) < FEWEST_PAIRS:
            raise ScaleinvError(f"too few data: a fit needs {FEWEST_PAIRS} coefficients with a parent that is not 0")
        study.tick()
        start = Normalisation(
            np.array([normalisation.fit_weights(sample) for sample in samples]), np.zeros(TABLE_SHAPE)
        )
        tables = [part for _, part in half.each("Fitting the curve", _tables, family, start, seed, bulky=True)]
        return Fitted(family, replace(start, tables=np.mean(tables, axis=0)), _used(half))

    return half.remember(("normalisation", family, seed), fit)


def remaining_information(study: Study) -> Bits:
    """Bits above the shuffled control, by level, code and partner, on images that the fit has not seen."""
    return _measured(study)[0]


def measured_sources(study: Study) -> list[Source]:
    return _measured(study)[1]


def _measured(study: Study) -> tuple[Bits, list[Source]]:
    fit, half = fitted(study), halves(study)[1]

    def measure() -> Bits:
        by_level = {}
        samples = pooled_samples(half, "Coding unseen images", _coded_rows, fit.family, fit.model, study.settings.seed)
        for row, sample in enumerate(samples):
            if sample.shape[1] >= FEWEST_PAIRS:
                by_level[study.finest_level - row] = _excesses(study, sample)
        return by_level

    if by_level := half.remember(("remaining information", repr(fit.model)), measure):
        return by_level, _used(half)
    raise ScaleinvError(f"too few data: information needs {FEWEST_PAIRS} coefficients with a parent that is not 0")


def learnt_round_trip(study: Study, field: Field) -> tuple[dict[int, Array], Array]:
    """An image's learnt code, and the image decoded from it, the window means and the dither's step."""
    fit, (rows, columns) = fitted(study), field.values.shape
    noise = normalisation.dither((rows, columns), grey_step(field.values), study.settings.seed)
    padded = mirrored(field.values.astype(np.float64) + noise, study.size)
    encoded = normalisation.encode(analyse(padded, fit.family.patterns()), fit.model)
    study.tick()
    decoded = restore(normalisation.decode(encoded, fit.model), fit.family) + window_means(padded, study.size)
    return encoded, decoded[:rows, :columns] - noise


def _used(study: Study) -> list[Source]:
    return [source for source in study.sources if source not in study.skipped]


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
        alpha = codes.with_parents(children[:2], parents)
        divisors = [codes.divisors(parents[:2], "ratio"), codes.divisors(parents[:2], "divisive"), swept.pools]
        coded = [alpha, *(alpha / divisor for divisor in divisors), swept.code]
        left = np.pad(alpha[0, :, :-1], [(0, 0), (1, 0)], constant_values=np.nan)
        levels.append(np.concatenate([*coded, [codes.enlarged(parents[0]), left, alpha[0]]], dtype=np.float32))
    return levels


def _excesses(study: Study, sample: Array) -> dict[str, dict[str, Estimate]]:
    rng, folds = np.random.default_rng(study.settings.seed), sample[-1].astype(np.intp)
    partners = {name: rank_bins(values, rng) for name, values in zip(PARTNERS, sample[-4:-1], strict=True)}
    results = {}
    for place, code in enumerate(CODES):
        study.tick()
        first, second = (rank_bins(values, rng) for values in sample[2 * place : 2 * place + 2])
        results[code] = {
            name: excess_bits(second if name == "orientation" else first, ranks, folds, rng)
            for name, ranks in partners.items()
        }
    return results
