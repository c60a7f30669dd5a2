import json
from functools import reduce

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import plain
from scaleinv import Analysis, ScaleinvError
from scaleinv.cli import main
from scaleinv.maths.exponents.mass import box_sums


def product(motif, depth):
    return reduce(np.kron, [np.array(motif)] * depth)


GASKET, CARPET = product([[1, 1], [1, 0]], 9), product([[1, 1, 1], [1, 0, 1], [1, 1, 1]], 5)
DISC = np.hypot(*(np.indices((300, 300)) - 150)) < 140


def d0(image, **settings):
    return Analysis(image, **settings).mass_dimensions().dimension(0).value


@pytest.mark.parametrize(
    ("image", "truth"),
    [
        (GASKET, np.log2(3)),
        (ndimage.rotate(GASKET, 25, order=0), np.log2(3)),
        (CARPET, np.log(8) / np.log(3)),
        (np.eye(400), 1),
        (np.pad(np.ones((1, 300)), 9), 1),
        (DISC, 2),
    ],
)
def test_known_sets_have_their_dimension_wherever_they_sit_and_in_either_colour(image, truth):
    moved = np.pad(image, [(13, 50), (71, 22)]).astype(np.uint8)
    assert [d0(image), d0(moved), d0(moved.T[::-1]), d0(255 - 255 * moved)] == pytest.approx([truth] * 4, abs=0.03)


def test_counts_and_lacunarity_equal_a_loop_over_every_position():
    image = np.pad(np.random.default_rng(1).random((70, 50)) < 0.1, 30)
    boxes, found = box_sums(image, None, "white"), Analysis(image).mass_dimensions()
    for place, side in enumerate(range(1, 7)):
        masses = np.lib.stride_tricks.sliding_window_view(image, (side, side)).sum(axis=(2, 3))
        assert boxes.sums[:, place, 0, 0].sum() == pytest.approx(np.count_nonzero(masses) / side**2)
        assert found.lacunarity.value[place] == pytest.approx(np.sum(masses**2) * image.size / masses.sum() ** 2)


@pytest.mark.parametrize("weights", [(0.4, 0.3, 0.2, 0.1), (0.36, 0.24, 0.24, 0.16)])
def test_a_binomial_cascade_has_its_dimensions_and_spectrum(weights):
    found, p = Analysis(product(np.reshape(weights, (2, 2)), 9)).mass_dimensions(), np.array(weights)
    for place in np.flatnonzero(found.orders >= 0):
        q = found.orders[place]
        shares = p**q / np.sum(p**q)
        alpha, f = -shares @ np.log2(p), -shares @ np.log2(shares)
        assert found.dimensions.value[place] == pytest.approx(f if q == 1 else (q * alpha - f) / (q - 1), abs=0.05)
        assert found.alpha.value[place] == pytest.approx(alpha, abs=0.06)
    assert found.kind == "density" and found.orders[0] == -2


def test_an_even_density_has_two_dimensions_in_any_outline():
    image = np.where(DISC, 5 + np.random.default_rng(1).random(DISC.shape), np.nan)
    assert Analysis(image).mass_dimensions().dimensions.value == pytest.approx(np.full(8, 2), abs=0.02)


def test_a_drawing_gets_boxes_and_no_h_from_the_commands(tmp_path, capsys):
    assert d0(ndimage.uniform_filter(255 * np.pad(DISC, 9).astype(np.uint8), 2)) == pytest.approx(2, abs=0.03)
    Image.fromarray(255 * np.pad(GASKET, 20).astype(np.uint8)).save(tmp_path / "gasket.png")
    assert main(["analyze", str(tmp_path / "gasket.png"), "--out", str(tmp_path / "out")]) == 0
    found = json.loads((tmp_path / "out" / "results.json").read_text())
    assert "two-valued" in found["unavailable"]["hurst"] and found["per_image"][0]["hurst"] is None
    assert found["per_image"][0]["d0"] == found["mass_dimensions"]["value"][0] == pytest.approx(np.log2(3), abs=0.03)
    assert "D0 = 1." in capsys.readouterr().out


def test_a_threshold_makes_a_set_of_a_grey_image():
    image = np.where(np.pad(GASKET, 20), 3.0, 0) + np.random.default_rng(1).random((552, 552)) - 2
    with pytest.raises(ScaleinvError, match="set a threshold"):
        d0(image)
    share = 1 - GASKET.sum() / image.size
    assert d0(image, threshold=share + 0.002) == pytest.approx(np.log2(3), abs=0.06)
    assert d0(image, threshold=share, foreground="black") == pytest.approx(2, abs=0.02)


def test_groups_of_sets_are_compared():
    rng = np.random.default_rng(1)

    def coasts(hurst):
        lands = (plain.contrast(plain.brownian((200, 200), hurst, rng)) > 0 for _ in range(6))
        return [land ^ ndimage.binary_erosion(land, border_value=1) for land in lands]

    analysis = Analysis({"rough": coasts(0.3), "smooth": coasts(0.8)})
    test = analysis.results("groups")["groups"]["tests"]["d0"]
    assert test["probability"] < 0.05 and test["difference"]["high"] < -0.1
    assert "D₀ is higher in rough" in analysis.figure("group_tests").answer
