"""What this feature registers."""

from typing import Any

from scaleinv.compute.study import Study
from scaleinv.features.contract import Feature
from scaleinv.features.exponents.feature import tau_keys
from scaleinv.features.exponents.scaling import exponents
from scaleinv.features.groups import curves_panel, images_panel, shapes_panel, tests_panel
from scaleinv.features.groups.analysis import comparisons, curve_probability, group_studies, image_table


def _per_image(study: Study) -> list[dict[str, Any]]:
    table = image_table(study)
    return [
        {
            **entry.image.location,
            "group": entry.labels.group,
            **{name: v[row] for name, v in table.values.items()},
            "outlier": far,
            "reason": table.reasons[row],
        }
        for row, (entry, far) in enumerate(zip(table.entries, table.outliers, strict=True))
    ]


def _groups(study: Study) -> dict[str, Any]:
    tests = {
        measure: {"means": {name: mean.as_dict() for name, mean in one.means.items()}, "probability": one.probability}
        for measure, one in comparisons(study).items()
    }
    curves = {name: tau_keys(exponents(part)) for name, part in group_studies(study).items()}
    return {"tau": curves, "tau_probability": curve_probability(study), "tests": tests}


FEATURE = Feature(
    [curves_panel.PANEL, tests_panel.PANEL, images_panel.PANEL, shapes_panel.PANEL],
    {"per_image": _per_image, "groups": _groups},
)
