import io
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw
from scipy import ndimage

from scaleinv.maths.images import surfaces, synthetic
from scaleinv.maths.scene import CLUTTER, find_clutter
from scaleinv.model.scene import Scene

pytestmark = pytest.mark.filterwarnings("error")

NO_DATA, SURROUND, STRIP, BAR, FILLER, SCAR, SPIKE = range(1, len(CLUTTER) + 1)
SIDE = 256
Y, X = np.indices((SIDE, SIDE))
FIELDS = {
    "disc": np.hypot(Y - 128, X - 125) < 118,
    "cut disc": np.hypot(Y - 128, X - 128) < 145,
    "ellipse": np.hypot(1.5 * (Y - 110), X - 128) < 110,
    "turned square": (abs(0.9 * (Y - 128) + 0.3 * (X - 128)) < 95) & (abs(0.9 * (X - 128) - 0.3 * (Y - 128)) < 95),
}


def surface(seed=0, hurst=0.5, side=SIDE):
    heights = surfaces.surface(side, seed, hurst, 0, 1, 0, surfaces.afresh)
    return (heights - heights.mean()) / heights.std()


def grey(heights):
    return np.rint(128 + 30 * heights).clip(0, 255).astype(np.uint8)


def jpeg(image, quality=85):
    Image.fromarray(image).save(stored := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(stored))


def assert_covers(kinds, truth, kind, slack):
    assert (kinds[truth] == kind).all()
    assert not kinds[~ndimage.maximum_filter(truth, 2 * slack + 1)].any()


def with_strip(image, ground=0, ink=255, outline=None):
    draw = ImageDraw.Draw(canvas := Image.fromarray(image).copy())
    draw.rectangle((0, 220, SIDE - 1, SIDE - 1), ground, outline)
    draw.text((6, 222), "HV 5.00 kV   WD 10.1 mm   det SE\nspot 3.0", ink, font_size=12)
    return np.asarray(canvas)


def with_bar(image, ink=255, box=None):
    draw = ImageDraw.Draw(canvas := Image.fromarray(image).copy())
    if box is not None:
        draw.rectangle((150, 200, 245, 245), box)
    draw.rectangle((160, 232, 230, 236), ink)
    draw.text((170, 208), "20 nm", ink, font_size=17)
    return np.asarray(canvas)


@pytest.mark.parametrize(
    ("lake_value", "void_value", "dtype"),
    [(-9999, -9999, "f4"), (-32768, 0, "i2"), (65535, 0, "u2"), (-3.4e38, 3.4e38, "f4"), (-1.7e308, -9999, "f8")],
)
def test_no_data_values_are_found_in_lakes_and_lone_pixels(lake_value, void_value, dtype):
    lake, voids = np.hypot(Y - 100, X - 90) < 25, (Y % 97 == 50) & (X % 101 == 7)
    image = np.select([lake, voids], [lake_value, void_value], 1000 + 50 * surface()).astype(dtype)
    assert_array_equal(find_clutter(image), NO_DATA * (lake | voids))


@pytest.mark.parametrize("offset", [0, 100])
@pytest.mark.parametrize("widths", [128, ((20, 20), (0, 0)), ((0, 0), (0, 9))])
def test_padding_is_found_exactly(offset, widths):
    truth = np.pad(np.zeros((SIDE, SIDE)), widths, constant_values=SURROUND)
    assert_array_equal(find_clutter(np.pad(surface() + offset, widths)), truth)


@pytest.mark.parametrize("ground", [-20, 0, 6])
@pytest.mark.parametrize("field", [*FIELDS.values(), FIELDS["disc"] & ((X < 140) | (Y < X - 20))])
def test_a_flat_surround_is_found_exactly(field, ground):
    assert_array_equal(find_clutter(np.where(field, surface(1), ground)), SURROUND * ~field)


@pytest.mark.parametrize("store", [np.asarray, jpeg])
@pytest.mark.parametrize("name", FIELDS)
def test_a_noisy_surround_goes_with_its_rim_and_a_dark_patch_stays(name, store):
    lit = ndimage.gaussian_filter(FIELDS[name].astype(float), 1.5)
    scene = grey(surface(2)) * (np.hypot(Y - 120, X - 120) > 15)
    image = 8 + lit * scene + np.random.default_rng(0).normal(0, 2.5, lit.shape)
    assert_covers(find_clutter(store(image.clip(0, 255).astype(np.uint8))), lit < 0.9, SURROUND, slack=8)


@pytest.mark.parametrize("ground", [0, 255])
def test_a_flat_surround_goes_with_its_ringing(ground):
    field = np.hypot(Y - 127.5, X - 127.5) < 125
    for seed in range(6):
        image = jpeg(np.where(field, grey(surface(seed)), np.uint8(ground)), 90)
        assert_covers(find_clutter(image), ~field, SURROUND, slack=8)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("colours", [(0, 255, None), (0, 255, 255), (255, 0, None), (60, 255, None)])
def test_a_data_strip_is_found_on_any_side(colours, turns):
    image, truth = (np.rot90(one, turns) for one in (with_strip(grey(surface(3)), *colours), Y >= 220))
    assert_array_equal(find_clutter(image), STRIP * truth)
    assert_covers(find_clutter(jpeg(image.copy())), truth, STRIP, slack=3)


@pytest.mark.parametrize("store", [np.asarray, jpeg])
@pytest.mark.parametrize(("ink", "box"), [(255, None), (0, None), (255, 0), (0, 255)])
def test_a_scale_bar_goes_with_its_lettering_and_box(ink, box, store):
    truth = with_bar(np.zeros((SIDE, SIDE), np.uint8), 255, None if box is None else 255) > 40
    assert_covers(find_clutter(store(with_bar(grey(surface(4)), ink, box))), truth, BAR, slack=12)


@pytest.mark.parametrize("mode", ["constant", "edge"])
def test_filler_lines_are_found(mode):
    widths = (1, 0), (2, 3)
    truth = np.pad(np.zeros((SIDE, SIDE)), widths, constant_values=FILLER)
    assert_array_equal(find_clutter(np.pad(surface(), widths, mode)), truth)


def scarred(seed):
    """A surface whose steps have a deviation near 0.1, and scars that lie apart, touch, overlap and meet the frame."""
    scars = np.zeros((SIDE, SIDE))
    for top, thickness, left, length, height in [
        *[(20, 1, 30, 20, 2), (40, 2, 100, 120, -2), (60, 3, 0, 50, 3), (0, 1, 90, 60, 2), (254, 2, 200, 56, -3)],
        *[(100, 2, 40, 80, 2), (102, 2, 70, 90, 3), (140, 2, 40, 80, 2), (144, 1, 50, 90, 2)],
        *[(180, 1, 40, 80, 2), (180, 2, 100, 70, 3)],
    ]:
        scars[top : top + thickness, left : left + length] += height
    return surface(seed), scars


def spiked(seed):
    spikes, rng = np.zeros((SIDE, SIDE)), np.random.default_rng(seed)
    spikes[5::42, 9::42] = rng.choice([-1, 1], (6, 6)) * rng.uniform(6, 12, (6, 6))
    spikes[0, 0], spikes[-1, 30], spikes[70, 70:72] = 7, -8, (9, 11)
    return surface(seed), spikes


@pytest.mark.parametrize("tilt", [0, 0.5])
@pytest.mark.parametrize("seed", range(4))
def test_scars_are_found_along_rows_and_columns(seed, tilt):
    heights, scars = scarred(seed)
    image = heights + scars + tilt * Y
    assert_covers(find_clutter(image), scars != 0, SCAR, slack=6)
    assert np.count_nonzero(find_clutter(image)) < 1.03 * np.count_nonzero(scars)
    assert_array_equal(find_clutter(image.T), find_clutter(image).T)


@pytest.mark.parametrize("dtype", ["f8", ">f4", "f2", "u2"])
@pytest.mark.parametrize("seed", range(2))
def test_spikes_are_found_alone_in_pairs_and_at_the_frame(seed, dtype):
    heights, spikes = spiked(seed)
    assert_array_equal(find_clutter((1000 + 50 * (heights + spikes)).astype(dtype)), SPIKE * (spikes != 0))


@pytest.mark.parametrize(("name", "make"), [("scars", scarred), ("spikes", spiked)])
def test_scars_and_spikes_are_counted_and_filled(name, make):
    heights, added = make(0)
    image = 1e-9 * (heights + added)
    values, origin = Scene(image, find_clutter(image), "").only(None)
    assert origin.left_out == {name: pytest.approx(np.mean(added != 0), rel=0.03)}
    assert origin.filled == pytest.approx(origin.left_out[name])
    # What is left is about one step of the surface, where there were 20 or more.
    assert np.std((1e9 * values - heights)[added != 0]) < 1.5 * np.diff(heights).std()


def test_what_a_lens_or_a_tip_has_blurred_is_no_scar_or_spike():
    for heights, added in (scarred(0), spiked(0)):
        added[[0, -1]] = 0
        assert find_clutter(heights + ndimage.gaussian_filter(3 * added, 0.7)) is None


def test_ridges_steps_and_line_offsets_are_no_scars():
    wire, ridge = np.exp(-((Y - 100 - X / 40) ** 2)), (abs(Y - 100) < 4) & (abs(X - 100) < 50)
    for added in (wire, ridge, Y > 100, Y == 100):
        assert find_clutter(surface() + 3 * added) is None


@pytest.mark.parametrize("hurst", [0.2, 0.5, 0.8])
def test_a_cascade_s_peaks_are_no_spikes(hurst):
    for seed in range(4):
        assert find_clutter(surfaces.surface(SIDE, seed, hurst, -0.15, 1, 0, surfaces.afresh)) is None


SKIES = {
    "graded": 235 - Y,
    "saturated at the top": 300 - 1.5 * Y,
    "saturated at the horizon": 150 + 2 * Y,
    "sunny": 170 + 200 * np.exp(-((Y - 15) ** 2 + (X - 99) ** 2) / 80),
    "with a bird": 210 - 170 * np.exp(-((Y - 20) ** 2) / 4 - (X - 99) ** 2 / 40),
    "saturated, with a mast": 300 - 260 * np.exp(-((X - 99) ** 2) / 8) * (Y > 10),
}


@pytest.mark.parametrize("noise", [0, 1])
@pytest.mark.parametrize("name", SKIES)
def test_a_sky_over_a_level_horizon_is_all_scene(name, noise):
    image = np.where(Y < 66, SKIES[name], 90 + 20 * surface(6, 0.2)) + np.random.default_rng(0).normal(
        0, noise, X.shape
    )
    image = np.rint(image).clip(0, 255).astype(np.uint8)
    assert find_clutter(image) is None
    assert find_clutter(jpeg(image)) is None


def cluttered():
    scene = grey(surface(5))
    return [np.pad(with_strip(scene), 10), with_bar(scene), jpeg(scene * FIELDS["ellipse"]), with_bar(scene, 0, 255)]


def test_flips_turns_gain_and_offset_change_nothing():
    for image in (*cluttered(), sum(scarred(1)), sum(spiked(1))):
        kinds = find_clutter(image)
        for move in (np.flipud, np.fliplr, np.rot90):
            assert_array_equal(find_clutter(move(image)), move(kinds))
        assert_array_equal(find_clutter(image / 64 - 7), kinds)


def test_gaps_stay_unmarked_and_hide_nothing():
    for image in cluttered():
        gaps = np.random.default_rng(0).random(image.shape) < 0.01
        holed = np.where(gaps, np.nan, image)
        holed.flags.writeable = False
        kinds, whole = find_clutter(holed), find_clutter(image)
        assert not kinds[gaps].any()
        assert ((kinds != whole) & ~gaps).sum() < 0.03 * np.count_nonzero(whole)


@pytest.mark.parametrize("side", [16, 32, 64, 256])
@pytest.mark.parametrize("hurst", [0.1, 0.5, 0.95])
def test_surfaces_are_all_scene(side, hurst):
    radius = np.hypot(*(np.indices((side, side)) / side - 0.5))
    for seed in range(2):
        z = surface(seed, hurst, side)
        for image in (z, z.clip(-1, 1), z.clip(0), np.exp(1.5 * z), (z + 5) * np.exp(-6 * radius**2)):
            assert find_clutter(image) is None
            for levels in (8, 256):
                assert find_clutter(np.rint((levels - 1) * (image - image.min()) / np.ptp(image))) is None


def test_drawings_stars_and_cascades_are_all_scene():
    rng = np.random.default_rng(0)
    stars = ndimage.gaussian_filter((rng.random(X.shape) < 0.001) * rng.pareto(1, X.shape) * 2000, 1.2)
    images = [X > 99, (abs(X - 99) < 50) & (abs(Y - 99) < 4), np.pad((X & Y) == 0, 30), X, X.clip(50, 200), X * Y]
    images += [np.sin(X / 5), np.sin(X / 5) * np.sin(Y / 7), np.kron(surface(side=64), np.ones((2, 2)))]
    images += [stars, rng.poisson(stars + 5).clip(0, 255), X * np.nan, X * 0, np.ones((1, 40))]
    images += [synthetic.cascade(SIDE, "haar", lambda shape: 0.9 * 0.6 ** rng.poisson(1, shape), rng)]
    images += [synthetic.Recipe("log-poisson", 128, seed, beta=0.05, dimension=0).luminance() for seed in (4, 20)]
    images += [rng.choice([0, 6, 12, 18, 33, 39], X.shape)]
    for image in images:
        assert find_clutter(image.astype(float)) is None


def test_photographs_lose_only_their_filler(shared_data):
    truth = np.pad(np.zeros((1024, 1532), np.uint8), ((0, 0), (2, 2)), constant_values=FILLER)
    for path in sorted((shared_data / "vanhateren").glob("*.iml")):
        image = np.fromfile(path, ">u2").reshape(1024, 1536)
        assert np.array_equal(find_clutter(image), truth), path.name
        # Clipping gives a few edges the sharpness of a scar's.
        kinds = find_clutter(image[:, 2:-2].clip(0, int(np.quantile(image[::8, ::8], 0.9))))
        assert kinds is None or (kinds[kinds > 0].min() >= SCAR and np.count_nonzero(kinds) < 100), path.name


def test_dark_land_under_a_bright_sky_is_all_scene(shared_data):
    image = np.fromfile(shared_data / "vanhateren" / "imk03093.iml", ">u2").reshape(1024, 1536)
    assert find_clutter(image[172:300, 862:990]) is None


def test_nuclei_on_a_dark_ground_are_all_scene(shared_data):
    with Image.open(shared_data / "instruments" / "nuclei" / "hoechst.tif") as image:
        assert find_clutter(np.asarray(image)) is None


def test_a_large_image_needs_under_three_bytes_a_pixel():
    y, x = np.ogrid[:4096, :4096]
    image = np.tile(grey(surface()), (16, 16)) * ((y - 2048) ** 2 < 2000**2 - (x - 2048) ** 2)
    tracemalloc.start()
    kinds = find_clutter(image)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kinds[0, 0] == SURROUND and peak < 3 * image.size
