"""Opponent channels, and pictures that look as their images do."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import skimage
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import stats
from skimage.color import rgb2lab

from scaleinv import Analysis
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.estimators.scaling.exponents import hurst_scaling
from scaleinv.export.panel_files import arrays_of
from scaleinv.export.sources import part_named
from scaleinv.io import probe, read_image
from scaleinv.model.options import options_of
from scaleinv.model.settings import Settings

CHANNELS = ("lightness", "red-green", "blue-yellow")
PHOTOGRAPHS = ("astronaut", "chelsea", "coffee", "ihc", "motorcycle_left")


def photograph(name="chelsea"):
    with Image.open(Path(skimage.__file__).with_name("data") / f"{name}.png") as image:
        return np.asarray(image.convert("RGB"))


def saved(path, pixels, **how):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path, **how)
    return path


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    home = tmp_path_factory.mktemp("colour")
    for name in PHOTOGRAPHS:
        saved(home / "png" / f"{name}.png", photograph(name))
        saved(home / "jpeg" / f"{name}.jpg", photograph(name), quality=95, subsampling="4:2:0")
    return home


def hursts(source, **settings):
    return hurst_scaling(Analysis(source, **settings).study).by_image[:, -1] / 2


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257), 1 / 255])
def test_opponent_channels_are_cielab_at_any_depth(tmp_path, scale):
    pixels = photograph()
    tifffile.imwrite(path := tmp_path / "cat.tif", pixels * scale, photometric="rgb")
    for srgb in (False, True):
        found = np.dstack([read_image(path, channel=channel, srgb=srgb) for channel in CHANNELS])
        assert_allclose(found, rgb2lab(pixels), atol=1e-9)


def test_red_has_its_published_coordinates_and_clear_pixels_are_masked(tmp_path):
    path = saved(tmp_path / "red.png", np.array([[[255, 0, 0, 255], [9, 9, 200, 0]]], np.uint8))
    found = np.array([read_image(path, channel=channel)[0] for channel in CHANNELS])
    assert_allclose(found[:, 0], [53.24, 80.09, 67.20], atol=0.01)
    assert np.isnan(found[:, 1]).all()


def test_what_has_no_opponent_channel_is_refused(tmp_path):
    grey = photograph()[..., 1]
    lone, triple = saved(tmp_path / "lone.png", grey), saved(tmp_path / "triple.png", np.dstack([grey] * 3))
    for path in (lone, triple):
        assert_allclose(read_image(path, channel="lightness"), rgb2lab(np.dstack([grey] * 3))[..., 0])
        with pytest.raises(ScaleinvError, match="no channel red-green"):
            hursts(path, channel="red-green")
    assert hursts(lone, channel="lightness") == hursts(triple, channel="lightness")
    with pytest.raises(ImageError, match="needs sRGB"):
        read_image(saved(tmp_path / "deep.png", grey * np.uint16(9)), channel="lightness")
    with pytest.raises(ScaleinvError, match="no log contrast"):
        hursts(photograph(), channel="blue-yellow", contrast="log")


def test_all_three_leave_out_the_clutter_of_the_luminance():
    framed = np.pad(photograph(), ((30, 30), (30, 30), (0, 0)))
    masks = []
    for channel in ("luminance", *CHANNELS):
        study = Analysis(framed, channel=channel).study
        masks.append(study.preparation.field(study.samples[0]).mask)
    assert masks[0][:30].all() and all(np.array_equal(mask, masks[0]) for mask in masks)


@pytest.mark.parametrize(
    ("name", "how", "side"),
    [
        ("a.jpg", {"subsampling": "4:2:0"}, 2),
        ("a.jpg", {"subsampling": "4:2:2"}, 2),
        ("a.jpg", {"subsampling": "4:4:4"}, 1),
        ("a.webp", {}, 2),
        ("a.webp", {"exif": b"Exif\0\0II*\0\x08\0\0\0\0\0"}, 2),
        ("a.webp", {"lossless": True}, 1),
        ("a.png", {}, 1),
    ],
)
def test_the_header_says_how_coarsely_colour_is_kept(tmp_path, name, how, side):
    assert probe(saved(tmp_path / name, photograph()[:32, :32], **how))[0].chroma_side == side


@pytest.mark.parametrize("channel", CHANNELS[1:])
def test_the_band_starts_above_what_jpeg_does_to_colour(folders, channel):
    default = hurst_scaling(Analysis(folders / "jpeg", channel=channel).study)
    assert 14 < default.fit.fitted[0] < 15
    change = hursts(folders / "jpeg", channel=channel) - hursts(folders / "png", channel=channel, scales=(14, 100))
    finer = [hursts(folders / kind, channel=channel, scales=(7, 100)) for kind in ("jpeg", "png")]
    assert np.abs(change).max() < 0.03 < np.abs(np.subtract(*finer)).max()
    too_fine = hurst_scaling(Analysis(folders / "jpeg", channel=channel, scales=(7, 100)).study)
    assert "keep colour coarsely" in too_fine.warning


def test_the_three_are_compared_in_pairs_on_one_band_without_grey_images(folders, tmp_path):
    mixed = shutil.copytree(folders / "jpeg", tmp_path / "mixed")
    saved(mixed / "grey.png", photograph()[..., 0])
    analysis = Analysis(mixed, contrast="log")
    assert "Left out 1 " in analysis.figure("colour").note
    assert "1 grey or unusable left out" in analysis.figure("colour").answer
    analysis.export("colour", tmp_path / "colour.svg")
    table = analysis.figure("colour").panes[2].numbers
    rows = {name: numbers[:3] for name, *numbers in table.rows}
    lightness, red_green = (hursts(folders / "jpeg", channel=channel, scales=(14, 100)) for channel in CHANNELS[:2])
    paired = stats.ttest_rel(red_green, lightness).confidence_interval()
    assert_allclose(rows["a* − L*"], [np.mean(red_green - lightness), *paired], atol=1e-6)
    assert rows["L*, lightness"][0] == pytest.approx(lightness.mean())
    analysis.export("colour", tmp_path / "colour.csv")
    with (tmp_path / "colour.csv").open(encoding="utf-8-sig") as file:
        assert any("b* − a*" in row for row in csv.reader(file))


def test_only_the_channels_that_the_images_have_are_offered():
    def offered(pixels, name):
        return list(options_of(Settings)[name].suggestions(Analysis(pixels, objects="bright").study))

    grey = photograph()[:64, :64, 0]
    assert offered(grey, "channel") == ["luminance"] and offered(grey, "objects_channel") == [None]
    assert offered(photograph()[:64, :64], "channel") == ["luminance", "red", "green", "blue", *CHANNELS]
    assert offered(np.dstack([grey, grey.T]), "channel") == ["luminance", "1", "2"]


def test_a_photograph_is_shown_as_it_is_stored_and_its_arrays_stay_numbers():
    pixels = photograph()
    analysis = Analysis(pixels, wavelet="haar")
    for key in ("region", "reconstruction", "coefficients"):
        picture = analysis.figure(key).panes[0]
        assert np.abs(picture.in_colour(picture.values) - pixels.astype(int)).max() <= 1
    luminance = pixels @ [0.2126, 0.7152, 0.0722]
    exported = arrays_of(analysis.figure("reconstruction"))["panel_a_original"]
    assert_allclose(exported, stats.zscore(luminance, axis=None), atol=1e-5)


def test_a_reconstruction_has_no_finer_colour_than_its_wavelets():
    pixels = photograph("astronaut")
    original, rebuilt, residual = Analysis(pixels, wavelet="haar", size=256).figure("reconstruction", level=3).panes
    assert rebuilt.colouring == original.colouring and residual.tint is None
    chroma = pixels - (pixels @ [0.2126, 0.7152, 0.0722])[..., None]
    assert_allclose(np.dstack(rebuilt.tint.copies[0]), chroma.reshape(32, 16, 32, 16, 3).mean(axis=(1, 3)), atol=1.5)


def test_a_central_window_has_its_own_colours():
    pixels = photograph()
    picture = Analysis(pixels, wavelet="haar", window="centre", size=128).figure("reconstruction").panes[0]
    middle = pixels[22:278, 97:353].reshape(128, 2, 128, 2, 3).mean(axis=(1, 3))
    assert_allclose(picture.in_colour(picture.values), middle, atol=1.01)


def test_linear_light_gets_a_display_curve_and_encoded_grey_does_not():
    encoded = photograph("coffee")[..., 1]
    light = np.rint(4000 * (encoded / 255) ** 2.2).astype(np.uint16)
    picture = Analysis(light).figure("region").panes[0]
    assert np.nanmax(np.abs(picture.shares(picture.values) - encoded / 255)) < 0.1
    assert Analysis(encoded).figure("region").panes[0].gamma == 1
    assert_array_equal(picture.key_colours[[0, -1], 0], [0, 255])


@pytest.mark.parametrize(("setting", "title"), [("scramble", "Scrambled"), ("whiten", "Whitened")])
def test_an_altered_picture_says_so_and_has_no_colour(setting, title):
    analysis = Analysis(photograph(), wavelet="haar", **{setting: True})
    for key in ("reconstruction", "codec"):
        picture = analysis.figure(key).panes[0]
        assert (picture.title, picture.tint) == (title, None)
    assert part_named({title: picture}, "Original") is picture
