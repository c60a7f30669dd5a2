"""What this feature registers."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.multifractal import multifractal
from scaleinv.estimators.scaling.choice import leader_estimator
from scaleinv.estimators.scaling.fitting import fit
from scaleinv.estimators.verdict import LEAST_BEND
from scaleinv.features.contract import Column, Feature, Methods, Values
from scaleinv.features.multifractal import estimates_panel, panel
from scaleinv.features.shared.scaling_keys import NO_INTERVAL, fit_keys
from scaleinv.features.shared.scaling_plots import fit_text
from scaleinv.maths.exponents.scaling_function import CUMULANTS, LEADERS
from scaleinv.maths.resampling import Estimate
from scaleinv.model.sample import Sample

WENDT = (
    "H. Wendt, S. G. Roux, S. Jaffard and P. Abry, Wavelet leaders and bootstrap for multifractal analysis of "
    "images, Signal Processing 89, 1100 (2009)."
)


def _named(names: Iterable[str], estimate: Estimate) -> dict[str, Any]:
    return {name: estimate[place].as_dict() for place, name in enumerate(names)}


def _log_cumulants(study: Study) -> dict[str, Any]:
    result = multifractal(study)
    return {
        **_named(("c1", "c2", "c3"), result.cumulants),
        "multifractal": result.is_multifractal,
        "probability": result.probability,
        "verdict": result.verdict,
        "margin": LEAST_BEND,
        "h_min": result.minimal_regularity,
        "integration": result.integration,
        "flat_share": result.flat_share,
        **fit_keys(result.scaling),
    }


def _singularity_spectrum(study: Study) -> dict[str, Any]:
    result = multifractal(study).spectrum
    return {"p": result.orders, "h": result.h.as_dict(), "D": result.dimension.as_dict()}


def _models(study: Study) -> dict[str, Any]:
    result = multifractal(study)
    return {
        "log_normal": _named(("c1", "c2"), result.log_normal),
        "log_poisson": result.log_poisson and _named(("gamma", "beta", "d_infinity"), result.log_poisson),
        "reason": "" if result.log_poisson else "the log-Poisson model is fitted only to a multifractal",
    }


def _values(study: Study) -> dict[Sample, dict[str, Any]]:
    leaders = fit(study, leader_estimator(study))
    found: dict[Sample, dict[str, Any]] = {sample: {"reason": why} for sample, why in leaders.left_out.items()}
    cumulants = np.eye(len(LEADERS.degrees))[:, CUMULANTS]
    for one in leaders.images:
        estimates = one.estimates(cumulants)
        found[one.sample] = {"flat_share": one.in_band(one.function.flat_shares)[0], "reason": NO_INTERVAL}
        for place, name in enumerate(("c1", "c2", "c3")):
            found[one.sample] |= estimates[place].as_columns(name)
    return found


def _methods(study: Study) -> Methods:
    found, norm = multifractal(study), study.settings.leaders
    kind = "plain leaders" if norm == "plain" else f"{norm}-leaders"
    sentences = [
        f"Log-cumulants, and the τ listed with them, come from {kind} (Wendt et al. 2009; "
        f"{fit_text(found.scaling)}), {found.scaling.fit.estimator.method}.",
        f"The integration was of order up to {found.integration:g}." if found.integration > 0 else "",
    ]
    return Methods(sentences, [WENDT])


COLUMNS = [
    Column("c1", "c₁", tested=True, interval=True),
    Column("c2", "c₂", tested=True, degree=0, interval=True),
    Column("c3", "c₃", interval=True),
    Column("flat_share", "flat share"),
]

FEATURE = Feature(
    [panel.PANEL, estimates_panel.PANEL],
    {"log_cumulants": _log_cumulants, "singularity_spectrum": _singularity_spectrum, "models": _models},
    Values(COLUMNS, _values),
    methods=_methods,
)
