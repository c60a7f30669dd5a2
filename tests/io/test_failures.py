import os
import struct
import subprocess
import sys
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from numpy.testing import assert_array_equal
from PIL import Image
from scipy.io import savemat

from scaleinv.errors import ImageError
from scaleinv.io import SUFFIXES, probe, read_image
from scaleinv.io.quiet import quietly


def with_pillow(path, image):
    Image.fromarray(image).save(path)


def as_stack(**options):
    return lambda path, image: tifffile.imwrite(path, np.stack([image, image // 2]), **options)


WRITERS = {
    **{f"a.{suffix}": with_pillow for suffix in ("png", "jpg", "bmp", "webp", "gif", "pgm", "tif")},
    "stack.tif": as_stack(),
    "imagej.tif": as_stack(imagej=True, metadata={"axes": "ZYX"}),
    "lzw.tif": as_stack(compression="lzw", metadata=None),
    "jpeg.tif": as_stack(compression="jpeg"),
    "a.npy": np.save,
    "a.npz": np.savez,
    "a.mat": lambda path, image: savemat(path, {"a": image}),
    "a.fits": fits.writeto,
    "two.fits": lambda path, image: fits.HDUList([fits.PrimaryHDU(), fits.ImageHDU(image)]).writeto(path),
    "a.fz": lambda path, image: fits.CompImageHDU(image).writeto(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_cut_file_is_refused_or_has_lost_nothing(tmp_path, grey, read_all, caplog, name):
    path = tmp_path / name
    WRITERS[name](path, grey)
    whole, content = read_all(path), path.read_bytes()
    for length in np.linspace(1, len(content) - 1, 25, dtype=int):
        path.write_bytes(content[:length])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                assert_array_equal(read_all(path), whole)
            except ImageError as error:
                assert "truncated" in str(error) or length < len(content) / 2
        assert not caught
    assert not caplog.records


@pytest.mark.parametrize("suffix", sorted(SUFFIXES))
def test_missing_empty_and_wrong_content(tmp_path, refusal, suffix):
    path = tmp_path / f"a{suffix}"
    assert "does not exist" in refusal(path)
    path.touch()
    assert "empty" in refusal(path)
    for content in (b"<html>404 Not Found</html>" * 20, np.random.default_rng(0).bytes(5000)):
        path.write_bytes(content)
        refusal(path)


def test_unknown_type_folder_and_page(tmp_path, grey, refusal):
    (tmp_path / "a.docx").write_text("x")
    assert "'.docx'" in refusal(tmp_path / "a.docx")
    assert "folder" in refusal(tmp_path)
    np.save(tmp_path / "a.npy", grey)
    with pytest.raises(ImageError, match="no image 2"):
        read_image(tmp_path / "a.npy", 1)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_opened(tmp_path, refusal):
    os.mkfifo(tmp_path / "a.png")
    assert "pipe" in refusal(tmp_path / "a.png")


def test_no_permission(tmp_path, grey, refusal, monkeypatch):
    def denied(path, *arguments):
        raise PermissionError(13, "Permission denied", str(path))

    np.save(tmp_path / "a.npy", grey)
    monkeypatch.setattr("pathlib.Path.open", denied)  # File modes do not stop root.
    assert "permission" in refusal(tmp_path / "a.npy")


def claim_png_size(path, side):
    with_pillow(path, np.zeros((2, 2), np.uint8))
    content = path.read_bytes()
    chunk = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    path.write_bytes(content[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + content[33:])


def test_the_size_limit_is_ours_not_pillows(tmp_path):
    claim_png_size(tmp_path / "a.png", 15_000)
    assert probe(tmp_path / "a.png")[0].shape == (15_000, 15_000)


@pytest.mark.parametrize("side", [16_000, 100_000])
def test_too_large_is_told_from_the_header(tmp_path, side):
    claim_png_size(tmp_path / "a.png", side)
    (tmp_path / "a.pgm").write_bytes(b"P5 %d %d 255\n0000" % (side, side))
    with (tmp_path / "a.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "u1", "fortran_order": False, "shape": (side, side)})
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((2, 2), "u1"), metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as tiff:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            tiff.pages[0].tags[tag].overwrite(side)
    for path in tmp_path.iterdir():
        for function in (probe, read_image):
            with pytest.raises(ImageError, match="too large"):
                function(path)


def test_only_the_reading_thread_is_silenced():
    with warnings.catch_warnings(record=True) as caught, ThreadPoolExecutor(1) as pool:
        warnings.simplefilter("always")
        pool.submit(int).result()
        with quietly():
            warnings.warn("decoder", stacklevel=1)
            pool.submit(warnings.warn, "elsewhere").result()
        warnings.warn("after", stacklevel=1)
    assert [str(warning.message) for warning in caught] == ["elsewhere", "after"]


def test_reading_from_several_threads(tmp_path, grey):
    for name, write in WRITERS.items():
        write(tmp_path / name, grey)
    paths = [tmp_path / name for name in WRITERS] * 3
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(read_image, paths)), list(map(read_image, paths)))


def test_importing_loads_no_decoder():
    script = "import sys, scaleinv.io; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"PIL", "tifffile", "imagecodecs", "astropy", "scipy", "h5py", "PySide6"} & set(loaded.split())
    assert not {"pydicom", "nibabel", "rasterio", "SurfaceTopography"} & set(loaded.split())
