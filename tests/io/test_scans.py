"""Scans that hold several signals, and the pixel sizes in text headers."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scaleinv.compute.passes import skipped
from scaleinv.compute.study import Study
from scaleinv.features.groups.table import image_table
from scaleinv.io import find_images, probe, read_image
from scaleinv.io.formats.surface import _heights
from scaleinv.model.channels import in_channel, offered
from scaleinv.model.object_sources import own_channels
from scaleinv.model.opening import open_paths
from scaleinv.model.settings import Settings


@pytest.fixture
def library():
    return pytest.importorskip("SurfaceTopography")


def measured(entries):
    return [(entry.image.page, entry.image.channel) for entry in entries]


def test_only_heights_are_measured_until_another_signal_is_named(shared_data, library, tmp_path):
    path = shared_data / "scans/di-4.di"
    np.save(tmp_path / "a.npy", library.open_topography(str(path)).topography(channel_index=0).heights().T)
    [alone] = image_table(Study(open_paths([tmp_path / "a.npy"]))).rows()
    entries = open_paths([path])
    [row] = [row for row in image_table(Study(entries)).rows() if np.isfinite(row["hurst"])]
    assert (row["channel"], alone["channel"]) == ("ZSensor", "luminance")
    assert row["hurst"] == pytest.approx(alone["hurst"])
    phase = in_channel(entries, "phase")
    assert measured(phase) == [(2, "Phase")]
    assert not skipped(Study(phase, Settings(channel="phase")).batch)
    assert list(own_channels([entry.image for entry in offered(phase)])) == ["ZSensor", "AmplitudeError", "Phase"]
    assert measured(in_channel(phase, "red")) == [(0, "ZSensor")]


def test_a_scan_without_the_named_signal_is_skipped_with_its_names(shared_data, library):
    study = Study(in_channel(open_paths([shared_data / "scans/di-2.di"]), "Phase"), Settings(channel="Phase"))
    [reason] = skipped(study.batch).values()
    assert "no channel Phase; choose Height or Deflection" in reason


@pytest.mark.parametrize(
    ("name", "stored_pages", "heights"),
    [
        ("scans/di-2.di", ["Height", "Height", "Deflection"], [0, 1]),
        ("scans/di-4.di", ["ZSensor", "AmplitudeError"], [0]),
        ("instruments/surfaces/di-3.di", ["ZSensor", "Height"], [0, 1]),
    ],
)
def test_stored_page_numbers_keep_their_signals(shared_data, library, name, stored_pages, heights):
    entries = open_paths([shared_data / name])
    assert [entry.image.channel for entry in entries[: len(stored_pages)]] == stored_pages
    assert [page for page, _ in measured(in_channel(entries, "luminance"))] == heights


def test_an_error_signal_is_read_only_by_name(shared_data, library, refusal):
    path = shared_data / "scans/di-4.di"
    assert "AmplitudeError, not heights" in refusal(path)
    expected = library.open_topography(str(path)).topography(channel_index=1).heights().T
    assert_allclose(read_image(path, 1, channel="AmplitudeError"), expected)


@pytest.mark.parametrize(
    "signals",
    [
        {"HeightRetrace": True, "AmplitudeRetrace": False, "DeflectionTrace": False, "ZSensorRetrace": True},
        {"Height Sensor": True, "Peak Force Error": False, "Deformation": False, "UserIn0": False},
        {"Sample 3": True, "Amplitude1": False},
        {"Height Error": False},
    ],
)
def test_lengths_that_are_not_heights(signals):
    length = SimpleNamespace(name="HEIGHT")
    assert _heights([SimpleNamespace(name=name, unit="nm", data_kind=length) for name in signals]) == [
        *signals.values()
    ]


@pytest.mark.parametrize(
    ("name", "side"), [("stp-1.stp", 600e-9 / 256), ("top-1.top", 600e-9 / 256), ("nms-1.nms", None)]
)
def test_more_maps(shared_data, library, name, side):
    path = shared_data / "scans" / name
    assert path in find_images([path.parent])
    assert_allclose(read_image(path), library.read_topography(str(path)).heights().T)
    [header] = probe(path)
    assert (header.pixel and header.pixel.side) == (side and pytest.approx(side, rel=1e-9, abs=0))


def test_maps_without_a_size_and_under_shared_extensions(tmp_path, library, grey):
    tile = np.resize(grey, (1201, 1201)).astype(">i2")
    tile[3, 4] = -32768
    tile.tofile(tmp_path / "N00E000.hgt")
    assert_array_equal(read_image(tmp_path / "N00E000.hgt"), np.where(tile < 0, np.nan, tile))
    library.Topography(grey.T.astype(float), (24, 20), unit="nm").to_netcdf(str(tmp_path / "a.nc"))
    np.savetxt(tmp_path / "a.xyz", [(x, y, value) for (y, x), value in np.ndenumerate(grey)])
    for name in ("a.nc", "a.xyz"):
        assert_array_equal(read_image(tmp_path / name), grey)
    assert probe(tmp_path / "a.nc")[0].pixel.side == pytest.approx(1e-9, rel=1e-9, abs=0)
    assert find_images([tmp_path]) == [tmp_path / "N00E000.hgt"]


@pytest.mark.parametrize(
    ("header", "nanometres"),
    [
        ("h=20 w=24\npixel size=3.5e-007 m\ndata unit=rad", (350, 350)),
        ("# Pixel size: 0,5 µm", (500, 500)),
        ("Pixel size (um),0.5,,", (500, 500)),
        ("% pixel_spacing = 2 x 3 nm", (2, 3)),
        ("# PixelSize: 2nm/px", (2, 2)),
        ("# Pixel size X: 2 nm\n# Pixel size Y: 3 nm", (2, 3)),
        ("# File Format = ASCII\n# x-pixels = 24\n# y-pixels = 20\n# x-length = 48\n# y-length = 60", (2, 3)),
        ("# x-length: 0.048\n# y-length: 0.06\n# x-unit: um\n# y-unit: um", (2, 3)),
        ("NX = 24\nNY = 20\nScale X = 2.0\nScale Y = 3.0\nUnit X = nm\nUnit Data = nm", (2, 3)),
        ("# Pixel size: 2", None),
        ("# Pixel size: 2 px", None),
        ("# Pixel size X: 2 nm", None),
        ("# Camera pixel size: 6.5 um", None),
    ],
)
def test_pixel_sizes_in_text_headers(tmp_path, grey, header, nanometres):
    path = tmp_path / "a.txt"
    np.savetxt(path, grey, "%d", header=header, comments="", encoding="utf-8")
    pixel = probe(path)[0].pixel
    assert (pixel and (pixel.width * 1e9, pixel.height * 1e9)) == pytest.approx(nanometres)
    assert_array_equal(read_image(path), grey)


def test_real_text_headers(shared_data):
    [header] = probe(shared_data / "scans/matrix-4.txt")
    assert (header.shape, header.pixel.width, header.pixel.height) == ((305, 75), 3.69862e-7, 3.69862e-7)
    assert probe(shared_data / "instruments/surfaces/matrix-3.txt")[0].channel == "ZSensor"
