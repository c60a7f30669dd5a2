import json
import subprocess
import sys
from pathlib import Path

import imageio.v3 as imageio
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

import plain
from scaleinv.cli import main


@pytest.fixture
def images(tmp_path, monkeypatch):
    """Three surfaces, saved in set/ under the working folder."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(1)
    arrays = [plain.brownian((64, 72), 0.5, rng) for _ in range(3)]
    plain.save(Path("set"), arrays)
    return arrays


def run(line):
    try:
        return main(line.split())
    except SystemExit as stop:
        return stop.code


def results():
    text = Path("out/results.json").read_text()
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not strict JSON"))


def every_file():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_analyze_writes_the_exponents_and_the_learnt_wavelet(images):
    assert run("analyze set --out out --wavelet haar --levels 1:4 --only tau") == 0
    content, contrasts = results(), [plain.contrast(image) for image in images]
    assert content["format"] == 1
    assert content["settings"]["size"] == 64
    assert "wavelet" not in content
    assert content["tau"]["p"][:7] == list(plain.ORDERS)
    tau = plain.tau(contrasts, plain.detectors(plain.haar(64), 2), [1, 2, 3, 4])
    assert_allclose(content["tau"]["value"][:7], tau, atol=1e-4)
    psi = plain.wavelet(np.mean([plain.mean_window(c, 64) for c in contrasts], axis=0))
    assert_allclose(np.load("out/wavelet.npy"), psi, atol=1e-4)


def test_unusable_files_are_named_and_change_no_number(images, capsys):
    assert run("analyze set --out out --only tau") == 0
    clean = results()["tau"]["value"]
    Path("set/broken.png").write_bytes(b"not a picture")
    np.save("set/flat.npy", np.ones((64, 64)))
    np.save("set/small.npy", images[0][:20, :20])
    assert run("analyze set --out out --only tau") == 0

    lines, content = capsys.readouterr().err.splitlines(), results()
    skipped = {Path(i["path"]).name: i["reason"] for i in content["images"] if i["status"] == "skipped"}
    assert sorted(skipped) == ["broken.png", "flat.npy", "small.npy"]
    for name, reason in skipped.items():
        assert reason
        assert sum(name in line and reason in line for line in lines) == 1
    assert [image["status"] for image in content["images"]].count("ok") == 3
    assert content["tau"]["value"] == clean


def test_masked_images_give_strict_json_and_no_stale_wavelet(images):
    assert run("analyze set --out out --only tau") == 0
    for image in images:
        image[:6, 30:36] = np.nan
    plain.save(Path("set"), images)
    assert run("analyze set --out out --only tau") == 0
    assert np.isfinite(results()["tau"]["value"]).all()
    assert not Path("out/wavelet.npy").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("analyze set", "--out"),
        ("analyze absent --out out", "absent"),
        ("analyze set --out set/image000.npy", "folder"),
        ("analyze set --out out --size 100", "power of two"),
        ("analyze set --out out --size 128 --only wavelet", "smaller than"),
        ("analyze set --out out --levels 3:4", "too few scales"),
        ("analyze set --out out --levels 3:9 --only tau", "out of range"),
        ("analyze set --out out --levels three", "A:B"),
        ("analyze set --out out --orientations 9", "1 to 8"),
        ("analyze set --out out --contrast log", "negative"),
        ("analyze set --out out --wavelet nonesuch --only tau", "nonesuch"),
        ("analyze set --out out --wavelet absent.npy --only tau", "absent.npy"),
        ("analyze set --out out --only nonesuch", "nonesuch"),
        ("reconstruct absent.png --out out.npy", "absent.png"),
        ("reconstruct set/image000.npy --out out.jpg", ".npy, .png or .tif"),
        ("reconstruct set/image000.npy --out out.png", "units"),
        ("reconstruct set/image000.npy --out out.npy --level 6", "0 to 5"),
        ("reconstruct set/image000.npy --out out.npy --wavelet set/image001.npy", "square"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(images, capsys, line, words):
    before = every_file()
    assert run(line) != 0
    (message,) = capsys.readouterr().err.splitlines()
    assert words in message
    assert every_file() == before


@pytest.mark.parametrize(
    "line",
    [
        "reconstruct set/image000.npy --out set/image000.npy",
        "reconstruct set/image000.npy --out set/../set/image000.npy",
        "reconstruct set/image000.npy --out link.npy",
        "reconstruct set/image000.npy --wavelet wavelet.npy --out wavelet.npy",
        "analyze set --wavelet wavelet.npy --out . --only tau",
        "analyze wavelet.npy set --out . --only tau",
    ],
)
def test_an_input_is_never_overwritten(images, capsys, line):
    np.save("wavelet.npy", plain.haar(64))
    Path("link.npy").symlink_to("set/image000.npy")
    before = every_file()
    assert run(line) != 0
    assert "one of the inputs" in capsys.readouterr().err
    assert every_file() == before


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize(("suffix", "read"), [("npy", np.load), ("png", imageio.imread), ("tif", tifffile.imread)])
def test_a_reconstruction_has_the_shape_and_units_of_the_image(tmp_path, monkeypatch, dtype, suffix, read):
    monkeypatch.chdir(tmp_path)
    image = np.random.default_rng(2).integers(20, np.iinfo(dtype).max // 2, (37, 51), dtype)
    imageio.imwrite("in.png", image)
    assert run(f"reconstruct in.png --out out.{suffix} --corner") == 0
    assert_allclose(read(f"out.{suffix}"), image, atol=1e-6)


def test_reconstruct_defaults_to_least_squares_with_two_haar_edges(images):
    window = images[0][:16, :16]
    np.save("in.npy", window)
    assert run("reconstruct in.npy --out out.npy") == 0
    expected = plain.rebuild_by_least_squares(window, plain.detectors(plain.haar(16), 2), 3)
    assert_allclose(np.load("out.npy"), expected, atol=1e-9)


def test_overshoot_in_a_png_is_clipped_and_does_not_wrap(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image = np.random.default_rng(3).choice(np.uint8([0, 255]), (16, 16))
    imageio.imwrite("in.png", image)
    assert run("reconstruct in.png --out out.png --method projection --orientations 3") == 0
    expected = plain.rebuild_by_projection(image, plain.detectors(plain.haar(16), 3), 3)
    assert expected.min() < -1 and expected.max() > 256
    assert_allclose(imageio.imread("out.png"), np.clip(expected, 0, 255), atol=0.501)
    assert_array_equal(imageio.imread("in.png"), image)


def test_the_commands_import_no_qt(images):
    script = """
import sys
from scaleinv.cli import main
assert main("analyze set --out out --only wavelet,tau".split()) == 0
assert main("reconstruct set/image000.npy --out out.tif".split()) == 0
loaded = {name.split(".")[0] for name in sys.modules}
assert not loaded & {"PySide6", "shiboken6", "pyqtgraph", "superqt", "qtpy"}
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (0, "")
