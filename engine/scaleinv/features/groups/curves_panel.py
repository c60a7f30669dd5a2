"""τ_p for each group, with its band."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.estimators.verdict import bend_verdict
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.groups.analysis import LEVEL, comparison, has_groups
from scaleinv.features.groups.wording import design, lacking, why_untested
from scaleinv.features.shared.scaling_plots import fit_text, tau_plot
from scaleinv.figures.description import Figure
from scaleinv.figures.parts import banded, interval, listed
from scaleinv.model.document import Controls

MOST_QUOTED = 3


def draw(study: Study, shown: Controls) -> Figure:
    found = comparison(study)
    study, whole = found.matched.study, exponents(found.matched.study)
    # A group of scans that lacks the set's band still has its heights, but no curve to set beside the others'.
    fitted = set(found.table.groups[np.isfinite(found.table.values["hurst"])])
    results = {name: exponents(part) for name, part in found.parts.items() if name in fitted}
    curves = [
        banded(result.orders, result.tau, f"{name} ({found.units[name]})", series)
        for series, (name, result) in enumerate(results.items())
    ]
    chance = found.curve_probability
    verdict = f"The curves {'differ' if chance < LEVEL else 'are not shown to differ'} (p = {chance:.2g})."
    answer = why_untested(found) or f"{verdict} {lacking(found)}".strip()
    verdicts = {name: bend_verdict(part) for name, part in found.parts.items() if name in fitted}
    if 1 < len(verdicts) <= MOST_QUOTED and (test := found.tests.get("intermittency")):
        bends = [f"{interval(mean)} in {name}" for name, mean in test.means.items()]
        answer += f" τ₂ − 2τ₁ is {listed(bends)}."
    each = "".join(f" {name}: {verdicts[name].text} {result.warning}".rstrip() for name, result in results.items())
    note = f"{answer} Bands are 95% ({fit_text(whole)}). {design(found)}{each}"
    return Figure([tau_plot(whole, curves)], note, answer=answer)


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
    width=7,
)
