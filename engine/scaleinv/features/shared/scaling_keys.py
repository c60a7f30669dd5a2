"""The keys of results.json that every fit of exponents has."""

from typing import Any

from scaleinv.estimators.scaling.exponents import Scaling


def fit_keys(result: Scaling) -> dict[str, Any]:
    return {
        "wavelet": result.fit.estimator.wavelet,
        "estimator": result.fit.estimator.statistic.name,
        "average": "pooled" if result.fit.estimator.pooled else "images",
        "moment_scales_px": result.fit.fitted,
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


def estimate_text(value: float, low: float | None, high: float | None) -> str:
    """For the summary that `analyze` prints."""
    return f"{value:.3f}" if low is None else f"{value:.3f} (95%: {low:.3f} to {high:.3f})"


NO_INTERVAL = "its coarsest fitted scale lies in one block, so there is no interval"
