import json
from contextlib import suppress

import numpy as np
import pytest
from scipy import stats

import plain
from scaleinv import features
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.export.results import result_keys, results
from scaleinv.features.claims.analysis import (
    FAILS,
    HOLDS,
    LESS_ON_NOISE,
    LIGHTING,
    NO_PSI,
    NOT_LIGHTING,
    ON_NOISE,
    UNDECIDED,
    claims,
    findings,
    unlit_share,
)
from scaleinv.features.claims.catalogue import CLAIMS
from scaleinv.features.claims.controls import scrambled
from scaleinv.figures.description import Figure
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.maths.images.surrogates import scramble, scramble_keeping_histogram
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.model.opening import synthetic_entries
from scaleinv.model.options import options_of
from scaleinv.model.settings import Settings


def assert_verdicts(sources, holds, fails, undecided="", **settings):
    """The scoreboard is filled only as far as the named claims."""
    named = {HOLDS: holds, FAILS: fails, UNDECIDED: undecided}
    expected = {key: verdict for verdict, keys in named.items() for key in keys.split()}
    for rows in findings(Study(sources, Settings(**settings))):
        found = {row.claim.key: row.verdict for row in rows if row.claim.key in expected}
        if len(found) == len(expected):
            break
    assert found == expected


def finding(key, sources, **settings):
    return next(row for row in claims(Study(sources, Settings(**settings))) if row.claim.key == key)


def test_a_true_cascade_passes_the_claims_about_eta():
    # ⟨|η|⟩ = 2^−(c1 + c2/2) = 0.54
    sources = synthetic_entries(Recipe("log-normal", 256, c1=1.0, c2=-0.2), 32)
    assert_verdicts(sources, "independent eta_mean eta_alike divisible short_range sparse", "", wavelet="haar")


def test_a_cascade_in_the_analysing_wavelet_is_multifractal():
    assert_verdicts(synthetic_entries(Recipe("log-normal", 128, c2=-0.15, basis="db3"), 24), "multifractal", "")


def test_a_brownian_surface_is_a_single_fractal():
    assert_verdicts(synthetic_entries(Recipe("brownian", 512), 24), "spectrum", "multifractal", wavelet="haar")


def test_a_brownian_surface_is_no_cascade():
    sources = synthetic_entries(Recipe("brownian", 256), 8)
    assert_verdicts(sources, "two_best", "sparse independent eta_mean divisible", wavelet="haar")


@pytest.mark.parametrize(("hurst", "verdict"), [(0.1, HOLDS), (0.5, HOLDS), (0.7, UNDECIDED), (0.9, UNDECIDED)])
def test_a_brownian_surface_never_has_exponents_that_depend_on_the_wavelet(hurst, verdict):
    assert finding("any_wavelet", synthetic_entries(Recipe("brownian", 256, hurst=hurst), 16)).verdict == verdict


@pytest.mark.parametrize("settings", [{}, {"align": True}, {"wavelet": "learnt"}])
def test_claims_that_use_an_undetermined_wavelet_are_undecided(settings):
    rows = claims(Study(synthetic_entries(Recipe("noise", 64), 16), Settings(**settings)))
    using = [row for row in rows if row.claim.about_psi or (row.claim.uses_blocks and settings)]
    assert {(row.verdict, row.remark) for row in using} == {(UNDECIDED, NO_PSI)}
    assert not any(row.remark == NO_PSI for row in rows if row not in using)


@pytest.mark.parametrize("noise", [0.01, 1, 10])
@pytest.mark.parametrize("light", ["down", "across", "curved"])
def test_lighting_alone_is_not_an_edge(tmp_path, noise, light):
    rng, (y, x) = np.random.default_rng(1), np.indices((64, 64), float)
    ramp = {"down": -y, "across": x, "curved": 100 * np.exp(-y / 64)}[light]
    images = [ramp + noise * rng.standard_normal((64, 64)) for _ in range(12)]
    row = finding("edge", plain.entries(tmp_path, images))
    assert row.ours.value > 0.7
    assert (row.verdict, row.remark) == (FAILS, LIGHTING)


@pytest.mark.parametrize("tilt", [0, 1])
def test_horizons_are_an_edge_whatever_the_lighting(tmp_path, tilt):
    rng, y = np.random.default_rng(1), np.indices((64, 64))[0]
    images = [(y < rng.integers(24, 41)) - tilt * y / 64 + 0.05 * rng.standard_normal((64, 64)) for _ in range(16)]
    entries = plain.entries(tmp_path, images)
    row = finding("edge", entries)
    assert (row.verdict, row.remark) == (HOLDS, NOT_LIGHTING)
    # The halves differ by 7/8 for these steps, which Eq. 11 leaves alone, and by 1/2 for the ramp.
    assert unlit_share(Study(entries)).value == pytest.approx(0.875 / (0.875 + tilt / 2), abs=0.05)


def test_a_skewed_histogram_alone_is_sparse_and_the_verdict_says_so(tmp_path):
    rng = np.random.default_rng(4)
    surfaces = [plain.brownian((128, 128), 0.3, rng) for _ in range(8)]
    study = Study(plain.entries(tmp_path, [np.exp(one / one.std()) for one in surfaces]), Settings(wavelet="haar"))
    sparse = results(study, ["claims"])["claims"]["sparse"]
    assert (sparse["verdict"], sparse["remark"], sparse["also_on_noise"]) == (HOLDS, ON_NOISE, True)
    figure = features.panel("claims").figure(study)
    assert {row[0]: row[1] for row in figure.panes[0].rows}["The code is sparse"] == "✓ holds, also on noise"
    assert "on noise too" in figure.answer


def test_a_cascade_is_sparse_and_multifractal_beyond_its_histogram():
    sources = synthetic_entries(Recipe("log-normal", 256, c1=0.6, c2=-0.2), 16)
    row = finding("sparse", sources, wavelet="haar")
    assert (row.verdict, row.remark) == (HOLDS, "")
    assert finding("multifractal", sources, wavelet="haar").remark in ("", LESS_ON_NOISE)


@pytest.mark.parametrize("masked", [False, True])
def test_the_histogram_control_keeps_the_values_and_moves_them(masked):
    image = np.exp(plain.brownian((48, 60), 0.5, np.random.default_rng(5)) / 50)
    image[5:20, 5:20] += np.nan if masked else 0
    field = take_contrast(image)
    copy, used = scramble_keeping_histogram(field), ~np.isnan(image)
    assert np.array_equal(np.sort(copy.values[used]), np.sort(field.values[used]))
    assert stats.spearmanr(copy.values[used], scramble(field).values[used])[0] > 0.9999


def test_a_grating_has_no_power_law(tmp_path):
    rng = np.random.default_rng(2)
    images = [np.sin(np.arange(64.0)) + 0.1 * rng.standard_normal((64, 64)) for _ in range(4)]
    assert_verdicts(plain.entries(tmp_path, images), "", "spectrum")


def test_two_images_decide_nothing():
    rows = claims(Study(synthetic_entries(Recipe("brownian", 64), 2)))
    assert [row.verdict for row in rows] == [UNDECIDED] * len(CLAIMS)
    assert all(row.control is not None for row in rows)


def awkward_images(name):
    rng = np.random.default_rng(3)
    shape = (16, 16) if "tiny" in name else (70, 90)
    images = [plain.brownian(shape, 0.5, rng) for _ in range(1 if "single" in name else 4)]
    y, x = np.indices(shape)
    for index, image in enumerate(images):
        if "holes" in name:
            image[3:6, 5 + index : 9] = np.nan
        if "speckled" in name:
            image[rng.random(shape) < 0.2] = np.nan
        if "flat" in name:
            images[index] = np.uint8(200) * (np.hypot(y - 8, x - 8 - index) < 5)
        if "step" in name:
            images[index] = np.uint8(255) * (y < shape[0] // 2)
        if "checks" in name:
            images[index] = np.uint8(255) * ((x + y) % 2 == 0)
        if "dot" in name:
            images[index] = np.uint8(255) * (x + y == 0)
    return images


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("single", {"orientations": 1}),
        ("tiny", {"orientations": 8}),
        ("tiny single", {}),
        ("tiny flat", {"wavelet": "haar"}),
        ("tiny holes", {"wavelet": "haar"}),
        ("tiny step", {}),
        ("holes", {"size": 16}),
        ("holes", {"size": 32, "window": "centre", "whiten": True}),
        ("speckled", {"wavelet": "haar", "size": 16}),
        ("flat", {}),
        ("flat", {"wavelet": "haar", "contrast": "log"}),
        ("step", {}),
        ("checks", {"wavelet": "haar"}),
        ("dot", {"wavelet": "haar"}),
    ],
)
def test_awkward_images_give_a_result_or_a_refusal(tmp_path, name, settings):
    study = Study(plain.entries(tmp_path, awkward_images(name)), Settings(**settings))
    corner = {"level": 0, "orientation": 7, "place": (1, 1), "scale": 2, "share": 0.01, "code": "log"}
    for only in (None, *([key] for key in result_keys())):
        with suppress(ScaleinvError):
            json.dumps(results(study, only), allow_nan=False)
    for panel in features.panels().values():
        extremes = ({}, corner, {"code": "divisive", "share": 1, "scale": 512})
        known = options_of(panel.controls)
        for controls in {panel.controls(**{k: v for k, v in one.items() if k in known}) for one in extremes}:
            with suppress(ScaleinvError):
                assert isinstance(panel.figure(study, controls), Figure)


def test_ordinary_images_give_every_result_and_view():
    study = Study(synthetic_entries(Recipe("log-normal", 512), 2), Settings(size=128))
    assert list(results(study)["unavailable"]) == ["mass_dimensions"]
    assert all(
        features.panel(key).figure(study).panes
        for key in features.panels().keys() - {"series", "mass", "surface", "colour"}
    )
    assert all(features.panel(key).figure(study).answer for key in ("cascade", "dependence", "information", "codec"))
    assert {claim.panel for claim in CLAIMS} <= set(features.panels())


def test_scrambled_copies_of_large_images_are_of_their_middle(tmp_path):
    images = np.random.default_rng(6).random((2, 530, 600))
    images[1, 200:300, 200:300] = np.nan
    copies = scrambled(Study(plain.entries(tmp_path, images), Settings(wavelet="haar")))
    assert [copies.preparation.field(sample).values.shape for sample in copies.samples] == [(512, 512), (530, 600)]
