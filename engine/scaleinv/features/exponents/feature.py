"""What this feature registers."""

from typing import Any

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.directions import anisotropy_text
from scaleinv.estimators.scaling.allowance import allowed_text, instrument_term, left_out_shares
from scaleinv.estimators.scaling.exponents import exponents, hurst_scaling
from scaleinv.estimators.scaling.local_slopes import is_own_power_law
from scaleinv.estimators.verdict import intermittency_fit, verdict
from scaleinv.features.contract import Column, Feature, Values
from scaleinv.features.exponents import hurst_panel, tau_panel, wording
from scaleinv.features.shared.scaling_keys import NO_INTERVAL, fit_keys, tau_keys
from scaleinv.maths.exponents.scaling_function import COEFFICIENTS, LEADERS
from scaleinv.model.sample import Sample


def _hurst(study: Study) -> dict[str, Any]:
    result = hurst_scaling(study)
    fit, dimension, turn, (pixel, unit) = result.fit, result.dimension, result.turn, result.ruler
    instrument = fit.estimator.instrument
    no_dimension = result.warning or "only a surface whose H is known to lie between 0 and 1 has a fractal dimension"
    return {
        **fit.hurst.as_dict(),
        "recorded": fit.recorded_hurst.as_dict(),
        "dimension": dimension and dimension.value,
        "dimension_low": dimension and dimension.low,
        "dimension_high": dimension and dimension.high,
        "reason": "" if dimension else no_dimension,
        "blur": (instrument and instrument.blur) or None,
        "noise": (instrument and instrument.noise) or None,
        "instrument_term": instrument_term(fit),
        "allowed_for": allowed_text(fit),
        "anisotropic": bool(anisotropy_text(study)),
        "left_out_shares": left_out_shares(fit),
        "break": turn
        and {
            "scale": pixel * turn.scale,
            "hump": turn.hump,
            "fine": turn.fine.as_dict(),
            "coarse": turn.coarse.as_dict(),
        },
        "scales": [pixel * scale for scale in fit.fitted],
        "unit": unit,
        **fit_keys(result),
    }


def _intermittency(study: Study) -> dict[str, Any]:
    found = verdict(study)
    return {**found.intermittency.as_dict(), "multiscaling": found.multiscaling, "verdict": found.text}


def _values(study: Study) -> dict[Sample, dict[str, Any]]:
    """Over the set's band, with intervals from each image alone."""
    main = hurst_scaling(study).fit
    found: dict[Sample, dict[str, Any]] = {
        sample: {"left_out_share": sum(one.origin.left_out.values()), "reason": main.left_out.get(sample, NO_INTERVAL)}
        for sample, one in main.estimator.measurements(study.batch).items()
    }
    statistic = main.estimator.statistic
    first, second = np.eye(len(statistic.degrees))[[statistic.row(1), statistic.row(2)]]
    mixes = {"hurst": second / 2, "tau_1": first, "tau_2": second, "intermittency": second - 2 * first}
    by_column = np.column_stack(list(mixes.values()))
    for one in main.images:
        estimates, row = one.estimates(by_column), found[one.sample]
        for place, key in enumerate(mixes):
            row |= estimates[place].as_columns(key)
        row |= {"hurst_recorded": one.recorded_hurst, "power_law": is_own_power_law(one)}
        row |= {"finest_scale_px": round(one.scales[0], 1), "coarsest_scale_px": round(one.scales[1], 1)}
    if statistic is LEADERS:  # the verdict is always the coefficients'
        for one in intermittency_fit(study).images:
            bend = COEFFICIENTS.intermittency(np.eye(len(COEFFICIENTS.degrees)))
            found[one.sample] |= one.estimates(bend).as_columns("intermittency")
    return found


COLUMNS = [
    Column("hurst", "H", tested=True, interval=True),
    Column("power_law", "power law", decimals=0),
    Column("hurst_recorded", "H as recorded"),
    Column("intermittency", "τ₂ − 2τ₁", tested=True, degree=0, interval=True),
    Column("tau_1", "τ₁", tested=True, interval=True),
    Column("tau_2", "τ₂", tested=True, degree=2, interval=True),
    Column("finest_scale_px", "from (px)", decimals=1),
    Column("coarsest_scale_px", "to (px)", decimals=1),
    Column("left_out_share", "left out"),
]

FEATURE = Feature(
    [hurst_panel.PANEL, tau_panel.PANEL],
    {"hurst": _hurst, "tau": lambda study: tau_keys(exponents(study)), "intermittency": _intermittency},
    Values(COLUMNS, _values),
    methods=wording.methods,
    summary=wording.summary,
)
