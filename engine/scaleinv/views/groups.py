"""τ_p for each group, with its band."""

from scaleinv.analyses.groups import curve_probability, group_studies
from scaleinv.analyses.scaling import exponents
from scaleinv.figure import Figure
from scaleinv.study import Study
from scaleinv.views.fits import fit_text
from scaleinv.views.parts import banded
from scaleinv.views.tau import tau_plot
from scaleinv.views.view import Focus, Show, View


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    whole = exponents(study)
    results = {name: exponents(part) for name, part in group_studies(study).items()}
    curves = [
        banded(result.orders, result.tau, f"{name} ({result.images})", series)
        for series, (name, result) in enumerate(results.items())
    ]
    test = "There is one group: use sub-folders, or Group… under the list."
    if len(results) > 1:
        test = f"Permutation test of the curves: probability {curve_probability(study):.2g}."
    warnings = "".join(f" {name}: {result.warning}" for name, result in results.items() if result.warning)
    return Figure([tau_plot(whole, curves)], f"{test} Bands are 95% ({fit_text(study, whole)}).{warnings}")


VIEW = View("Exponents by group", "τₚ for each group of images.", draw)
