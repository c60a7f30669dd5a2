"""τ_p for each group, with its band."""

from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.groups.analysis import LEVEL, comparison, has_groups
from scaleinv.features.groups.wording import design, lacking, why_untested
from scaleinv.features.shared.scaling_plots import fit_text, tau_plot
from scaleinv.figures.description import Figure
from scaleinv.figures.parts import banded
from scaleinv.model.document import Controls


def draw(study: Study, shown: Controls) -> Figure:
    found = comparison(study)
    study, whole = found.matched.study, exponents(found.matched.study)
    results = {name: exponents(part) for name, part in found.parts.items()}
    curves = [
        banded(result.orders, result.tau, f"{name} ({found.units[name]})", series)
        for series, (name, result) in enumerate(results.items())
    ]
    chance = found.curve_probability
    verdict = f"The curves {'differ' if chance < LEVEL else 'are not shown to differ'} (p = {chance:.2g})."
    answer = why_untested(found) or f"{verdict} {lacking(found)}".strip()
    warnings = "".join(f" {name}: {result.warning}" for name, result in results.items() if result.warning)
    note = f"{answer} Bands are 95% ({fit_text(study, whole)}). {design(found)}{warnings}"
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
