"""What this feature registers."""

from typing import Any

import numpy as np

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.compute.worker import Task
from scaleinv.features.contract import Column, Feature, Values
from scaleinv.features.exponents import hurst_panel, tau_panel
from scaleinv.features.exponents.estimators import cells_for, grid_free_estimator
from scaleinv.features.exponents.fitting import own_estimates
from scaleinv.features.exponents.instrument import allowance, allowed_text, anisotropy_text
from scaleinv.features.exponents.scaling import Scaling, exponents, fractal_dimension, hurst_scaling
from scaleinv.maths.resampling import Estimate
from scaleinv.model.sample import Sample


def fit_keys(result: Scaling) -> dict[str, Any]:
    return {
        "wavelet": result.fit.estimator.wavelet,
        "estimator": result.fit.estimator.statistic.name,
        "average": "pooled" if result.fit.estimator.pooled else "images",
        "moment_scales_px": result.fit.rungs,
        "levels": result.levels,
        "bend": result.bend.as_dict(),
        "power_law": result.power_law,
        "warning": result.warning,
        "images": result.images,
        "units": result.fit.independent,
        "left_out": [sample.image.path for sample in result.fit.left_out],
    }


def tau_keys(result: Scaling) -> dict[str, Any]:
    return {"p": result.orders, **result.tau.as_dict(), "critical_order": result.critical_order, **fit_keys(result)}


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


def _usual_tasks(study: Study) -> list[Task]:
    return [] if study.settings.wavelet else [(*grid_free_estimator(study.settings).task, cells_for(study.samples))]


NO_INTERVAL = "its coarsest fitted scale lies in one block, so there is no interval"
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
    _usual_tasks,
)
