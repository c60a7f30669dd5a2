import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

import scaleinv
from scaleinv import ScaleinvError
from scaleinv.cli import main
from scaleinv.features.stimuli.stimulus import FROM_A_PHOTOGRAPH, KINDS

CAMERA = data.camera()[100:356, 100:420]


def made(folder, kind, count=1, **asked):
    rows = scaleinv.generate(kind, folder, count, **asked)
    return [np.asarray(Image.open(folder / row["file"]), float) for row in rows], rows


def power(image):
    window = np.outer(*map(np.hanning, image.shape))
    down, across = np.meshgrid(*map(np.fft.fftfreq, image.shape), indexing="ij")
    return np.abs(np.fft.fft2((image - image.mean()) * window)) ** 2, down, across


def ring_logs(image):
    spectrum, down, across = power(image)
    edges, f = np.geomspace(0.04, 0.45, 9), np.hypot(down, across)
    return np.log(edges[1:]), np.log(np.histogram(f, edges, weights=spectrum)[0] / np.histogram(f, edges)[0])


def exponent(image):
    return -np.polyfit(*ring_logs(image), 1)[0]


@pytest.mark.parametrize(("place", "kind"), list(enumerate(kind for kind in KINDS if kind != "equated")))
def test_a_file_gives_the_light_that_was_asked_for(tmp_path, place, kind):
    bits, gamma, mean, rms = (16, 8)[place % 2], (1, 2.2, 1)[place % 3], (0.5, 0.2)[place // 2 % 2], 0.25
    source = {"photograph": CAMERA} if kind in FROM_A_PHOTOGRAPH else {"side": 128}
    [levels], [row] = made(tmp_path, kind, mean=mean, rms=rms, bits=bits, display_gamma=gamma, **source)
    light = (levels / (2**bits - 1)) ** gamma
    assert (light.mean(), light.std() / light.mean()) == pytest.approx((mean, rms), rel=0.01)
    assert row["measured_rms"] == pytest.approx(light.std() / light.mean())


def test_contrast_holds_after_heavy_clipping_which_is_counted(tmp_path):
    [levels], [row] = made(tmp_path, "brownian", side=128, rms=0.7, hurst=0)
    assert levels.std() / levels.mean() == pytest.approx(0.7, rel=0.01)
    assert row["clipped_share"] == pytest.approx(np.isin(levels, (0, 65535)).mean(), abs=0.001)
    assert row["clipped_share"] > 0.1 and "Clipping" in row["cautions"]


@pytest.mark.parametrize("asked", [0, 2, 4])
@pytest.mark.parametrize(("kind", "more"), [("brownian", {}), ("sloped", {"photograph": data.grass()})])
def test_the_spectrum_has_the_exponent_that_was_asked_for(tmp_path, kind, more, asked):
    [levels], _ = made(tmp_path, kind, exponent=asked, rms=0.1, **more)
    assert exponent(levels) == pytest.approx(asked, abs=0.1)


def test_a_multifractal_has_its_h_and_c2_and_no_grid(tmp_path):
    images, rows = made(tmp_path, "multifractal", 12, hurst=0.4, c2=-0.06, rms=0.12, side=512)
    assert np.mean([exponent(one) for one in images]) == pytest.approx(2.8, abs=0.05)
    assert np.mean([row["measured_hurst"] for row in rows]) == pytest.approx(0.4, abs=0.02)
    assert np.mean([row["measured_c2"] for row in rows]) == pytest.approx(-0.06, abs=0.01)
    steps = np.abs(np.diff(images, axis=2)).mean(axis=(0, 1))
    assert steps[15::16].mean() == pytest.approx(steps.mean(), rel=0.02)
    # The logarithm of a log-normal flux's local size has a covariance of c2·ln(distance).
    logs = np.log(np.diff(images, 2, axis=2)[:, :, :504].reshape(12, 128, 4, 126, 4).std(axis=(2, 4)))
    variogram = [np.mean((logs[:, lag:] - logs[:, :-lag]) ** 2) / 2 for lag in (4, 16)]
    assert np.diff(variogram)[0] / np.log(4) == pytest.approx(0.06, abs=0.015)


@pytest.mark.parametrize("kind", ["brownian", "dead-leaves"])
@pytest.mark.parametrize("angle", [30, 120])
def test_features_lie_along_the_angle(tmp_path, kind, angle):
    [levels], _ = made(tmp_path, kind, side=256, stretch=3, angle=angle)
    spectrum, down, across = power(levels)
    ring = abs(np.hypot(down, across) - 0.1) < 0.05
    steepest = np.degrees(np.angle(np.sum((spectrum * (across - 1j * down) ** 2)[ring]))) / 2
    assert (steepest + 90) % 180 == pytest.approx(angle, abs=5)


def test_dead_leaves_have_edges_and_the_spectrum_of_scenes(tmp_path):
    [levels], [row] = made(tmp_path, "dead-leaves", radius=2)
    assert np.mean(np.diff(levels) == 0) > 0.5 and abs(row["measured_hurst"]) < 0.3


def test_random_phase_fades_the_photograph_as_theory_says(tmp_path):
    grass, shares = data.grass(), [0, 0.5, 1]
    images, _ = made(tmp_path, "phase-mixed", photograph=grass, share=shares, rms=0.1)
    assert [np.corrcoef(one.ravel(), grass.ravel())[0, 1] for one in images] == pytest.approx(np.sinc(shares), abs=0.04)


def test_a_surrogate_keeps_spectrum_and_histogram(tmp_path):
    gravel = data.gravel()[:256, :320].astype(float)
    [levels], _ = made(tmp_path, "surrogate", photograph=gravel, rms=0.1)
    ours, theirs = ((one - one.mean()) / one.std() for one in (levels, gravel))
    assert np.sort(ours, None) == pytest.approx(np.sort(theirs, None), abs=0.001)
    assert ring_logs(ours)[1] == pytest.approx(ring_logs(theirs)[1], abs=0.25)
    assert abs(np.mean(ours * theirs)) < 0.1


def test_the_command_makes_every_combination_and_the_folder_opens_as_a_set(tmp_path):
    words = f"generate multifractal --out {tmp_path} --count 2 --side 100 --hurst -0.5,0.5 --c2 -0.02 --seed 5"
    assert main(words.split()) == 0
    rows = list(csv.DictReader((tmp_path / "stimuli.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["hurst"], row["seed"]) for row in rows] == [(h, seed) for h in ("-0.5", "0.5") for seed in "56"]
    table = {Path(row["path"]).name: row for row in scaleinv.Analysis(tmp_path, as_recorded=True).table()}
    assert len(table) == 4
    assert [float(row["measured_hurst"]) for row in rows] == pytest.approx([table[r["file"]]["hurst"] for r in rows])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main([*words.split(), "--rms", "0.1"]) == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_textures_match_a_set(tmp_path):
    like = scaleinv.Analysis(scaleinv.synthetic("multifractal", 8, hurst=0.3, c2=-0.05, side=256))
    [row] = scaleinv.generate("multifractal", tmp_path, match=like, side=64)
    assert (row["hurst"], row["c2"]) == pytest.approx((0.3, -0.05), abs=0.025)


@pytest.mark.parametrize(
    ("kind", "asked", "words"),
    [
        ("brownian", {"rms": [0.2, 1.2]}, "cannot be reached"),
        ("gasket", {"rms": [0.2, 0.9], "side": 256}, "cannot be reached"),
        ("brownian", {"c2": -0.1}, "takes no c2"),
        ("brownian", {"hurst": 0.5, "exponent": 2}, "not both"),
        ("brownian", {"hurst": float("nan")}, "from -1 to 1"),
        ("brownian", {"count": 20_000}, "10,000 files"),
        ("sloped", {}, "needs a photograph"),
        ("sloped", {"photograph": np.full((64, 64), 1.0)}, "constant"),
    ],
)
def test_a_batch_that_cannot_be_made_leaves_nothing(tmp_path, kind, asked, words):
    with pytest.raises(ScaleinvError, match=words):
        scaleinv.generate(kind, tmp_path / "new" / "batch", **asked)
    assert not list(tmp_path.iterdir())
