import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tifffile import TiffWriter, imwrite

from scaleinv.io import read_image, read_samples

WEIGHTS = [0.2126, 0.7152, 0.0722]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "image.tif"


@pytest.fixture
def stack():
    return np.random.default_rng(0).integers(0, 4096, (4, 3, 16, 32), np.uint16)


def test_a_planar_image_is_not_a_stack(path, stack, read_all):
    imwrite(path, stack[0], photometric="rgb", planarconfig="separate")
    assert_allclose(*read_all(path), np.moveaxis(stack[0], 0, 2) @ WEIGHTS)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metadata": None},
        {"compression": "lzw"},
        {"bigtiff": True, "byteorder": ">"},
        {"truncate": True},
        {"imagej": True, "truncate": True, "metadata": {"axes": "TZYX"}},
        {"ome": True, "compression": "zlib", "metadata": {"axes": "TZYX"}},
        {"volumetric": True, "tile": (16, 16)},
    ],
)
def test_stacks(path, stack, read_all, options):
    imwrite(path, stack, photometric="minisblack", **options)
    assert_array_equal(read_all(path), stack.reshape(-1, 16, 32))


@pytest.mark.parametrize(
    ("flavour", "axes"), [("imagej", "ZCYX"), ("ome", "ZCYX"), ("ome", "CZYX"), ("shaped", "CZYX")]
)
def test_channels_on_their_own_pages_need_a_choice(path, stack, read_all, refusal, flavour, axes):
    imwrite(path, stack, photometric="minisblack", metadata={"axes": axes}, **{flavour: True})
    assert "--channel" in refusal(path)
    assert_array_equal(read_all(path, channel="2"), stack.take(1, axes.index("C")))


@pytest.mark.parametrize("metadata", [None, {}])
def test_unequal_pages_stay_in_order(path, grey, read_all, metadata):
    pages = [grey, grey[::2, ::2], 255 - grey]
    with TiffWriter(path) as writer:
        for page in pages:
            writer.write(page, metadata=metadata)
    for image, page in zip(read_all(path), pages, strict=True):
        assert_array_equal(image, page)


@pytest.mark.parametrize("metadata", [None, {}])
@pytest.mark.parametrize("subifds", [None, 2])
def test_previews_are_not_images(path, grey, read_all, metadata, subifds):
    with TiffWriter(path) as writer:
        writer.write(grey, subifds=subifds, metadata=metadata)
        writer.write(grey[::2, ::2], subfiletype=1, metadata=metadata)
        writer.write(grey[:3, :7], subfiletype=1, metadata=metadata)
    assert_array_equal(read_all(path), [grey])


def test_min_is_white(path, grey):
    imwrite(path, 255 - grey, photometric="miniswhite")
    assert_array_equal(read_samples(path), grey, strict=True)


def test_cmyk(path, rgb):
    imwrite(path, np.dstack([255 - rgb, np.full_like(rgb[..., 0], 51)]), photometric="separated")
    assert_allclose(read_image(path), 0.8 * rgb @ WEIGHTS)
    assert_allclose(read_image(path, channel="green"), 0.8 * rgb[..., 1])


def test_cielab(path):
    black, mid_grey, white, blue = (0, 0, 0), (128, 0, 0), (255, 0, 0), (82, 79, 256 - 108)
    imwrite(path, np.array([[black, mid_grey], [white, blue]], np.uint8), photometric="cielab")
    assert_allclose(read_image(path), [[0, 119.4], [255, 0.0722 * 255]], atol=1)


def test_premultiplied_alpha_is_divided_out(path):
    samples = np.array([[[100, 255], [20, 51]], [[0, 0], [7, 255]]], np.uint8)
    imwrite(path, samples, photometric="minisblack", extrasamples=["assocalpha"])
    assert_array_equal(read_image(path), [[100, 100], [np.nan, 7]])


@pytest.mark.parametrize(("dtype", "text"), [("int16", "-9999"), ("float32", "-3.4028234663852886e+38")])
def test_geotiff_no_data_masks(path, grey, dtype, text):
    heights = np.where(grey < 50, float(text), grey).astype(dtype)
    imwrite(path, heights, extratags=[(42113, "s", 0, text)])
    assert_array_equal(read_image(path), np.where(grey < 50, np.nan, grey))


def test_unwritten_tiles_are_not_read_as_black(path, refusal):
    imwrite(path, iter([np.ones((16, 16), "u1"), None]), shape=(16, 32), dtype="u1", tile=(16, 16))
    assert "incomplete" in refusal(path)


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_memory_peaks_at_the_samples_plus_the_result(path, compression):
    samples = np.zeros((1500, 2000, 3), np.uint16)
    samples[..., 0] = 1000
    imwrite(path, samples, compression=compression, extratags=[(274, "H", 1, 6)])
    read_samples(path)
    tracemalloc.start()
    result = read_samples(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < samples.nbytes + result.nbytes + 5e6
