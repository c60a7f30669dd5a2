import json
from contextlib import suppress

import numpy as np
import pytest

import plain
from scaleinv import features
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.export.results import result_keys, results
from scaleinv.features.claims.analysis import CLAIMS, FAILS, HOLDS, UNDECIDED, claims, findings
from scaleinv.figures.description import Figure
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


def test_white_noise_has_no_edge_even_when_aligned():
    sources = synthetic_entries(Recipe("noise", 64), 16)
    for align in (False, True):
        assert_verdicts(sources, "", "edge", "orthogonal psi_spectrum", align=align)


def test_ramps_give_an_orthogonal_edge(tmp_path):
    rng = np.random.default_rng(1)
    images = [-np.arange(64.0)[:, None] + rng.standard_normal((64, 64)) for _ in range(12)]
    assert_verdicts(plain.entries(tmp_path, images), "edge orthogonal", "")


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
    assert results(study)["unavailable"] == {}
    assert all(features.panel(key).figure(study).panes for key in features.panels())
    assert {claim.panel for claim in CLAIMS} <= set(features.panels())
