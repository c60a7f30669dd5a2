import gzip
import struct
import sys

import imagecodecs
import nibabel
import numpy as np
import pydicom
import pytest
import rasterio
import tifffile
from astropy.io import fits
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, PngImagePlugin
from scipy import sparse
from scipy.io import savemat

from scaleinv.errors import ScaleinvError
from scaleinv.export.image_files import write_image
from scaleinv.io import FIGURE_MARK, find_images, probe, read_image
from scaleinv.maths.wavelets.dwt import filters

RECORD = '{"application": "scaleinv"}'


def size(path):
    pixel = probe(path)[0].pixel
    return pixel and pytest.approx((pixel.width, pixel.height), rel=1e-4)


def test_gaps(shared_data):
    images = [read_image(path) for path in find_images([shared_data / "gaps"])]
    assert [(image.shape, np.isnan(image).sum()) for image in images] == [((64, 64), 317)] * 6


def test_surfaces(shared_data):
    library = pytest.importorskip("SurfaceTopography")
    paths = find_images([shared_data / "instruments/surfaces"])
    assert len(paths) == 9
    for path in paths:
        surface = library.read_topography(str(path))
        assert_allclose(read_image(path), np.ma.filled(surface.heights(), np.nan).T)
        assert size(path) == tuple(surface.to_unit("m").pixel_size)


def test_park_without_the_extra(tmp_path, grey, monkeypatch, refusal):
    monkeypatch.setitem(sys.modules, "SurfaceTopography", None)
    tifffile.imwrite(tmp_path / "a.tif", grey, extratags=[(50432, "I", 1, 0x0E031301)])
    assert 'pip install ".[surfaces]"' in refusal(tmp_path / "a.tif")


def test_medical_samples(shared_data):
    ct, radiograph = find_images([shared_data / "instruments/medical"])
    stored = pydicom.dcmread(ct).pixel_array
    assert_array_equal(read_image(ct), np.where(stored == -2000, np.nan, stored - 1024))
    assert size(ct) == (0.478516e-3, 0.478516e-3)
    assert_array_equal(read_image(radiograph), 1023 - pydicom.dcmread(radiograph).pixel_array)


@pytest.mark.parametrize("syntax", ["ExplicitVRLittleEndian", "JPEGLosslessSV1", "JPEGLSLossless"])
def test_dicom_frames_without_an_extension(tmp_path, grey, read_all, syntax):
    frames, data = np.stack([grey, grey // 2]).astype("i2") - 50, pydicom.Dataset()
    data.set_pixel_data(frames, "MONOCHROME2", 16)
    data.SOPClassUID, data.PatientName, data.PixelSpacing = pydicom.uid.CTImageStorage, "Doe", [2, 1]
    data.RescaleSlope, data.RescaleIntercept = 2, -5
    data.file_meta.TransferSyntaxUID = getattr(pydicom.uid, syntax)
    if "JPEG" in syntax:
        encode, options = imagecodecs.jpeg8_encode, {"lossless": True, "bitspersample": 16}
        if "LSL" in syntax:
            encode, options = imagecodecs.jpegls_encode, {}
        data.PixelData = pydicom.encaps.encapsulate([bytes(encode(one.view("u2"), **options)) for one in frames])
    data.save_as(path := tmp_path / "IM1", enforce_file_format=True)
    assert find_images([tmp_path]) == [path]
    assert_array_equal(read_all(path), 2 * frames - 5)
    assert size(path) == (1e-3, 2e-3) and "Doe" not in repr(probe(path))


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
def test_nifti(tmp_path, read_all, name):
    voxels = np.random.default_rng(0).random((5, 6, 3, 2))
    volume = nibabel.Nifti1Image(voxels, np.diag([1, 2, 3, 1]))
    volume.header.set_xyzt_units("mm")
    volume.to_filename(path := tmp_path / name)
    assert_array_equal(read_all(path)[5], np.rot90(voxels[:, :, 2, 1]))
    assert probe(path)[5].position == (("frame", 1), ("slice", 2)) and size(path) == (1e-3, 2e-3)


def test_zipped_fits(tmp_path, grey):
    fits.writeto(tmp_path / "a.fits", grey)
    (tmp_path / "a.fits.gz").write_bytes(gzip.compress((tmp_path / "a.fits").read_bytes()))
    assert_array_equal(read_image(tmp_path / "a.fits.gz"), grey[::-1])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"resolution": (300, 300)}, None),
        ({"imagej": True, "resolution": (72, 72), "metadata": {"unit": "inch"}}, None),
        ({"imagej": True, "resolution": (254, 127), "metadata": {"unit": "inch"}}, (1e-4, 2e-4)),
        ({"imagej": True, "resolution": (10, 20), "metadata": {"unit": "cm"}}, (1e-3, 5e-4)),
        ({"ome": True, "metadata": {"PhysicalSizeX": 2, "PhysicalSizeY": 3, "PhysicalSizeYUnit": "mm"}}, (2e-6, 3e-3)),
    ],
)
def test_tiff_pixel(tmp_path, grey, options, expected):
    tifffile.imwrite(tmp_path / "a.tif", grey, **options)
    assert size(tmp_path / "a.tif") == expected


@pytest.mark.parametrize(("crs", "expected"), [(2263, (3.048e-4, 3.048e-4)), (4326, (55.80, 111.41))])
@pytest.mark.parametrize("nodata", [None, -9])
def test_sparse_geotiff(tmp_path, crs, expected, nodata):
    place = {"crs": f"EPSG:{crs}", "transform": rasterio.Affine(1e-3, 0, 9, 0, -1e-3, 60.016), "nodata": nodata}
    tiles = {"tiled": True, "blockxsize": 16, "blockysize": 16, "sparse_ok": True}
    with rasterio.open(path := tmp_path / "a.tif", "w", "GTiff", 32, 32, 1, dtype="int16", **place, **tiles) as file:
        file.write(np.ones((16, 16), "i2"), 1, window=((0, 16), (0, 16)))
    assert_array_equal(read_image(path)[0, 15:17], [1, np.nan if nodata else 0])
    assert size(path) == expected


@pytest.mark.parametrize("null", ["", "null: *\n"])
def test_grass_grid(tmp_path, refusal, null):
    header = f"north: 5020\nsouth: 5000\neast: 15\nwest: 0\nrows: 2\ncols: 3\n{null}"
    (path := tmp_path / "a.txt").write_text(header + "* 0 1.1\n4 5 *\n")
    assert_array_equal(read_image(path), [[np.nan, 0, 1.1], [4, 5, np.nan]])
    assert size(path) == (5, 10)
    for body in ("1 2 3\n4 x 6\n", "1 2 3\n4 5 6 7\n"):
        path.write_text(header + body)
        assert "cell" in refusal(path)


@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
def test_odd_metadata(tmp_path, grey, read_all, name):
    text = PngImagePlugin.PngInfo()
    text.add_text("notes", "x" * 10**7, zip=True)
    text.add_text("more", "x" * 10**7)
    Image.fromarray(grey).save(tmp_path / name, exif=b"Exif\0\0not a TIFF header", pnginfo=text, dpi=(72, 72))
    assert read_all(tmp_path / name)[0].shape == grey.shape


def test_matlab_objects_are_passed_over(tmp_path, grey, read_all):
    savemat(path := tmp_path / "a.mat", {"s": sparse.csc_array(grey > 9), "a": grey})
    names = b"".join(struct.pack("<II8s", 1, len(word), word) for word in (b"t", b"MCOS", b"string"))
    opaque = struct.pack("<6I", 14, 24 + len(names), 6, 8, 17, 0) + names + struct.pack("<II", 14, 0)
    content = path.read_bytes()
    path.write_bytes(content[:128] + opaque + content[128:])
    assert_array_equal(read_all(path), [grey])


def test_folders_pass_over_our_exports(tmp_path, grey):
    for name in ("a.npy", "a.png", "a.tif"):
        write_image(tmp_path / name, grey, stored_as="uint8", record=RECORD)
    np.savez(tmp_path / "a.npz", a=grey, made_with=RECORD)
    savemat(tmp_path / "a.mat", {"a": grey, "made_with": RECORD})
    np.savetxt(tmp_path / "a.csv", grey, header=RECORD)
    Image.fromarray(grey).save(tmp_path / "figure.tif", software=FIGURE_MARK, compression="tiff_lzw")
    np.savez(tmp_path / "theirs.npz", a=grey, made_with="a camera")
    assert find_images([tmp_path]) == [tmp_path / "theirs.npz"]
    assert_array_equal(read_image(*find_images([tmp_path / "a.tif"])), grey)


def test_only_orthogonal_wavelets_are_accepted():
    assert all(filters(name) for name in ("haar", "db38", "sym20", "coif17"))
    for name in ("dmey", "rbio1.3", "bior2.2"):
        with pytest.raises(ScaleinvError):
            filters(name)
