"""PNG, JPEG, BMP, WebP, GIF, Netpbm and van Hateren files built here."""

import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

from scaleinv.io import Header, probe, read_image, read_samples

WEIGHTS = [0.2126, 0.7152, 0.0722]


def exif(orientation):
    tags = Image.Exif()
    tags[274] = orientation
    return tags


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".webp", ".tif", ".ppm", ".gif", ".PNG"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_grey_is_exact_in_every_lossless_format(tmp_path, grey, suffix, mode):
    path = tmp_path / f"image{suffix}"
    Image.fromarray(grey).convert("L" if suffix == ".gif" else mode).save(path, lossless=True)
    assert_array_equal(read_samples(path), grey, strict=True)


@pytest.mark.parametrize("suffix", [".bmp", ".webp", ".tif", ".ppm"])
def test_colour_is_the_same_in_every_lossless_format(tmp_path, rgb, suffix):
    for name in ("image.png", f"image{suffix}"):
        Image.fromarray(rgb).save(tmp_path / name, lossless=True)
    assert_array_equal(read_image(tmp_path / f"image{suffix}"), read_image(tmp_path / "image.png"))
    assert_allclose(read_image(tmp_path / "image.png"), rgb @ WEIGHTS)


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".tif", ".pbm"])
def test_one_bit_white_is_one(tmp_path, grey, suffix):
    Image.fromarray(grey > 100).save(tmp_path / f"image{suffix}")
    assert_array_equal(read_samples(tmp_path / f"image{suffix}"), (grey > 100).astype(np.uint8), strict=True)


def test_twelve_bit_ramp_keeps_its_levels(tmp_path):
    ramp = np.arange(4096, dtype=np.uint16).reshape(64, 64)
    Image.fromarray(ramp).save(tmp_path / "ramp.png")
    tifffile.imwrite(tmp_path / "little.tif", ramp, byteorder="<")
    tifffile.imwrite(tmp_path / "big.tif", ramp, byteorder=">")
    for path in tmp_path.iterdir():
        assert_array_equal(read_samples(path), ramp, strict=True)


def test_sixteen_bit_colour_keeps_its_depth(tmp_path):
    deep = np.random.default_rng(0).integers(0, 65536, (5, 6, 3), np.uint16)
    (tmp_path / "deep.png").write_bytes(imagecodecs.png_encode(deep))
    (tmp_path / "deep.ppm").write_bytes(b"P6\n6 5\n65535\n" + deep.astype(">u2").tobytes())
    for path in tmp_path.iterdir():
        assert_allclose(read_image(path), deep @ WEIGHTS)
    assert probe(tmp_path / "deep.png") == [Header((5, 6), "PNG, 16-bit RGB", "uint16")]


def test_jpeg_stripes_turn_upright(tmp_path, read_all):
    stripes = np.repeat(np.arange(64) // 8 % 2 * 255, 96).reshape(64, 96).astype(np.uint8)
    Image.fromarray(stripes).save(tmp_path / "stripes.jpg", exif=exif(6))
    assert_allclose(*read_all(tmp_path / "stripes.jpg"), np.rot90(stripes, -1), atol=1)


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("suffix", [".png", ".webp", ".tif"])
def test_orientation(tmp_path, grey, read_all, suffix, orientation):
    Image.fromarray(grey).save(tmp_path / "reference.png", exif=exif(orientation))
    with Image.open(tmp_path / "reference.png") as reference:
        expected = ImageOps.exif_transpose(reference)
    Image.fromarray(grey).save(tmp_path / f"image{suffix}", exif=exif(orientation), lossless=True)
    assert_array_equal(*read_all(tmp_path / f"image{suffix}"), expected)


@pytest.mark.parametrize("suffix", [".png", ".gif", ".bmp", ".tif"])
def test_shuffled_palette_gives_the_plain_ramp(tmp_path, suffix):
    ramp = np.tile(np.arange(256, dtype=np.uint8), (4, 1))
    levels = np.random.default_rng(0).permutation(256).astype(np.uint8)
    image = Image.fromarray(np.argsort(levels).astype(np.uint8)[ramp])
    image.putpalette(np.repeat(levels, 3).tobytes())
    image.save(tmp_path / f"ramp{suffix}")
    assert_array_equal(read_image(tmp_path / f"ramp{suffix}"), ramp)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp"])
def test_only_full_transparency_masks(tmp_path, grey, suffix):
    path = tmp_path / f"image{suffix}"
    alpha = np.full_like(grey, 255)
    alpha[0] = 1
    Image.fromarray(np.dstack([grey, alpha])).save(path, lossless=True)
    assert_array_equal(read_samples(path), grey, strict=True)
    alpha[1] = 0
    Image.fromarray(np.dstack([grey, alpha])).save(path, lossless=True)
    assert_array_equal(read_image(path), np.where(alpha, grey, np.nan))


@pytest.mark.parametrize("suffix", [".png", ".gif"])
def test_a_transparent_value_masks(tmp_path, grey, suffix):
    Image.fromarray(grey).save(tmp_path / f"image{suffix}", transparency=int(grey[0, 0]), optimize=False)
    assert_array_equal(read_image(tmp_path / f"image{suffix}"), np.where(grey == grey[0, 0], np.nan, grey))


@pytest.mark.parametrize("suffix", [".gif", ".png", ".webp", ".tif"])
def test_each_frame_is_an_image(tmp_path, grey, read_all, suffix):
    frames = [grey, 255 - grey, grey // 2]
    first, *others = map(Image.fromarray, frames)
    first.save(tmp_path / f"film{suffix}", save_all=True, append_images=others, lossless=True)
    assert_array_equal(read_all(tmp_path / f"film{suffix}"), frames)


def test_a_jpeg_preview_is_not_an_image(tmp_path, rgb):
    image = Image.fromarray(rgb)
    image.save(tmp_path / "photo.jpg", "MPO", save_all=True, append_images=[image.resize((6, 5))])
    assert [header.shape for header in probe(tmp_path / "photo.jpg")] == [(20, 24)]


def test_a_misnamed_download_is_read(tmp_path, grey):
    Image.fromarray(grey).save(tmp_path / "really_png.jpg", "PNG")
    assert_array_equal(read_image(tmp_path / "really_png.jpg"), grey)


def test_plain_pgm_keeps_its_stored_values(tmp_path):
    (tmp_path / "plain.pgm").write_bytes(b"P2\r\n# note\r\n3 2\r\n1000\r\n0 1 2\r\n998 999 1000\r\n")
    assert_array_equal(read_image(tmp_path / "plain.pgm"), [[0, 1, 2], [998, 999, 1000]])


def test_pfm_whose_first_byte_is_a_line_end(tmp_path):
    data = b"\n\0\x80\x3f" + np.array([2, 3, 4], "<f4").tobytes()
    (tmp_path / "image.pfm").write_bytes(b"Pf\n2 2\n-1.0\n" + data)
    assert_array_equal(read_image(tmp_path / "image.pfm"), np.frombuffer(data, "<f4").reshape(2, 2)[::-1])


def test_joined_netpbm_images_are_refused(tmp_path, refusal):
    (tmp_path / "two.pgm").write_bytes(b"P5\n2 2\n255\nabcd" * 2)
    assert "one image per file" in refusal(tmp_path / "two.pgm")


@pytest.mark.parametrize("suffix", [".iml", ".imc"])
def test_van_hateren(tmp_path, refusal, suffix):
    path = tmp_path / f"imk00001{suffix}"
    path.write_bytes(b"\x01\x02" + bytes(3_145_726))
    samples = read_samples(path)
    assert (samples.shape, samples.dtype, samples[0, 0], samples[0, 1]) == ((1024, 1536), np.uint16, 258, 0)
    path.write_bytes(bytes(3_145_727))
    assert "3,145,728" in refusal(path)


def test_a_jpeg_whose_resolution_is_only_in_its_exif_is_read(tmp_path):
    exif = Image.Exif()
    exif.update({0x011A: 300.0, 0x011B: 300.0, 0x0128: 2})  # across, down, and in inches
    path = tmp_path / "camera.jpg"
    Image.fromarray(np.zeros((16, 24), np.uint8)).save(path, exif=exif)
    # A camera writes no JFIF segment, which takes the 18 bytes after the start marker.
    content = path.read_bytes()
    path.write_bytes(content[:2] + content[20:])
    [header] = probe(path)
    assert header.shape == (16, 24) and header.aspect == 1
