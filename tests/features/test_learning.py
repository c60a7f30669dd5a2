import runpy
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import plain
from scaleinv.compute.runner import Runner, watching
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import MeanContrast, learn, learning_from
from scaleinv.features.wavelet.natural import natural_wavelet
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.maths.wavelets import learning
from scaleinv.maths.wavelets.family import Mother
from scaleinv.memory import MEMORY
from scaleinv.model.settings import Settings


def uneven_set(count):
    rng = np.random.default_rng(1)
    return [np.exp(plain.unit(plain.brownian((33 + k, 47 - k), 0.5, rng))) for k in range(count)]


@pytest.mark.parametrize("window", ["tiles", "centre"])
@pytest.mark.parametrize("size", [16, 64])
def test_a_ramp_gives_haar(tmp_path, window, size):
    ramp = np.outer(np.arange(70.0, 0, -1), np.ones(91))
    psi = learn(Study(plain.entries(tmp_path, [ramp]), Settings(window=window, size=size))).psi
    assert_allclose(psi.values, plain.haar(size), atol=1e-5)
    assert psi.edge_overlap == pytest.approx(1)


def test_the_real_space_wavelet_is_equation_11():
    def transform(pixels, f):
        """The continuous Fourier transform of square pixels that fill the unit square."""
        size = len(pixels)
        along_y, along_x = (
            np.exp(-2j * np.pi * k * (np.arange(size) + 0.5) / size) * np.sinc(k / size) / size for k in f
        )
        return along_y @ pixels @ along_x

    def a(f):
        return np.prod(1 - np.exp(-2j * np.pi * f))

    rng = np.random.default_rng(2)
    # Constant on 2×2 blocks, so that the pixel grid holds its half-size copies exactly.
    mean = np.kron(rng.standard_normal((16, 16)), np.ones((2, 2)))
    psi = learning.optimal_wavelet(mean)
    for f in rng.uniform(-16, 16, (50, 2)):
        expected = transform(mean, f) - a(f) / (8 * a(f / 2)) * transform(mean, f / 2)
        assert transform(psi, f) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize(
    ("shape", "masked"),
    [((16, 16), []), ((16, 41), []), ((37, 29), []), ((37, 53), [(0, 0), (20, 17), (36, 40)])],
)
def test_the_mean_over_every_position_equals_a_loop(shape, masked, align):
    image = plain.brownian(shape, 0.5, np.random.default_rng(3))
    for pixel in masked:
        image[pixel] = np.nan
    mean = learning.mean_window(take_contrast(image), 16, align)
    assert_allclose(mean, plain.mean_window(plain.contrast(image), 16, align), atol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        Settings(size=16),
        Settings(size=32, align=True, eta=0.3),
        Settings(size=32, contrast="log"),
        Settings(size=16, window="centre", contrast="log", align=True),
    ],
)
def test_online_learning_equals_batch(tmp_path, settings):
    images = uneven_set(6)
    sources = plain.entries(tmp_path, images)
    if settings.window == "centre":
        images = [plain.centre(image, settings.size) for image in images]
    contrasts = [plain.contrast(image, settings.contrast) for image in images]
    mean = np.mean([plain.mean_window(c, settings.size, settings.align) for c in contrasts], axis=0)

    for order in (sources, sources[::-1]):
        learnt = learn(Study(order, settings))
        assert learnt.mean.images == 6
        assert_allclose(learnt.mean.values, mean, atol=1e-5)
        assert_allclose(learnt.psi.values, plain.wavelet(mean, settings.eta), atol=1e-4)


def test_a_preview_is_the_wavelet_of_the_images_so_far(tmp_path):
    images, previews = uneven_set(4), []
    with watching(MeanContrast, previews.append):
        learn(Study(plain.entries(tmp_path, images), Settings(size=16)))
    means = [plain.mean_window(plain.contrast(image), 16) for image in images]
    assert previews
    for preview in (learning_from(mean, 0.5) for mean in previews):
        expected = plain.wavelet(np.mean(means[: preview.mean.images], axis=0))
        assert_allclose(preview.psi.values, expected, atol=1e-4)
        assert not preview.stands_out


def test_an_executor_changes_no_bit(tmp_path):
    sources = plain.entries(tmp_path, uneven_set(12))
    alone = learn(Study(sources))
    MEMORY.clear()
    with ThreadPoolExecutor(3) as executor, Runner(executor).running():
        spread = learn(Study(sources))
    assert_array_equal(spread.psi.values, alone.psi.values)
    assert spread.mean.chance == alone.mean.chance


def test_the_chance_probability_equals_a_count_of_all_sign_patterns():
    summaries = np.random.default_rng(4).standard_normal((8, 20)) + 0.2
    energies = np.sum((np.array(list(product((1, -1), repeat=8))) @ summaries) ** 2, axis=1)
    exact = np.mean(energies >= energies[0] - 1e-9)
    assert 0.02 < exact < 0.9
    assert learning.chance_probability(summaries) == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize(("count", "stands_out"), [(1, False), (6, False), (12, True)])
def test_a_shared_slope_stands_out_only_with_enough_images(tmp_path, count, stands_out):
    rng = np.random.default_rng(5)
    images = [rng.standard_normal((32, 32)) - np.arange(32)[:, None] for _ in range(count)]
    learnt = learn(Study(plain.entries(tmp_path, images)))
    assert learnt.stands_out == stands_out
    assert ("does not determine a wavelet" in learnt.verdict) != stands_out


def test_an_image_and_its_negative_give_no_wavelet(tmp_path):
    image = np.random.default_rng(6).standard_normal((32, 32))
    with pytest.raises(ScaleinvError, match="cancel out"):
        learn(Study(plain.entries(tmp_path, [image, -image])))


def test_a_mask_in_every_window_is_refused(tmp_path):
    image = np.random.default_rng(7).standard_normal((40, 40))
    image[18:23, 18:23] = np.nan
    with pytest.raises(ScaleinvError, match="masked"):
        learn(Study(plain.entries(tmp_path, [image])))


def test_the_shipped_wavelet_is_what_its_script_learns(shared_data):
    script = runpy.run_path(str(Path(__file__).parents[2] / "resources" / "learn_natural_wavelet.py"))
    learnt = Mother(script["natural_wavelet"](shared_data / "vanhateren"))
    assert natural_wavelet().values == pytest.approx(learnt.values, abs=1e-4)
