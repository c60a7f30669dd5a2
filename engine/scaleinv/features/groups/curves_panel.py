"""τ_p for each group, with its band."""

from scaleinv.compute.study import Study
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.exponents.plots import fit_text, tau_plot
from scaleinv.features.exponents.scaling import exponents
from scaleinv.features.groups.analysis import curve_probability, group_studies, has_groups
from scaleinv.figures.description import Figure
from scaleinv.figures.parts import banded
from scaleinv.model.document import Controls


def draw(study: Study, shown: Controls) -> Figure:
    whole = exponents(study)
    results = {name: exponents(part) for name, part in group_studies(study).items()}
    curves = [
        banded(result.orders, result.tau, f"{name} ({result.images})", series)
        for series, (name, result) in enumerate(results.items())
    ]
    test = answer = "There is one group: use sub-folders, or Group… under the list."
    if len(results) > 1:
        chance = curve_probability(study)
        test = f"Permutation test of the curves: probability {chance:.2g}."
        answer = f"The groups {'differ' if chance < 0.05 else 'are not shown to differ'} (probability {chance:.2g})."
    warnings = "".join(f" {name}: {result.warning}" for name, result in results.items() if result.warning)
    return Figure(
        [tau_plot(whole, curves)], f"{test} Bands are 95% ({fit_text(study, whole)}).{warnings}", answer=answer
    )


PANEL = Panel(
    "groups",
    "Exponents by group",
    "τₚ for each group of images.",
    draw,
    ("Compare", 0, 0),
    settings=("estimator", "scales"),
    in_report=InReport(18, wanted=has_groups),
    fits=True,
    learns=False,
)
