"""The default exponents on surfaces that instruments have spoilt. The truth is the surface's own H."""

import io

import numpy as np
import pytest
import tifffile
from matplotlib import colormaps
from numpy.testing import assert_allclose
from PIL import Image
from scipy import ndimage

import plain
from scaleinv import Analysis, ScaleinvError, synthetic
from scaleinv.io.reading import read_image
from scaleinv.maths.exponents import levelling
from scaleinv.maths.scene.gaps import fill_gaps

SHAPE = (400, 472)
Y, X = np.indices(SHAPE) / 400 - 0.5
DISC = np.hypot(X, Y) < 0.48


def surface(seed=0, hurst=0.6, shape=SHAPE):
    z = plain.brownian(shape, hurst, np.random.default_rng([11, seed]))
    return (z - z.mean()) / z.std()


def grey(z):
    return np.clip(np.rint(128 + 30 * z), 0, 255).astype(np.uint8)


def jpeg(z):
    Image.fromarray(grey(z)).save(stream := io.BytesIO(), "JPEG", quality=75)
    return np.array(Image.open(stream))


def of(key, images, **settings):
    return Analysis(images, **settings).results(key)[key]


def filtered(amplitude, seed=0, side=512):
    f = np.hypot(np.fft.fftfreq(2 * side)[:, None], np.fft.rfftfreq(2 * side))
    f[0, 0] = 1
    noise = np.fft.rfft2(np.random.default_rng(seed).standard_normal((2 * side, 2 * side)))
    return np.fft.irfft2(noise * amplitude(f))[:side, :side]


SPOILT = {
    "nothing": lambda z, rng: z,
    "blur": lambda z, rng: ndimage.gaussian_filter(z, 1.2),
    "box blur": lambda z, rng: ndimage.uniform_filter(z, 3),
    "noise": lambda z, rng: z + rng.normal(0, 0.2, SHAPE),
    "photons": lambda z, rng: rng.poisson(100 * np.maximum(z + 4, 0)),
    "enlargement": lambda z, rng: ndimage.zoom(z[:200, :236], 2),
    "JPEG": lambda z, rng: jpeg(z),
    "gaps": lambda z, rng: np.where(rng.random(SHAPE) < 0.1, np.nan, z),
    "voids": lambda z, rng: np.where(rng.random(SHAPE) < 5e-5, -32768, np.rint(100 * z)),
    "surround": lambda z, rng: grey(z) * DISC,
    "scan lines": lambda z, rng: z + rng.normal(0, 0.3, (len(z), 1)),
    "scan columns": lambda z, rng: z + rng.normal(0, 0.1, z.shape[1]),
    "tilt and bow": lambda z, rng: z + 100 * X + 200 * (X**2 + Y**2),
    "false colour": lambda z, rng: colormaps["jet"]((z - z.min()) / np.ptp(z), bytes=True)[..., :3],
    "sharpening": lambda z, rng: 1.7 * z - 0.7 * ndimage.gaussian_filter(z, 1),
    "scars": lambda z, rng: z + 2 * ndimage.maximum_filter1d(rng.random(SHAPE) < 1e-4, 60),
    "tone curve": lambda z, rng: np.exp(z / 2),
}


@pytest.mark.parametrize("name", SPOILT)
def test_a_spoilt_single_fractal_keeps_its_exponents(name):
    rng = np.random.default_rng(1)
    analysis = Analysis([SPOILT[name](surface(seed), rng) for seed in range(8)], orders=(1, 4))
    found = analysis.results("hurst", "tau", "log_cumulants", "spectrum", "per_image")
    assert found["hurst"]["value"] == pytest.approx(0.6, abs=0.05)
    assert found["hurst"]["dimension"] == pytest.approx(3 - found["hurst"]["value"])
    assert_allclose(np.divide(found["tau"]["value"], [1, 2, 3, 4]), 0.6, atol=0.055)
    assert found["log_cumulants"]["c1"]["value"] == pytest.approx(0.6, abs=0.05)
    assert found["spectrum"]["exponent"] == pytest.approx(3.2, abs=0.1)
    assert sum(row["hurst_low"] < 0.6 < row["hurst_high"] for row in found["per_image"]) >= 6
    assert not found["log_cumulants"]["multifractal"] and not found["tau"]["warning"]


def test_the_instrument_is_allowed_for_and_can_be_given_or_ignored():
    blurred = ndimage.gaussian_filter(surface(), 1)
    image = blurred + np.random.default_rng(2).normal(0, 0.03 * blurred.std(), SHAPE)
    fitted, given = of("hurst", image), of("hurst", image, blur=1, sensor_noise=0.03)
    assert (fitted["blur"], fitted["noise"]) == (None, None) and fitted["instrument_term"] < 0
    assert "a blur of 1 px and noise of 3%" in given["allowed_for"] and given["instrument_term"] is None
    assert given["value"] == pytest.approx(0.6, abs=0.03)
    assert given["high"] - given["low"] < fitted["high"] - fitted["low"]
    plain_slope = of("hurst", image, blur=0, scales=(7, 100))
    assert plain_slope["value"] == pytest.approx(fitted["recorded"]["value"]) == plain_slope["recorded"]["value"]
    assert plain_slope["value"] > 0.7


@pytest.mark.parametrize("blur", [2, 4, 8])
def test_a_wide_blur_gets_no_dimension_unless_it_is_given(blur):
    images = [ndimage.gaussian_filter(surface(seed, shape=(640, 640)), blur) for seed in range(4)]
    unknown = of("hurst", images)
    assert unknown["dimension"] is None and unknown["reason"] == unknown["warning"] != ""
    assert of("hurst", images, blur=blur)["value"] == pytest.approx(0.6, abs=0.03 + blur / 200)


def test_our_own_synthetic_images_get_a_plain_slope():
    found = of("hurst", synthetic("brownian", 1, hurst=0.3))
    assert found["value"] == found["recorded"]["value"] == pytest.approx(0.3, abs=0.025)
    assert found["instrument_term"] is None and found["scales"][0] < 5


@pytest.mark.parametrize("blur", [0, 1.2])
@pytest.mark.parametrize("brightness", [3, 50])
def test_the_regions_of_a_file_share_its_instrument(tmp_path, blur, brightness):
    scene, labels = np.zeros((2, 6 * 80, 10 * 80))
    for k in range(60):
        box = np.s_[80 * (k // 10) + 8 : 80 * (k // 10) + 72, 80 * (k % 10) + 8 : 80 * (k % 10) + 72]
        scene[box], labels[box] = brightness + surface(k, shape=(64, 64)), k + 1
    tifffile.imwrite(tmp_path / "cells.tif", np.float32(ndimage.gaussian_filter(scene, blur)))
    tifffile.imwrite(tmp_path / "labels.tif", np.uint8(labels))
    values = [row["hurst"] for row in of("per_image", tmp_path / "cells.tif", regions=tmp_path / "labels.tif")]
    # One region with a term of its own would scatter by over 0.2.
    assert len(values) == 60 and np.mean(values) == pytest.approx(0.6, abs=0.06) and np.std(values) < 0.11


def test_as_recorded_is_the_slope_of_a_plain_periodogram():
    image = ndimage.gaussian_filter(surface(shape=(512, 512)), 0.5)
    f, window = np.hypot(np.fft.fftfreq(512)[:, None], np.fft.rfftfreq(512)), np.hanning(512)
    power = np.abs(np.fft.rfft2((image - image.mean()) * window * window[:, None])) ** 2
    used = (f >= 1 / 16) & (f <= 1 / 4)
    expected = -np.polyfit(np.log(f[used]), np.log(power[used]), 1, w=1 / f[used])[0] / 2 - 1
    assert of("hurst", image, as_recorded=True, scales=(4, 16))["value"] == pytest.approx(expected, abs=0.025)


def test_what_is_left_out_is_counted_and_can_be_kept():
    image = np.where(DISC, grey(surface()), 0)
    [row] = of("per_image", image)
    assert row["left_out_share"] == pytest.approx(1 - DISC.mean(), abs=0.01)
    for setting in ("keep_clutter", "as_recorded"):
        assert of("per_image", image, **{setting: True})[0]["left_out_share"] == 0


def test_an_unknown_colour_map_gets_no_exponents():
    z = surface()
    places = (z - z.min()) / np.ptp(z)
    image = np.rint(127 + 120 * np.cos(5 * places[..., None] + [0, 2.5, 4])).astype(np.uint8)
    with pytest.raises(ScaleinvError, match="colour"):
        of("hurst", image)


@pytest.mark.parametrize(("fine", "coarse", "way"), [(0.9, 0.1, "falls"), (0.1, 0.9, "rises")])
def test_a_break_gives_the_run_of_the_slope_and_no_dimension(fine, coarse, way):
    image = filtered(lambda f: (f * 32) ** -(1 + np.where(f * 32 > 1, fine, coarse)), side=1024)
    found = of("hurst", image, pixel_size=2, unit="nm")
    sides = [found["break"][side]["value"] for side in ("fine", "coarse")]
    assert sides == pytest.approx([fine, coarse], abs=0.15) and found["break"]["scale"] == pytest.approx(64, rel=0.3)
    assert not found["power_law"] and f"slope {way}" in found["warning"] and found["dimension"] is None


def test_a_range_is_the_same_in_pixels_units_and_levels():
    ways = [{"scales": (4, 32)}, {"scales": (1, 8), "pixel_size": 0.25}, {"levels": (3, 6)}]
    found = [of("hurst", surface(), **way) for way in ways]
    assert len({one["value"] for one in found}) == 1 and found[1]["scales"] == pytest.approx([1, 8], rel=0.1)
    with pytest.raises(ScaleinvError, match="out of range"):
        of("hurst", surface(), scales=(500, 2000))


@pytest.mark.parametrize("side", [64, 200])
def test_a_region_can_be_moved_flipped_and_turned(side):
    region = np.where(np.hypot(*np.indices((side, side)) / (side - 1) - 0.5) < 0.5, surface(1)[:side, :side], np.nan)
    moved = [np.pad(region, ((k, 0), (8 - k, 3)), constant_values=np.nan) for k in (1, 4, 7)]
    rows = of("per_image", [region, *moved, region[::-1], np.rot90(region)])
    values = [row["hurst"] for row in rows]
    # Turning it moves the grids of the coarse layers, which counts for little beside chance.
    assert np.ptp(values[:4]) < 1e-5 and np.ptp(values) < (rows[0]["hurst_high"] - rows[0]["hurst"]) / 8


@pytest.mark.parametrize("settings", [{}, {"wavelet": "db3"}, {"average": "pooled"}, {"estimator": "leaders"}])
def test_an_image_has_the_same_numbers_in_any_set_and_thumbnails_do_not_narrow_the_band(settings):
    others = [*(surface(k, -0.8) for k in range(5)), *(surface(k, 0.2, (40, 40)) for k in range(2))]
    together, [alone] = (of("per_image", images, **settings) for images in ([surface(), *others], surface()))
    for name in ("hurst", "hurst_low", "hurst_high", "intermittency", "tau_1", "c1", "c2", "coarsest_scale_px"):
        assert alone[name] is not None and together[0][name] == pytest.approx(alone[name], abs=1e-6)
    assert together[-1]["hurst"] is None and "too few scales" in together[-1]["reason"]


def test_the_headline_the_table_and_the_tests_share_one_band():
    images = {"large": [surface(k) for k in range(5)], "small": [surface(k, shape=(100, 100)) for k in (5, 6)]}
    analysis = Analysis(images)
    found = analysis.results("hurst", "intermittency", "log_cumulants", "per_image", "groups")
    rows, band = found["per_image"], found["hurst"]["scales"]
    assert {(row["finest_scale_px"], row["coarsest_scale_px"]) for row in rows} == {tuple(np.round(band, 1))}
    assert found["log_cumulants"]["moment_scales_px"] == found["groups"]["tau"]["large"]["moment_scales_px"] == band
    for key in ("hurst", "intermittency"):
        values = [row[key] for row in rows]
        assert found[key]["value"] == pytest.approx(np.mean(values))
        change = found["groups"]["tests"][key]["difference"]["value"]
        assert change == pytest.approx(np.mean(values[5:]) - np.mean(values[:5]))
    shown = f"{rows[0]['hurst']:.3f} ± {rows[0]['hurst_high'] - rows[0]['hurst']:.3f}"
    assert shown in analysis.figure("hurst", image=0, only_selected=True).note


@pytest.mark.parametrize("blur", [None, 1])
def test_every_line_passes_through_its_points(blur):
    analysis = Analysis([ndimage.gaussian_filter(surface(k), 1) for k in range(3)], blur=blur)
    *_, points, line = analysis.figure("hurst", only_selected=False).panes[0].curves
    # The two coarsest scales have few values, and scatter by more.
    assert_allclose(np.interp(line.x, points.x, points.y)[:-2], line.y[:-2], rtol=0.02)
    for pane in analysis.figure("multifractal", only_selected=False).panes[2:]:
        points, line = pane.curves
        assert_allclose(np.interp(line.x, points.x, points.y)[:-2], line.y[:-2], atol=0.02)


def test_a_set_is_the_mean_of_its_images_unless_pooled():
    images = [surface(seed, hurst, (256, 256)) for seed in range(4) for hurst in (0.2, 0.8)]
    assert of("tau", images, orders=(4, 4))["value"] == pytest.approx([2], abs=0.05)
    assert of("tau", images, orders=(4, 4), average="pooled")["value"][0] < 1.4


def test_every_null_has_a_reason():
    found = Analysis([surface(hurst=-0.5), surface(1, -0.5), surface()[:40, :9]], size=16).results("hurst", "per_image")
    assert found["hurst"]["dimension"] is None and "between 0 and 1" in found["hurst"]["reason"]
    assert [(None in row.values(), bool(row["reason"])) for row in found["per_image"][:2]] == [(False, False)] * 2
    striped = np.where(np.arange(400)[:, None] % 12 < 6, np.nan, surface())
    row = of("per_image", [surface(), striped])[1]
    assert row["hurst"] is None and "too few scales" in row["reason"]


def test_a_rising_variance_is_a_failure_of_scaling():
    patches = np.kron(np.random.default_rng(3).random((8, 8)) < 0.5, np.ones((64, 64)))
    coarse = ndimage.gaussian_filter(patches, 6) * ndimage.gaussian_filter(surface(2, 0.5, (512, 512)), 2)
    images = [surface(seed, 0.1, (512, 512)) + 30 * np.rot90(coarse, seed) for seed in range(4)]
    found = of("log_cumulants", images, scales=(4, 16), as_recorded=True)
    assert found["c2"]["value"] > 0.05 and "Scaling fails" in found["verdict"] and not found["multifractal"]


def test_tiles_agree_with_the_whole(monkeypatch):
    image = surface(shape=(700, 900))
    whole = Analysis(image).results("hurst", "log_cumulants")
    monkeypatch.setattr(levelling, "LARGEST_TILE", 400)
    tiled = Analysis(image).results("hurst", "log_cumulants")
    assert 0 < abs(tiled["hurst"]["value"] - whole["hurst"]["value"]) < 0.03
    assert tiled["log_cumulants"]["c2"]["value"] == pytest.approx(0, abs=0.004)


def test_narrow_gaps_are_filled_harmonically_and_holes_are_not():
    y, x = np.indices((40, 50))
    saddle = 3.0 * x - y + 0.1 * (x**2 - y**2)
    holed = saddle.copy()
    holed[5, 7] = holed[10:14, 3:30] = holed[25:31, 30:36] = holed[31, 32] = np.nan
    assert fill_gaps(holed, np.s_[:, :]) == pytest.approx(109 / (2000 - 37))
    assert np.isnan(holed).sum() == 37
    assert_allclose(holed[:20], saddle[:20], atol=1e-6)


def test_scattered_gaps_do_not_block_any_result():
    rng = np.random.default_rng(4)
    images = [surface(seed, shape=(128, 128)) for seed in range(3)]
    holed = [np.where(rng.random(z.shape) < 0.01, np.nan, z) for z in images]
    clean, gapped = (Analysis(one) for one in (images, holed))
    assert np.mean(clean.wavelet() * gapped.wavelet()) > 0.995
    assert gapped.results("cascade", "predicted_spectrum", "information")["unavailable"] == {}


def moves(images, change):
    """Of H, intermittency and c2."""
    tables = (of("per_image", [each(image) for image in images]) for each in (np.asarray, change))
    before, after = ([[row[key] for key in ("hurst", "intermittency", "c2")] for row in rows] for rows in tables)
    return np.subtract(after, before)


def noisy(share):
    return lambda image: image + np.random.default_rng(5).normal(0, share * image.std(), image.shape)


@pytest.mark.parametrize("pattern", ["vanhateren/imk000*.iml", "cells/*.tif"])
def test_real_images_hold_still(shared_data, pattern):
    images = [read_image(path)[:700, 2:702].astype(float) for path in sorted(shared_data.glob(pattern))]
    for slight in (lambda image: image[2:, 2:], noisy(0.002)):
        assert (np.abs(moves(images, slight)) < [0.03, 0.03, 0.05]).all()
    for change in (lambda image: ndimage.gaussian_filter(image, 1), noisy(0.1)):
        assert np.sqrt(np.mean(moves(images, change)[:, 0] ** 2)) < 0.05


def test_photographs_are_multiscaling_and_nuclei_are_no_power_law(shared_data):
    photographs = Analysis(shared_data / "vanhateren").results("intermittency", "log_cumulants", "tau")
    assert photographs["intermittency"]["multiscaling"] and photographs["log_cumulants"]["c2"]["high"] < 0
    nuclei = Analysis(shared_data / "cells" / "human-dna.tif").results("hurst", "log_cumulants")
    assert nuclei["hurst"]["break"]["hump"] and not nuclei["log_cumulants"]["multifractal"]


@pytest.mark.parametrize("share", [0.1, 0.3])
def test_clipped_highlights_are_not_multifractality(share):
    images = [grey(np.minimum(z, np.quantile(z, 1 - share))) for z in map(surface, range(6))]
    found = of("log_cumulants", images)
    assert not found["multifractal"] and found["c2"]["value"] == pytest.approx(0, abs=share / 3)


def test_an_image_with_no_power_law_stays_out_of_the_mean():
    images = [surface(seed, shape=(256, 256)) for seed in range(4)]
    odd = [np.sin(0.4 * np.indices((256, 256))[1]), 1.0 * (images[0] > 0)]
    assert of("hurst", [*images, odd[0]])["left_out"] == ["array 4"]
    assert of("hurst", [*images, odd[0]])["value"] == pytest.approx(of("hurst", images)["value"])
    assert of("log_cumulants", [*images, odd[1]])["c2"]["value"] == pytest.approx(0, abs=0.01)


def test_a_thumbnail_that_has_under_an_octave_of_the_range_is_left_out():
    found = of("hurst", [surface(), surface()[:64, :64]], scales=(16, 128))
    assert found["left_out"] == ["array 1"] and found["scales"] == pytest.approx([16, 128], rel=0.1)


def test_more_noise_than_an_image_holds_is_refused():
    with pytest.raises(ScaleinvError, match="noise of 30%"):
        of("hurst", surface(), sensor_noise=0.3)
