"""Files written by other programs, against a second reader or a twin."""

import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps, ImageSequence

from scaleinv.io import find_images, read_image

WEIGHTS = [0.2126, 0.7152, 0.0722]

# The file, and what Pillow's result is divided by, since it stretches few bits to 8.
BY_PILLOW = {
    "exampletiffs/shapes_lzw.tif": 1,
    "exampletiffs/shapes_lzw_planar.tif": 1,
    "exampletiffs/shapes_tiled_multi.tif": 1,
    "exampletiffs/shapes_uncompressed.tif": 1,
    "exampletiffs/shapes_jpg.tif": 1,
    "exampletiffs/capitol.tif": 255,
    "pillow/12in16bit.tif": 1,
    "pillow/16bit.MM.cropped.tif": 1,
    "pillow/16bit.cropped.tif": 1,
    "pillow/10ct_32bit_128.tiff": 1,
    "pillow/g4_orientation_1.tif": 255,
    "pillow/g4_orientation_6.tif": 255,
    "exif-orientation/Landscape_6.jpg": 1,
    "exif-orientation/Landscape_8.jpg": 1,
    "pillow/hopper.fits": 1,
    "pillow/hopper.pfm": 1,
    "pillow/hopper.png": 1,
    "pillow/hopper.ppm": 1,
    "pillow/hopper4.tif": 17,
    "pillow/hopper_16bit.pgm": 1,
    "pillow/hopper_8bit.pgm": 1,
    "pillow/multipage.tiff": 1,
    "pngsuite/basn0g01.png": 255,
    "pngsuite/basn0g02.png": 85,
    "pngsuite/basn0g04.png": 17,
    "pngsuite/basn0g08.png": 1,
    "pngsuite/basn0g16.png": 1,
    "pngsuite/basn2c08.png": 1,
    "pngsuite/basn3p08.png": 1,
    "pngsuite/basn4a08.png": 1,
    "pngsuite/basn6a08.png": 1,
}
BY_IMAGECODECS = {
    "exif-orientation/Landscape_1.jpg": "jpeg_decode",
    "pillow/hopper.jpg": "jpeg_decode",
    "pillow/hopper_gray.jpg": "jpeg_decode",
    "pillow/pil_sample_rgb.jpg": "jpeg_decode",
    "pillow/hopper.webp": "webp_decode",
    "pillow/tiff_16bit_RGB.tiff": "tiff_decode",
}
# The file, its twin, the ratio of their full scales, and the mean difference allowed.
TWINS = [
    ("exampletiffs/shapes_lzw_12bps.tif", "exampletiffs/shapes_lzw.tif", 4095 / 255, 0.1),
    ("exampletiffs/shapes_lzw_predictor3.tif", "exampletiffs/shapes_lzw.tif", 1 / 255, 0.01),
    ("exif-orientation/Landscape_3.jpg", "exif-orientation/Landscape_1.jpg", 1, 3),
    ("pillow/hopper.Lab.tif", "pillow/hopper.png", 1, 2),
    ("pillow/hopper.bmp", "pillow/hopper.png", 1, 0),
    ("pillow/hopper.gif", "pillow/hopper.png", 1, 4),
    ("pillow/hopper.tif", "pillow/hopper.png", 1, 0),
    ("pillow/hopper_lzw.tif", "pillow/hopper.png", 1, 0),
    ("pillow/hopper4I.tif", "pillow/hopper4.tif", 1, 0),
    ("pillow/hopper_orientation_6.webp", "pillow/hopper.png", 1, 4),
    ("pillow/tiff_strip_cmyk_jpeg.tif", "pillow/pil_sample_cmyk.jpg", 1, 0.5),
    ("pngsuite/basi0g16.png", "pngsuite/basn0g16.png", 1, 0),
]
DEEP_PNG = ["pngsuite/basn2c16.png", "pngsuite/basn4a16.png", "pngsuite/basn6a16.png"]
# Pillow rounds these to 8-bit RGB; the number is the ratio of the full scales.
ROUNDED_BY_PILLOW = {"exampletiffs/shapes_lzw_palette.tif": 256, "pillow/pil_sample_cmyk.jpg": 1}
SEVEN_CHANNELS = "exampletiffs/shapes_hyper.tif"
SIGNED_FITS = "pillow/m13.fits"


@pytest.fixture
def samples(shared_data):
    return shared_data / "formats"


def by_pillow(path):
    with path.open("rb") as file, Image.open(file) as image:
        for frame in ImageSequence.Iterator(image):
            frame = ImageOps.exif_transpose(frame)
            if frame.mode[0] in "IF":
                yield np.asarray(frame)
            else:
                rgba = np.asarray(frame.convert("RGBA"))
                yield np.where(rgba[..., 3] > 0, rgba[..., :3] @ WEIGHTS, np.nan)


def test_every_sample_is_checked(samples):
    checked = {*BY_PILLOW, *BY_IMAGECODECS, *(twin[0] for twin in TWINS), *DEEP_PNG, *ROUNDED_BY_PILLOW}
    found = {path.relative_to(samples).as_posix() for path in find_images([samples])}
    assert found == checked | {SEVEN_CHANNELS, SIGNED_FITS}


@pytest.mark.parametrize("name", BY_PILLOW)
def test_agrees_with_pillow(samples, read_all, name):
    for image, expected in zip(read_all(samples / name), by_pillow(samples / name), strict=True):
        assert_allclose(image, expected / BY_PILLOW[name], atol=1e-9)


@pytest.mark.parametrize("name", ROUNDED_BY_PILLOW)
def test_agrees_with_pillow_to_rounding(samples, name):
    assert_allclose(read_image(samples / name) / ROUNDED_BY_PILLOW[name], *by_pillow(samples / name), atol=1)


@pytest.mark.parametrize("name", BY_IMAGECODECS)
def test_agrees_with_imagecodecs(samples, read_all, name):
    expected = getattr(imagecodecs, BY_IMAGECODECS[name])((samples / name).read_bytes())
    assert_allclose(*read_all(samples / name), expected @ WEIGHTS if expected.ndim == 3 else expected, atol=1)


@pytest.mark.parametrize(("name", "twin", "ratio", "tolerance"), TWINS)
def test_agrees_with_its_twin(samples, read_all, name, twin, ratio, tolerance):
    (image,) = read_all(samples / name)
    assert np.abs(image / ratio - read_image(samples / twin)).mean() <= tolerance


@pytest.mark.parametrize("name", DEEP_PNG)
def test_deep_png_keeps_the_bits_that_pillow_drops(samples, name):
    image, (high_bytes,) = read_image(samples / name), by_pillow(samples / name)
    low_bytes = image - 256 * high_bytes
    assert np.nanmin(low_bytes) > -1e-6 and 100 < np.nanmax(low_bytes) < 256
    assert_array_equal(np.isnan(image), np.isnan(high_bytes))


def test_seven_channels_need_a_choice(samples, refusal):
    message = refusal(samples / SEVEN_CHANNELS)
    assert "7 channels" in message and "--channel" in message and "Channel setting" in message
    expected = imagecodecs.tiff_decode((samples / SEVEN_CHANNELS).read_bytes())
    assert_array_equal(read_image(samples / SEVEN_CHANNELS, channel="6"), expected[..., 5])


def test_signed_fits_agrees_with_its_bytes(samples):
    stored = np.fromfile(samples / SIGNED_FITS, ">i2", 300 * 300, offset=2880).reshape(300, 300)
    assert_array_equal(read_image(samples / SIGNED_FITS), stored[::-1])
