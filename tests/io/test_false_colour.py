import io
import subprocess
import sys

import numpy as np
import pytest
import skimage.data
import tifffile
from matplotlib import colormaps
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from scaleinv.errors import ImageError
from scaleinv.io import read_samples, read_values
from scaleinv.io.in_memory import ArrayImage

RAMP = np.arange(256)


def heights(seed=0, shape=(120, 150)):
    """A rough surface that spans 0 to 255."""
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]))
    frequency[0, 0] = np.inf
    noise = np.random.default_rng(seed).normal(size=shape)
    surface = np.fft.irfft2(np.fft.rfft2(noise) * frequency**-1.8, shape)
    return np.rint(255 * (surface - surface.min()) / np.ptp(surface)).astype(np.uint8)


def drawn(name, index):
    return colormaps[name](index, bytes=True)[..., :3]


def table_through(*stops):
    places = np.linspace(0, 255, len(stops))
    return np.column_stack([np.interp(RAMP, places, row) for row in np.transpose(stops)]).round().astype(np.uint8)


def through_jpeg(rgb, quality):
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))


def save_palette(path, index, table, **options):
    if path.suffix == ".tif":
        tifffile.imwrite(path, index, colormap=table.T.astype(np.uint16) * 257)
    else:
        image = Image.fromarray(index)
        image.putpalette(table.tobytes())
        image.save(path, optimize=False, **options)
    return path


def assert_ordinary(rgb):
    image = ArrayImage(rgb)
    values, name = image.values()
    assert name == ""
    np.testing.assert_array_equal(values, image.luminance())


HOME_MADE = table_through((0, 0, 128), (0, 128, 128), (255, 215, 0), (220, 20, 60))


@pytest.mark.parametrize(
    ("seed", "name"), list(enumerate(["viridis", "jet", "turbo", "hot", "afmhot", "RdBu", "terrain", "cool", "hsv"]))
)
def test_a_known_map_gives_back_the_values(tmp_path, seed, name):
    index = heights(seed)
    Image.fromarray(drawn(name, index)).save(tmp_path / "a.png")
    values, found = read_values(tmp_path / "a.png")
    assert (found, values.dtype) == (name, np.float32)
    np.testing.assert_allclose(values, index, atol=3 if name == "jet" else 1)  # Some steps share a colour.


def test_the_classic_jet_is_told_from_matplotlibs():
    corners = [(0, 0, 127.5), (0, 0, 255), (0, 127.5, 255), (0, 255, 255), (127.5, 255, 127.5)]
    table = table_through(*corners, *[corner[::-1] for corner in corners[-2::-1]])
    values, name = ArrayImage(table[heights()]).values()
    assert name == "classic jet"
    np.testing.assert_allclose(values, heights(), atol=0.5)


@pytest.mark.parametrize(("dtype", "white"), [(np.uint16, 65535), (np.float32, 1), (np.float64, 255), (int, 255)])
def test_part_of_a_map_at_any_depth(dtype, white):
    index = 60 + heights(1) // 2
    values, name = ArrayImage((colormaps["plasma"](index)[..., :3] * white).astype(dtype)).values()
    assert name == "plasma"
    np.testing.assert_allclose(values, index, atol=1)


@pytest.mark.parametrize("name", ["inferno", "terrain", "nipy_spectral"])
def test_a_map_of_64_steps(name):
    index = heights(2) // 4
    values, found = ArrayImage(colormaps[name].resampled(64)(index, bytes=True)).values()
    assert found == name
    np.testing.assert_allclose(values, index * (255 / 63), atol=4)


@pytest.mark.parametrize("name", ["viridis", "magma", "coolwarm"])
def test_light_compression_and_resizing_are_read(name):
    index = heights(3, (256, 256))
    values, found = ArrayImage(through_jpeg(drawn(name, index), 92)).values()
    assert found == name
    assert np.std(values - index) < 3

    values, found = ArrayImage(np.asarray(Image.fromarray(drawn(name, index)).resize((200, 200)))).values()
    assert found == name
    assert np.std(values - np.asarray(Image.fromarray(index).resize((200, 200)))) < 1.5


def test_transparent_pixels_and_lettering_are_masked():
    rgba = colormaps["viridis"](heights(), bytes=True)
    rgba[10:20, 10:30, 3], rgba[100:104, 90:140, :3] = 0, 255
    expected = heights().astype(float)
    expected[10:20, 10:30] = expected[100:104, 90:140] = np.nan
    np.testing.assert_allclose(ArrayImage(rgba).values()[0], expected, atol=1)


@pytest.mark.parametrize("name", ["viridis", "hot", "bwr"])
@pytest.mark.parametrize("side", ["right", "bottom"])
def test_a_figure_keeps_only_its_picture(tmp_path, name, side):
    figure = Figure((4, 3), dpi=100)
    axes = figure.subplots(subplot_kw={"title": "Height"})
    figure.colorbar(axes.imshow(heights(), name, interpolation="nearest"), location=side)
    figure.savefig(tmp_path / "a.png")
    values, found = read_values(tmp_path / "a.png")
    box = axes.get_window_extent()
    assert found == name
    assert np.isfinite(values).sum() == pytest.approx(box.width * box.height, rel=0.04)
    assert np.nanmean(values) == pytest.approx(heights().mean(), abs=3)


@pytest.mark.parametrize(
    ("rgb", "cause"),
    [
        (HOME_MADE[heights()], "cannot be identified"),
        (through_jpeg(HOME_MADE[heights(4, (256, 256))], 90), "cannot be identified"),
        (through_jpeg(drawn("jet", heights()), 50), "compression"),
        (drawn("prism", heights()), "do not fix the values"),
        (drawn("tab10", heights() // 26), "do not fix the values"),
        (drawn("twilight", heights() / 255), "twilight"),
    ],
)
def test_what_cannot_be_undone_is_refused_with_the_ways_out(rgb, cause):
    with pytest.raises(ImageError, match=f"false-colour.*{cause}.*export the values.*channel.*--as-recorded"):
        ArrayImage(rgb).values()
    green, name = ArrayImage(rgb).values("green")
    assert name == ""
    np.testing.assert_array_equal(green, rgb[..., 1])


@pytest.mark.parametrize("suffix", [".tif", ".png", ".gif", ".bmp"])
def test_a_smooth_palette_gives_its_indices(tmp_path, suffix):
    path = save_palette(tmp_path / f"a{suffix}", heights(), HOME_MADE)
    values, name = read_values(path)
    assert name == "the file's palette"
    np.testing.assert_array_equal(values, heights())
    np.testing.assert_allclose(read_samples(path), HOME_MADE[heights()] @ [0.2126, 0.7152, 0.0722])


def test_transparent_and_reserved_entries_are_masked(tmp_path):
    table, index = HOME_MADE.copy(), heights()
    table[255] = index[:5, :40] = 255
    values, _ = read_values(save_palette(tmp_path / "a.png", index, table, transparency=100))
    np.testing.assert_array_equal(values, np.where(np.isin(index, (100, 255)), np.nan, index))


def test_grey_and_photographic_palettes_are_ordinary(tmp_path):
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    save_palette(tmp_path / "shuffled.png", np.argsort(order).astype(np.uint8)[heights()], np.dstack([order] * 3)[0])
    save_palette(tmp_path / "green.tif", heights(), table_through((0, 0, 0), (0, 255, 0)))
    for count in (16, 256):
        Image.fromarray(skimage.data.chelsea()[100:164, 40:104]).quantize(count).save(tmp_path / f"{count}.gif")
    for path in tmp_path.iterdir():
        values, name = read_values(path)
        assert name == ""
        np.testing.assert_array_equal(values, read_samples(path))


@pytest.mark.parametrize("name", ["astronaut", "chelsea", "coffee", "immunohistochemistry", "rocket", "colorwheel"])
def test_photographs_and_their_crops_are_ordinary(name):
    photograph = getattr(skimage.data, name)()
    assert_ordinary(photograph)
    for top, left in np.random.default_rng(0).integers(np.subtract(photograph.shape[:2], 64), size=(15, 2)):
        assert_ordinary(photograph[top : top + 64, left : left + 64])


@pytest.mark.parametrize(
    "stops",
    [
        [(0, 0, 0), (255, 255, 255)],
        [(0, 0, 0), (0, 255, 0)],
        [(0, 0, 0), (255, 0, 0)],
        [(0, 0, 0), (162, 128, 101), (255, 255, 255)],
        [(0, 0, 0), (40, 90, 160), (255, 255, 255)],
    ],
)
def test_tinted_greys_are_ordinary(stops):
    assert_ordinary(table_through(*stops)[heights()])
    assert_ordinary(through_jpeg(table_through(*stops)[heights()], 80))


def test_a_drawing_with_smooth_edges_is_ordinary():
    image = Image.new("RGB", (400, 400), "white")
    ImageDraw.Draw(image).ellipse((20, 20, 200, 220), "red")
    ImageDraw.Draw(image).ellipse((210, 180, 390, 390), "blue")
    assert_ordinary(np.asarray(image.reduce(4)))


@pytest.mark.parametrize("rgb", [np.zeros((2, 2, 4), np.uint8), np.full((8, 8, 3), np.nan), np.ones((8, 8, 3), bool)])
def test_images_without_colours_are_ordinary(rgb):
    assert_ordinary(rgb)


def test_a_photograph_does_not_import_matplotlib(tmp_path):
    Image.fromarray(skimage.data.astronaut()).save(tmp_path / "a.bmp")
    script = "import sys, scaleinv.io as f; f.read_values(sys.argv[1]); sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.bmp"], check=True)
