import imageio.v3 as iio
import numpy as np
import pytest
import tifffile
from scipy import ndimage

import plain
from scaleinv import Analysis
from scaleinv.estimators.directions import ANISOTROPIC, anisotropy_text

ANGLES = np.arange(0, 180, 15)


def directional(axis, shape=(400, 512), seed=1):
    """H is 0.3 along the axis and 0.7 across it. Rows run down, so angles turn the other way."""
    down, across = np.fft.fftfreq(2 * shape[0])[:, None], np.fft.rfftfreq(2 * shape[1])
    hurst = 0.3 + 0.4 * np.sin(np.arctan2(-down, across) - np.radians(axis)) ** 2
    amplitude = (np.maximum(np.hypot(down, across), 1e-3) / 0.05) ** -(1 + hurst)
    noise = np.fft.rfft2(np.random.default_rng(seed).normal(size=(2 * shape[0], 2 * shape[1])))
    return np.fft.irfft2(noise * amplitude)[: shape[0], : shape[1]]


def off_by(found, axis):
    return abs((found - axis + 90) % 180 - 90)


def test_a_masked_image_has_exponents_in_each_direction():
    image = plain.brownian((400, 400), 0.5, np.random.default_rng(0))
    image[np.hypot(*(np.indices(image.shape) - 200)) > 190] = np.nan
    found = Analysis(image, blur=0).results("directions")["directions"]["oriented"]["tau"]["value"]
    assert np.array(found, float) == pytest.approx(np.outer([0.5] * 4, [1, 2, 3, 4]), abs=0.3)


@pytest.mark.parametrize("axis", [0, 37, 90, 128])
def test_h_follows_the_direction_and_the_axis_is_found(axis):
    analysis = Analysis(directional(axis, seed=axis), blur=0)
    found = analysis.results("directions")["directions"]
    truth = 0.3 + 0.4 * np.sin(np.radians(ANGLES - axis)) ** 2
    assert found["angle"] == ANGLES.tolist() and found["anisotropic"] and off_by(found["axis"], axis) < 5
    assert np.sqrt(np.mean((found["hurst"]["value"] - truth) ** 2)) < 0.04
    assert np.array(found["oriented"]["tau"]["value"]) == pytest.approx(np.outer(truth[::3], [1, 2, 3, 4]), abs=0.25)
    assert found["oriented"]["c2"]["value"] == pytest.approx([0] * 4, abs=0.02)
    assert "anisotropic" in analysis.figure("hurst").answer


def test_the_intervals_by_direction_cover_the_truth_when_the_blur_is_not_known():
    covered = []
    for axis in range(5, 180, 20):
        found = Analysis(directional(axis, seed=axis)).directions()
        truth = 0.3 + 0.4 * np.sin(np.radians(ANGLES - axis)) ** 2
        assert found.anisotropic and off_by(found.axis, axis) < 5
        covered.append(np.abs(found.hurst.value - truth) < found.hurst.margin)
    assert np.mean(covered) >= 0.85


def test_isotropic_images_are_not_called_anisotropic():
    rng = np.random.default_rng(1)
    images = [plain.brownian(rng.integers(64, 200, 2), rng.uniform(0.1, 0.9), rng) for _ in range(20)]
    analysis = Analysis(images)
    assert analysis.directions().share <= 0.05 and "anisotropic" not in analysis.figure("hurst").answer


@pytest.mark.parametrize("blur", [0, 1.5])
def test_the_blocks_of_a_jpeg_are_not_anisotropy(tmp_path, blur):
    image = ndimage.gaussian_filter(plain.brownian((512, 512), 0.5, np.random.default_rng(1)), blur)
    iio.imwrite(tmp_path / "a.jpg", np.uint8(np.clip(128 + 30 * plain.contrast(image), 0, 255)), quality=75)
    assert not Analysis(tmp_path / "a.jpg").directions().anisotropic


def test_the_sentence_is_only_for_anisotropy_and_needs_no_usable_image():
    rough, even = directional(30), plain.brownian((128, 128), 0.5, np.random.default_rng(1))
    assert anisotropy_text(Analysis(rough).study) == ANISOTROPIC
    assert [anisotropy_text(Analysis(image).study) for image in (even, even[:16, :16], even > 0)] == [""] * 3


@pytest.mark.parametrize("period", [5, 11])
def test_grooves_are_found_across_their_lines(period):
    y, x = np.indices((256, 256))
    image = plain.contrast(plain.brownian((256, 256), 0.5, np.random.default_rng(1)))
    found = Analysis(image + 0.2 * np.sin((x * np.cos(1.0) - y * np.sin(1.0)) * 2 * np.pi / period)).directions()
    assert found.anisotropic and off_by(found.axis, np.degrees(1.0)) < 5


@pytest.mark.parametrize(("down", "across"), [(2, 1), (1, 2)])
def test_oblong_pixels_are_not_anisotropy(tmp_path, down, across):
    def found(image):
        pixels = image.reshape(len(image) // down, down, -1, across).mean(axis=(1, 3))
        options = {"resolution": (1 / across, 1 / down), "metadata": {"unit": "um"}}
        tifffile.imwrite(tmp_path / "a.tif", np.float32(pixels), imagej=True, **options)
        return Analysis(tmp_path / "a.tif").directions()

    assert not found(plain.brownian((600, 600), 0.5, np.random.default_rng(1))).anisotropic
    assert off_by(found(directional(40, (600, 600))).axis, 40) < 8


def test_the_grooves_of_a_real_surface_are_found(shared_data):
    pytest.importorskip("SurfaceTopography")
    found = Analysis(shared_data / "instruments" / "surfaces" / "x3p-2.x3p").directions()
    assert found.anisotropic and found.tests[0].ratio > 2
