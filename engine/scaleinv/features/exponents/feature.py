"""What this feature registers."""

from typing import Any

import numpy as np

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.allowance import allowance, allowed_text, anisotropy_text
from scaleinv.estimators.scaling.exponents import exponents, fractal_dimension, hurst_scaling
from scaleinv.estimators.scaling.fitting import own_estimates
from scaleinv.estimators.tasks import cells_for
from scaleinv.features.contract import Column, Feature, Values
from scaleinv.features.exponents import hurst_panel, tau_panel
from scaleinv.features.shared.scaling_keys import NO_INTERVAL, fit_keys, tau_keys
from scaleinv.maths.resampling import Estimate
from scaleinv.model.sample import Sample


def _hurst(study: Study) -> dict[str, Any]:
    result = hurst_scaling(study)
    hurst, allowed, broken, (pixel, unit) = result.fit.hurst, allowance(result.fit), result.broken, scale_unit(study)
    dimension = fractal_dimension(hurst)
    return {
        **hurst.as_dict(),
        "dimension": dimension and dimension.value,
        "dimension_low": dimension and dimension.low,
        "dimension_high": dimension and dimension.high,
        "reason": "" if dimension else "only a surface with H between 0 and 1 has a fractal dimension",
        "blur": allowed.blur,
        "noise": allowed.noise,
        "allowed_for": allowed_text(study, result.fit),
        "anisotropic": bool(anisotropy_text(result.fit)),
        "left_out_shares": allowed.left_out,
        "break": broken
        and {
            "scale": pixel * broken.scale,
            "hump": broken.hump,
            "fine": broken.fine.as_dict(),
            "coarse": broken.coarse.as_dict(),
        },
        "scales": [pixel * scale for scale in result.fit.fitted],
        "unit": unit,
        **fit_keys(result),
    }


def _values(study: Study) -> dict[Sample, dict[str, Any]]:
    """Each image as if it were analysed alone."""
    study = study.varied(orders=(1, 2))
    main = exponents(study).fit
    measured = main.estimator.measurements(study.batch, cells_for(study.samples))
    found = {
        sample: {"left_out_share": sum(one.origin.left_out.values()), "reason": main.left_out.get(sample, NO_INTERVAL)}
        for sample, one in measured
    }
    estimates = own_estimates(study, main.estimator)
    for one in main.images:
        taus = estimates.get(one.sample, Estimate(np.full(2, np.nan), np.full(2, np.nan), 0))
        hurst = Estimate(taus.value[1] / 2, taus.error[1] / 2, taus.units)
        found[one.sample] |= hurst.as_columns("hurst") | taus[0].as_columns("tau_1") | taus[1].as_columns("tau_2")
        found[one.sample] |= {"finest_scale_px": round(one.scales[0], 1), "coarsest_scale_px": round(one.scales[1], 1)}
    return found


COLUMNS = [
    Column("hurst", "H", tested=True, interval=True),
    Column("tau_1", "τ₁", tested=True, interval=True),
    Column("tau_2", "τ₂", tested=True, degree=2, interval=True),
    Column("finest_scale_px", "from (px)", decimals=1),
    Column("coarsest_scale_px", "to (px)", decimals=1),
    Column("left_out_share", "left out"),
]

FEATURE = Feature(
    [hurst_panel.PANEL, tau_panel.PANEL],
    {"hurst": _hurst, "tau": lambda study: tau_keys(exponents(study))},
    Values(COLUMNS, _values),
)
