from types import SimpleNamespace

import numpy as np
import pytest

import plain
from scaleinv import features
from scaleinv.compute.study import Study
from scaleinv.estimators.code.cascade import cascade
from scaleinv.estimators.code.information import finest_excess, finest_pairs
from scaleinv.export.results import results
from scaleinv.features.claims.analysis import DEPENDS, FAILS, HOLDS, UNDECIDABLE, UNDECIDED, overall
from scaleinv.features.claims.equal_bins import equal_bin_excess
from scaleinv.features.claims.positive import exact_cascade
from scaleinv.maths.arrays import haar_edge
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.maths.wavelets.family import Family, Mother
from scaleinv.model.opening import synthetic_entries
from scaleinv.model.settings import Settings

HAAR = Settings(wavelet="haar")


@pytest.fixture(scope="module")
def surfaces():
    return Study(synthetic_entries(Recipe("multifractal", 256), 12), HAAR)


@pytest.fixture(scope="module")
def board(surfaces):
    return results(surfaces, ["claims"])["claims"]


def every_reading(board):
    return board | {key: row for claim in board.values() for key, row in claim["other_readings"].items()}


def test_every_control_obeys_its_claim_but_for_two_tests_that_cannot_decide(board):
    rows = every_reading(board)
    unpassed = {key for key, row in rows.items() if row["positive_control"]["verdict"] != "holds"}
    assert unpassed == {"psi_spectrum", "independent_equal_bins"}
    assert rows["independent_equal_bins"]["verdict"] == "undecidable"
    assert board["independent"]["overall"] == "fails"


def test_the_controls_have_their_theoretical_values(board):
    found = {key: row["positive_control"]["value"] for key, row in every_reading(board).items()}
    assert [found[key] for key in ("eta_mean", "eta_gradient", "eta_unit_energy")] == pytest.approx([0.5] * 3, abs=0.01)
    assert found["psi_normal"] == pytest.approx(-1, abs=0.04)
    assert found["psi_spectrum"] == pytest.approx(-2, abs=0.15)
    # Eq. 11 adds copies of half the size and half the height to a horizon.
    assert found["edge"] == pytest.approx(1.25**-0.5, abs=0.01)
    # Each uniform step multiplies the kurtosis by 9/5, and the middle level is four steps down.
    assert found["sparse"] == pytest.approx(1.8**4, rel=0.15)


def test_a_multifractal_surface_is_a_cascade_only_in_distribution(board):
    divisible = board["divisible"]
    assert divisible["verdict"] == "fails"
    assert divisible["other_readings"]["divisible_moments"]["value"] == pytest.approx(1, abs=0.05)


def test_a_cascade_is_exact_on_a_wavelet_that_is_not_orthogonal():
    rng = np.random.default_rng(0)
    family = Family(Mother(haar_edge(128) + np.linspace(1, -1, 128)[:, None] ** 3), 2, True)
    image = exact_cascade(128, family, 0.5, rng)
    child, parent = (
        (image.reshape(128 // side, side, -1, side) * family.patterns()[side][0][:, None]).mean(axis=(1, 3))
        for side in (4, 8)
    )
    eta = child / np.kron(parent, np.ones((2, 2)))
    assert np.quantile(eta, [0.01, 0.25, 0.75, 0.99]) == pytest.approx([-0.98, -0.5, 0.5, 0.98], abs=0.07)


def test_a_cascade_on_another_wavelet_fails_the_claims_about_single_ratios():
    study = Study(synthetic_entries(Recipe("log-normal", 128, basis="db3"), 8), HAAR)
    assert finest_excess(study).low > 0.1
    assert cascade(study).divisibility_distance().low > 0.05


def test_equal_bins_agree_with_a_plain_histogram(surfaces):
    child, parent, _ = finest_pairs(surfaces)

    def bits(first, second):
        joint = np.histogram2d(first, second, 2048)[0] / len(first)
        apart = np.outer(joint.sum(axis=1), joint.sum(axis=0))
        return np.sum(joint[joint > 0] * np.log2(joint[joint > 0] / apart[joint > 0]))

    expected = bits(child / parent, parent) - bits(child / parent, np.random.default_rng(0).permutation(parent))
    assert equal_bin_excess(surfaces).value == pytest.approx(expected, rel=0.02)


def test_each_verdict_has_the_colour_that_the_key_gives_its_mark(surfaces):
    table = features.panel("claims").figure(surfaces).panes[0]
    assert [table.key[table.fills[place, 1]][0] for place in range(len(table.rows))] == [r[1][0] for r in table.rows]
    assert len(set(table.fills.values())) == len(table.key) == 4


def test_ideal_edges_are_not_said_to_fail_a_test_that_no_edge_passes(tmp_path):
    rng, y = np.random.default_rng(1), np.indices((64, 64))[0]
    study = Study(plain.entries(tmp_path, [(y < 32) + 0.001 * rng.random((64, 64)) for _ in range(12)]))
    spectrum = results(study, ["claims"])["claims"]["psi_spectrum"]
    assert (spectrum["verdict"], spectrum["overall"]) == ("undecidable", "holds")
    assert "lighting" in features.panel("wavelet").figure(study).answer


@pytest.mark.parametrize(
    ("verdicts", "whole"),
    [((HOLDS, FAILS), DEPENDS), ((FAILS, UNDECIDED), UNDECIDED), ((FAILS, UNDECIDABLE), FAILS)],
)
def test_a_claim_depends_on_the_reading_only_if_one_holds(verdicts, whole):
    assert overall([SimpleNamespace(verdict=one) for one in verdicts]) == whole
