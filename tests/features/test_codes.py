import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, stats

import plain
from scaleinv.compute.ensemble import ensemble
from scaleinv.compute.passes import field_of
from scaleinv.compute.study import Study
from scaleinv.estimators.code.cascade import cascade
from scaleinv.estimators.code.information import finest_excess, information, round_trip
from scaleinv.estimators.code.reconstruction import singular_manifold
from scaleinv.maths.coding import by_parent, ratios
from scaleinv.maths.coding.information import equal_width_bits, rank_bins, shared_bits
from scaleinv.maths.images import manifold
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.maths.wavelets.transform import project_everywhere
from scaleinv.model.opening import synthetic_entries
from scaleinv.model.settings import Settings


def surface(shape, seed=1):
    return plain.brownian(shape, 0.5, np.random.default_rng(seed))


def study_of(folder, images, **settings):
    return Study(plain.entries(folder, images), Settings(**settings))


@pytest.mark.parametrize("side", [2, 5, 8, 12])
def test_the_continuous_projection_passes_through_the_block_coefficients(side):
    image, psi = surface((40, 53)), plain.unit(surface((16, 16), 2))
    image[17, 30] = np.nan
    pattern = plain.unit(plain.shrink(np.kron(psi, np.ones((side, side))), side))
    everywhere = project_everywhere(take_contrast(image), psi, side)
    assert everywhere.shape == image.shape
    for shift in (0, 1):
        alpha = plain.project(plain.contrast(image)[shift:, shift:], pattern)
        centres = everywhere[shift + side // 2 :: side, shift + side // 2 :: side]
        assert_allclose(centres[: alpha.shape[0], : alpha.shape[1]], alpha, atol=1e-5)


def test_each_code_follows_its_definition():
    rng = np.random.default_rng(3)
    children, parents = rng.standard_normal((7, 9)), rng.standard_normal((3, 4))
    parents[1, 2] = 0
    found = {code: by_parent.responses(children, parents, code) for code in by_parent.CODES}
    for y, x in np.ndindex(6, 8):
        row, column = y // 2, x // 2
        eta = children[y, x] / (parents[row, column] or np.nan)
        pool = np.abs(parents[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]).mean()
        expected = [eta, np.log(abs(eta)), children[y, x] / pool]
        assert_allclose([found[code][y, x] for code in ("ratio", "log", "divisive")], expected)


@pytest.mark.parametrize("code", by_parent.CODES)
@pytest.mark.parametrize("wavelet", ["haar", "learnt"])
def test_decoding_is_exact_with_zero_parents(tmp_path, code, wavelet):
    image = np.rint(surface((40, 70)) / 20)
    image[:32, :32] = 0
    image[8:10, 8:10] = [[5, 5], [-5, -5]]  # a child under parents that are all zero
    study = study_of(tmp_path, [image], wavelet=wavelet)
    field = field_of(study, study.samples[0])
    coefficients, _, decoded = round_trip(study, field, code)
    assert np.isnan(by_parent.divisors(coefficients[4], code)).any()
    assert_allclose(decoded, field.values, atol=1e-9)


@pytest.mark.parametrize("wavelet", ["haar", "learnt"])
def test_every_flat_parent_is_counted_as_zero(tmp_path, wavelet):
    """Saturated patches lie many deviations from the mean, where rounding is at its largest."""
    images = [np.random.default_rng(seed).normal(20, 3, (256, 256)).astype(np.float32) for seed in range(6)]
    for index, image in enumerate(images):
        image[:16, :16] = 255 - 9 * index
    study = study_of(tmp_path, images, wavelet=wavelet, keep_clutter=True)
    assert cascade(study).zero_parents == pytest.approx(1 / 256, rel=0.05)
    by_level = information(study)
    assert [by_level[j].zero_parents / by_level[j].pairs for j in (7, 6, 5)] == pytest.approx([1 / 256] * 3, rel=0.05)


@pytest.mark.parametrize("rho", [0, 0.6])
def test_information_of_a_gaussian_pair(rho):
    rng = np.random.default_rng(4)
    pair = np.exp(rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], 200_000).T)
    signs = rng.choice([-1, 1], pair.shape)
    found = shared_bits(*(rank_bins(values, rng) for values in pair * signs))
    assert found == pytest.approx(-np.log2(1 - rho**2) / 2, abs=0.01)


def test_rank_bins_are_those_of_the_ranks():
    values = np.random.default_rng(5).permutation(np.geomspace(1, 1e9, 32_000)) * np.tile([1, -1], 16_000)
    assert_array_equal(rank_bins(values, np.random.default_rng(0)), np.abs(values).argsort().argsort() // 1000)


def test_ties_fill_the_bins_equally_and_share_nothing():
    rng = np.random.default_rng(5)
    first, second = (rank_bins(np.zeros(64_000), rng) for _ in range(2))
    assert_array_equal(np.bincount(first), 2000)
    assert shared_bits(first, second) < 0.02


def test_equal_width_bins_hide_a_heavy_tailed_dependence():
    even = np.arange(2048.0)
    assert equal_width_bits(even, -even) == pytest.approx(11)
    heavy = np.random.default_rng(6).standard_cauchy(10_000) ** 3
    assert equal_width_bits(heavy, heavy) < 0.1


def test_the_statistics_of_a_log_normal_cascade():
    c1, c2 = 0.6, -0.08
    study = Study(synthetic_entries(Recipe("log-normal", 256, c1=c1, c2=c2), 8), Settings(wavelet="haar"))
    result = cascade(study)
    for p in (1, 2):
        assert result.eta_moment(p).value == pytest.approx(2 ** -(c1 * p + c2 * p**2 / 2), abs=0.01)
    for octaves, shares in [(1, result.merged.mean("eta_shares")[1, 0]), *((2, one) for one in result.two_octaves())]:
        law = stats.norm(-octaves * c1, np.sqrt(-octaves * c2 / np.log(2)))
        assert_allclose(np.cumsum(shares), law.cdf(ratios.LOG_RATIOS + ratios.STEP / 2), atol=0.02)
    assert result.eta_correlation().value == pytest.approx(0, abs=0.01)
    finest = information(study)[7]
    assert finest_excess(study).value == pytest.approx(0, abs=0.002)
    assert finest_excess(study).value == pytest.approx(finest.bits["ratio"] - finest.shuffled)
    assert finest.bits["alpha"] > 0.5


def test_white_noise_is_gaussian_and_doubles_at_each_level():
    result = cascade(Study(synthetic_entries(Recipe("noise", 256), 8), Settings(wavelet="haar")))
    assert result.kurtosis().value == pytest.approx(3, abs=0.1)
    assert result.eta_moment(1).value == pytest.approx(2, abs=0.05)
    assert_allclose(result.orientation_shares, 0.5, atol=0.02)


def test_correlation_against_distance_follows_a_moving_average(tmp_path):
    logs = 2 * ndimage.uniform_filter(np.random.default_rng(7).standard_normal((256, 256)), 8, mode="wrap")
    image = np.kron(np.exp(logs), plain.haar(4) + plain.haar(4).T)
    image += 0.01 * np.random.default_rng(8).random(image.shape)
    found = cascade(study_of(tmp_path, [image], wavelet="haar")).merged.mean("alpha_correlation")[1]
    assert_allclose(found, np.maximum(1 - np.array(ratios.DISTANCES) / 8, 0), atol=0.04)


def first_row(field):
    return {"row": field.with_nan()[0]}


def test_an_ensemble_weighs_images_equally_and_leaves_out_nan(tmp_path):
    images = np.random.default_rng(9).random((70, 16, 16))
    images[::3, :5, :5] = np.nan
    merged = ensemble(study_of(tmp_path, images).batch, 0, "", first_row)
    assert_allclose(merged.mean("row"), np.nanmean([plain.contrast(image)[0] for image in images], axis=0), atol=1e-6)


@pytest.mark.parametrize("masked", [False, True])
def test_the_manifold_with_every_pixel_returns_the_image(tmp_path, masked):
    image = surface((45, 70))
    if masked:
        image[10:25, 20:40] = np.nan
    study = study_of(tmp_path, [image])
    whole, part = (singular_manifold(study, study.samples[0], share) for share in (1, 0.3))
    assert_allclose(whole.rebuilt[~np.isnan(image)], plain.contrast(image)[~np.isnan(image)], atol=1e-4)
    assert part.share == pytest.approx(0.3, abs=0.01)
    assert part.snr < whole.snr


def test_local_exponents_of_an_edge_and_a_ramp():
    edge, ramp = np.zeros((2, 64, 64)), np.ones((2, 64, 64))
    edge[0, 30] = 1
    assert_allclose(manifold.local_exponents(edge)[30], -1)
    assert_allclose(manifold.local_exponents(ramp), 0, atol=1e-12)
