"""Heights in words, for the panel and the report's methods."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.allowance import left_out_text
from scaleinv.features.shared.wording import sentences
from scaleinv.features.surface.analysis import Scans, Surface, surface
from scaleinv.figures.description import tick_text
from scaleinv.figures.parts import counted, counted_units, interval, listed
from scaleinv.io.lengths import LENGTHS, unit_for
from scaleinv.maths.heights.roughness import BLOCKS
from scaleinv.maths.resampling import Estimate

JACOBS = (
    "T. D. B. Jacobs, T. Junge and L. Pastewka, Quantitative characterization of surface topography using spectral "
    "analysis, Surface Topography: Metrology and Properties 5, 013001 (2017)."
)
TAKEN_OFF = {
    "plane": "a least-squares plane",
    "quadratic": "a least-squares quadratic",
    "rows": "each row's mean and one tilt along the rows",
    "none": "only the mean",
}


def quoted(estimate: Estimate, size: float = 1.0) -> str:
    """To three figures, in a unit of this size."""
    value = estimate.value / size
    decimals = int(np.clip(2 - np.floor(np.log10(value)), 0, 8)) if value > 0 else 0
    return interval(Estimate(value, estimate.error / size, estimate.units), decimals)


def length_text(estimate: Estimate, sized: bool = True) -> str:
    unit = unit_for(estimate.value / 10) if sized else "px"
    return f"{quoted(estimate, LENGTHS.get(unit, 1))} {unit}"


def pixel_text(scans: Scans) -> str:
    unit = unit_for(scans.pixel / 10)
    return f"{tick_text(float(f'{scans.pixel / LENGTHS[unit]:.3g}'))} {unit}" if scans.sized else "unknown"


def answer(found: Surface) -> str:
    whole = found.whole
    if len(found.groups) > 1:
        return f"Each of the {len(found.groups)} groups has its own roughness; Differences, under Compare, tests them."
    if len(sizes := whole.magnifications) > 1:
        ends = [f"{length_text(one.parameters[0])} with pixels of {pixel_text(one)}" for one in (sizes[0], sizes[-1])]
        return f"Sq is {listed(ends)}."
    sq, sa, slope = whole.parameters
    steepness = f"RMS slope {quoted(slope)}" if whole.sized else "and the slope needs a pixel size"
    mean = f"Mean of {len(whole.scans):,} scans: " if whole.scans[1:] else ""
    return f"{mean}Sq = {length_text(sq)}, Sa = {length_text(sa)}, {steepness}."


def model_text(scans: Scans) -> str:
    if not (model := scans.model):
        return f"No roll-off fits: {scans.refusal}."
    hurst = f"H = {interval(model.hurst, 2)}"
    if not model.length:
        return f"The spectrum gives {hurst}; ξ needs a larger scan."
    return f"The roll-off gives {hurst} and ξ = {length_text(model.length, scans.sized)}."


def omissions(found: Surface) -> str:
    whole = found.whole
    unsized = len(whole.scans) - sum(len(one.scans) for one in whole.magnifications)
    words = [left_out_text(whole.left_out)]
    if unsized:
        words.append(f"Only Sq and Sa count the {counted(unsized, 'scan')} with no pixel size.")
    if found.left_out:
        sample, reason = next(iter(found.left_out.items()))
        words.append(f"Skipped {counted(len(found.left_out))} ({sample.name}: {reason}).")
    return sentences(*words)


def height_methods(study: Study) -> str:
    found = surface(study)
    whole = found.whole
    spread = "between units" if whole.unit_count > 1 else f"from a jackknife over {BLOCKS}×{BLOCKS} blocks"
    return sentences(
        f"The heights of {counted_units(len(whole.scans), whole.unit_count)} were levelled by taking off "
        f"{TAKEN_OFF[study.settings.levelling]}, with no filter.",
        f"Sq, Sa and the RMS slope are over the measured points, with 95% intervals {spread}.",
        "Their spectrum is a radial mean under a Hann window (Jacobs et al. 2017)"
        + (f", merged from {len(whole.magnifications)} magnifications." if whole.magnifications[1:] else "."),
        "It was fitted by C₀(1 + q²ξ²)^−(1 + H) plus white noise, from 3 waves across a scan to the finest pixels."
        if any(one.model for one in found.groups.values())
        else "",
        omissions(found),
    )
