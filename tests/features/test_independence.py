"""The predictive code: its probabilities, its inverse, what it costs, and what it draws."""

from contextlib import suppress
from itertools import product

import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, stats

import plain
from scaleinv import Analysis, ScaleinvError
from scaleinv.estimators.code.independence import judged, shown_round_trip
from scaleinv.estimators.code.predictive import fitted
from scaleinv.maths.coding import predictive
from scaleinv.maths.coding.eight_bits import border_steps, eight_bit, format_bits, histogram_bits
from scaleinv.maths.coding.predictive import Model, decode, encode, fit
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.maths.wavelets.family import Family, Mother
from scaleinv.maths.wavelets.inverse import restore


def surfaces(count, shape=(96, 128), seed=0):
    rng = np.random.default_rng(seed)
    return [plain.brownian(shape, 0.4, rng) for _ in range(count)]


def markov(count, seed, rho=0.8, sigma=5):
    """Each pixel is a known prediction from three earlier ones, plus normal noise."""
    noise = np.random.default_rng(seed).normal(0, sigma, (count, 160, 160))
    field = signal.lfilter([1], [1, -rho], signal.lfilter([1], [1, -rho], noise, axis=1), axis=2)
    return list(np.rint(128 + field[:, 32:, 32:]).astype(np.uint8))


@pytest.fixture(scope="module")
def model():
    return fit(markov(8, 0))


@pytest.mark.parametrize("name", predictive.POOL_SIZES)
@pytest.mark.parametrize("white", [False, True])
def test_the_probabilities_of_all_blocks_with_one_sum_add_up(name, white):
    blocks = [np.reshape(one, (2, 2)) for one in product(range(6), repeat=4) if sum(one) == 5]
    model = Model.unfitted(name)
    bits = np.array([encode(255 - one if white else one, model).bit_map().sum() for one in blocks])
    assert np.sum(2**-bits) == pytest.approx(1 / (4 * 255 + 1), rel=1e-5)


def test_decoded_noise_gives_each_image_as_often_as_its_bits_say():
    rng, model = np.random.default_rng(0), Model.unfitted()
    drawn = [decode(np.array([[3]]), [rng.random((1, 1, 3))], model) for _ in range(1500)]
    blocks, counts = np.unique(drawn, axis=0, return_counts=True)
    chances = np.array([1021 * 2 ** -encode(one, model).bit_map().sum() for one in blocks])
    assert chances.sum() > 0.99 and stats.chisquare(counts, 1500 * chances / chances.sum()).pvalue > 0.001


def test_a_markov_field_costs_its_entropy_and_leaves_a_uniform_code(model):
    coded = [encode(one, model) for one in markov(4, 1)]
    entropy = np.log2(5 * np.sqrt(2 * np.pi * np.e))
    assert entropy < np.mean([one.bit_map().mean() for one in coded]) < entropy + 0.1
    assert stats.kstest(coded[0].codes[0].ravel(), "uniform").statistic < 0.02


def test_uniform_noise_cannot_be_compressed(model):
    noise = np.random.default_rng(2).integers(0, 256, (128, 128))
    assert encode(noise, model).bit_map().mean() > 8 < histogram_bits(noise)


@pytest.mark.parametrize("name", predictive.POOL_SIZES)
def test_awkward_pixels_decode_from_the_code_alone(name):
    rng, (y, x) = np.random.default_rng(3), np.indices((64, 96))
    model = fit(markov(1, 0), name)
    spike = 255 * ((y == 40) & (x == 41))
    for pixels in (0 * x, 255 - spike, spike, (x + y) % 2 * 255, 255 * (x > 47), rng.integers(0, 256, x.shape)):
        coded = encode(pixels, model)
        assert np.isfinite(coded.bit_map()).all()
        assert_array_equal(decode(coded.top, [code.copy() for code in coded.codes], model), pixels)


def test_a_code_depends_only_on_what_is_decoded_before_it(model):
    pixels = markov(1, 4)[0].astype(int)
    changed = pixels.copy()
    changed[80:82, 60:62] += [[3, -3], [-3, 3]]
    before, after = (encode(one, model).codes[0].ravel() for one in (pixels, changed))
    assert np.flatnonzero(before != after)[0] == (40 * 64 + 30) * 3 + 2


def test_the_histogram_code_equals_counting_one_pixel_at_a_time():
    pixels, counts, bits = markov(1, 5)[0][:20], np.full(256, 0.5), 0
    for value in pixels.ravel():
        bits -= np.log2(counts[value] / counts.sum())
        counts[value] += 1
    assert histogram_bits(pixels) == pytest.approx(bits / pixels.size)


def test_8_bit_images_keep_their_own_grey_levels():
    pixels = markov(1, 6)[0]
    assert_array_equal(eight_bit(take_contrast(pixels).values), pixels - pixels.min())


def test_drawn_images_are_like_the_fitted_field_and_have_no_grid(model):
    rng, steady, real = np.random.default_rng(7), predictive.steadied(model, markov(8, 0)), markov(4, 8)
    drawn = np.array([predictive.draw(128, 128, steady, rng) for _ in range(4)])
    invented = np.array([predictive.invent(one, 3, steady, rng) for one in real])
    for images in (drawn, invented):
        assert np.abs(np.diff(1.0 * images)).mean() == pytest.approx(np.abs(np.diff(1.0 * np.array(real))).mean(), 0.15)
        assert [border_steps(images, side) for side in (2, 4, 8, 16)] == pytest.approx([1] * 4, abs=0.1)
    assert_array_equal(*(np.reshape(one, (4, 16, 8, 16, 8)).sum(axis=(2, 4)) for one in (invented, real)))
    assert border_steps(np.kron(drawn, np.ones((4, 4))) + rng.random((4, 512, 512)), 4) > 10


def test_unseen_photographs_meet_the_targets(shared_data):
    analysis = Analysis(shared_data / "vanhateren")
    found = analysis.results("independence", "synthesis")
    costs = {name: one["value"] for name, one in found["independence"]["bits_per_pixel"].items()}
    ladder = [costs[name] for name in ("pixels", "alpha", "ratio", "divisive", "pool", "jpeg_ls", "predictive")]
    assert ladder == sorted(ladder, reverse=True)
    for level in "678":
        bits = found["independence"]["bits"][level]
        assert bits["ratio"]["parent"]["value"] > 0.2
        assert all(one["low"] < 0.003 for one in bits["normalised"].values())
    assert list(found["synthesis"]["border_steps"].values()) == pytest.approx([1] * 6, abs=0.1)
    assert "decodes exactly" in analysis.figure("independence").note


def test_the_formats_get_the_same_pixels():
    images = markov(2, 9)
    costs = Analysis(images, size=128).results("independence")["independence"]["bits_per_pixel"]
    file = imagecodecs.jpegls_encode(images[1] - images[1].min())
    assert costs["jpeg_ls"]["value"] == 8 * len(file) / 128**2


def test_no_image_is_coded_by_a_model_that_was_fitted_to_it():
    images, others = surfaces(4), surfaces(2, seed=1)
    first, second = (Analysis(one).study for one in (images, [images[0], others[0], images[2], others[1]]))
    for name in ("products", "pool", "tails", "network"):
        assert_array_equal(getattr(fitted(first), name), getattr(fitted(second), name))
    # The first image is in the fitting half, so its map comes from the other half alone.
    third = Analysis([images[0], images[1], others[0], images[3]]).study
    maps = [shown_round_trip(one)[1].bit_map for one in (first, second, third)]
    assert np.array_equal(maps[0], maps[2]) and not np.array_equal(maps[0], maps[1])


def test_white_noise_leaves_nothing_and_no_code_beats_its_histogram():
    found = judged(Analysis(list(np.random.default_rng(0).normal(size=(4, 256, 256)))).study)
    assert all(abs(one.value) < 0.005 for one in [*found.joint[7].values(), *found.pairwise[7]["normalised"].values()])
    assert -0.1 < found.excess("pixels").value < 0


def test_unusable_images_are_counted_in_neither_half():
    analysis = Analysis([*surfaces(2), np.ones((96, 128)), np.ones((96, 128))])
    for _ in range(2):  # computed, then remembered
        found = analysis.results("independence")["independence"]
        assert (found["fitted_on"], found["measured_on"]) == (["array 0"], ["array 1"])
    assert "on 1 image and measured on 1 more" in analysis.figure("independence").note
    lone = Analysis(surfaces(1))
    with pytest.raises(ScaleinvError, match="at least two images"):
        judged(lone.study)
    assert "drawn_16" in lone.figure("synthesis").arrays


def test_restoring_equals_the_dual_basis():
    rng = np.random.default_rng(4)
    psi = plain.unit(plain.haar(16) + rng.normal(size=(16, 16)))
    levels = {16 >> j: rng.normal(size=(3, 2**j, 2**j)) for j in range(4)}
    columns = plain.dictionary(plain.detectors(psi, 2, corner=True), 3)
    sums = np.concatenate([side**2 * level[r].ravel() for r in range(3) for side, level in levels.items()])
    assert_allclose(restore(levels, Family(Mother(psi), 2, True)).ravel(), np.linalg.pinv(columns.T) @ sums, atol=1e-9)
    with pytest.raises(ScaleinvError, match="no edge"):
        restore(levels, Family(Mother(plain.haar(16) * plain.haar(16).T), 2, True))


def awkward_images(name):
    images, (y, x) = surfaces(2, (160, 160)), np.indices((160, 160))
    return {
        "two": images,
        "ring": [np.where(np.hypot(y - 80, x - 80) < 50, np.nan, image) for image in images],
        "strip": [np.where(y > 20, np.nan, image) for image in images],
        "flat": [np.uint8(200) * (np.hypot(y - 80, x - 70 - k) < 50) for k in range(2)],
        "checks": [np.uint8(255) * ((x + y + k) % 2 == 0) for k in range(2)],
        "one unusable": [images[0], np.ones((160, 160))],
    }[name]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("two", {"size": 16}),
        ("ring", {"size": 32}),
        ("strip", {"size": 64, "wavelet": "haar"}),
        ("flat", {"size": 64, "contrast": "log"}),
        ("checks", {"size": 16, "wavelet": "haar"}),
        ("one unusable", {}),
    ],
)
def test_awkward_sets_give_a_figure_or_a_refusal(name, settings):
    analysis = Analysis(awkward_images(name), **settings)
    for key in ("independence", "weights", "ranking", "synthesis", "stability"):
        with suppress(ScaleinvError):
            figure = analysis.figure(key, **({"shift": 16, "level": 0} if key == "stability" else {}))
            assert figure.answer and "nan" not in figure.note + figure.answer


def test_eight_bit_noise_takes_eight_bits_or_more_in_every_format():
    noise = np.random.default_rng(0).integers(0, 256, (256, 256), np.uint8)
    assert all(8 <= bits < 9 for bits in format_bits(noise).values())
