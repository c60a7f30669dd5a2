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
    surface = rippled(np.random.default_rng(1), (600, 600), 24)[::down, ::across]
    analysis = Analysis(saved(tmp_path / "a.tif", surface, 0.5 * across, 0.5 * down))
    found = analysis.results("hurst")["hurst"]
    assert found["unit"] == "µm" and found["break"]["hump"] and found["break"]["scale"] == pytest.approx(12, rel=0.12)
    assert found["value"] == pytest.approx(0.5, abs=0.07)
    power, plane = analysis.figure("spectrum").panes[:2]
    curve = power.curves[0]
    assert power.x.label == "f (cycles/µm)" and curve.x[np.argmax(curve.y * curve.x**3)] == pytest.approx(
        1 / 12, rel=0.12
    )
    assert [axis.limits[1] for axis in plane.axes] == pytest.approx([1 / across, 1 / down], rel=0.02)


def test_each_image_is_fitted_over_the_same_lengths(tmp_path):
    rng = np.random.default_rng(1)
    for pixel in (1, 2):
        saved(tmp_path / f"{pixel}.tif", plain.brownian((256, 256), 0.5, rng), pixel, pixel)
    rows = Analysis(tmp_path, scales=(12, 48)).table()
    assert [(row["finest_scale_px"], row["coarsest_scale_px"]) for row in rows] == [
        pytest.approx((12, 48)),
        pytest.approx((6, 24)),
    ]
    assert Analysis(tmp_path, pixel_size=3, unit="km").figure("hurst").panes[0].x.label == "scale (km)"
