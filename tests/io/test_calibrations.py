"""What TIFF files, maps and pictures say about their pixels, values and times."""

import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image
from rasterio.transform import Affine

from scaleinv import io
from scaleinv.errors import ImageError
from scaleinv.model.label_image import label_image, mask_pixels

VALUES = np.arange(48 * 64, dtype=np.uint16).reshape(48, 64)
EARTH, MARS = 6_378_137, 3_396_190
# Cells of 10 m at 60°N on WGS 84: 5 m times its two radii of curvature, each over the equatorial one.
SQUASH = 1 - 0.00669438 * 3 / 4
WEB_MERCATOR_AT_60 = (5 / SQUASH**0.5, 5 * (1 - 0.00669438) / SQUASH**1.5)


@pytest.fixture
def tiff(tmp_path):
    def save(values=VALUES, **options):
        tifffile.imwrite(tmp_path / "a.tif", values, **options)
        return tmp_path / "a.tif"

    return save


def saved_map(path, crs, cell, middle=(0, 0)):
    place = Affine(cell[0], 0, middle[0] - 32 * cell[0], 0, -cell[1], middle[1] + 24 * cell[1])
    with rasterio.open(path, "w", "GTiff", 64, 48, 1, crs, place, "uint16") as file:
        file.write(VALUES, 1)
    return path


def sides(path):
    pixel = io.probe(path)[0].pixel
    return pixel and (pixel.width, pixel.height)


@pytest.mark.parametrize(
    ("options", "aspect"),
    [
        ({"resolution": (1, 2)}, 2),
        ({"resolution": (1, 2), "extratags": [(274, "H", 1, 6)]}, 0.5),
        ({"resolution": (1, 0.5), "imagej": True, "metadata": {"unit": "pixel"}}, 0.5),
        ({"resolution": (72, 72)}, 1),
        ({"ome": True, "metadata": {"PhysicalSizeX": 3, "PhysicalSizeY": 1, "PhysicalSizeXUnit": "pixel",
                                    "PhysicalSizeYUnit": "pixel"}}, 3),
    ],
)  # fmt: skip
def test_oblong_pixels_with_no_unit_have_an_aspect(tiff, options, aspect):
    (header,) = io.probe(tiff(**options))
    assert (header.pixel, header.aspect) == (None, aspect)


@pytest.mark.parametrize("suffix", ["png", "jpg", "bmp"])
def test_a_pictures_unequal_resolutions_are_its_aspect(tmp_path, suffix):
    Image.fromarray(VALUES.astype(np.uint8)).save(path := tmp_path / f"a.{suffix}", dpi=(100, 200))
    (header,) = io.probe(path)
    assert header.pixel is None and header.aspect == pytest.approx(2, rel=1e-3)


def test_a_map_with_no_unit_has_an_aspect(tmp_path):
    (tmp_path / "a.asc").write_text("ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ndx 2\ndy 1\n1 2\n3 4\n")
    for path in (saved_map(tmp_path / "a.tif", None, (2, 1)), tmp_path / "a.asc"):
        assert (sides(path), io.probe(path)[0].aspect) == (None, 2)


@pytest.mark.parametrize(("unit", "per_inch"), [("micron", 25_400), ("mm", 25.4), ("nm", 25.4e6), ("inch", 1)])
def test_72_dpi_is_no_size_in_any_unit(tiff, unit, per_inch):
    assert sides(tiff(imagej=True, resolution=(72 / per_inch,) * 2, metadata={"unit": unit})) is None
    true = tiff(imagej=True, resolution=(71 / per_inch,) * 2, metadata={"unit": unit})
    assert sides(true) == pytest.approx((0.0254 / 71,) * 2)


def test_72_dpi_is_no_size_in_ome(tiff):
    assert sides(tiff(ome=True, metadata={"PhysicalSizeX": 352.7778, "PhysicalSizeY": 352.7778})) is None


@pytest.mark.parametrize(
    ("crs", "cell", "middle", "expected"),
    [
        (f"+proj=longlat +R={MARS}", 0.001, (10, 60), np.radians(0.001) * MARS * np.array([0.5, 1])),
        (f"+proj=eqc +R={MARS}", 100, (0, MARS * np.pi / 3), (50, 100)),
        ("EPSG:3857", 10, (0, EARTH * np.arcsinh(3**0.5)), WEB_MERCATOR_AT_60),
        ("EPSG:3857", 10, (EARTH * np.pi - 1, EARTH * np.arcsinh(3**0.5)), WEB_MERCATOR_AT_60),
        (f"+proj=stere +lat_0=90 +lat_ts=30 +R={MARS}", 30, (0, 0), (40, 40)),  # scale (1 + sin 30°) / 2
        ("EPSG:32633", 30, (500_000, 5e6), (30, 30)),
    ],
)
def test_cells_are_measured_on_the_ground(tmp_path, crs, cell, middle, expected):
    assert sides(saved_map(tmp_path / "a.tif", crs, (cell, cell), middle)) == pytest.approx(expected, rel=1e-4)


def test_fei_gives_a_size_and_loses_its_data_bar(tiff):
    text = "[Scan]\r\nPixelWidth=2e-009\r\nPixelHeight=3e-009\r\n[Image]\r\nResolutionX=64\r\nResolutionY=40\r\n"
    path = tiff(extratags=[(34682, "s", 0, text)])
    assert sides(path) == (2e-9, 3e-9)
    values = io.read_image(path)
    assert np.array_equal(values[:40], VALUES[:40]) and np.isnan(values[40:]).all()
    assert sides(tiff(VALUES[::2, ::2], extratags=[(34682, "s", 0, text)])) is None


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("AP_PIXEL_SIZE\r\nPixel Size = 2.5 nm\r\n", 2.5e-9 * 1024 / 64),
        ("AP_PIXEL_SIZE\r\nPixel Size = 75 nm\r\nAP_IMAGE_PIXEL_SIZE\r\nImage Pixel Size = 1.2 µm\r\n", 1.2e-6),
    ],
)
def test_zeiss_gives_the_size_of_the_stored_pixels(tiff, text, side):
    path = tiff(extratags=[(34118, "s", 0, f"0\r\n{text}".encode("latin-1"))])
    assert sides(path) == pytest.approx((side, side), rel=1e-9, abs=0)


@pytest.mark.parametrize("kind", ["plain", "map", "grid"])
def test_no_data_that_only_an_aux_xml_holds(tmp_path, tiff, kind):
    path = tiff() if kind == "plain" else saved_map(tmp_path / "a.tif", "EPSG:32633", (30, 30))
    if kind == "grid":
        header = "ncols 64\nnrows 48\nxllcorner 0\nyllcorner 0\ncellsize 1"
        np.savetxt(path := tmp_path / "a.asc", VALUES, "%d", header=header, comments="")
    beside = tmp_path / f"{path.name}.aux.xml"
    band = '<PAMRasterBand band="1"><NoDataValue>7.70000000000000E+01</NoDataValue></PAMRasterBand>'
    beside.write_text(f"<PAMDataset>{band}</PAMDataset>")
    np.testing.assert_array_equal(io.read_image(path), np.where(VALUES == 77, np.nan, VALUES))
    beside.write_text("<PAMDataset>")
    with pytest.raises(ImageError, match=r"aux\.xml"):
        io.read_image(path)


@pytest.mark.parametrize(("offset", "gain"), [(-32768, 1), (-33792, 1), (0, 0.5)])
def test_imagej_16_bits_are_read_as_it_shows_them(tiff, offset, gain):
    path = tiff(VALUES + 31768, imagej=True, metadata={"cf": 0, "c0": offset, "c1": gain})
    np.testing.assert_array_equal(io.read_image(path), offset + gain * (VALUES + 31768.0))
    assert io.probe(path)[0].dtype == io.read_samples(path).dtype.name


@pytest.mark.parametrize("margin", [2, 16])
@pytest.mark.parametrize("table", [True, False])
def test_an_inverting_table_marks_what_is_stored(tiff, margin, table):
    particle = np.pad(np.ones((48 - 2 * margin,) * 2, bool), margin)
    ramp = np.tile(257 * np.arange(255, -1, -1, dtype=np.uint16), (3, 1))
    how = {"colormap": ramp} if table else {"photometric": "miniswhite"}
    path = str(tiff(255 * particle.astype(np.uint8), description="ImageJ=1.53t\n", metadata=None, **how))
    assert np.array_equal(mask_pixels(path), particle)
    assert np.array_equal(label_image(path).values > 0, particle)


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("imagej", {"finterval": 0.5}, [0, 0.5, 1]),
        ("imagej", {"finterval": 2, "tunit": "min"}, [0, 120, 240]),
        ("imagej", {"fps": 7}, [None] * 3),
        ("imagej", {"finterval": 2, "axes": "ZYX"}, [None] * 3),
        ("ome", {"TimeIncrement": 250, "TimeIncrementUnit": "ms"}, [0, 0.25, 0.5]),
        ("ome", {"TimeIncrement": 1, "Plane": {"DeltaT": [3, 4, 9]}}, [0, 1, 6]),
        ("ome", {"TimeIncrement": 1, "Plane": {"DeltaT": [0, 0, 0]}}, [0, 1, 2]),
    ],
)
def test_frames_have_their_times(tiff, kind, fields, expected):
    path = tiff(np.stack([VALUES] * 3), metadata={"axes": "TYX"} | fields, photometric="minisblack", **{kind: True})
    assert [header.seconds for header in io.probe(path)] == expected


def test_files_from_other_programs(shared_data):
    folder = shared_data / "metadata"
    assert sides(folder / "webmercator-60N.tif") == pytest.approx(WEB_MERCATOR_AT_60, rel=1e-3)
    for name, side in {"mars": 59.3, "fei": 2e-9}.items():
        assert sides(folder / f"{name}.tif") == pytest.approx((side, side), rel=1e-3, abs=0)
    assert sides(folder / "ij-72dpi-micron.tif") is None
    assert np.isnan(io.read_image(folder / "fei.tif")).all(axis=1).sum() == 35
    assert io.read_image(folder / "signed.tif").min() == -1000
    masks = folder / "particles-masks.tif"
    assert np.array_equal(mask_pixels(str(masks)), tifffile.imread(masks) == 255)
