"""What this feature registers."""

from typing import Any

from scaleinv.compute.study import Study
from scaleinv.estimators.code.cascade import cascade
from scaleinv.features.cascade import dependence_panel, panel
from scaleinv.features.contract import Feature


def _cascade(study: Study) -> dict[str, Any]:
    result = cascade(study)
    estimates = {
        "eta_mean": result.eta_moment(1),
        "eta_mean_square": result.eta_moment(2),
        "level_distance": result.level_distance(),
        "divisibility_distance": result.divisibility_distance(),
        "kurtosis": result.kurtosis(),
        "eta_correlation": result.eta_correlation(),
    }
    section = {name: estimate.as_dict() for name, estimate in estimates.items()}
    return {**section, "levels": result.levels[result.central], "zero_parents": result.zero_parents}


FEATURE = Feature([panel.PANEL, dependence_panel.PANEL], {"cascade": _cascade})
