import numpy as np
import pytest
import tifffile
from scipy import ndimage

import plain
from scaleinv import Analysis, ScaleinvError
from scaleinv.cli import main
from scaleinv.maths.exponents import cells


def surface(hurst, shape=(256, 384), seed=1):
    return plain.contrast(plain.brownian(shape, hurst, np.random.default_rng(seed)))


def halves():
    return np.hstack([surface(0.3, (256, 192)), 5 * surface(0.7, (256, 192), 2)])


@pytest.mark.parametrize("blur", [0, 0.8])
def test_halves_of_different_roughness_and_gain_read_their_own_h(blur):
    analysis = Analysis(ndimage.gaussian_filter(halves(), blur) + np.linspace(0, 40, 256)[:, None])
    found, margin = analysis.map(), analysis.map(margin=True)
    assert found.shape == (256, 384) and np.isfinite(found[8:-8, 8:-8]).all()
    for part, truth in ((np.s_[32:-32, 32:140], 0.3), (np.s_[32:-32, 244:-32], 0.7)):
        assert np.sqrt(np.mean((found[part] - truth) ** 2)) < 0.1
        assert np.mean(np.abs(found[part] - truth) < margin[part]) > 0.8 and margin[part].mean() < 0.2


@pytest.mark.parametrize(("blur", "known"), [(0, {}), (0, {"blur": 0}), (1, {}), (3, {"blur": 3})])
def test_margins_cover_a_brownian_surface_without_bias(blur, known):
    images = [Analysis(ndimage.gaussian_filter(surface(0.5, (384, 384), seed), blur), **known) for seed in range(6)]
    for measure, truth, bias in (("hurst", 0.5, 0.04), ("c2", 0, 0.02)):
        errors = np.array([one.map(measure=measure) for one in images]) - truth
        assert abs(np.nanmean(errors)) < bias
        assert np.mean(np.abs(errors) < [one.map(measure=measure, margin=True) for one in images]) > 0.9


def test_a_blur_of_0_gives_the_plain_slope():
    # Under a blur b the local slope is 2 + (H − 2)σ²/(σ² + b²). The fit's weight lies between σ = 1 and 2.
    found = Analysis(ndimage.gaussian_filter(surface(0.5), 1.5), blur=0).map()
    assert 2 - 1.5 * 4 / 6.25 < np.nanmean(found) < 2 - 1.5 / 3.25


def test_rounding_is_allowed_for():
    assert np.nanmean(Analysis(np.rint(10 * surface(0.8, (384, 384)))).map()) == pytest.approx(0.8, abs=0.08)


def test_a_plain_ground_has_no_exponent_and_leaves_the_rest_alone():
    image = surface(0.5, (384, 512))
    image[:, 320:] = 0
    found = Analysis(image, as_recorded=True).map()
    assert np.isnan(found[:, 384:]).all() and np.nanmean(found[:, :256]) == pytest.approx(0.5, abs=0.03)


def test_a_step_of_gain_does_not_show():
    found = Analysis(surface(0.5, (512, 256)) * np.where(np.arange(256) < 129, 1, 5)).map()
    assert np.abs(found[32:-32, 32:-32].mean(axis=0) - 0.5).max() < 0.1


@pytest.mark.parametrize("gain", [1, 100])
def test_c2_tells_a_cascade_from_a_single_fractal_however_dim_it_is(gain):
    rng, f, means = np.random.default_rng(1), np.hypot(np.fft.fftfreq(512)[:, None], np.fft.rfftfreq(512)), []
    f[0, 0] = np.inf
    for _ in range(4):
        flux = np.exp(np.fft.irfft2(np.fft.rfft2(rng.normal(size=(512, 512))) * np.sqrt(0.08 / (2 * np.pi)) / f))
        flux[:, :256] = 1
        image = np.fft.irfft2(np.fft.rfft2(flux * rng.normal(size=flux.shape)) * f**-1.5)
        found = Analysis(image * np.where(np.arange(512) < 224, gain, 1)).map(measure="c2")
        means.append([found[64:-64, at].mean() for at in (slice(64, 128), slice(368, -64))])
    assert np.mean(means, axis=0) == pytest.approx([0, -0.08], abs=0.025)


def test_tiles_leave_no_seam_and_gaps_stay_undefined(monkeypatch):
    image = surface(0.5, (301, 415))
    image[100:160, 200:300] = np.nan
    whole = Analysis(image, as_recorded=True).map()
    monkeypatch.setattr(cells, "TILE", 128)
    assert Analysis(image, as_recorded=True).map() == pytest.approx(whole, abs=0.015, nan_ok=True)
    assert np.isnan(whole[100:160, 200:300]).all() and np.nanmean(whole[60:100, 200:300]) == pytest.approx(
        0.5, abs=0.08
    )


def test_the_command_writes_the_map_and_refuses_what_has_none(tmp_path, capsys):
    [path] = plain.save(tmp_path, [halves()])
    assert main(["map", str(path), "--out", str(tmp_path / "h.tif"), "--patch", "96"]) == 0
    assert np.array_equal(tifffile.imread(tmp_path / "h.tif"), Analysis(path).map(patch=96), equal_nan=True)
    assert main(["map", str(path), "--out", str(tmp_path / "h.png")]) == 1 and ".tif" in capsys.readouterr().err
    with pytest.raises(ScaleinvError, match="patch must be from 32"):
        Analysis(path).map(patch=4)
    with pytest.raises(ScaleinvError, match="two-valued"):
        Analysis(halves() > 0).map()


def test_a_given_noise_means_the_same_under_a_mask_with_log_contrast():
    rng = np.random.default_rng(0)
    surface = plain.brownian((256, 256), 0.5, rng)
    logs = surface / surface.std() + 0.1 * rng.standard_normal(surface.shape)
    image = np.where(np.arange(256) < 96, np.exp(0.3 * logs), np.nan)
    known = {"contrast": "log", "blur": 0, "sensor_noise": 0.1 / logs[:, :96].std()}
    assert np.nanmean(Analysis(image, **known).map()) == pytest.approx(0.5, abs=0.05)
