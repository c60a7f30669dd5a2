"""τ_p for each group, with its band."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.estimators.verdict import bend_verdict
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.groups.analysis import LEVEL, Comparison, has_groups
from scaleinv.features.groups.pinned import conditions
from scaleinv.features.groups.wording import design, rounded, why_untested
from scaleinv.features.shared.scaling_plots import fit_text, tau_plot
from scaleinv.features.shared.wording import sentences
from scaleinv.figures.description import Figure
from scaleinv.figures.parts import banded, listed, shortened
from scaleinv.model.document import Controls

MOST_QUOTED = 3


def draw(study: Study, shown: Controls) -> Figure:
    sets = conditions(study)
    found = sets.present.found
    whole = exponents(found.matched.study)
    curves = []
    for one in sets.all:
        for name, part in _fitted(one.found).items():
            result, label = exponents(part), f"{one.label(name)} ({one.found.units[name]})"
            style = "joined" if one.pin is None else "dashed"
            curves.append(banded(result.orders, result.tau, label, sets.series(one, name), style))
    details = [why_untested(found) or f"The curves {_verdict(found)}.", _bends(found)]
    details += [f"Bands are 95% ({fit_text(whole)}).", design(found)]
    for name, part in _fitted(found).items():
        details += [f"{name}: {bend_verdict(part).text}", exponents(part).warning]
    tested = [one for one in sets.pins if _fitted(one.found) and not why_untested(one.found)]
    details += [sets.note, *(f"{one.name.capitalize()}, they {_verdict(one.found)}." for one in tested)]
    return Figure([tau_plot(whole, curves)], sentences(*details), answer=_answer(found))


def _answer(found: Comparison) -> str:
    """In a few words, since the panel is narrow."""
    if found.empty:
        return f"“{shortened(next(iter(found.empty)), 16)}” has no usable image."
    if why_untested(found):
        return "The groups cannot be tested; see Details." if len(found.parts) > 1 else "There is one group."
    chance = found.curve_probability
    return f"{'The curves differ' if chance < LEVEL else 'No difference is shown'} (p = {chance:.2g})."


def _fitted(found: Comparison) -> dict[str, Study]:
    """A group of scans that lacks the set's band still has its heights, but no curve to set beside the others'."""
    names = set(found.table.groups[np.isfinite(found.table.values["hurst"])])
    return {name: part for name, part in found.parts.items() if name in names}


def _verdict(found: Comparison) -> str:
    chance = found.curve_probability
    return f"{'differ' if chance < LEVEL else 'are not shown to differ'} (p = {chance:.2g})"


def _bends(found: Comparison) -> str:
    test = found.tests.get("intermittency")
    if not (test and 1 < len(test.means) <= MOST_QUOTED):
        return ""
    bends = [f"{rounded(mean)} in {name}" for name, mean in test.means.items()]
    return f"τ₂ − 2τ₁ is {listed(bends)}."


PANEL = Panel(
    "groups",
    "Exponents by group",
    "τₚ for each group, with its number of independent units in brackets.",
    draw,
    ("Compare", 0, 0),
    settings=("estimator", "scales"),
    in_report=InReport(18, wanted=has_groups),
    fits=True,
    learns=False,
    compares=("hurst",),
    draws_pins=True,
    width=7,
)
