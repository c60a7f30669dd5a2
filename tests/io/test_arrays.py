"""NumPy, MATLAB and FITS files."""

import h5py
import numpy as np
import pytest
from astropy.io import fits
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from scaleinv.io import probe, read_image, read_samples

WEIGHTS = [0.2126, 0.7152, 0.0722]


def save_mat_73(path, variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in variables.items():
            file[name] = array.T
            matlab_class = array.dtype.name if array.dtype.kind in "iu" else "double"
            file[name].attrs["MATLAB_class"] = np.bytes_(matlab_class)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


@pytest.mark.parametrize(
    ("stored", "cheapest"),
    [("?", "u1"), (">u2", "u2"), ("i8", "i8"), ("f2", "f4"), (">f4", "f4"), ("f8", "f8"), ("g", "f8")],
)
@pytest.mark.parametrize("order", "CF")
def test_samples_come_in_the_cheapest_exact_type(tmp_path, grey, stored, cheapest, order):
    np.save(tmp_path / "a.npy", grey.astype(stored, order=order))
    samples = read_samples(tmp_path / "a.npy")
    assert_array_equal(samples, grey.astype(stored).astype(cheapest), strict=True)
    assert samples.flags.c_contiguous and samples.flags.writeable


def test_non_finite_values_become_nan(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[np.inf, -np.inf], [np.nan, 0.1]], "f4"))
    assert_array_equal(read_samples(tmp_path / "a.npy"), np.array([[np.nan] * 2, [np.nan, 0.1]], "f4"), strict=True)


def test_numpy_axes(tmp_path, grey, rgb, read_all, refusal):
    path = tmp_path / "a.npy"
    np.save(path, [grey, 255 - grey, grey // 2])
    assert_array_equal(read_all(path), [grey, 255 - grey, grey // 2])
    np.save(path, [rgb, rgb // 2])
    assert_allclose(read_all(path), [rgb @ WEIGHTS, (rgb // 2) @ WEIGHTS])
    np.save(path, grey[..., None])
    assert_array_equal(read_all(path), [grey])
    np.save(path, np.dstack([rgb, rgb, grey]))
    assert "7 channels" in refusal(path)
    assert_array_equal(read_all(path, channel="7"), [grey])


def test_npz_passes_over_what_is_not_an_image(tmp_path, grey, read_all):
    path = tmp_path / "a.npz"
    np.savez_compressed(path, x=np.arange(5), one=grey, notes=np.array([{}]), two=[grey // 2, grey // 3])
    assert [header.name for header in probe(path)] == ["one", "two", "two"]
    read_samples(path, 1)[:] = 0  # A caller's changes must not reach the next reader.
    assert_array_equal(read_all(path), [grey, grey // 2, grey // 3])
    np.savez_compressed(path, two=[grey, grey])
    assert_array_equal(read_all(path), [grey, grey])


@pytest.mark.parametrize("save", [savemat, save_mat_73])
def test_matlab(tmp_path, grey, rgb, read_all, save):
    path = tmp_path / "a.mat"
    stack = np.random.default_rng(0).random((20, 24, 2, 2))
    save(path, {"a": grey, "b": rgb, "c": stack, "d": np.stack([rgb, rgb // 2], 3), "x": np.ones((1, 9))})
    assert [header.name for header in probe(path)] == list("abccccdd")
    pages = [stack[..., 0, 0], stack[..., 1, 0], stack[..., 0, 1], stack[..., 1, 1]]
    assert_allclose(read_all(path), [grey, rgb @ WEIGHTS, *pages, rgb @ WEIGHTS, (rgb // 2) @ WEIGHTS])


@pytest.mark.parametrize("save", [savemat, save_mat_73])
def test_complex_matlab_data_are_refused(tmp_path, grey, refusal, save):
    save(tmp_path / "a.mat", {"z": grey * 1j})
    assert "complex" in refusal(tmp_path / "a.mat")


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.ones((4, 5), complex), "complex"),
        (np.full((4, 5), None), "pickled"),
        (np.full((4, 5), "a"), "not plain numbers"),
        (np.ones(9), "1-D"),
        (np.ones((9, 1)), "1-D"),
        (np.ones((0, 5)), "empty"),
    ],
)
def test_arrays_that_are_not_images(tmp_path, refusal, array, cause):
    np.save(tmp_path / "a.npy", array)
    np.savez(tmp_path / "a.npz", array)
    assert cause in refusal(tmp_path / "a.npy") and cause in refusal(tmp_path / "a.npz")


@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "u4", "f4", "f8"])
def test_fits_keeps_sign_and_offset_and_is_flipped(tmp_path, dtype):
    limits = np.iinfo(dtype if dtype[0] != "f" else "i2")
    data = np.array([[limits.min, 0, 1], [2, 100, limits.max]], dtype)
    fits.writeto(tmp_path / "a.fits", data)
    assert_array_equal(read_samples(tmp_path / "a.fits"), data[::-1], strict=True)


@pytest.mark.parametrize(("scale", "zero"), [(0.001, 1e6), (1, 32768)])
def test_fits_scaling_and_blank(tmp_path, scale, zero):
    hdu = fits.PrimaryHDU(np.array([[-32768, 1], [2, 3]], "i2"))
    hdu.header.update(BSCALE=scale, BZERO=zero, BLANK=-32768)
    hdu.writeto(tmp_path / "a.fits")
    assert_array_equal(read_image(tmp_path / "a.fits"), np.array([[2, 3], [np.nan, 1]]) * scale + zero)


def test_fits_extensions_and_planes(tmp_path, grey, read_all):
    deep = grey.astype(np.uint16) * 257
    table = fits.BinTableHDU.from_columns([fits.Column("x", "E", array=[1.0])])
    cube = fits.ImageHDU(np.array([grey, grey // 2]), name="SCI")
    fits.HDUList([fits.PrimaryHDU(), table, cube, fits.CompImageHDU(deep)]).writeto(tmp_path / "a.fits")
    assert_array_equal(read_all(tmp_path / "a.fits"), [grey[::-1], grey[::-1] // 2, deep[::-1]])
    assert probe(tmp_path / "a.fits")[0].name == "SCI"
