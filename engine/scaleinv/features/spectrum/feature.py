"""What this feature registers."""

from typing import Any

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.learning import block_family
from scaleinv.estimators.spectrum.power import amplitude_slope, exponents_by_image, predicted_spectrum, spectrum
from scaleinv.features.contract import Column, Feature, Values
from scaleinv.features.spectrum import orthogonality_panel, panel, whitening_panel
from scaleinv.maths.wavelets.overlaps import first_detector_overlaps, orthogonality_errors
from scaleinv.model.sample import Sample


def _spectrum(study: Study) -> dict[str, Any]:
    result = spectrum(study)
    return {
        "exponent": result.exponent.value,
        "low": result.exponent.low,
        "high": result.exponent.high,
        "delta": 2 - result.exponent.value,
        "misfit_db": result.misfit.value,
        "frequency": result.frequencies,
        "pixel_size": result.ruler[0],
        "unit": result.ruler[1],
        "power": 10**result.log_power.value,
        "corrected_power": 10 ** (result.corrected or result.log_power).value,
        "fitted": result.fitted,
        "images": result.images,
    }


def _prediction(study: Study) -> dict[str, Any]:
    measured = spectrum(study)
    shape, exponent = predicted_spectrum(study, measured.frequencies)
    psi_slope = amplitude_slope(block_family(study).mother.values)
    return {"power": measured.matched(shape), "exponent": exponent, "wavelet_slope": psi_slope}


def _orthogonality(study: Study) -> dict[int, Any]:
    psi = block_family(study).mother.values
    table = {}
    for n, overlap in enumerate(first_detector_overlaps(psi), 1):
        signed, absolute = orthogonality_errors(psi, n)
        table[n] = {"signed": signed, "absolute": absolute, "first_detector": overlap}
    return table


def _values(study: Study) -> dict[Sample, dict[str, Any]]:
    found, lacking = exponents_by_image(study), "no window is free of masked pixels, so there is no spectrum"
    return {
        one: {"spectral_exponent": found.get(one, np.nan), "reason": study.preparation.too_small(one) or lacking}
        for one in study.samples
    }


FEATURE = Feature(
    [panel.PANEL, orthogonality_panel.PANEL, whitening_panel.PANEL],
    {"spectrum": _spectrum, "predicted_spectrum": _prediction, "orthogonality": _orthogonality},
    Values([Column("spectral_exponent", "S exponent", tested=True, degree=2)], _values),
)
