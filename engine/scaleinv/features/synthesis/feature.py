"""What this feature registers."""

from typing import Any

from scaleinv.compute.study import Study
from scaleinv.estimators.spectrum.power import window_spectrum
from scaleinv.features.contract import Feature
from scaleinv.features.shared.scaling_keys import tau_keys
from scaleinv.features.synthesis import panel
from scaleinv.features.synthesis.analysis import compared_exponents, drawn


def _synthesis(study: Study) -> dict[str, Any]:
    made = drawn(study)
    studies = made.studies(study)
    return {
        "mu": None,
        "sigma": None,
        "tau": {name: tau_keys(result) for name, result in compared_exponents(studies).items()},
        "spectrum": {name: window_spectrum(one).exponent.as_dict() for name, one in studies.items()},
        "border_steps": made.border_steps,
    }


FEATURE = Feature([panel.PANEL], {"synthesis": _synthesis})
