"""A contest of wavelets, fitted on half of a set and judged on the other half."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from scaleinv.compute.passes import each
from scaleinv.compute.runner import preview, remembered, report, tick
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.units import by_unit
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.code.halves import halves
from scaleinv.estimators.learning import block_wavelet_name, family_of, ideal_edge, learn
from scaleinv.maths.arrays import Array, enlarged, shrink
from scaleinv.maths.coding import search
from scaleinv.maths.coding.by_parent import with_parents, without_zeros
from scaleinv.maths.coding.excess import excess_replicates, from_replicates, left_out
from scaleinv.maths.coding.information import FEWEST_PAIRS, rank_bins
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.images.spectra import middle_window
from scaleinv.maths.resampling import Estimate
from scaleinv.maths.wavelets import compression
from scaleinv.maths.wavelets.dwt import decompose, under
from scaleinv.maths.wavelets.family import Family, Mother
from scaleinv.maths.wavelets.transform import project_field

PATCHES = 10_000
PAIRS = 128_000  # at each level, from all the images together
PAIRS_SIDE, COMPRESSED_SIDE = 512, 256
LONGEST_SIDE = 2048
CONTROL = "scrambled"
LEVELS = 3
KEPT_SHARE, BITS_PER_PIXEL = 0.05, 1.0
# Each measure's words, and whether more is better.
CRITERIA = {
    "eta_bits": ("η–parent bits", False),
    "alpha_bits": ("α–parent bits", False),
    "kurtosis": ("kurtosis", True),
    "kept_snr": ("dB at 5% kept", True),
    "coded_snr": ("dB at 1 bit/pixel", True),
}
Trial = tuple[list[Array], dict[str, Array]]


@dataclass(frozen=True, eq=False)
class Search:
    pattern: Array
    bits: list[float]  # the best so far at each step, on the fitting half


@dataclass(frozen=True, eq=False)
class Contestant:
    replicates: dict[str, Array]  # of each measure: from all the judging images, then without each unit in turn
    kept_snr: Array  # at each of `compression.SHARES`
    bits: Array
    quantised_snr: Array

    @property
    def scores(self) -> dict[str, Estimate]:
        return {key: from_replicates(values) for key, values in self.replicates.items()}

    def minus(self, other: "Contestant", key: str) -> Estimate:
        """Paired, so what the images do to both wavelets alike cancels."""
        return from_replicates(self.replicates[key] - other.replicates[key])

    def beats(self, other: "Contestant", key: str) -> bool:
        difference = self.minus(other, key)
        return bool(difference.low > 0 if CRITERIA[key][1] else difference.high < 0)


def _halves(study: Study) -> tuple[Study, Study]:
    if study.settings.wavelet is None:
        # With a wavelet named, this reading does not measure the exponents too, which would take far longer.
        with suppress(ScaleinvError):
            learn(study.varied(wavelet="learnt"))
    return halves(study.varied(wavelet=block_wavelet_name(study)))


def optimised(study: Study) -> Search:
    """It previews each `Search` on the way."""
    half = _halves(study)[0]
    return _search(half.batch, learn(half).psi, study.settings.seed)


@remembered
def _search(batch: Batch, psi: Mother, seed: int) -> Search:
    stream = each(batch, "Sampling patches", search.patches, PATCHES // len(batch.samples), seed, bulky=True)
    squares = np.concatenate([part for _, part in stream])
    if len(squares) < FEWEST_PAIRS:
        raise ScaleinvError(f"too few data: the search needs {FEWEST_PAIRS} different 16×16 squares to fit")
    trail: list[float] = []
    for step, (pattern, bits) in enumerate(search.search(psi.values, squares, seed)):
        trail.append(bits)
        report("Searching for a wavelet", step + 1, search.STEPS + 1)
        if step % 12 == 0:
            preview(Search(pattern, list(trail)))
    return Search(pattern, trail)


def contest(study: Study) -> dict[str, Contestant]:
    """Ranked by the paper's own criterion: the least information between η and its parent comes first."""
    fitting, judging = _halves(study)
    psi, factor = learn(fitting).psi, study.size // search.SIDE
    change = optimised(study).pattern - shrink(psi.values, search.SIDE)
    mothers = {"learnt": psi, "optimised": Mother(psi.values + np.kron(change, np.ones((factor, factor))))}
    # Scrambled copies have no edges, so whatever this wavelet achieves is not owed to them.
    mothers |= {CONTROL: learn(fitting.varied(scramble=True)).psi, "Haar": ideal_edge(study.size)}
    side = min(study.size, COMPRESSED_SIDE)
    wavelets: dict[str, Family | str] = {
        name: family_of(Mother(shrink(mother.values, side)), 2, True) for name, mother in mothers.items()
    }
    wavelets |= {"db2": "db2", "db3": "db3"}
    entries = zip(wavelets, _judged(judging.batch, tuple(wavelets.values()), side, study.settings.seed), strict=True)
    return dict(sorted(entries, key=lambda item: item[1].replicates["eta_bits"][0]))


def leader(entries: dict[str, Contestant], key: str) -> str | None:
    """The wavelet with the best figure, however slight its lead."""
    values = {name: one.replicates[key][0] for name, one in entries.items() if np.isfinite(one.replicates[key][0])}
    return (max if CRITERIA[key][1] else min)(values, key=values.__getitem__) if values else None


def winner(entries: dict[str, Contestant], key: str) -> str | None:
    """The leader, if the interval of its paired lead over each of the others excludes 0."""
    if (best := leader(entries, key)) is None:
        return None
    rivals = [one for name, one in entries.items() if name != best and np.isfinite(one.replicates[key][0])]
    return best if all(entries[best].beats(rival, key) for rival in rivals) else None


@remembered
def _judged(batch: Batch, wavelets: tuple[Family | str, ...], side: int, seed: int) -> list[Contestant]:
    stream = by_unit(batch, "Judging wavelets", _trials, wavelets, side, PAIRS // len(batch.samples), bulky=True)
    _, units, by_image = zip(*stream, strict=True)
    entries = [_contestant(trials, np.array(units), seed) for trials in zip(*by_image, strict=True)]
    if all(np.isnan(one.kept_snr).all() for one in entries):
        raise ScaleinvError(f"no {side}×{side} window has contrast and is free of masked pixels; use a smaller N")
    return entries


def _contestant(trials: Sequence[Trial], units: Array, seed: int) -> Contestant:
    pairs, qualities = zip(*trials, strict=True)
    rng, excesses = np.random.default_rng(seed), []
    for level in zip(*pairs, strict=True):
        tick()
        child, parent = np.hstack(level)
        if len(child) < FEWEST_PAIRS:
            raise ScaleinvError("too few data: the images are too small to judge the wavelets on")
        members, ranks = np.repeat(units, [one.shape[1] for one in level]), rank_bins(parent, rng)
        partner = ranks, rng.permutation(ranks), members, units.max() + 1
        excesses.append([excess_replicates(rank_bins(v, rng), *partner) for v in (child / parent, child)])
    eta, alpha = np.mean(excesses, axis=0)
    logs, kept, bits, quantised = (
        _means(np.array([one[name] for one in qualities]), units)
        for name in ("log_kurtosis", "kept_snr", "bits", "quantised_snr")
    )
    replicates = {
        "eta_bits": eta,
        "alpha_bits": alpha,
        "kurtosis": np.exp(logs),
        "kept_snr": np.array([np.interp(KEPT_SHARE, compression.SHARES, snrs) for snrs in kept]),
        "coded_snr": np.array(
            [np.interp(BITS_PER_PIXEL, *one, np.nan, np.nan) for one in zip(bits, quantised, strict=True)]
        ),
    }
    return Contestant(replicates, kept[0], bits[0], quantised[0])


def _means(values: Array, units: Array) -> Array:
    """Over the images that have a value: all of them, then without each unit."""
    members = 1.0 * (np.arange(units.max() + 1)[:, None] == units)
    counts = left_out(members @ ~np.isnan(values))
    return left_out(members @ np.nan_to_num(values)) / np.where(counts > 0, counts, np.nan)


def _middle(field: Field, longest: int) -> Field:
    """At most so many pixels a side; but more if some are masked, as the middle may be."""
    longest = longest if field.mask is None else max(longest, LONGEST_SIDE)
    starts = (min(max((start + end - longest) // 2, 0), max(end - longest, 0)) for start, end in field.extent)
    # On the grid of the whole image, whose blocks may be those of a cascade or of JPEG.
    crop = tuple(slice(start - start % 64, start - start % 64 + longest) for start in starts)
    return Field(np.ascontiguousarray(field.values[crop]), None if field.mask is None else field.mask[crop])


def _trials(field: Field, wavelets: tuple[Family | str, ...], side: int, count: int) -> list[Trial]:
    """Each wavelet's pairs and quality, from the same parts of the image."""
    part, window = _middle(field, PAIRS_SIDE), middle_window(field, side)
    return [([_thinned(rows, count) for rows in _pairs(part, one)], _quality(window, one)) for one in wavelets]


def _thinned(rows: Array, count: int) -> Array:
    """At regular steps, so that the block wavelets are judged at the same places. An odd step visits every child."""
    rows = rows.reshape(2, -1)
    rows = rows[:, :: np.count_nonzero(~np.isnan(rows[0])) // count | 1]
    return rows[:, ~np.isnan(rows).any(axis=0)]


def _pairs(field: Field, wavelet: Family | str) -> list[Array]:
    """Child and parent at the three finest levels, in both edge bands."""
    if isinstance(wavelet, str):
        octaves = list(islice(decompose(field, wavelet), LEVELS + 1))
        pairs = [
            (
                fine.details[:2, *under(coarse.centre, coarse.side, coarse.details.shape[1:], fine.centre)],
                coarse.details[:2],
            )
            for fine, coarse in pairwise(octaves)
        ]
    else:
        alphas = [project_field(field, wavelet.patterns(np.float32)[2 << k][:2]) for k in range(LEVELS + 1)]
        pairs = [(with_parents(fine, coarse), coarse) for fine, coarse in pairwise(alphas)]
    rows = [np.stack([np.where(np.abs(c) < ROUNDING, 0, c), enlarged(without_zeros(p))]) for c, p in pairs]
    return rows + [np.empty((2, 0), np.float32)] * (LEVELS - len(rows))


def _quality(window: Array | None, wavelet: Family | str) -> dict[str, Array]:
    """NaN for what cannot be measured."""
    sizes = {"kept_snr": compression.SHARES, "bits": compression.QUANTA, "quantised_snr": compression.QUANTA}
    quality = {name: np.nan * values for name, values in sizes.items()} | {"log_kurtosis": np.array(np.nan)}
    if window is None or window.std() < ROUNDING:
        return quality
    with suppress(ScaleinvError):  # a wavelet that holds no edge cannot rebuild the window
        quality |= compression.rate_and_quality(window, wavelet)
    squares = [rows[0] ** 2 for rows in _pairs(Field(window), wavelet) if rows[0].any()]
    logs = [np.log(np.mean(square**2, dtype=np.float64) / np.mean(square, dtype=np.float64) ** 2) for square in squares]
    return quality | {"log_kurtosis": np.array(np.mean(logs) if logs else np.nan)}
