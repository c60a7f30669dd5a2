import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import plain
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.exponents import exact_tau, scaling
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.maths.images.surrogates import scramble, whiten
from scaleinv.maths.images.synthetic import KINDS, Recipe
from scaleinv.maths.resampling import bootstrapped, draws, jackknifed
from scaleinv.model.opening import synthetic_entries
from scaleinv.model.settings import Settings

P = np.array([0.5, 1, 2, 3])
GASKET = np.log2(4 / 3) * (1 - P)


@pytest.mark.parametrize(
    ("recipe", "wavelet", "tau", "tolerance"),
    [
        ({"kind": "brownian", "hurst": 0.3}, "db3", 0.3 * P, 0.03),
        ({"kind": "noise"}, "db3", -P, 0.03),
        ({"kind": "gasket"}, "haar", GASKET, 1e-3),
        ({"kind": "random-gasket"}, "haar", GASKET, 1e-3),
        ({"kind": "log-normal", "c1": 0.5, "c2": -0.04}, "haar", 0.5 * P - 0.02 * P**2, 0.015),
        ({"kind": "log-normal", "c1": 0.5, "c2": -0.04, "basis": "db3"}, "db3", 0.5 * P - 0.02 * P**2, 0.02),
        (
            {"kind": "log-poisson", "gamma": 0.1, "beta": 0.7, "dimension": 0.5},
            "haar",
            P / 10 + 1.5 * (1 - 0.7**P),
            0.015,
        ),
    ],
)
def test_each_kind_has_its_exact_exponents(recipe, wavelet, tau, tolerance):
    study = Study(synthetic_entries(Recipe(side=256, **recipe), 8), Settings(wavelet=wavelet, orders=(0.5, 3)))
    assert_allclose(exact_tau(study, P), tau, atol=1e-12)
    assert_allclose(scaling(study).tau.value / P, tau / P, atol=tolerance)
    assert exact_tau(study.varied(scramble=True), P) is None


@pytest.mark.parametrize("kind", KINDS)
def test_the_seed_decides_the_image(kind):
    first, again, other = (Recipe(kind, 64, seed).luminance() for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert np.array_equal(first, other) == (kind == "gasket")


@pytest.mark.parametrize("wrong", [{"kind": "fern"}, {"side": 100}, {"hurst": np.nan}, {"c2": 0.1}, {"seed": -1}])
def test_a_recipe_out_of_range_is_refused(wrong):
    with pytest.raises(ScaleinvError, match=next(iter(wrong))):
        Recipe(**wrong)


def test_whitening_multiplies_each_wave_by_its_frequency():
    y, x = np.mgrid[:32, :64] + 0.5
    slow, fast = np.cos(np.pi * y / 16), np.cos(np.pi * x * 3 / 16)
    assert_allclose(whiten(take_contrast(slow + fast)).values, plain.unit(slow + 3 * fast), atol=1e-4)


def test_scrambling_makes_a_sparse_image_gaussian():
    rng = np.random.default_rng(1)
    values = scramble(take_contrast(1.0 * (rng.random((256, 256)) < 0.01))).values
    assert np.mean(values**4) == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize("alter", [scramble, whiten])
def test_an_altered_image_is_standardised_and_keeps_its_mask(alter):
    image = plain.brownian((48, 80), 0.5, np.random.default_rng(2))
    image[10:20, 30:50] = np.nan
    altered = alter(take_contrast(image)).with_nan()
    assert_array_equal(np.isnan(altered), np.isnan(image))
    assert_allclose([np.nanmean(altered), np.nanstd(altered)], [0, 1], atol=1e-5)


def test_resampling_a_mean_gives_students_interval():
    sample = np.random.default_rng(3).standard_normal(10)
    margin = 2.262 * sample.std(ddof=1) / np.sqrt(10)
    left_out = [np.delete(sample, index).mean() for index in range(10)]
    assert jackknifed(sample.mean(), left_out).margin == pytest.approx(margin, rel=1e-3)
    estimate = bootstrapped(draws(10, 0) @ sample / 10, 10)
    assert estimate.value == pytest.approx(sample.mean())
    assert estimate.margin == pytest.approx(margin, rel=0.1)
    assert np.isnan(bootstrapped(draws(1, 0) @ sample[:1], 1).margin)
