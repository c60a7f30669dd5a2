"""Each reading of a claim, measured on a set and on two controls, and judged by one rule."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf, isfinite, nan

import numpy as np

from scaleinv.compute.passes import each
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Study
from scaleinv.compute.worker import Task
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.code.information import pairs_task
from scaleinv.estimators.learning import (
    STANDARD_FILTER,
    block_family,
    block_wavelet_name,
    learn,
)
from scaleinv.estimators.scaling.exponents import coefficient_estimator
from scaleinv.features.claims import controls
from scaleinv.features.claims.catalogue import CLAIMS, HISTOGRAM, Claim, edge_steps, low_orders, projection_families
from scaleinv.features.claims.positive import (
    BROWNIAN,
    MULTIFRACTAL,
    SURFACES,
    Design,
    design,
)
from scaleinv.maths.coding.ratios import ratio_statistics
from scaleinv.maths.exponents import dyadic
from scaleinv.maths.images.spectra import power_spectrum
from scaleinv.maths.resampling import UNKNOWN, Estimate, jackknifed
from scaleinv.maths.wavelets.rebuild import projection_snrs

HOLDS, FAILS, UNDECIDED = "holds", "fails", "too few data"
UNDECIDABLE, DEPENDS = "undecidable", "depends on the reading"
FEWEST_JUDGED = 3
LEAST_UNLIT_SHARE = 0.1
# An edge cannot measure H above 1, and on a Brownian surface it reads 0.05 too low from about here.
SMOOTHEST_FOR_AN_EDGE = 0.65
# The remarks on a verdict.
ON_NOISE, LESS_ON_NOISE = "also on noise", "less so on noise"
NO_PSI, TOO_SMOOTH = "Ψ undetermined", "too smooth for an edge"
LIGHTING, MAYBE_LIGHTING, NOT_LIGHTING = "from lighting", "may be lighting", "not from lighting"
RULE = (
    "A claim holds if its whole 95% interval is in the accepted range, and fails if all of it is outside. "
    f"It is undecided otherwise, with fewer than {FEWEST_JUDGED} independent images, or if it uses a Ψ that could be "
    "chance. It is undecidable if images that are built to obey it do not pass the same test. "
    "Ψ is an edge only if it still is one with the lighting removed."
)
_BY_KEY = {claim.key: claim for claim in CLAIMS}


@dataclass(frozen=True, eq=False)
class Finding:
    claim: Claim
    ours: Estimate
    verdict: str
    control: Estimate | None = None  # None until it has been measured
    remark: str = ""
    positive: "Finding | None" = None  # the same test on images that obey the claim; None until it has been made

    @property
    def also_on_noise(self) -> bool:
        return self.remark in (ON_NOISE, LESS_ON_NOISE)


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
        checked = _checked(row, _positive(row.claim, study))
        # Any step falls as 1/f along its normal, so this is as doubtful as the edge is.
        if row.claim.key == "psi_normal" and checked.verdict == HOLDS and _is_lit(rows):
            checked = replace(checked, remark=MAYBE_LIGHTING)
        rows[place] = _controlled(checked, _control(row.claim.key, study))
        yield list(rows)


def _is_lit(rows: list[Finding]) -> bool:
    """Whether lighting may be what makes Ψ an edge."""
    return any(row.remark in (LIGHTING, MAYBE_LIGHTING) for row in rows)


def readings(rows: list[Finding]) -> dict[str, list[Finding]]:
    """The rows of each claim."""
    by_claim: dict[str, list[Finding]] = {}
    for row in rows:
        by_claim.setdefault(row.claim.rereads or row.claim.key, []).append(row)
    return by_claim


def overall(rows: list[Finding]) -> str:
    """One claim's verdict, from those of its readings that can be tested."""
    verdicts = {row.verdict for row in rows} - {UNDECIDABLE}
    if len(verdicts) > 1:
        return DEPENDS if HOLDS in verdicts else UNDECIDED
    return verdicts.pop() if verdicts else UNDECIDABLE


def _checked(row: Finding, positive: Finding) -> Finding:
    """A test that its positive control does not pass says nothing about the images."""
    untested = row.ours.units < FEWEST_JUDGED or row.remark == NO_PSI
    if untested or positive.verdict == HOLDS:
        return replace(row, positive=positive)
    return Finding(row.claim, row.ours, UNDECIDABLE, positive=positive)


def _positive(claim: Claim, study: Study) -> Finding:
    try:
        estimate, verdict = _positive_results(design(claim.positive_kind, study))[claim.key]
    except ScaleinvError:
        estimate, verdict = UNKNOWN, UNDECIDED
    return Finding(claim, estimate, verdict)


@remembered
def _positive_results(control: Design) -> dict[str, tuple[Estimate, str]]:
    """For all the claims that share these images, which are then let go."""
    study = control.study()
    if control.kind in SURFACES:  # each reading would make them again
        _read_together(study, _surface_tasks(study)[control.kind])
    own = (claim for claim in CLAIMS if claim.positive_kind == control.kind)
    rows = (_judged(claim, _measured(claim.key, study), study) for claim in own)
    return {row.claim.key: (row.ours, row.verdict) for row in rows}


def _controlled(row: Finding, control: Estimate) -> Finding:
    low, high = row.claim.accepted
    # The control's best guess is enough: a warning should not have to be proved.
    if row.verdict != HOLDS or row.claim.about_psi or not low <= control.value <= high:
        return replace(row, control=control)
    weaker = control.low > row.ours.high if low == -inf else control.high < row.ours.low
    return replace(
        row, control=control, remark=LESS_ON_NOISE if weaker and row.claim.control_kind == HISTOGRAM else ON_NOISE
    )


def _surface_tasks(study: Study) -> dict[str, tuple[Task, ...]]:
    standard = (dyadic.coefficients, STANDARD_FILTER)
    return {
        BROWNIAN: (standard, (dyadic.coefficients, block_family(study)), (power_spectrum, study.size)),
        MULTIFRACTAL: (standard, controls.whitened_estimator(study).task, coefficient_estimator(study).task),
    }


def _shared_tasks(study: Study) -> tuple[Task, ...]:
    """What is measured both in the images and in their scrambled copies."""
    return (
        *((dyadic.coefficients, wavelet) for wavelet in (STANDARD_FILTER, block_family(study))),
        controls.whitened_estimator(study).task,
        (power_spectrum, study.size),
        (ratio_statistics, block_family(study)),
        (projection_snrs, projection_families(study)),
        pairs_task(study),
    )


def _read_together(study: Study, tasks: tuple[Task, ...]) -> None:
    deque(each(replace(study.windowed, also=tasks[1:]), "Controls", *tasks[0]), 0)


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
    _read_together(copies, _shared_tasks(copies))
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
    if uses_psi and not study.held and not learn(study).stands_out:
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
            np.array([edge_steps(psi) for psi in relearnt(study).wavelets])
            for relearnt in (controls.own_wavelets, controls.unlit_wavelets)
        )
    except ScaleinvError:
        return UNKNOWN
    way = np.abs(own[0]).argmax()
    shares = unlit[:, way] / np.where(own[:, way] == 0, nan, own[:, way])
    return jackknifed(float(shares[0]), list(shares[1:]))
