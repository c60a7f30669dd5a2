import numpy as np
import pytest
import tifffile

import plain
from scaleinv import Analysis


def saved(path, image, width, height):
    resolution = (1 / width, 1 / height)
    tifffile.imwrite(path, np.float32(image), imagej=True, resolution=resolution, metadata={"unit": "um"})
    return path


def rippled(rng, shape, wavelength):
    """A surface with a ring of extra power at one wavelength, in pixels."""
    f = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])) + 1e-9
    gain = 1 + 4 * np.exp(-((np.log2(f * wavelength) / 0.12) ** 2))
    return np.fft.irfft2(np.fft.rfft2(rng.normal(size=shape)) * gain * f**-1.5 * (f > 1e-6), shape)


@pytest.mark.parametrize(("down", "across"), [(1, 1), (1, 3), (2, 1)])
def test_a_wavelength_is_found_in_the_files_unit_whatever_the_pixels_shape(tmp_path, down, across):
    surface = rippled(np.random.default_rng(1), (900, 900), 60)[::down, ::across]
    analysis = Analysis(saved(tmp_path / "a.tif", surface, 0.5 * across, 0.5 * down), scales=(10, 90))
    found = analysis.results("hurst")["hurst"]
    assert found["unit"] == "µm" and found["break"]["hump"] and found["break"]["scale"] == pytest.approx(30, rel=0.15)
    assert not found["power_law"] and found["dimension"] is None
    power, plane = analysis.figure("spectrum").panes[:2]
    curve = power.curves[0]
    assert power.x.label == "f (cycles/µm)" and curve.x[np.argmax(curve.y * curve.x**3)] == pytest.approx(
        1 / 30, rel=0.12
    )
    assert [axis.limits[1] for axis in plane.axes] == pytest.approx([1 / across, 1 / down], rel=0.02)


def test_each_image_is_fitted_over_the_same_lengths(tmp_path):
    rng = np.random.default_rng(1)
    for pixel in (1, 2):
        saved(tmp_path / f"{pixel}.tif", plain.brownian((256, 256), 0.5, rng), pixel, pixel)
    rows = Analysis(tmp_path, scales=(12, 48)).table()
    fine, coarse = ((row["finest_scale_px"], row["coarsest_scale_px"]) for row in rows)
    assert fine == pytest.approx(np.multiply(coarse, 2), abs=0.1) and 12 / 1.1 < fine[0] < fine[1] < 48 * 1.1
    assert Analysis(tmp_path, pixel_size=3, unit="km").figure("hurst").panes[0].x.label == "scale (km)"


def test_a_binned_copy_is_fitted_over_the_same_lengths_by_default(tmp_path):
    scene = plain.brownian((600, 600), 0.5, np.random.default_rng(2))
    saved(tmp_path / "1.tif", scene, 1, 1)
    saved(tmp_path / "2.tif", scene.reshape(300, 2, 300, 2).mean(axis=(1, 3)), 2, 2)
    fine, coarse = Analysis(tmp_path).table()
    assert coarse["finest_scale_px"] == pytest.approx(7.4, abs=0.2) == fine["finest_scale_px"] / 2
    assert coarse["hurst"] == pytest.approx(fine["hurst"], abs=0.03)


def test_a_file_with_no_pixel_size_does_not_let_far_scans_be_averaged(tmp_path):
    rng = np.random.default_rng(3)
    for name, pixel, hurst in (("a", 1, 0.3), ("b", 1.2, 0.3), ("c", 200, 0.9)):
        saved(tmp_path / f"{name}.tif", plain.brownian((400, 400), hurst, rng), pixel, pixel)
    np.save(tmp_path / "d.npy", plain.brownian((400, 400), 0.3, rng))
    found = Analysis(tmp_path).results("hurst")["hurst"]
    assert found["value"] == pytest.approx(0.3, abs=0.07) and found["left_out"] == [str(tmp_path / "c.tif")]


def test_scans_that_share_no_scales_are_never_averaged(tmp_path):
    rng = np.random.default_rng(3)
    for name, pixel, hurst in (("a", 1, 0.3), ("b", 1.2, 0.3), ("c", 200, 0.9)):
        saved(tmp_path / f"{name}.tif", plain.brownian((400, 400), hurst, rng), pixel, pixel)
    analysis = Analysis(tmp_path)
    found, rows = analysis.results("hurst")["hurst"], analysis.table()
    assert found["value"] == pytest.approx(0.3, abs=0.07) and found["left_out"] == [str(tmp_path / "c.tif")]
    assert rows[2]["hurst"] is None and "too few scales in common" in rows[2]["reason"]
    alone = Analysis(tmp_path / "c.tif").hurst().value
    assert analysis.figure("hurst", image=2, only_selected=True).answer.startswith(f"c.tif: H = {alone:.2f}")


def test_images_of_two_sizes_weigh_their_scales_alike():
    """Or else a slope that breaks would read higher in the larger, though both hold the same texture."""
    tile = rippled(np.random.default_rng(4), (64, 64), 16)
    small, large = Analysis([np.tile(tile, (2, 2)), np.tile(tile, (6, 6))], blur=0, scales=(4, 29)).table()
    assert small["hurst"] == pytest.approx(large["hurst"], abs=0.03)


def test_a_projects_band_keeps_its_pixels_when_a_script_gives_a_pixel_size(tmp_path):
    np.save(tmp_path / "a.npy", plain.brownian((128, 128), 0.5, np.random.default_rng(5)))
    (analysis := Analysis(tmp_path / "a.npy", scales=(7, 30))).save(tmp_path / "a.scaleinv")
    assert Analysis(tmp_path / "a.scaleinv", pixel_size=0.5).hurst().value == analysis.hurst().value
