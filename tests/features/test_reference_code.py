"""Orthogonality and information that a plain float64 implementation gave on 32 of van Hateren's photographs."""

import pytest
from numpy.testing import assert_allclose

from scaleinv.compute.study import Study
from scaleinv.export.results import results
from scaleinv.model.opening import open_paths
from scaleinv.model.settings import Settings


@pytest.mark.parametrize(
    ("contrast", "absolute", "signed", "bits"),
    [
        ("linear", [0.057, 0.068, 0.055, 0.065], [0.057, 0.047, 0.010, 0.006], [0.297, 0.238]),
        ("log", [0.011, 0.048, 0.049, 0.060], [0.011, 0.023, 0.007, 0.005], [0.170, 0.327]),
    ],
)
def test_orthogonality_and_information(shared_data, contrast, absolute, signed, bits):
    settings = Settings(contrast=contrast, window="centre", size=512, align=True)
    study = Study(open_paths(sorted((shared_data / "vanhateren").glob("*.iml"))), settings)
    content = results(study, ["orthogonality", "information"])
    assert_allclose(content["orthogonality"]["2"]["absolute"][:4], absolute, atol=0.002)
    assert_allclose(content["orthogonality"]["2"]["signed"][:4], signed, atol=0.002)
    assert_allclose([content["information"]["8"][name] for name in ("alpha", "eta")], bits, atol=0.01)
