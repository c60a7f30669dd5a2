"""The paper's claims, each measured on a set and on a control, and judged by one rule."""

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
from scaleinv.compute.worker import Task
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.code.cascade import CLOSE, SPARSE_KURTOSIS, cascade
from scaleinv.estimators.code.information import finest_excess, pairs_task
from scaleinv.estimators.learning import (
    STANDARD_FILTER,
    block_family,
    block_wavelet_name,
    learn,
)
from scaleinv.estimators.scaling.choice import Estimator
from scaleinv.estimators.scaling.exponents import Scaling, coefficient_estimator, scaling_by
from scaleinv.estimators.scaling.fitting import Fit, fit
from scaleinv.estimators.spectrum.power import amplitude_slope, window_spectrum
from scaleinv.estimators.verdict import LEAST_BEND, intermittency_fit
from scaleinv.features.claims import controls
from scaleinv.maths.arrays import Array, blocks
from scaleinv.maths.coding.ratios import ratio_statistics
from scaleinv.maths.exponents import dyadic
from scaleinv.maths.images.spectra import power_spectrum
from scaleinv.maths.resampling import Estimate, bootstrapped, jackknifed
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.overlaps import first_detector_overlaps, orthogonality_errors
from scaleinv.maths.wavelets.rebuild import projection_snrs

HOLDS, FAILS, UNDECIDED = "holds", "fails", "too few data"
FEWEST_JUDGED = 3
LEAST_UNLIT_SHARE = 0.1
# An edge cannot measure H above 1, and on a Brownian surface it reads 0.05 too low from about here.
SMOOTHEST_FOR_AN_EDGE = 0.65
UNKNOWN = Estimate(nan, nan, 0)
# The remarks on a verdict.
ON_NOISE, LESS_ON_NOISE = "also on noise", "less so on noise"
NO_PSI, TOO_SMOOTH = "Ψ undetermined", "too smooth for an edge"
LIGHTING, MAYBE_LIGHTING, NOT_LIGHTING = "from lighting", "may be lighting", "not from lighting"
# The controls.
SCRAMBLED, HISTOGRAM, UNLIT = "scrambled", "same histogram", "lighting removed"
RULE = (
    "A claim holds if its whole 95% interval is in the accepted range, and fails if all of it is outside. "
    f"It is undecided (too few data) otherwise, with fewer than {FEWEST_JUDGED} independent images, or if it uses "
    "a Ψ that could be chance. Ψ is an edge only if it still is one with the lighting removed."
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
    control: Callable[[Study], Estimate] | None = None  # by default, the same estimate on scrambled copies
    control_kind: str = SCRAMBLED
    uses_blocks: bool = False  # is measured with the block wavelet, which may be the learnt one

    @property
    def about_psi(self) -> bool:
        return self.control_kind == UNLIT


@dataclass(frozen=True, eq=False)
class Finding:
    claim: Claim
    ours: Estimate
    verdict: str
    control: Estimate | None = None  # None until it has been measured
    remark: str = ""

    @property
    def also_on_noise(self) -> bool:
        return self.remark in (ON_NOISE, LESS_ON_NOISE)


def low_orders(study: Study, wavelet: str | Estimator = STANDARD_FILTER) -> Scaling:
    """τ₁, τ₂ and τ₃, which a few extreme coefficients do not yet decide, pooled as in the paper."""
    estimator = coefficient_estimator(study, wavelet) if isinstance(wavelet, str) else wavelet
    return scaling_by(study.varied(orders=(1, 3)), replace(estimator, pooled=True))


def _over_units(found: Fit) -> Estimate:
    """τ₂ − 2τ₁. One image's blocks are no independent images, so they are not judged."""
    return found.intermittency if found.independent > 1 else Estimate(found.intermittency.value, nan, 1)


def _gap(first: Scaling, second: Scaling, shift: float = 0) -> Estimate:
    """The largest difference in τ_p/p, keeping its sign."""
    gaps = (second.replicates - first.replicates) / first.orders + shift
    return bootstrapped(gaps[:, np.abs(gaps[0]).argmax()], first.fit.independent)


def _wavelet_gap(study: Study) -> Estimate:
    standard = low_orders(study)
    return _gap(standard, low_orders(study.varied(levels=standard.levels, scales=None), block_wavelet_name(study)))


def _whitening_gap(study: Study) -> Estimate:
    if study.settings.whiten:
        study = study.varied(whiten=False)
    return _gap(low_orders(study), low_orders(study, controls.whitened_estimator(study)), 1)


def _steps(psi: Array) -> Array:
    """∫ΨH, for H and for its transpose."""
    (a, b), (c, d) = blocks(psi, len(psi) // 2).mean(axis=(1, 3))
    return np.array([a + b - c - d, a + c - b - d]) / 4


def _histogram_kurtosis(study: Study) -> Estimate:
    family, seed = block_family(study), study.settings.seed
    merged = ensemble(study.windowed, seed, "Controls", controls.histogram_kurtoses, family, seed)
    return merged.estimate(lambda logs: np.exp(logs.mean()), "log_kurtosis")


def _lead_of_two(study: Study) -> Estimate:
    merged = ensemble(study.windowed, study.settings.seed, "Projections", projection_snrs, _families(study))
    return merged.estimate(lambda snrs: snrs[1] - np.delete(snrs, 1).max(), "snr")


def _families(study: Study) -> tuple[Family, ...]:
    return tuple(block_family(study, orientations) for orientations in range(1, 5))


def _of_psi(
    statistic: Callable[[Array], float],
) -> tuple[Callable[[Study], Estimate], Callable[[Study], Estimate], str]:
    """A claim's estimate, its control, and the kind of that."""
    return (
        lambda study: controls.own_wavelets(study).estimate(statistic),
        lambda study: controls.unlit_wavelets(study).estimate(statistic),
        UNLIT,
    )


# fmt: off
CLAIMS = (
    Claim("spectrum", "The spectrum is a power law", "Eq. 1", "misfit of the line, dB",
          (-inf, 1), "spectrum", lambda study: window_spectrum(study).misfit),
    Claim("multifractal", "τₚ is not a line", "concave", "each image's τ₂ − 2τ₁",
          (-inf, -LEAST_BEND), "tau", lambda study: _over_units(intermittency_fit(study)),
          lambda study: _over_units(fit(study, controls.histogram_estimator(study))), HISTOGRAM),
    Claim("any_wavelet", "τₚ does not depend on the wavelet", "0", "gap in τₚ/p from db3",
          (-0.05, 0.05), "tau", _wavelet_gap, uses_blocks=True),
    Claim("edge", "Ψ is an edge", "Fig. 2", "|∫ΨH|",
          (0.7, inf), "wavelet", *_of_psi(lambda psi: np.abs(_steps(psi)).max())),
    Claim("first_detector", "φ₀ ≈ Ψ up to n = 8", "≈ 1", "least ∫φ₀Ψ",
          (0.9, inf), "orthogonality", *_of_psi(lambda psi: first_detector_overlaps(psi).min())),
    Claim("psi_spectrum", "|Ψ̂| ∝ 1/f", "−1", "slope of |Ψ̂|",
          (-1.1, -0.9), "spectrum", *_of_psi(amplitude_slope)),
    Claim("eta_mean", "⟨|η|⟩ = ½", "0.5", "⟨|η|⟩",
          (0.45, 0.55), "cascade", lambda study: cascade(study).eta_moment(1), uses_blocks=True),
    Claim("eta_alike", "η is alike at all levels", "0", "distance between levels",
          (-inf, CLOSE), "cascade", lambda study: cascade(study).level_distance(), uses_blocks=True),
    Claim("divisible", "η is infinitely divisible", "0", "distance from the product",
          (-inf, CLOSE), "cascade", lambda study: cascade(study).divisibility_distance(), uses_blocks=True),
    Claim("independent", "η is independent of its parent", "< 0.001", "bits above shuffled",
          (-inf, 0.001), "information", finest_excess, uses_blocks=True),
    Claim("sparse", "The code is sparse", "sparse", "kurtosis of α",
          (SPARSE_KURTOSIS, inf), "dependence", lambda study: cascade(study).kurtosis(),
          _histogram_kurtosis, HISTOGRAM, uses_blocks=True),
    Claim("short_range", "Spatial dependence is short", "short", "correlation at 4 blocks",
          (-CLOSE, CLOSE), "dependence", lambda study: cascade(study).eta_correlation(), uses_blocks=True),
    Claim("whitening", "Whitening keeps the cascade", "0", "gap in τₚ/p, less the shift",
          (-0.05, 0.05), "whitening", _whitening_gap),
    Claim("orthogonal", "n = 2 is orthogonal", "≤ 0.013", "largest absolute ε₂ⱼ",
          (-inf, 0.05), "orthogonality", *_of_psi(lambda psi: orthogonality_errors(psi, 2)[1].max())),
    Claim("two_best", "n = 2 is best by projection", "Fig. 5", "lead over n = 1, 3, 4, dB",
          (0, inf), "reconstruction", _lead_of_two, uses_blocks=True),
)
# fmt: on
_BY_KEY = {claim.key: claim for claim in CLAIMS}


def claims(study: Study) -> list[Finding]:
    *_, complete = findings(study)
    return complete


def findings(study: Study) -> Iterator[list[Finding]]:
    """The scoreboard as it fills: the set's own figures first, then the controls."""
    _read_once(study)
    rows: list[Finding] = []
    for claim in CLAIMS:
        rows.append(_judged(claim, _measured(claim.key, study), study))
        yield list(rows)
    for place, row in enumerate(rows):
        rows[place] = _controlled(row, _control(row.claim.key, study))
        yield list(rows)


def _controlled(row: Finding, control: Estimate) -> Finding:
    low, high = row.claim.accepted
    # The control's best guess is enough: a warning should not have to be proved.
    if row.verdict != HOLDS or row.claim.about_psi or not low <= control.value <= high:
        return replace(row, control=control)
    weaker = control.low > row.ours.high if low == -inf else control.high < row.ours.low
    return replace(
        row, control=control, remark=LESS_ON_NOISE if weaker and row.claim.control_kind == HISTOGRAM else ON_NOISE
    )


def _shared_tasks(study: Study) -> tuple[Task, ...]:
    """What is measured both in the images and in their scrambled copies."""
    family = block_family(study)
    return (
        *((dyadic.coefficients, wavelet) for wavelet in (STANDARD_FILTER, family)),
        controls.whitened_estimator(study).task,
        (power_spectrum, study.size),
        (ratio_statistics, family),
        (projection_snrs, _families(study)),
        pairs_task(study),
    )


@remembered
def _read_once(study: Study) -> None:
    """Once for Ψ, and once for all the rest."""
    with suppress(ScaleinvError):
        learn(study)
    with suppress(ScaleinvError):
        same_histogram = (
            controls.histogram_estimator(study).task,
            (controls.histogram_kurtoses, block_family(study), study.settings.seed),
        )
        controls.unlit_wavelets(study, (*_shared_tasks(study), *same_histogram))


@remembered
def _scrambled(study: Study) -> Study:
    copies = controls.scrambled(study)
    first, *rest = _shared_tasks(copies)
    deque(each(replace(copies.windowed, also=tuple(rest)), "Controls", *first), 0)
    return copies


@remembered
def _measured(key: str, study: Study) -> Estimate:
    try:
        return _BY_KEY[key].estimate(study)
    except ScaleinvError:
        return UNKNOWN


@remembered
def _control(key: str, study: Study) -> Estimate:
    claim = _BY_KEY[key]
    try:
        # A chance Ψ still shows that the edge has gone, but its other figures mean nothing.
        if claim.about_psi and key != "edge" and not controls.unlit_wavelets(study).stands_out:
            return UNKNOWN
        return claim.control(study) if claim.control else claim.estimate(_scrambled(study))
    except ScaleinvError:
        return UNKNOWN


def _judged(claim: Claim, ours: Estimate, study: Study) -> Finding:
    if ours.units < FEWEST_JUDGED or not isfinite(ours.low):
        return Finding(claim, ours, UNDECIDED)
    uses_psi = claim.about_psi or (claim.uses_blocks and block_wavelet_name(study) == "learnt")
    if uses_psi and not learn(study).stands_out:
        return Finding(claim, ours, UNDECIDED, remark=NO_PSI)
    verdict = _verdict(ours, *claim.accepted)
    low_reading = claim.key == "any_wavelet" and verdict == FAILS and ours.value < 0
    if low_reading and low_orders(study).tau.value[0] > SMOOTHEST_FOR_AN_EDGE:
        return Finding(claim, ours, UNDECIDED, remark=TOO_SMOOTH)
    if claim.key != "edge" or verdict == FAILS:
        return Finding(claim, ours, verdict)
    # Eq. 11 turns a smooth ramp into a perfect edge, so the edge must outlast the removal of the lighting.
    lasts = _verdict(unlit_share(study), LEAST_UNLIT_SHARE, inf)
    shape = _verdict(_control("edge", study), *claim.accepted) if controls.unlit_wavelets(study).stands_out else ""
    if FAILS in (lasts, shape):
        return Finding(claim, ours, FAILS, remark=LIGHTING)
    if lasts == shape == HOLDS:
        return Finding(claim, ours, verdict, remark=NOT_LIGHTING)
    return Finding(claim, ours, UNDECIDED, remark=MAYBE_LIGHTING)


def _verdict(ours: Estimate, low: float, high: float) -> str:
    return {True: HOLDS, False: FAILS, None: UNDECIDED}[ours.within(low, high)]


@remembered
def unlit_share(study: Study) -> Estimate:
    """How much of the step across Ψ is left when each image's lighting gradient is removed."""
    try:
        own, unlit = (
            np.array([_steps(psi) for psi in relearnt(study).wavelets])
            for relearnt in (controls.own_wavelets, controls.unlit_wavelets)
        )
    except ScaleinvError:
        return UNKNOWN
    way = np.abs(own[0]).argmax()
    shares = unlit[:, way] / np.where(own[:, way] == 0, nan, own[:, way])
    return jackknifed(float(shares[0]), list(shares[1:]))
