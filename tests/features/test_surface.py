"""Heights in their own units, against theory and SurfaceTopography."""

import numpy as np
import pytest

from scaleinv import Analysis, ScaleinvError, features
from scaleinv.export.results import results
from scaleinv.features.groups.analysis import comparison
from scaleinv.features.rulers import shown_heights
from scaleinv.features.surface.analysis import surface
from scaleinv.maths.heights.form import levelled
from scaleinv.maths.heights.spectrum import RINGS_PER_DECADE
from scaleinv.model.image import open_file

NANOMETRES = {"heights": "nm", "pixel_size": 2, "unit": "nm"}


def rough(side, hurst=0.8, length=4.0, seed=0):
    q = 2 * np.pi * np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    noise = np.random.default_rng(seed).normal(size=(side, side))
    heights = np.fft.irfft2(np.fft.rfft2(noise) * (1 + (length * q) ** 2) ** (-(1 + hurst) / 2))
    return heights / heights.std()


def measured(source, **settings):
    return results(Analysis(source, **settings).study, ["surface"])["surface"]


def save_scan(path, heights, width=1, unit="nm", channel="Height"):
    path.parent.mkdir(exist_ok=True)
    header = f"Channel: {channel}\nWidth: {width} µm\nHeight: {width} µm\nValue units: {unit}"
    np.savetxt(path, heights, "%.6g", header=header, encoding="utf-8")
    return path


@pytest.mark.parametrize("amplitude", [3, 30])
def test_a_tilted_wave_has_its_known_roughness(amplitude):
    y, x = np.mgrid[:128, :128] + 0.5
    found = measured(amplitude * np.cos(2 * np.pi * x / 32) + 0.3 * x - y + 1e6, **NANOMETRES)
    sq = amplitude * 1e-9 / np.sqrt(2)
    assert found["sq"]["value"] / sq == pytest.approx(1, rel=1e-6)
    assert found["sa"]["value"] / sq == pytest.approx(np.sqrt(8) / np.pi, rel=0.01)
    assert found["rms_slope"]["value"] == pytest.approx(sq * 2 * np.pi / 64e-9, rel=0.01)
    along = found["magnifications"][0]["height_difference"]["x"]
    expected = 2 * np.abs(np.sin(np.pi * np.array(along["distance"]) / 64e-9))
    assert np.array(along["rms"]) / sq == pytest.approx(expected, abs=0.06)
    assert found["roll_off"] is None


@pytest.mark.parametrize("levelling", ["none", "plane", "quadratic", "rows"])
def test_levelling_is_least_squares_over_the_measured_points(levelling):
    y, x = np.mgrid[:24, :24]
    heights = rough(24) + 0.1 * x * y + x
    heights[3:9, 5:20] = heights[15] = np.nan
    terms = {"none": [], "plane": [x, y], "quadratic": [x, y, x * x, x * y, y * y]}
    known = np.isfinite(heights)
    design = np.array([one[known] for one in [x**0, *terms.get(levelling, [x, *(y == k for k in range(24))])]]).T
    expected = heights[known] - design @ np.linalg.lstsq(design, heights[known], rcond=None)[0]
    assert levelled(heights, levelling)[known] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("holed", [False, True])
def test_the_roll_off_and_the_integral_of_the_spectrum(holed):
    heights = rough(512)
    if holed:
        heights[200:260, 150:300] = np.nan
    found = measured(heights, **NANOMETRES)
    assert found["roll_off"]["hurst"]["value"] == pytest.approx(0.8, abs=0.1)
    assert found["roll_off"]["correlation_length"]["value"] / 8e-9 == pytest.approx(1, rel=0.15)
    q, power = np.array(found["psd"]["q"]), np.array(found["psd"]["value"])
    assert np.sum(power * q * np.gradient(q)) / (2 * np.pi) / 1e-18 == pytest.approx(1, rel=0.1)


def test_white_noise_has_no_roll_off():
    found = measured(np.random.default_rng(0).normal(size=(128, 128)), **NANOMETRES)
    assert found["roll_off"] is found["hurst"] is None and found["no_fit"]


@pytest.mark.parametrize("hurst", [0.3, 0.8])
def test_three_magnifications_give_one_fit(tmp_path, hurst):
    heights = rough(2048, hurst, 40)
    for step in (1, 4, 16):
        save_scan(tmp_path / "scans" / f"{step}.txt", heights[: 128 * step : step, : 128 * step : step], step)
    found = measured(tmp_path / "scans")
    assert found["roll_off"]["hurst"]["value"] == pytest.approx(hurst, abs=0.05)
    assert len(found["magnifications"]) == 3 and (np.diff(found["psd"]["q"]) > 0).all()
    Analysis(tmp_path / "scans").export("surface", tmp_path / "figure.svg")
    assert "rad/µm" in (tmp_path / "figure.svg").read_text("utf-8")


def test_the_unit_is_the_files_or_else_the_users(tmp_path):
    heights = rough(64)
    scan = save_scan(tmp_path / "scan.txt", heights, unit="µm")
    found = measured(scan, heights="nm", levelling="none", window="centre", size=16)
    assert found["sq"]["value"] == pytest.approx(1e-6, rel=1e-4)
    study = Analysis(scan, levelling="none").study
    picture, label = shown_heights(study, study.samples[0].image)
    assert label == "height (µm)" and picture == pytest.approx(heights - heights.mean(), abs=1e-4)
    assert measured(save_scan(tmp_path / "other.txt", heights, channel="Amplitude")) is None
    assert measured(heights) is None and not features.panel("surface").applies(Analysis(heights).study)
    unsized = measured(heights, heights="mm", levelling="none")
    assert unsized["sq"]["value"] == pytest.approx(1e-3) and unsized["rms_slope"] is unsized["psd"] is None
    with pytest.raises(ScaleinvError, match="scrambled"):
        measured(scan, scramble=True)


def test_groups_that_differ_by_picometres_are_told_apart(tmp_path):
    for seed in range(12):
        name, size = ("smooth", 0.05) if seed % 2 else ("worn", 0.1)
        save_scan(tmp_path / name / f"{seed}.txt", size * rough(64, length=2, seed=seed))
    test = comparison(Analysis(tmp_path).study).tests["sq_m"]
    assert test.probability < 0.05 and test.difference.value / 5e-11 == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize(
    "name", ["scans/di-4.di", "scans/matrix-4.txt", "instruments/surfaces/x3p-2.x3p", "instruments/surfaces/sur-2.sur"]
)
def test_real_scans_agree_with_surface_topography(shared_data, name):
    library = pytest.importorskip("SurfaceTopography")
    path = str(shared_data / name)
    image, reader = open_file(path)[0], library.open_topography(path)
    channel = next((one for one in reader.channels if one.name == image.channel), reader.default_channel)
    read = channel.topography().to_unit("m")
    theirs = library.Topography(read.heights(), read.physical_sizes, unit="m").detrend("height")
    ours = surface(Analysis(path, keep_clutter=True).study).whole
    assert ours.parameters[0].value / theirs.rms_height_from_area() == pytest.approx(1, rel=0.001)
    # The library also drops slopes that are two pixels from a gap.
    tolerance = 0.02 if theirs.has_undefined_data else 0.001
    assert ours.parameters[2].value == pytest.approx(theirs.rms_gradient(), rel=tolerance)
    if theirs.has_undefined_data:
        return
    power = theirs.power_spectrum_from_area(reliable=False, return_map=True)[2]
    across, down = map(np.fft.fftfreq, theirs.nb_grid_pts, theirs.pixel_size)
    q = 2 * np.pi * np.hypot(across[:, None], down)
    rings = np.floor(RINGS_PER_DECADE * np.log10(np.maximum(q, 1)))
    expected = [power[rings == ring].mean() for ring in ours.spectrum.rings[:-1]]
    assert ours.spectrum.power[:-1] / expected == pytest.approx(1, rel=0.1)


def test_groups_are_shown_in_a_unit_that_suits_them(tmp_path):
    for seed in range(4):
        heights = rough(64, length=2, seed=seed)
        save_scan(tmp_path / "ab"[seed % 2] / f"{seed}.txt", 5 * heights / heights.std())
    study = Analysis(tmp_path, levelling="none").study
    differences = features.panel("group_tests").figure(study)
    row = next(row for row in differences.panes[0].rows if row[0] == "Sq (nm)")
    assert row[2].startswith("5.0")
    exported = next(row for row in differences.numbers.rows if row[0] == "Sq (m)")
    assert exported[2] == pytest.approx(5e-9, rel=1e-3, abs=0)
    assert "Sq (nm)" in features.panel("images").figure(study).panes[0].columns


def test_groups_that_share_no_scales_get_no_test_and_no_common_curve(tmp_path):
    for seed, name in enumerate("aaabb"):
        save_scan(tmp_path / name / f"{seed}.txt", rough(128, seed=seed), width=1 if name == "a" else 500)
    figure = features.panel("groups").figure(Analysis(tmp_path).study)
    assert figure.note.startswith("The groups differ too much in pixel size")
    assert [curve.label for curve in figure.panes[0].curves] == ["a (3)"]
