import numpy as np
import pytest
from numpy.testing import assert_allclose

import plain
from scaleinv import Analysis
from scaleinv.compute.study import Study
from scaleinv.estimators.code.reconstruction import reconstruct
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.maths.wavelets.family import Family, Mother
from scaleinv.maths.wavelets.rebuild import orthonormal_patterns, rebuild
from scaleinv.model.settings import Settings

WAVELETS = {
    "haar": plain.haar(16),
    "rough edge": plain.unit(plain.haar(16) + 0.5 * np.random.default_rng(1).standard_normal((16, 16))),
}


@pytest.mark.parametrize("name", WAVELETS)
@pytest.mark.parametrize("level", [0, 2, 3])
@pytest.mark.parametrize(("n", "corner"), [(1, False), (2, False), (2, True), (3, False), (4, True), (8, False)])
def test_both_methods_equal_their_plain_forms(name, level, n, corner):
    window = np.random.default_rng(2).standard_normal((16, 16)) + 3
    family, phis = Family(Mother(WAVELETS[name]), n, corner), plain.detectors(WAVELETS[name], n, corner)
    patterns = (orthonormal_patterns(family, 16 >> level), family.patterns())
    solved, projected = (rebuild(window, one, 16, 16 >> level) for one in patterns)
    assert_allclose(solved, plain.rebuild_by_least_squares(window, phis, level), atol=1e-8)
    assert_allclose(projected, plain.rebuild_by_projection(window, phis, level), atol=1e-10)


def rebuilt(folder, image, settings, **options):
    study = Study(plain.entries(folder, [image]), settings)
    return reconstruct(study, take_contrast(image, settings.contrast, np.float64), **options)


@pytest.mark.parametrize(
    ("settings", "method"),
    [
        (Settings(wavelet="haar"), "least-squares"),
        (Settings(wavelet="haar"), "projection"),
        (Settings(wavelet="haar", contrast="log"), "least-squares"),
        (Settings(wavelet="learnt", align=True), "least-squares"),
        (Settings(wavelet="db3"), "least-squares"),
    ],
)
def test_two_edges_and_the_corner_return_odd_noise_whole(tmp_path, settings, method):
    image = np.random.default_rng(3).uniform(100, 900, (129, 255))
    result = rebuilt(tmp_path, image, settings, method=method, corner=True)
    assert_allclose(result.luminance, image, atol=1e-6)
    assert result.snr > 100


def test_edges_alone_keep_two_thirds_of_white_noise(tmp_path):
    image = np.random.default_rng(4).standard_normal((256, 256))
    result = rebuilt(tmp_path, image, Settings(wavelet="haar"))
    assert result.snr == pytest.approx(10 * np.log10(3), abs=0.1)
    assert result.snr == pytest.approx(plain.snr(plain.contrast(image), result.rebuilt))


@pytest.mark.parametrize("level", [0, 3])
def test_complete_haar_levels_give_block_means(tmp_path, level):
    image = np.random.default_rng(5).random((64, 64))
    result = rebuilt(tmp_path, image, Settings(wavelet="haar"), level=level, corner=True)
    expected = np.kron(plain.shrink(image, 2 << level), np.ones((32 >> level, 32 >> level)))
    assert_allclose(result.luminance, expected, atol=1e-12)


def test_masked_pixels_stay_masked(tmp_path):
    image = np.random.default_rng(6).random((40, 50))
    image[10:13, 20] = np.nan
    assert_allclose(rebuilt(tmp_path, image, Settings(wavelet="haar"), corner=True).luminance, image)


def test_the_residual_is_still_seen_when_its_picture_is_shrunk():
    noise = np.random.default_rng(0).normal(size=(256, 256))
    residual = Analysis(noise, wavelet="haar").figure("reconstruction", level=5, corner=True).panes[2]
    # Rebuilding keeps the mean of each 4×4 block, and so leaves 15/16 of the variance.
    shrunk = residual.values.reshape(64, 4, 64, 4).mean(axis=(1, 3))
    assert residual.shares(shrunk).mean() == pytest.approx(np.sqrt(15 / 16 * 2 / np.pi), abs=0.02)
