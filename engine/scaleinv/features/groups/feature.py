"""What this feature registers."""

from contextlib import suppress
from typing import Any

from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.features.contract import Feature
from scaleinv.features.groups import (
    curves_panel,
    extents,
    images_panel,
    planes_panel,
    series_panel,
    shapes_panel,
    tests_panel,
)
from scaleinv.features.groups.analysis import Test, comparison
from scaleinv.features.groups.table import image_table
from scaleinv.features.groups.wording import design, why_untested
from scaleinv.features.shared.scaling_keys import tau_keys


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
)
