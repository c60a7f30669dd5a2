"""A comparison in words, for the panels and the report's methods."""

from math import isnan

from scaleinv.estimators.boxes import MIXED
from scaleinv.features.groups.analysis import LEVEL, Comparison
from scaleinv.figures.parts import counted, listed

MOST_NAMED = 6


def why_untested(found: Comparison) -> str:
    """Or nothing, if a test could find a difference."""
    if len(found.parts) < 2:
        return lacking(found) or "There is one group: use sub-folders, Label…, or a CSV column headed “group”."
    untested = all(isnan(test.probability) for test in found.tests.values())
    if untested and found.matched.ways and min(found.units.values()) > 1:
        return f"The groups differ too much in {listed(found.matched.ways)} to be tested."
    if untested or found.present.any(axis=1).sum() < 2:
        return (
            "A test needs more independent units: a subject, or the pages and regions of one file, count as one. "
            "If they are unrelated, tick Independent pages."
        )
    if found.least_probability >= LEVEL:
        least = found.least_probability
        return f"{_units(found).capitalize()} are too few to show a difference: p cannot fall below {least:.2g}."
    return ""


def lacking(found: Comparison) -> str:
    """What is wrong with the set."""
    named = list(found.empty.items())[:MOST_NAMED]
    sentences = [f"“{name}” has no usable image ({reason})." for name, reason in named]
    sentences += [MIXED] if found.mixed else []
    if found.crossed:
        more = f", and {len(found.crossed) - 1:,} more are in two groups" if found.crossed[1:] else ""
        sentences.append(f"Check the set: {found.crossed[0]}{more}.")
    return " ".join(sentences)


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
    sentences = [
        f"The groups {listed(sizes)} are compared by the means of their units, {pairing}.",
        "Probabilities are two-sided, from permuting the groups of a t statistic"
        f"{'' if len(found.parts) == 2 else ' (the largest of any two groups)'}, and are corrected by the max-T method "
        "for all the measures and orders tested.",
        f"The least attainable is {found.least_probability:.2g}." if found.least_probability > 0.001 else "",
        found.matched.text,
        lacking(found),
    ]
    return " ".join(filter(None, sentences))


def _units(found: Comparison) -> str:
    units = counted(int(found.present.any(axis=1).sum()), "independent unit")
    return f"{units}, paired across the groups by name," if found.pairs else units
