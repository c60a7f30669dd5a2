import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

import plain
from scaleinv import features
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.multifractal import multifractal
from scaleinv.estimators.scaling.exponents import exponents, scaling
from scaleinv.features.groups.table import image_table
from scaleinv.maths.exponents import models
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.model.opening import synthetic_entries
from scaleinv.model.settings import Settings


@pytest.fixture
def study(tmp_path_factory):
    return lambda images, **settings: Study(plain.entries(tmp_path_factory.mktemp("set"), images), Settings(**settings))


def surfaces(hurst, count, side=256, seed=1):
    rng = np.random.default_rng(seed)
    return [plain.brownian((side, side), hurst, rng) for _ in range(count)]


def random_walk(hurst, c2, rng, side=256):
    """Log-normal, on no grid, with c1 = H − c2."""
    f = np.hypot(np.fft.fftfreq(2 * side)[:, None], np.fft.rfftfreq(2 * side))
    f[0, 0] = np.inf
    first, second = rng.standard_normal((2, 2 * side, 2 * side))
    logs = np.fft.irfft2(np.fft.rfft2(first) * np.sqrt(-c2 / (2 * np.pi)) / f)
    return np.fft.irfft2(np.fft.rfft2(np.exp(logs) * second) * f ** (-1 - hurst))[:side, :side]


def test_single_brownian_surfaces_are_calibrated(study):
    whole = study(surfaces(0.5, 40))
    results = [multifractal(whole.of([entry])) for entry in whole.entries]
    values, margins = np.array([(r.cumulants.value[:2], r.cumulants.margin[:2]) for r in results]).swapaxes(0, 1)
    errors = values - [0.5, 0]
    assert (np.abs(errors.mean(axis=0)) < [0.015, 0.005]).all()
    assert ((np.abs(errors) < margins).mean(axis=0) >= 0.85).all()
    assert (np.median(margins, axis=0) < 4 * errors.std(axis=0)).all()
    assert sum(r.is_multifractal for r in results) <= 3
    assert all(r.scaling.power_law for r in results)


def test_log_normal_fields_give_their_cumulants_and_parabola(study):
    rng = np.random.default_rng(2)
    result = multifractal(study([random_walk(0.5, -0.08, rng) for _ in range(40)]))
    assert result.is_multifractal
    assert (np.abs(result.cumulants.value[:2] - [0.58, -0.08]) < [0.025, 0.015]).all()
    near = np.abs(result.spectrum.orders) <= 1
    h, dimension = result.spectrum.h.value[near], result.spectrum.dimension.value[near]
    assert near.sum() == 5
    assert_allclose(dimension, 2 - (h - 0.58) ** 2 / 0.16, atol=0.025)


@pytest.mark.parametrize("kind", ["2", "1", "4", "plain"])
@pytest.mark.parametrize("hurst", [0.7, -0.5, -1])
@pytest.mark.parametrize("wavelet", [None, "db3"])
def test_smooth_and_rough_fields_give_their_exponent(study, hurst, kind, wavelet):
    """H = −1 is white noise, which has no leaders until it is integrated."""
    result = multifractal(study(surfaces(hurst, 8), leaders=kind, orders=(-2, 2), wavelet=wavelet))
    assert wavelet is None or result.minimal_regularity + result.integration > 0
    # At this size the fit starts at side 4, where leaders with h + γ = 1 read 0.035 high for want of finer levels.
    assert result.cumulants.value[0] == pytest.approx(hurst, abs=0.05)
    assert_allclose(result.scaling.tau.value, hurst * result.scaling.orders, atol=0.1)
    assert not result.is_multifractal and result.log_poisson is None


def test_one_rough_image_is_measured_rightly_among_smooth_ones(study):
    table = image_table(study(surfaces(0.8, 7) + surfaces(-1, 1), wavelet="db3"))
    assert table.values["c1"][-1] == pytest.approx(-1, abs=0.06)


def test_a_named_wavelet_has_too_few_levels_in_a_small_image(study):
    with pytest.raises(ScaleinvError, match="too few scales"):
        multifractal(study(surfaces(0.5, 1, 64), wavelet="db3"))
    smallest = study(surfaces(0.5, 1, 128), wavelet="db3")
    assert np.isnan(multifractal(smallest).cumulants.margin).all() and not multifractal(smallest).is_multifractal
    assert "nan" not in features.panel("estimates").figure(smallest).note


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("estimator", "lowest"), [("leaders", -1), ("coefficients", 0)])
def test_order_zero_has_exponent_zero(study, estimator, lowest):
    result = exponents(study(surfaces(0.7, 1), estimator=estimator, orders=(-1, 1)))
    assert result.orders[0] == lowest
    assert result.tau.value[result.orders == 0] == 0 and not result.warning


def test_padding_that_is_kept_is_still_flat_to_leaders(study):
    [image] = surfaces(0.5, 1)
    bare, padded = (
        multifractal(study([one], orders=(-4, 4), wavelet="db3", keep_clutter=True))
        for one in (image, np.pad(image, 128))
    )
    assert (bare.flat_share, padded.flat_share) == (0, 0.75)
    assert_allclose(padded.scaling.tau.value, bare.scaling.tau.value, atol=1e-4)
    assert_allclose(padded.cumulants.margin, bare.cumulants.margin, atol=1e-4)


def test_a_clipped_sky_does_not_distort_negative_orders(study):
    images = surfaces(0.5, 8)
    for image in images:
        image[:64] = image.max()
    result = multifractal(study(images, orders=(-4, -1), keep_clutter=True))
    assert 0.18 < result.flat_share < 0.25  # leaders beside the horizon reach the ground
    assert_allclose(result.scaling.tau.value / result.scaling.orders, 0.5, atol=0.1)


@pytest.mark.parametrize("estimator", ["coefficients", "leaders"])
def test_one_preferred_scale_is_no_power_law(study, estimator):
    noise = np.random.default_rng(4).standard_normal((256, 256))
    for image in (ndimage.gaussian_filter(noise, 8), np.sin(np.arange(256) / 2) + 0.1 * noise):
        made = study([image], estimator=estimator)
        assert exponents(made).warning and not exponents(made).power_law
        assert not multifractal(made).is_multifractal


def test_a_surface_smoother_than_the_wavelet_says_so(study):
    result = multifractal(study(surfaces(1.6, 4), wavelet="haar"))
    assert "Too smooth" in result.scaling.warning and not result.is_multifractal
    assert multifractal(study(surfaces(1.6, 4))).cumulants.value[0] == pytest.approx(1.6, abs=0.06)


def test_the_models_return_their_own_parameters():
    p = plain.ORDERS
    assert_allclose(models.fit_log_normal(p, np.array([0.4 * p - 0.03 * p**2])), [[0.4, -0.06]])
    fits = models.fit_log_poisson(p, np.array([0.1 * p + 0.8 * (1 - 0.6**p), p * np.nan]))
    assert_allclose(fits, [[0.1, 0.6, 1.2], [np.nan] * 3])


def test_a_log_poisson_cascade_gives_its_parameters():
    result = multifractal(
        Study(synthetic_entries(Recipe("log-poisson", 512, basis="db3"), 16), Settings(wavelet="db3"))
    )
    assert (np.abs(result.log_poisson.value - [0, 0.5, 1]) < [0.1, 0.1, 0.3]).all()
    assert result.cumulants.value[1] == pytest.approx(-(np.log(0.5) ** 2), rel=0.2)


@pytest.mark.parametrize("kind", ["noise", "brownian", "log-normal", "log-poisson"])
def test_the_singularity_spectrum_peaks_at_two(kind):
    whole = Study(synthetic_entries(Recipe(kind, 128), 4))
    for part in (whole, *(whole.of([entry]) for entry in whole.entries)):
        result = multifractal(part)
        h, dimension = result.spectrum.h.value, result.spectrum.dimension.value
        assert dimension.max() == 2 and dimension.min() >= 0 and (np.diff(h) < 0).all()
        assert h[dimension.argmax()] == pytest.approx(result.cumulants.value[0])


def test_the_critical_order_is_the_last_that_no_one_coefficient_rules(study):
    [image] = surfaces(0.5, 1)
    image[100:103, 90:93] += 2 * image.std()
    made = study([image], wavelet="haar")
    sizes = [np.abs([plain.project(image, h) for h in (plain.haar(s), plain.haar(s).T)]) for s in (4, 8, 16)]
    expected = max(p for p in range(1, 13) if all(a.max() ** p <= np.sum(a**p) / 4 for a in sizes))
    assert expected < 6
    assert scaling(made).critical_order == multifractal(made).scaling.critical_order == expected
    assert features.panel("tau").figure(made).panes[0].spans[0].low == expected


@pytest.mark.parametrize(("window", "pixel"), [("tiles", 0.25), ("centre", 0.5)])
def test_a_pixel_size_changes_the_scales_and_not_the_exponents(study, window, pixel):
    bare = study(surfaces(0.5, 2), window=window, size=128, levels=(3, 5))
    before, after = (features.panel("multifractal").figure(s) for s in (bare, bare.varied(pixel_size=0.25, unit="km")))
    assert (before.panes[2].x.label, after.panes[2].x.label) == ("scale (pixels)", "scale (km)")
    assert_allclose(after.panes[2].curves[0].x, pixel * before.panes[2].curves[0].x)
    assert_allclose(after.panes[0].curves[0].y, before.panes[0].curves[0].y)
    assert f"; {4.15 * pixel:.2g}–" in after.note and " km," in after.note
