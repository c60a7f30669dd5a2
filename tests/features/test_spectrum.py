import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose
from scipy import ndimage

import plain
from scaleinv import Analysis, features
from scaleinv.compute.study import Study
from scaleinv.estimators.spectrum.power import amplitude_slope, exponents_by_image, predicted_spectrum, spectrum
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.maths.images.spectra import clean_corners
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.maths.wavelets.overlaps import first_detector_overlaps, orthogonality_errors
from scaleinv.model.opening import synthetic_entries
from scaleinv.model.settings import Settings


@pytest.mark.parametrize("hurst", [0.2, 0.5, 0.8])
@pytest.mark.parametrize("periodic", [True, False])
def test_a_brownian_surface_has_exponent_2h_plus_2(tmp_path, hurst, periodic):
    rng = np.random.default_rng(1)
    if periodic:
        f = np.hypot(np.fft.fftfreq(256)[:, None], np.fft.rfftfreq(256))
        f[0, 0] = np.inf
        images = [np.fft.irfft2(np.fft.rfft2(rng.standard_normal((256, 256))) / f ** (1 + hurst)) for _ in range(4)]
    else:
        images = [plain.brownian((270, 300), hurst, rng) for _ in range(4)]
    study = Study(plain.entries(tmp_path, images))
    assert spectrum(study.varied(blur=0)).exponent.value == pytest.approx(2 * hurst + 2, abs=0.05)
    # With the instrument's term, the mean of four such images has a standard error of 0.07.
    assert spectrum(study).exponent.value == pytest.approx(2 * hurst + 2, abs=0.21)


def blurred(image, sigma):
    return np.fft.ifft2(ndimage.fourier_gaussian(np.fft.fft2(image), sigma)).real[32:-32, 32:-32]


def surfaces(count, side, seed=1):
    rng = np.random.default_rng(seed)
    return [plain.contrast(plain.brownian((side, side), 0.5, rng)) for _ in range(count)]


@pytest.mark.parametrize("blur", [None, 0])
def test_one_images_interval_covers_the_truth_and_is_no_wider_than_it_need_be(blur):
    found = [spectrum(Analysis(image, blur=blur).study).exponent for image in surfaces(30, 192)]
    scores = np.array([(one.value - 3) / one.error for one in found])
    assert np.mean(np.abs(scores) < 1.96) >= 0.85 and np.sqrt(np.mean(scores**2)) > 0.6


def test_small_images_still_have_a_usable_exponent():
    found = np.array([*exponents_by_image(Analysis(surfaces(40, 64)).study).values()])
    assert found.mean() == pytest.approx(3, abs=0.25) and found.std() < 0.8


def test_a_gaussian_blur_leaves_the_exponent_whether_it_is_given_or_fitted():
    (image,) = surfaces(1, 512)
    for sigma in (1, 2):
        for given in (True, False):
            sharp, soft = (
                spectrum(Analysis(blurred(image, width), scales=(8, 64), blur=width if given else None).study)
                for width in (0, sigma)
            )
            assert soft.exponent.value == pytest.approx(sharp.exponent.value, abs=0.04)


def test_the_corrected_power_lacks_exactly_the_given_blur_and_noise():
    (image,) = surfaces(1, 320)
    found = spectrum(Analysis(blurred(image, 0.5), blur=0.5, sensor_noise=0.01).study)
    f, recorded, corrected = found.frequencies, 10**found.log_power.value, 10**found.corrected.value
    assert_allclose(corrected[found.fitted], ((recorded - 0.01**2) * np.exp((np.pi * f) ** 2))[found.fitted], 0.002)


def test_nothing_is_corrected_as_recorded_or_in_our_own_images():
    own = Study(synthetic_entries(Recipe("brownian", 128), 2))
    for study in (own, Analysis(surfaces(2, 128), as_recorded=True).study):
        found = spectrum(study)
        assert_allclose(found.corrected.value, found.log_power.value)


@pytest.mark.parametrize("average", [None, "pooled"])
def test_the_line_passes_through_the_corrected_points(average):
    found = spectrum(Analysis([blurred(one, 1.5) for one in surfaces(8, 448)], average=average).study)
    gaps = found.corrected.value - np.log10(found.matched(found.frequencies**-found.exponent.value))
    assert np.abs(gaps[found.fitted]).max() < 0.15 and abs(gaps[found.fitted][-1]) < 0.02
    assert found.exponent.value == pytest.approx(3, abs=0.12)


def test_the_frames_of_a_file_share_the_instrument(tmp_path):
    frames = np.float32([blurred(one, 1) for one in surfaces(24, 160)])
    tifffile.imwrite(tmp_path / "film.tif", frames, imagej=True, metadata={"axes": "TYX"})
    shared, apart, known = (
        np.array([*exponents_by_image(Analysis(images, scales=(6, 24), blur=blur).study).values()])
        for images, blur in [(tmp_path / "film.tif", None), (list(frames), None), (list(frames), 1)]
    )
    assert len(shared) == 24 and np.std(shared - known) < 0.01 and shared.std() < apart.std() / 2
    assert shared.mean() == pytest.approx(3, abs=0.3)


def test_scrambling_keeps_the_exponent_and_whitening_takes_two_from_it():
    study = Study(synthetic_entries(Recipe("brownian", 128, hurst=0.8), 32))
    assert spectrum(study.varied(scramble=True)).exponent.value == pytest.approx(3.6, abs=0.1)
    assert spectrum(study.varied(whiten=True)).exponent.value == pytest.approx(1.6, abs=0.1)


@pytest.mark.parametrize("wavelet", [None, "haar"])
def test_white_noise_has_power_one_everywhere(wavelet):
    result = spectrum(Study(synthetic_entries(Recipe("noise", 256), 4), Settings(size=32, wavelet=wavelet)))
    assert_allclose(10 ** result.log_power.value[result.frequencies > 0.07], 1, atol=0.1)


@pytest.mark.parametrize(("across", "up"), [(0.25, 0.125), (-0.125, 0.3125), (0.25, 0)])
def test_a_grating_is_drawn_at_its_own_frequency(tmp_path, across, up):
    down, x = np.mgrid[:64, :64]
    image = np.cos(2 * np.pi * (across * x - up * down)) + 0.01 * np.random.default_rng(2).random((64, 64))
    picture = features.panel("spectrum").figure(Study(plain.entries(tmp_path, [image]))).panes[1]
    xs, ys = (np.linspace(*axis.limits, 129)[1::2] for axis in picture.axes)
    peaks = sorted((xs[column], ys[row]) for row, column in np.argwhere(picture.values > picture.values.max() - 0.1))
    assert_allclose(peaks, sorted([(across, up), (-across, -up)]), atol=1e-9)


def test_windows_avoid_the_mask_and_each_other():
    image = np.random.default_rng(3).random((40, 70))
    image[:, 20] = image[3] = np.nan
    cover = np.isnan(image).astype(int)
    corners = clean_corners(take_contrast(image), 16)
    for top, left in corners:
        cover[top : top + 16, left : left + 16] += 1
    assert (len(corners), cover.max()) == (8, 1)


def test_eq_12_predicts_the_spectrum_of_a_true_cascade(tmp_path):
    rng = np.random.default_rng(4)

    def multipliers(side):
        return rng.uniform(0.6, 0.9, (side, side)) * rng.choice([-1, 1], (side, side))

    images = [plain.cascade(plain.detectors(plain.haar(128), 2), multipliers) for _ in range(32)]
    study = Study(plain.entries(tmp_path, images), Settings(wavelet="haar"))
    measured = spectrum(study)
    shape, exponent = predicted_spectrum(study, measured.frequencies)
    assert exponent == pytest.approx(2 - np.log2(0.75**2 + 0.3**2 / 12), abs=0.02)
    gaps = 10 * (np.log10(measured.matched(shape)) - measured.log_power.value)
    assert gaps[measured.fitted].std() < 0.7  # dB; the taper blurs the lowest rings


@pytest.mark.parametrize("slope", [-1, -1.5])
def test_the_slope_of_a_wavelet_with_a_power_law_spectrum(slope):
    f = np.hypot(np.fft.fftfreq(128)[:, None], np.fft.rfftfreq(128))
    f[0, 0] = np.inf
    assert amplitude_slope(np.fft.irfft2(f**slope)) == pytest.approx(slope, abs=0.01)


@pytest.mark.parametrize("size", [64, 128, 512])
@pytest.mark.parametrize("noise", [0, 1e-4])
def test_the_slope_of_the_ideal_edge_skips_its_empty_rings(size, noise):
    """It falls as 1/f along one line, which is a share 1/f of a ring."""
    psi = plain.haar(size) + noise * np.random.default_rng(6).standard_normal((size, size))
    assert amplitude_slope(psi) == pytest.approx(-2, abs=0.15)


@pytest.mark.parametrize("n", [1, 2, 3])
def test_orthogonality_errors_equal_a_loop(n):
    psi = plain.unit(plain.brownian((32, 32), 0.5, np.random.default_rng(5)))
    turned = plain.detectors(psi, n)[min(1, n - 1)]
    overlaps = [plain.project(psi, plain.unit(plain.shrink(turned, 32 >> j))) / 4**j for j in range(5)]
    signed, absolute = orthogonality_errors(psi, n)
    assert_allclose(signed, [abs(level.sum()) for level in overlaps], atol=1e-9)
    assert_allclose(absolute, [np.abs(level).sum() for level in overlaps], atol=1e-9)


def test_the_first_detector_equals_the_polar_decomposition():
    psi, expected = plain.haar(32), []
    for n in range(1, 9):
        left, _, right = np.linalg.svd(np.reshape(plain.detectors(psi, n), (n, -1)), full_matrices=False)
        expected.append((left @ right)[0] @ psi.ravel() / 32)
    assert_allclose(expected[:2], 1)
    assert_allclose(first_detector_overlaps(psi), expected, atol=1e-3)
