import numpy as np
import pytest
import pywt
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import plain
from scaleinv.maths.images.contrast import Field
from scaleinv.maths.wavelets import dwt, transform
from scaleinv.maths.wavelets.family import Family, Mother

SIDES = [2, 4, 8, 16, 32, 64, 128, 256, 512]
FILTERS = ["db1", "db2", "db3", "sym4", "coif2"]
TOLERANCE = {np.float32: 1e-5, np.float64: 1e-12}


def synthesised(levels, patterns):
    image = np.zeros(2 * np.array(levels[2].shape[1:]), levels[2].dtype)
    for side, level in levels.items():
        transform.add_blocks(image, patterns[side], level)
    return image


def check_against_loops(shape, side, dtype):
    rng = np.random.default_rng([side, *shape])
    image, patterns = rng.standard_normal(shape).astype(dtype), rng.standard_normal((3, side, side))
    patterns -= patterns.mean(axis=(1, 2), keepdims=True)
    alpha = transform.project(image, patterns)
    assert_allclose(alpha, [plain.project(image, pattern) for pattern in patterns], atol=TOLERANCE[dtype])

    weights = rng.standard_normal(alpha.shape)
    expected = image + sum(plain.synthesise(*pair, shape) for pair in zip(weights, patterns, strict=True))
    transform.add_blocks(image, patterns, weights)
    assert_allclose(image, expected, atol=TOLERANCE[dtype])


@pytest.mark.parametrize("dtype", TOLERANCE)
@pytest.mark.parametrize("side", SIDES)
def test_every_block_size_equals_a_loop(side, dtype):
    check_against_loops((2 * side + 1, 4 * side - 1), side, dtype)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.integers(1, 80), st.integers(1, 80), st.sampled_from(SIDES[:6]), st.sampled_from(list(TOLERANCE)))
def test_any_shape_equals_a_loop(rows, columns, side, dtype):
    check_against_loops((rows, columns), side, dtype)


def test_analysis_then_synthesis_equals_a_loop():
    rng = np.random.default_rng(1)
    window, psi = plain.unit(rng.standard_normal((64, 64))).T, rng.standard_normal((64, 64))
    patterns = Family(Mother(psi), 2).patterns()
    rebuilt = synthesised(transform.analyse(window, patterns), patterns)
    assert_allclose(rebuilt, plain.rebuild_by_projection(window, plain.detectors(psi, 2), 5), atol=1e-12)


@pytest.mark.parametrize("n", range(1, 9))
def test_the_family_is_the_wavelet_turned_and_shrunk(n):
    psi = plain.unit(np.random.default_rng(2).standard_normal((32, 32)))
    patterns = Family(Mother(psi), n, corner=True).patterns()
    assert sorted(patterns) == [2, 4, 8, 16, 32]
    for side, level in patterns.items():
        expected = [plain.unit(plain.shrink(phi, side)) for phi in plain.detectors(psi, n, corner=True)]
        assert_allclose(level, expected, atol=1e-9)


def field_of(image):
    mask = np.isnan(image)
    return Field(np.nan_to_num(image), mask if mask.any() else None)


def test_a_block_that_touches_a_mask_is_dropped():
    rng = np.random.default_rng(3)
    image, patterns = rng.standard_normal((35, 43)), rng.standard_normal((2, 8, 8))
    patterns -= patterns.mean(axis=(1, 2), keepdims=True)
    image[7, 8] = image[34, 0] = image[16, 39] = np.nan
    expected = [plain.project(image, pattern) for pattern in patterns]
    assert_allclose(transform.project_field(field_of(image), patterns), expected, atol=1e-12)


def interior(image, name):
    """The details of `pywt.wavedec2` that depend on no pixel outside the image, finest first, scaled as α."""
    taps = pywt.Wavelet(name).dec_len
    # With a filter of ones, a coefficient counts the pixels under it: fewer where it overhangs a border.
    counter = pywt.Wavelet("counter", [np.ones(taps)] * 4)
    counts, octaves = np.ones(image.shape), []
    while True:
        depth = len(octaves) + 1
        counts = pywt.dwt2(counts, counter, "zero")[0] / taps**2
        whole = counts == 1
        if not whole.any():
            return octaves
        details = np.array(pywt.wavedec2(image, name, "zero", depth)[1])
        octaves.append(details[:, whole.any(axis=1)][:, :, whole.any(axis=0)] / 2**depth)


@pytest.mark.filterwarnings("ignore:Level value")
@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("shape", [(128, 128), (97, 150), (131, 63)])
@pytest.mark.parametrize("masked", [False, True])
def test_filter_wavelets_equal_the_interior_of_pywavelets(name, shape, masked):
    image = np.random.default_rng(4).standard_normal(shape)
    if masked:
        image[0, 0] = image[20, 31] = image[-1, 9] = np.nan
    octaves, expected = list(dwt.decompose(field_of(image), name)), interior(image, name)
    assert [octave.side for octave in octaves] == [2 << k for k in range(len(expected))]
    for octave, details in zip(octaves, expected, strict=True):
        assert_allclose(octave.details, details, atol=1e-12)


@pytest.mark.parametrize("name", FILTERS)
def test_a_masked_pixel_never_reaches_a_kept_coefficient(name):
    image = np.random.default_rng(5).standard_normal((150, 131)).astype(np.float32)
    mask = np.zeros(image.shape, bool)
    mask[40:43, 17] = mask[149, 130] = True
    quiet, loud = (dwt.decompose(Field(np.where(mask, fill, image), mask), name) for fill in (0, 1e9))
    for first, second in zip(quiet, loud, strict=True):
        assert_array_equal(first.details, second.details)


def test_no_border_shows_in_the_db3_coefficients_of_a_parabola():
    y, x = np.mgrid[:101, :140] / 100
    octaves = list(dwt.decompose(Field(3 * x * x - y * y + x * y + 2 * y), "db3"))
    assert len(octaves) >= 3
    for octave in octaves:
        assert_allclose(octave.details, 0, atol=1e-10)
