"""A contest of wavelets, fitted on half of a set and judged on the other half."""

from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise

import numpy as np

from scaleinv.compute.ensemble import ensemble
from scaleinv.compute.passes import each
from scaleinv.compute.runner import preview, remembered, report
from scaleinv.compute.study import Batch, Study
from scaleinv.errors import ScaleinvError
from scaleinv.features.independence.analysis import halves
from scaleinv.features.information.analysis import pooled_rows
from scaleinv.features.wavelet.learning import ideal_edge, learn
from scaleinv.maths.arrays import Array, enlarged, shrink
from scaleinv.maths.coding import search
from scaleinv.maths.coding.by_parent import with_parents, without_zeros
from scaleinv.maths.coding.information import FEWEST_PAIRS, excess_bits, rank_bins
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.images.spectra import middle_window
from scaleinv.maths.resampling import Estimate
from scaleinv.maths.wavelets import compression
from scaleinv.maths.wavelets.dwt import decompose, under
from scaleinv.maths.wavelets.family import Family, Mother
from scaleinv.maths.wavelets.transform import project_field

PATCHES = 24_000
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


@dataclass(frozen=True, eq=False)
class Search:
    pattern: Array
    bits: list[float]  # the best so far at each step, on the fitting half


@dataclass(frozen=True, eq=False)
class Contestant:
    scores: dict[str, Estimate]
    kept_snr: Array  # at each of `compression.SHARES`
    bits: Array
    quantised_snr: Array


def optimised(study: Study) -> Search:
    """It previews each `Search` on the way."""
    half = halves(study)[0]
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
    fitting, judging = halves(study)
    psi, factor = learn(fitting).psi, study.size // search.SIDE
    change = optimised(study).pattern - shrink(psi.values, search.SIDE)
    mothers = {"learnt": psi, "optimised": Mother(psi.values + np.kron(change, np.ones((factor, factor))))}
    wavelets: dict[str, Family | str] = {name: Family(mother, 2, True) for name, mother in mothers.items()}
    wavelets |= {"Haar": Family(ideal_edge(study.size), 2, True), "db2": "db2", "db3": "db3"}
    entries = {name: _judged(judging.batch, wavelet, study.settings.seed) for name, wavelet in wavelets.items()}
    return dict(sorted(entries.items(), key=lambda item: item[1].scores["eta_bits"].value))


@remembered
def _judged(batch: Batch, wavelet: Family | str, seed: int) -> Contestant:
    rng, excesses = np.random.default_rng(seed), []
    for child, parent, folds in pooled_rows(batch, seed, "Judging independence", _pairs, wavelet):
        if len(child) < FEWEST_PAIRS:
            raise ScaleinvError("too few data: the images are too small to judge the wavelets on")
        ranks = rank_bins(parent, rng)
        excesses.append(
            [excess_bits(rank_bins(v, rng), ranks, folds.astype(np.intp), rng) for v in (child / parent, child)]
        )
    # Levels of the same images rise and fall together, so their errors are averaged and not reduced.
    eta, alpha = (
        Estimate(np.mean([one.value for one in levels]), np.mean([one.error for one in levels]), levels[0].units)
        for levels in zip(*excesses, strict=True)
    )
    merged = ensemble(batch, seed, "Judging compression", _quality, wavelet, batch.size)
    scores = {
        "eta_bits": eta,
        "alpha_bits": alpha,
        "kurtosis": merged.estimate(np.exp, "log_kurtosis"),
        "kept_snr": merged.estimate(lambda snrs: np.interp(KEPT_SHARE, compression.SHARES, snrs), "kept_snr"),
        "coded_snr": merged.estimate(
            partial(np.interp, BITS_PER_PIXEL, left=np.nan, right=np.nan), "bits", "quantised_snr"
        ),
    }
    return Contestant(scores, *map(merged.mean, ("kept_snr", "bits", "quantised_snr")))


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


def _quality(field: Field, wavelet: Family | str, size: int) -> dict[str, Array] | None:
    window = middle_window(field, size)
    if window is None or window.std() < ROUNDING:
        return None
    squares = [rows[0] ** 2 for rows in _pairs(Field(window), wavelet) if rows[0].any()]
    logs = [np.log(np.mean(square**2, dtype=np.float64) / np.mean(square, dtype=np.float64) ** 2) for square in squares]
    return {
        **compression.rate_and_quality(window, wavelet),
        "log_kurtosis": np.array(np.mean(logs) if logs else np.nan),
    }
