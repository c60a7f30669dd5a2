import numpy as np
import pytest
from numpy.testing import assert_allclose

import plain
import scaleinv
from plain import ORDERS
from scaleinv.api import Analysis
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import learn
from scaleinv.estimators.scaling.exponents import scaling
from scaleinv.features.claims.catalogue import CLAIMS
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.model.document import Document
from scaleinv.model.settings import Settings


def tau_of(folder, images, **settings):
    return scaling(Study(plain.entries(folder, images), Settings(**settings))).tau.value


@pytest.mark.parametrize("oblique", [False, True])
def test_a_cascade_with_four_fixed_multipliers_gives_its_exact_exponents(tmp_path, oblique):
    rng, sizes = np.random.default_rng(1), np.array([[0.3, 0.5], [0.7, 1.1]])
    psi, name = plain.haar(128), "haar"
    if oblique:
        psi, name = 0.8 * psi + 0.6 * psi.T, str(tmp_path / "oblique.npy")
        np.save(name, psi)
    image = plain.cascade(
        plain.detectors(psi, 2),
        lambda side: np.tile(sizes, (side // 2, side // 2)) * rng.choice([-1, 1], (side, side)),
    )
    tau = tau_of(tmp_path, [image], wavelet=name, levels=(0, 6), orders=(0.5, 12))
    assert_allclose(tau, [-np.log2(np.mean(sizes**p)) for p in [0.5, *range(1, 13)]], atol=1e-4)


def test_a_log_normal_cascade_gives_its_parabola(tmp_path):
    rng, mu, sigma = np.random.default_rng(2), -0.35, 0.15

    def multipliers(side):
        return rng.lognormal(mu, sigma, (side, side)) * rng.choice([-1, 1], (side, side))

    images = [plain.cascade(plain.detectors(plain.haar(256), 2), multipliers) for _ in range(8)]
    tau = tau_of(tmp_path, images, wavelet="haar", levels=(3, 7))
    assert_allclose(tau, -(ORDERS * mu + ORDERS**2 * sigma**2 / 2) / np.log(2), atol=0.02)


@pytest.mark.parametrize("hurst", [0.2, 0.5, 0.8])
def test_brownian_surfaces_give_their_hurst_exponent(tmp_path, hurst):
    rng = np.random.default_rng(3)
    images = [plain.brownian((512, 512), hurst, rng) for _ in range(8)]
    assert_allclose(tau_of(tmp_path, images) / ORDERS, hurst, atol=0.02)


@pytest.mark.parametrize("n", [1, 2, 3])
def test_exponents_with_the_learnt_wavelet_equal_a_loop(tmp_path, n):
    rng = np.random.default_rng(4)
    images = [plain.brownian(shape, 0.4, rng) for shape in [(32, 32), (45, 71), (67, 39)]]
    images[1][:5, 58:63] = np.nan
    contrasts = [plain.contrast(image) for image in images]
    psi = plain.wavelet(np.mean([plain.mean_window(c, 32) for c in contrasts], axis=0))
    tau = tau_of(tmp_path, images, size=32, wavelet="learnt", orientations=n, levels=(1, 4))
    assert_allclose(tau, plain.tau(contrasts, plain.detectors(psi, n), [1, 2, 3, 4]), atol=1e-4)


@pytest.mark.parametrize(
    ("shape", "sides"),
    [((1024, 1100), [4, 8, 16, 32, 64]), ((700, 300), [4, 8, 16]), ((128, 128), [4, 8, 16])],
)
def test_a_named_wavelet_is_fitted_from_four_pixels_to_a_sixteenth_of_the_side(tmp_path, shape, sides):
    result = scaling(Study(plain.entries(tmp_path, [np.random.default_rng(5).random(shape, np.float32)])), "db3")
    assert list(result.fit.scales[result.fit.band]) == sides


def test_a_two_level_fit_has_too_few_scales(tmp_path):
    with pytest.raises(ScaleinvError, match="too few scales"):
        Settings(levels=(3, 4))
    with pytest.raises(ScaleinvError, match="too few scales"):
        tau_of(tmp_path, [np.random.default_rng(6).random((16, 16))])


def eight_bit_set():
    rng = np.random.default_rng(7)
    surfaces = [plain.brownian((64, 80), 0.5, rng) for _ in range(3)]
    return [np.rint(255 * (s - s.min()) / np.ptp(s)).astype(np.uint8) for s in surfaces]


@pytest.mark.parametrize(
    ("contrast", "change"),
    [
        pytest.param("linear", lambda a: a, id="8 bits"),
        pytest.param("linear", lambda a: a.astype(np.uint16) * 257, id="16 bits"),
        pytest.param("linear", lambda a: (a.astype(np.int16) - 128) * 256, id="signed"),
        pytest.param("linear", lambda a: a.astype(np.uint32) + 4_000_000_000, id="32 bits"),
        pytest.param("linear", lambda a: (a / 255).astype(np.float32), id="single precision"),
        pytest.param("linear", lambda a: a + 1e12, id="large offset"),
        pytest.param("linear", lambda a: a * 1e-200, id="tiny gain"),
        pytest.param("linear", lambda a: a * 1e200, id="huge gain"),
        pytest.param("log", lambda a: a.astype(np.uint16) * 257, id="log, 16 bits"),
        pytest.param("log", lambda a: a * 1e-30, id="log, tiny gain"),
    ],
)
def test_gain_offset_and_bit_depth_change_nothing(tmp_path, contrast, change):
    images = eight_bit_set()
    contrasts = [plain.contrast(image, contrast) for image in images]
    sources = plain.entries(tmp_path, [change(images[0]), images[1], change(images[2])])
    study = Study(sources, Settings(contrast=contrast, wavelet="haar", levels=(1, 3)))
    psi = plain.wavelet(np.mean([plain.mean_window(c, 64) for c in contrasts], axis=0))
    assert_allclose(learn(study).psi.values, psi, atol=1e-4)
    tau = plain.tau(contrasts, plain.detectors(plain.haar(64), 2), [1, 2, 3])
    assert_allclose(scaling(study).tau.value, tau, atol=1e-4)


@pytest.mark.parametrize(
    ("image", "kind", "reason"),
    [
        (np.full((4, 4), 7.0), "linear", "constant"),
        (np.full((4, 4), np.nan), "linear", "masked"),
        (np.arange(-1.0, 15).reshape(4, 4), "log", "negative"),
    ],
)
def test_an_image_without_a_contrast_is_refused(image, kind, reason):
    with pytest.raises(ScaleinvError, match=reason):
        take_contrast(image, kind)


def test_padding_does_not_change_the_exponents():
    image = plain.brownian((512, 512), 0.5, np.random.default_rng(3)) + 100
    bare, padded = (scaleinv.Analysis(one).results("tau")["tau"] for one in (image, np.pad(image, 128)))
    assert padded["levels"] == bare["levels"]
    assert padded["value"] == pytest.approx(bare["value"], abs=1e-3)


def rounded_surfaces(deviation):
    surfaces = (one.luminance() for one in scaleinv.synthetic("brownian", 6, hurst=0.8, side=1024))
    return [np.rint(128 + deviation * (one - one.mean()) / one.std()).astype(np.uint8) for one in surfaces]


@pytest.mark.parametrize("deviation", [12, 5])
def test_rounding_to_grey_levels_does_not_lower_h(deviation):
    found = scaleinv.Analysis(rounded_surfaces(deviation)).results("hurst", "log_cumulants")
    assert found["hurst"]["value"] == pytest.approx(0.8, abs=0.04) and "rounding" in found["hurst"]["allowed_for"]
    assert found["hurst"]["recorded"]["value"] < 0.75 and not found["log_cumulants"]["multifractal"]


def test_a_named_wavelet_says_when_rounding_shapes_its_band():
    images = rounded_surfaces(12)
    assert "grey levels" in scaleinv.Analysis(images, wavelet="db3").exponents().warning
    coarser = scaleinv.Analysis(images, wavelet="db3", scales=(32, 128))
    assert not coarser.exponents().warning and coarser.hurst().within(0.65, 1)


def test_a_mixture_of_single_fractals_is_not_called_multifractal():
    images = [scaleinv.synthetic("brownian", 8, hurst=h, side=256, seed=int(100 * h)) for h in (0.3, 0.7)]
    curvature = next(claim for claim in CLAIMS if claim.key == "multifractal").estimate(scaleinv.Analysis(images).study)
    assert curvature.value == pytest.approx(0, abs=0.02)


def test_scan_lines_are_removed_from_an_instrument_known_to_be_sharp_and_clean():
    rng = np.random.default_rng(0)
    surface = plain.brownian((256, 256), 0.5, rng)
    scanned = surface / surface.std() + 0.3 * rng.standard_normal((256, 1))
    assert Analysis(scanned, blur=0, sensor_noise=0).hurst().value == pytest.approx(0.5, abs=0.04)
    assert Analysis(scanned, as_recorded=True).hurst().value < 0.3


@pytest.mark.parametrize("pixel_size", [None, 0.37, 1.3])
def test_the_band_can_be_dragged_to_any_three_scales(pixel_size):
    image = plain.brownian((256, 256), 0.5, np.random.default_rng(0))
    plot = Analysis(image, pixel_size=pixel_size).figure("hurst").panes[0]
    for scale in plot.curves[0].x[:6]:
        edit = plot.spans[0].on_drag(0.99 * scale, scale)
        dragged = Analysis(image, pixel_size=pixel_size, scales=edit(Document()).settings.scales)
        finest, coarsest = dragged.results("hurst")["hurst"]["scales"]
        assert finest == pytest.approx(scale) and coarsest < 2.1 * finest
