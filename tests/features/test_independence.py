"""The learnt normalisation: its fit, its inverse, and the information that it leaves."""

from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import plain
from scaleinv import Analysis, ScaleinvError
from scaleinv.compute.passes import field_of
from scaleinv.estimators.code.independence import (
    fitted,
    halves,
    joint_information,
    learnt_round_trip,
    remaining_information,
)
from scaleinv.maths.coding import joint, normalisation, pool
from scaleinv.maths.coding.excess import excess_replicates, from_replicates
from scaleinv.maths.coding.information import rank_bins
from scaleinv.maths.coding.normalisation import TABLE_SHAPE, Normalisation, Swept
from scaleinv.maths.images.contrast import grey_step, take_contrast
from scaleinv.maths.wavelets.family import Family, Mother
from scaleinv.maths.wavelets.inverse import restore
from scaleinv.maths.wavelets.rebuild import window_means

TARGETS = {"parent": 0.001, "neighbour": 0.003, "orientation": 0.003}


def excess_bits(first, second, rng):
    """32 equal-probability bins of the magnitudes, less the same for a shuffled copy."""
    a, b = (np.lexsort((rng.random(len(v)), np.abs(v))).argsort() * 32 // len(v) for v in (first, second))

    def bits(other):
        joint = np.histogram2d(a, other, 32)[0] / len(a)
        return np.sum(joint[joint > 0] * np.log2(1024 * joint[joint > 0]))

    return bits(b) - bits(rng.permutation(b))


def coefficients(image, psi, side):
    grid = image.reshape(len(image) // side, side, -1, side)
    patterns = [plain.unit(plain.shrink(phi, side)) for phi in plain.detectors(psi, 2, corner=True)]
    return np.einsum("yaxb,rab->ryx", grid, patterns, optimize=True) / side**2


def surfaces(count, shape=(96, 128), seed=0):
    rng = np.random.default_rng(seed)
    return [plain.brownian(shape, 0.4, rng) for _ in range(count)]


def random_model(rng):
    return Normalisation(rng.random((pool.BANDS, pool.MEMBERS)) / 35, rng.normal(size=TABLE_SHAPE))


def test_unseen_photographs_meet_the_targets(shared_data):
    analysis, rng = Analysis(shared_data / "vanhateren"), np.random.default_rng(0)
    study, fit, samples = analysis.study, fitted(analysis.study), {2: [], 4: [], 8: []}
    unseen = [source for source in study.samples if source not in halves(study)[0].samples]
    assert len(unseen) == 16
    for source in unseen:
        field = field_of(study, source)
        image = field.values + normalisation.dither(field.values.shape, grey_step(field.values), 1)
        for side, rows in samples.items():
            alpha, parents = (coefficients(image, fit.family.mother.values, s) for s in (side, 2 * side))
            code = normalisation.sweep_level(fit.model, side, alpha[:2], parents).code
            y, x = np.divmod(rng.permutation(code[0].size)[:24_000], code.shape[2])
            rows.append(
                [*code[:, y, x], code[0, y, x - 1], alpha[0, y, x], alpha[0, y, x - 1], parents[0, y // 2, x // 2]]
            )
    for rows in samples.values():
        code, other_code, left_code, alpha, left, parent = np.hstack(rows)
        assert excess_bits(alpha / parent, parent, rng) > 0.2
        assert excess_bits(code, parent, rng) < TARGETS["parent"]
        assert excess_bits(code, left, rng) < TARGETS["neighbour"] > excess_bits(code, left_code, rng)
        assert excess_bits(other_code, alpha, rng) < TARGETS["orientation"] > excess_bits(other_code, code, rng)
    found = analysis.results("information", "independence")
    for level in "678":
        bits = found["independence"]["bits"][level]["normalised"]
        assert all(bits[partner]["low"] < target for partner, target in TARGETS.items())
        assert found["information"][level]["normalised"] == bits["parent"]["value"]
    # Boosted trees on the same neighbourhood find 0.066 bit.
    assert found["independence"]["joint"]["8"]["r0"]["value"] == pytest.approx(0.066, abs=0.015)
    assert "not independent" in analysis.figure("independence").answer
    assert_allclose(learnt_round_trip(field.values, fit, 0)[1], field.values, rtol=0, atol=1e-5)


def test_the_measuring_half_has_no_say_in_the_fit():
    images, others = surfaces(4), surfaces(2, seed=1)
    sets = images, [images[0], others[0], images[2], others[1]]
    first, second = (fitted(Analysis(one, wavelet="learnt").study) for one in sets)
    assert first.family == second.family
    assert_array_equal(first.model.weights, second.model.weights)
    assert_array_equal(first.model.tables, second.model.tables)
    assert_array_equal(first.predictor, second.predictor)


def test_white_noise_leaves_nothing_jointly():
    analysis = Analysis(list(np.random.default_rng(0).normal(size=(8, 256, 256))))
    assert all(abs(one.value) < 0.003 for one in joint_information(analysis.study)[7].values())
    assert "together finds almost nothing" in analysis.figure("independence").answer


def test_the_joint_predictor_reaches_the_information_of_a_gaussian_chain():
    # Each α is ρ times the one to its left, plus noise; nothing else in the neighbourhood adds to that.
    rng, rho = np.random.default_rng(5), 0.8
    rows, columns = np.indices((256, 255)).reshape(2, -1) + np.array([[0], [1]])

    def chain():
        alpha = rng.normal(size=(2, 256, 256))
        for x in range(1, 256):
            alpha[..., x] = rho * alpha[..., x - 1] + np.sqrt(1 - rho**2) * alpha[..., x]
        return Swept(alpha, alpha, np.ones_like(alpha), None), rng.normal(size=(3, 128, 128)), rows, columns

    weights, unseen = joint.fit_predictor(joint.products(*chain())), chain()
    expected = np.zeros(pool.MEMBERS - 1)
    expected[pool.OWN - 1] = rho
    assert_allclose(weights[..., :-1], np.broadcast_to(expected, (2, 4, len(expected))), atol=0.04)
    sizes = unseen[0].alpha[1, rows, columns], joint.predicted(weights, *unseen)[1]
    first, second = (rank_bins(values, rng) for values in sizes)
    found = from_replicates(excess_replicates(first, second, rng.permutation(second), rows // 16, 16))
    # The information between the magnitudes of a normal pair: that of the signed values, less what the signs hold.
    a, b = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], 10**6).T
    exact = -np.log2(1 - rho**2) / 2 + np.mean(np.log2((1 + np.exp(-2 * rho * a * b / (1 - rho**2))) / 2))
    assert found.value == pytest.approx(exact, abs=0.025) and found.low < exact


def test_unusable_images_are_counted_in_neither_half():
    analysis = Analysis([*surfaces(2), np.ones((96, 128)), np.ones((96, 128))])
    for _ in range(2):  # computed, then remembered
        found = analysis.results("independence")["independence"]
        assert (found["fitted_on"], found["measured_on"]) == (["array 0"], ["array 1"])
    assert "on 1 image and measured on 1 more" in analysis.figure("independence").note
    with pytest.raises(ScaleinvError, match="at least two images"):
        remaining_information(Analysis(surfaces(1)).study)


def test_planted_weights_are_recovered_in_their_places():
    rng = np.random.default_rng(1)
    parents = rng.laplace(size=(3, 100, 100))
    children = rng.laplace(size=(3, 200, 200))
    for y, x in np.ndindex(200, 200):
        left, above = abs(children[1, y, x - 1]) * (x > 0), abs(children[1, y - 2, x]) * (y > 1)
        children[1, y, x] *= (
            0.3 * left + 0.1 * above + 0.2 * abs(children[0, y, x]) + 0.4 * abs(parents[1, y // 2, x // 2])
        )
    weights = normalisation.fit_weights(normalisation.pool_sample(children, parents, 40_000, rng)[1])
    expected = [np.zeros((7, 7)), np.zeros((3, 3)), np.zeros((3, 9))]
    expected[0][3, 2], expected[0][1, 3], expected[1][1, 1], expected[2][1, 1] = 0.3, 0.1, 0.2, 0.4
    for found, planted in zip(pool.weight_maps(weights), expected, strict=True):
        assert_allclose(np.nan_to_num(found), planted, atol=0.03)


def test_a_code_depends_only_on_what_is_decoded_before_it():
    rng = np.random.default_rng(2)
    model, parents, children = random_model(rng), rng.laplace(size=(3, 8, 8)), rng.laplace(size=(3, 16, 16))
    before = normalisation.sweep_level(model, 2, children, parents).code.ravel()
    for place in (1, 100, 256, 400, 700):
        changed = children.copy()
        changed.ravel()[place:] *= 3
        after = normalisation.sweep_level(model, 2, changed, parents).code.ravel()
        assert_array_equal(after[:place], before[:place])
        assert abs(after[place]) > abs(before[place])


def test_zero_masked_and_huge_coefficients_decode_from_the_code_alone():
    rng = np.random.default_rng(3)
    levels = {64 >> j: rng.standard_cauchy((3, 2**j, 2**j)).clip(-30, 30) for j in range(6)}
    levels[16][:], levels[8][:, :4], levels[4][:, :12], levels[2][:, 5, 5] = 0, 0, 0, np.nan
    model = random_model(rng)
    decoded = normalisation.decode(normalisation.encode(levels, model), model)
    for side, level in levels.items():
        assert_allclose(decoded[side], level, rtol=0, atol=1e-5)


@pytest.mark.parametrize("contrast", ["linear", "log"])
def test_a_flat_8_bit_image_decodes_without_the_original(contrast):
    study = Analysis([np.exp(image / image.std()) for image in surfaces(2)], size=32).study
    image = np.uint8(200) * (np.hypot(*(np.indices((64, 96)) - 30)) < 20)
    field, fit = take_contrast(image.astype(float), contrast, np.float64), fitted(study)
    encoded, decoded = learnt_round_trip(field.values, fit, 0)
    noise = normalisation.dither(image.shape, grey_step(field.values), 0)
    means = window_means(field.values + noise, 32)
    by_hand = restore(normalisation.decode(encoded, fit.model), fit.family) + means - noise
    assert_allclose([decoded, by_hand], [field.values] * 2, rtol=0, atol=1e-5)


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
            figure = analysis.figure(key, shift=16, level=0)
            assert figure.answer and "nan" not in figure.note + figure.answer
