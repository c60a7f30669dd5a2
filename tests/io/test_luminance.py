import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from scaleinv.io import luminance, read_image, read_samples


@pytest.mark.parametrize(("channel", "index"), [("red", 0), ("green", 1), ("blue", 2), ("1", 0), ("3", 2)])
def test_one_channel(tmp_path, rgb, channel, index):
    Image.fromarray(rgb).save(tmp_path / "a.png")
    assert_array_equal(read_samples(tmp_path / "a.png", channel=channel), rgb[..., index], strict=True)


@pytest.mark.parametrize("channel", ["0", "4", "purple"])
def test_only_grey_ignores_an_absent_channel(tmp_path, grey, rgb, refusal, channel):
    Image.fromarray(rgb).save(tmp_path / "colour.png")
    Image.fromarray(grey).save(tmp_path / "grey.png")
    assert "from 1 to 3" in refusal(tmp_path / "colour.png", channel=channel)
    assert_array_equal(read_image(tmp_path / "grey.png", channel=channel), grey)


def test_grey_pixels_in_a_colour_image_are_exact(tmp_path, grey):
    picture = np.dstack([grey] * 3)
    picture[0, 0] = 1, 2, 3
    Image.fromarray(picture).save(tmp_path / "a.png")
    assert_array_equal(read_image(tmp_path / "a.png")[1:], grey[1:])


@pytest.mark.parametrize(
    ("dtype", "bits", "white"), [("u1", 8, 255), ("u2", 12, 4095), ("u2", 16, 65535), ("f4", 32, 1)]
)
def test_srgb_is_decoded_by_the_full_scale_before_mixing(tmp_path, dtype, bits, white):
    encoded = (np.array([[[1, 0.6, 0], [0.2, 0.2, 0.2]]] * 2) * white).astype(dtype)
    if bits == 12:
        (tmp_path / "a.ppm").write_bytes(b"P6 2 2 4095\n" + encoded.astype(">u2").tobytes())
    else:
        tifffile.imwrite(tmp_path / "a.tif", encoded, photometric="rgb")
    expected = np.array([[0.2126 + 0.7152 * 0.318547, 0.0331048]] * 2) * white
    assert_allclose(read_image(next(tmp_path.iterdir()), srgb=True), expected, rtol=1e-5)


@pytest.mark.parametrize("dtype", ["f8", "i8"])
def test_srgb_needs_a_known_full_scale(tmp_path, grey, refusal, dtype):
    np.save(tmp_path / "a.npy", grey.astype(dtype))
    assert "sRGB" in refusal(tmp_path / "a.npy", srgb=True)


def test_a_huge_colour_image_is_mixed_into_float32(tmp_path, rgb, monkeypatch):
    Image.fromarray(rgb).save(tmp_path / "a.png")
    exact = read_samples(tmp_path / "a.png")
    monkeypatch.setattr(luminance, "FLOAT32_ABOVE_PIXELS", 100)
    monkeypatch.setattr(luminance, "STRIP_PIXELS", 75)
    assert_array_equal(read_samples(tmp_path / "a.png"), exact.astype(np.float32), strict=True)
