"""A comparison in words, for the panels and the report's methods."""

from math import floor, inf, isnan, log10

from scaleinv.estimators.boxes import MIXED
from scaleinv.features.groups.analysis import LEVEL, Comparison
from scaleinv.features.shared.wording import sentences
from scaleinv.figures.parts import counted, interval, listed, shortened
from scaleinv.maths.resampling import Estimate

MOST_NAMED = 6


def why_untested(found: Comparison) -> str:
    """Or nothing, if a test could find a difference."""
    return sentences(*_obstacle(found))


def headline(found: Comparison, finding: str) -> str:
    """One sentence: why there is no test, or else the finding and any fault in the set."""
    return _obstacle(found)[0] or with_fault(found, finding)


def with_fault(found: Comparison, finding: str) -> str:
    if found.empty:
        return f"{finding}, but “{shortened(next(iter(found.empty)), 16)}” has no usable image."
    if found.mixed:
        return f"{finding}, but the images' foregrounds differ."
    return f"{finding}, but an image is in two groups." if found.crossed else f"{finding}."


def _obstacle(found: Comparison) -> tuple[str, str]:
    """In a short sentence, and then the rest."""
    if len(found.parts) < 2 and lacking(found):
        return with_fault(found, "There is one group"), lacking(found)
    if len(found.parts) < 2:
        return "There is one group: use sub-folders, Label…, or a CSV column headed “group”.", ""
    untested = all(isnan(test.probability) for test in found.tests.values())
    if untested and found.matched.ways and min(found.units.values()) > 1:
        return f"The groups differ too much in {listed(found.matched.ways)} to be tested.", ""
    if untested or found.present.any(axis=1).sum() < 2:
        return "A test needs more independent units: a subject, or a file, counts as one.", (
            "If the pages and regions of a file are unrelated, tick Independent pages."
        )
    if found.least_probability >= LEVEL:
        units, least = counted(int(found.present.any(axis=1).sum()), "independent unit"), found.least_probability
        pairing = "They are paired across the groups by name." if found.pairs else ""
        return f"{units} are too few: p cannot fall below {least:.2g}.", pairing
    return "", ""


def rounded(estimate: Estimate, most_decimals: int = 3) -> str:
    """To the second digit of its margin."""
    margin = float(estimate.margin)
    decimals = 1 - floor(log10(margin)) if 0 < margin < inf else most_decimals
    return interval(estimate, min(max(decimals, 0), most_decimals))


def lacking(found: Comparison) -> str:
    """What is wrong with the set."""
    named = list(found.empty.items())[:MOST_NAMED]
    faults = [f"“{name}” has no usable image ({reason})." for name, reason in named]
    faults += [MIXED] if found.mixed else []
    if found.crossed:
        more = f", and {len(found.crossed) - 1:,} more are in two groups" if found.crossed[1:] else ""
        faults.append(f"Check the set: {found.crossed[0]}{more}.")
    return sentences(*faults)


def design(found: Comparison) -> str:
    sizes = [f"{name} ({counted(found.units[name], 'unit')})" for name in list(found.parts)[:MOST_NAMED]]
    if len(found.parts) > MOST_NAMED:
        sizes.append(f"{len(found.parts) - MOST_NAMED:,} more")
    if len(found.parts) < 2:
        return f"Means are of the independent units of {sizes[0]}. {lacking(found)}".strip()
    everyone = found.present.any(axis=1).sum()
    pairing = (
        "unpaired" if not found.pairs else "paired" if found.pairs == everyone else f"{found.pairs} of them paired"
    )
    return sentences(
        f"The groups {listed(sizes)} are compared by the means of their units, {pairing}.",
        "Probabilities are two-sided, from permuting the groups of a t statistic"
        f"{'' if len(found.parts) == 2 else ' (the largest of any two groups)'}, and are corrected by the max-T method "
        "for all the measures and orders tested.",
        f"The least attainable is {found.least_probability:.2g}." if found.least_probability > 0.001 else "",
        found.matched.text,
        lacking(found),
    )
