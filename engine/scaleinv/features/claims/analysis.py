"""The paper's claims, each measured on a set and on its phase-scrambled copies, and judged by one rule."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf, isfinite, nan

import numpy as np

from scaleinv.compute.ensemble import ensemble
from scaleinv.compute.passes import each
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.features.cascade.analysis import cascade
from scaleinv.features.exponents.estimators import cells_for
from scaleinv.features.exponents.scaling import Scaling, scaling
from scaleinv.features.information.analysis import information
from scaleinv.features.spectrum.analysis import amplitude_slope, window_spectrum
from scaleinv.features.wavelet.learning import (
    STANDARD_FILTER,
    block_family,
    block_wavelet_name,
    learn,
    wavelet_estimate,
)
from scaleinv.maths.arrays import Array, haar_edge
from scaleinv.maths.coding.ratios import ratio_statistics
from scaleinv.maths.exponents import dyadic
from scaleinv.maths.images.spectra import power_spectrum
from scaleinv.maths.resampling import Estimate, bootstrapped, bootstrapped_mean
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.overlaps import first_detector_overlaps, orthogonality_errors
from scaleinv.maths.wavelets.rebuild import projection_snrs

HOLDS, FAILS, UNDECIDED = "holds", "fails", "too few data"
FEWEST_JUDGED = 3
# With this many images, a mean that is no more than chance counts against an edge.
ENOUGH_FOR_AN_EDGE = 16
CONTROL_IMAGES = 32
UNKNOWN = Estimate(nan, nan, 0)
RULE = (
    "A claim holds if its whole 95% interval is in the accepted range, and fails if all of it is outside. "
    f"Otherwise, or with fewer than {FEWEST_JUDGED} images, there are too few data. "
    "If the mean contrast could be chance, Ψ is not determined: it cannot be called an edge, and the other claims "
    "about it are undecided."
)


@dataclass(frozen=True)
class Claim:
    key: str
    words: str
    paper: str
    measure: str
    accepted: tuple[float, float]
    panel: str
    estimate: Callable[[Study], Estimate]
    about_psi: bool = False


@dataclass(frozen=True, eq=False)
class Finding:
    claim: Claim
    ours: Estimate
    verdict: str
    control: Estimate | None = None  # None until it has been measured


def low_orders(study: Study, wavelet: str = STANDARD_FILTER) -> Scaling:
    """τ₁, τ₂ and τ₃, which a few extreme coefficients do not yet decide, pooled as in the paper."""
    return scaling(study.varied(orders=(1, 3), average="pooled"), wavelet)


def _curvature(study: Study) -> Estimate:
    """Image by image: pooled moments would bend for a mixture of different single fractals too."""
    by_image = low_orders(study).by_image
    return bootstrapped_mean(by_image[:, 1] - 2 * by_image[:, 0], study.settings.seed)


def _gap(first: Scaling, second: Scaling, shift: float = 0) -> Estimate:
    """The largest difference in τ_p/p, keeping its sign."""
    gaps = (second.replicates - first.replicates) / first.orders + shift
    return bootstrapped(gaps[:, np.abs(gaps[0]).argmax()], first.tau.units)


def _wavelet_gap(study: Study) -> Estimate:
    standard = low_orders(study)
    return _gap(standard, low_orders(study.varied(levels=standard.levels, scales=None), block_wavelet_name(study)))


def _whitening_gap(study: Study) -> Estimate:
    if study.settings.whiten:
        study = study.varied(whiten=False)
    return _gap(low_orders(study), low_orders(study.varied(whiten=True)), 1)


def _edge_overlap(psi: Array) -> float:
    edge = haar_edge(len(psi))
    return max(abs(np.mean(psi * edge)), abs(np.mean(psi * edge.T)))


def _finest_excess(study: Study) -> Estimate:
    by_level = information(study)
    return by_level[max(by_level)].eta_excess


def _lead_of_two(study: Study) -> Estimate:
    merged = ensemble(study.windowed, study.settings.seed, "Projections", projection_snrs, _families(study))
    return merged.estimate(lambda snrs: snrs[1] - np.delete(snrs, 1).max(), "snr")


def _families(study: Study) -> tuple[Family, ...]:
    return tuple(block_family(study, orientations) for orientations in range(1, 5))


def _of_psi(statistic: Callable[[Array], float]) -> Callable[[Study], Estimate]:
    return lambda study: wavelet_estimate(study, statistic)


# fmt: off
CLAIMS = (
    Claim("spectrum", "The spectrum is a power law", "Eq. 1", "misfit of the line, dB",
          (-inf, 1), "spectrum", lambda study: window_spectrum(study).misfit),
    Claim("multifractal", "τₚ is not a line", "concave", "each image's τ₂ − 2τ₁",
          (-inf, -0.01), "tau", _curvature),
    Claim("any_wavelet", "τₚ does not depend on the wavelet", "0", "gap in τₚ/p from db3",
          (-0.05, 0.05), "tau", _wavelet_gap),
    Claim("edge", "Ψ is an edge", "Fig. 2", "|∫ΨH|",
          (0.7, inf), "wavelet", _of_psi(_edge_overlap), about_psi=True),
    Claim("first_detector", "φ₀ ≈ Ψ up to n = 8", "≈ 1", "least ∫φ₀Ψ",
          (0.9, inf), "orthogonality", _of_psi(lambda psi: first_detector_overlaps(psi).min()), about_psi=True),
    Claim("psi_spectrum", "|Ψ̂| ∝ 1/f", "−1", "slope of |Ψ̂|",
          (-1.1, -0.9), "spectrum", _of_psi(amplitude_slope), about_psi=True),
    Claim("eta_mean", "⟨|η|⟩ = ½", "0.5", "⟨|η|⟩",
          (0.45, 0.55), "cascade", lambda study: cascade(study).eta_moment(1)),
    Claim("eta_alike", "η is alike at all levels", "0", "distance between levels",
          (-inf, 0.05), "cascade", lambda study: cascade(study).level_distance()),
    Claim("divisible", "η is infinitely divisible", "0", "distance from the product",
          (-inf, 0.05), "cascade", lambda study: cascade(study).divisibility_distance()),
    Claim("independent", "η is independent of its parent", "< 0.001", "bits above shuffled",
          (-inf, 0.001), "information", _finest_excess),
    Claim("sparse", "The code is sparse", "sparse", "kurtosis of α",
          (4, inf), "dependence", lambda study: cascade(study).kurtosis()),
    Claim("short_range", "Spatial dependence is short", "short", "correlation at 4 blocks",
          (-0.05, 0.05), "dependence", lambda study: cascade(study).eta_correlation()),
    Claim("whitening", "Whitening keeps the cascade", "0", "gap in τₚ/p, less the shift",
          (-0.05, 0.05), "whitening", _whitening_gap),
    Claim("orthogonal", "n = 2 is orthogonal", "≤ 0.013", "largest absolute ε₂ⱼ",
          (-inf, 0.05), "orthogonality", _of_psi(lambda psi: orthogonality_errors(psi, 2)[1].max()), about_psi=True),
    Claim("two_best", "n = 2 is best by projection", "Fig. 5", "lead over n = 1, 3, 4, dB",
          (0, inf), "reconstruction", _lead_of_two),
)
# fmt: on


def claims(study: Study) -> list[Finding]:
    *_, complete = findings(study)
    return complete


def findings(study: Study) -> Iterator[list[Finding]]:
    """The scoreboard as it fills: the set's own figures first, then the controls."""
    _read_once(study)
    rows: list[Finding] = []
    for claim in CLAIMS:
        ours = _measured(claim.key, study)
        rows.append(Finding(claim, ours, _verdict(claim, ours, study)))
        yield list(rows)
    control = study.varied(scramble=True, size=study.size).subset(CONTROL_IMAGES)
    with suppress(ScaleinvError):
        # The control is analysed with the real set's wavelet; only claims about Ψ learn their own.
        control = replace(control, held=block_family(study).mother)
    _read_once(control)
    for place, row in enumerate(rows):
        rows[place] = replace(row, control=_measured(row.claim.key, control))
        yield list(rows)


@remembered
def _read_once(study: Study) -> None:
    with suppress(ScaleinvError):
        family, cells = block_family(study), cells_for(study.samples)
        tasks = [(dyadic.coefficients, wavelet, cells) for wavelet in (STANDARD_FILTER, family)]
        also = (*tasks, (ratio_statistics, family), (projection_snrs, _families(study)))
        deque(each(replace(study.windowed, also=also), "Claims", power_spectrum, study.size), 0)


@remembered
def _measured(key: str, study: Study) -> Estimate:
    try:
        return next(claim for claim in CLAIMS if claim.key == key).estimate(study)
    except ScaleinvError:
        return UNKNOWN


def _verdict(claim: Claim, ours: Estimate, study: Study) -> str:
    if ours.units < FEWEST_JUDGED or not isfinite(ours.low):
        return UNDECIDED
    low, high = claim.accepted
    outside = ours.high < low or ours.low > high
    if claim.about_psi and not (learnt := learn(study)).stands_out:
        return FAILS if claim.key == "edge" and (outside or learnt.mean.images >= ENOUGH_FOR_AN_EDGE) else UNDECIDED
    return FAILS if outside else HOLDS if low <= ours.low and ours.high <= high else UNDECIDED
