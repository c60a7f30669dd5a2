"""Each image's kurtosis, from the moments that its exponents already hold."""

from typing import Any

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.choice import pyramid_estimator
from scaleinv.estimators.scaling.fitting import fit
from scaleinv.features.contract import Column, Feature, Values
from scaleinv.maths.exponents.scaling_function import COEFFICIENTS
from scaleinv.model.sample import Sample

# ⟨L⁴⟩/⟨L²⟩² of an isotropic Gaussian image, whose L² is a sum of three squared normals with variances 2 : 1 : 1.
GAUSSIAN_RATIO = 7 / 4


def _values(study: Study) -> dict[Sample, dict[str, Any]]:
    """K = 3 ⟨L⁴⟩ / (7/4 ⟨L²⟩²) at the band's finest scale, where L is the norm of the Hessian.

    If the image is isotropic Gaussian noise whose contrast varies slowly, K is the kurtosis of any second derivative.
    """
    found = fit(study, pyramid_estimator(study.settings))
    log_moments = found.fits.over_band(found.places, lambda function: function.curves)[..., 0]
    ratios = np.exp(log_moments[:, COEFFICIENTS.row(4)] - 2 * log_moments[:, COEFFICIENTS.row(2)])
    # A pool's would also count how its objects differ in contrast.
    return {
        one.sample: {"kurtosis": 3 * ratio / GAUSSIAN_RATIO}
        for one, ratio in zip(found.images, ratios, strict=True)
        if one.measurement.pooled_with == 1
    }


COLUMN = Column("kurtosis", "kurtosis", tested=True, degree=np.nan, decimals=2)
FEATURE = Feature(values=Values([COLUMN], _values, lambda study: not study.settings.wavelet))
