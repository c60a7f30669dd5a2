"""What this feature registers."""

from contextlib import suppress
from typing import Any

from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.features.contract import Feature, Methods
from scaleinv.features.groups import (
    curves_panel,
    extents,
    images_panel,
    planes_panel,
    series_panel,
    shapes_panel,
    tests_panel,
)
from scaleinv.features.groups.analysis import Test, comparison, has_groups
from scaleinv.features.groups.table import image_table
from scaleinv.features.groups.wording import design, why_untested
from scaleinv.features.shared.scaling_keys import tau_keys

WESTFALL_YOUNG = "P. H. Westfall and S. S. Young (1993). Resampling-Based Multiple Testing. Wiley, New York."
DERRICK = (
    "B. Derrick, D. Toher and P. White (2017). How to compare the means of two samples that include paired "
    "observations and independent observations. The Quantitative Methods for Psychology 13, 120–126."
)
DIFFERENCES = (
    "Means and their differences have Student's intervals, paired where units are shared (Derrick et al. 2017); the "
    "correction is that of Westfall and Young (1993)."
)


def _per_image(study: Study) -> list[dict[str, Any]]:
    return image_table(study).rows()


def _groups(study: Study) -> dict[str, Any]:
    found, curves = comparison(study), {}
    for name, part in found.parts.items():
        with suppress(ScaleinvError):  # two-valued images have none
            curves[name] = tau_keys(exponents(part))
    return {
        "tau": curves,
        "tau_probability": found.curve_probability,
        "tests": {measure: _test(test) for measure, test in found.tests.items()},
        "units": found.units,
        "paired_units": found.pairs,
        "least_probability": found.least_probability,
        "differ_in": found.matched.ways,
        "unusable": found.empty,
        "design": design(found),
        "reason": why_untested(found),
    }


def _test(test: Test) -> dict[str, Any]:
    return {
        "means": {name: mean.as_dict() for name, mean in test.means.items()},
        "difference": test.difference and test.difference.as_dict(),
        "effect_size": test.effect_size,
        "probability": test.probability,
        "uncorrected": test.uncorrected,
    }


def _methods(study: Study) -> Methods:
    if not has_groups(study):
        return Methods()
    return Methods([design(comparison(study)), DIFFERENCES], [WESTFALL_YOUNG, DERRICK])


FEATURE = Feature(
    [
        curves_panel.PANEL,
        tests_panel.PANEL,
        images_panel.PANEL,
        series_panel.PANEL,
        shapes_panel.PANEL,
        planes_panel.PANEL,
    ],
    {"per_image": _per_image, "groups": _groups},
    extents.VALUES,
    methods=_methods,
)
