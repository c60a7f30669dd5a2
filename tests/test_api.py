import shlex
import subprocess
import sys
from dataclasses import replace
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

import plain
import scaleinv
from scaleinv import Analysis, ScaleinvError, features
from scaleinv.cli import main
from scaleinv.compute.study import Study
from scaleinv.export.snippets import as_command, as_python
from scaleinv.export.tables import figure_csv
from scaleinv.features.layers.unit import Unit
from scaleinv.features.shared.scaling_plots import Scope
from scaleinv.model.document import Document
from scaleinv.model.opening import entry_of, open_paths
from scaleinv.model.region import Region
from scaleinv.model.sample import Entry, Labels


@pytest.fixture(scope="module")
def stack():
    return np.array([source.luminance() + 5000 for source in scaleinv.synthetic("brownian", 6, side=128)])


@pytest.fixture
def folder(tmp_path, stack):
    for number, image in enumerate(stack):
        path = tmp_path / "it's a set" / "ab"[number // 3] / f"{number}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, image)
    return tmp_path / "it's a set"


def tau(images, **settings):
    return Analysis(images, **settings).results("tau")["tau"]["value"]


def test_every_way_of_giving_images_agrees(stack, folder, tmp_path):
    Analysis(folder, levels=(4, 6)).save(project := tmp_path / "study.scaleinv")
    paths, expected = sorted(folder.rglob("*.npy")), tau(project)
    for images in (stack, list(stack), iter(stack), {"a": stack[:3], "b": paths[3:]}, paths, str(folder)):
        assert tau(images, levels=np.array([4, 6])) == pytest.approx(expected, abs=1e-6)
    assert tau(project, levels=None) == tau(folder) != expected


def test_a_dict_names_the_groups(stack):
    assert list(Analysis({"x": stack[:3], "y": stack[3:]}).results("groups")["groups"]["tau"]) == ["x", "y"]


def test_arrays_are_copied_and_rebuilt_in_their_own_units(stack):
    image = stack[0, :100, :77].copy()
    analysis = Analysis(image, wavelet="haar")
    image[:] = 0
    np.testing.assert_allclose(analysis.reconstruct(corner=True), stack[0, :100, :77], atol=1e-3)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda a: Analysis([]), "no images"),
        (lambda a: Analysis({}), "no images"),
        (lambda a: Analysis(3), "paths or arrays"),
        (lambda a: Analysis(b"photos"), "paths or arrays"),
        (lambda a: Analysis(a[0].tolist()), "paths or arrays"),
        (lambda a: Analysis(a[0, 0]), "1-D|dimension|not an image"),
        (lambda a: Analysis(a.astype(complex)).results("tau"), "complex"),
        (lambda a: Analysis("nowhere").results("tau"), "nowhere"),
        (lambda a: Analysis(["a.scaleinv", "b.png"]), "on its own"),
        (lambda a: Analysis(a, colour=1), "unknown setting 'colour'"),
        (lambda a: Analysis(a, contrast="sqrt"), "one of linear, log"),
        (lambda a: Analysis(a, levels=3), "levels"),
        (lambda a: Analysis(a, levels="3:7"), "levels"),
        (lambda a: Analysis(a, eta="half"), "eta"),
        (lambda a: Analysis(a).results("taus"), "unknown result"),
        (lambda a: Analysis(a).figure("taus"), "unknown panel"),
        (lambda a: Analysis(a).figure("tau", depth=1), "unknown control"),
        (lambda a: Analysis(a).figure("codec", level="fine"), "level"),
        (lambda a: Analysis(a).reconstruct(6), "from 0 to 5"),
        (lambda a: Analysis(a).reconstruct(method="best"), "method"),
        (lambda a: Analysis(a).export("tau", "tau.jpg"), "must end in"),
        (lambda a: Analysis(a).export("tau", "tau.npy"), "no arrays"),
        (lambda a: Analysis(a).export("tau", "tau.pdf", width_mm=3), "from 50 to 400"),
        (lambda a: Analysis(a).export("wavelet", "psi.npy", array="phi"), "it has psi"),
        (lambda a: Analysis(a).save("arrays.scaleinv"), "array"),
        (lambda a: scaleinv.synthetic("clouds"), "brownian"),
        (lambda a: scaleinv.synthetic("brownian", H=0.3), "hurst"),
        (lambda a: scaleinv.read_image("nowhere.png"), "(?i)no such|not exist|not found"),
    ],
)
def test_mistakes_get_one_clear_line(stack, tmp_path, monkeypatch, call, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ScaleinvError, match=words) as caught:
        call(stack)
    assert "\n" not in str(caught.value) and not any(tmp_path.iterdir())


def test_a_notebook_gets_a_picture_and_types_but_no_qt():
    script = """
import sys, scaleinv
assert scaleinv.Analysis(scaleinv.synthetic("noise", side=128)).plot("region")._repr_png_()[1:4] == b"PNG"
assert not {"PySide6", "pyqtgraph", "matplotlib.pyplot"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert files("scaleinv").joinpath("py.typed").is_file()


CHANGES = {
    "folder": lambda d: d,
    "settings": lambda d: d.with_settings(
        contrast="log", levels=(4, 6), estimator="leaders", orders=(-2.0, 4.0), align=True, pixel_size=2.5, unit="µm"
    ),
    "controls": lambda d: replace(d, selected=4).with_controls(Unit(9, 1, (0.2, 0.7))).with_settings(wavelet="haar"),
    "ticks": lambda d: replace(d, unticked=frozenset({0, 4}), selected=3).with_controls(Scope(True)),
    "unticked image": lambda d: replace(d, unticked=frozenset({1}), selected=1),
    "regrouped": lambda d: replace(d, entries=(Entry(d.entries[0].sample, Labels("b")), *d.entries[1:])),
    "region": lambda d: d.with_samples(partial(replace, region=Region.rectangle(0, 0, 128, 100))).with_settings(
        size=64
    ),
    "synthetic": lambda d: Document(tuple(map(entry_of, scaleinv.synthetic("log-normal", 2, side=128, seed=5)))),
}


@pytest.mark.parametrize(
    ("change", "key", "needs_project"),
    [
        ("folder", "groups", False),
        ("settings", "tau", False),
        ("controls", "coefficients", False),
        ("ticks", "groups", False),
        ("ticks", "estimates", False),
        ("unticked image", "reconstruction", True),
        ("regrouped", "groups", True),
        ("region", "tau", True),
        ("synthetic", "tau", True),
    ],
)
def test_copied_text_runs_and_gives_the_same_numbers(folder, tmp_path, monkeypatch, change, key, needs_project):
    monkeypatch.setattr("scaleinv.export.snippets.user_data_path", lambda name: tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    document = CHANGES[change](Document(tuple(open_paths([folder.name]))))
    python, command = as_python(document, key), as_command(document, key)
    assert (tmp_path / "data").exists() == needs_project
    figure = features.panel(key).figure(
        Study.from_document(document), document.controls_of(features.panel(key).controls)
    )
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(elsewhere)
    for run in (lambda: exec(python, {}), lambda: main(shlex.split(command)[1:])):
        run()
        path = elsewhere / f"{key}.csv"
        if key == "reconstruction":
            np.testing.assert_allclose(np.loadtxt(path, delimiter=","), figure.arrays[key], rtol=1e-7)
        else:
            lines, expected = path.read_bytes().splitlines(), figure_csv(figure, "").splitlines()
            assert lines[2:] == expected[2:] and lines[1].startswith(expected[1])
        path.unlink()


@pytest.mark.parametrize(
    ("panel", "controls", "words"),
    [
        ("tau", {"level": 99}, "unknown control 'level'"),
        ("tau", {"image": 0}, "unknown control 'image'"),
        ("reconstruction", {"level": 7}, "level must be from 0 to 6"),
        ("coefficients", {"orientation": 2}, "orientation must be from 0 to 1"),
        ("projection", {"scale": 129}, "scale must be from 2 to 128"),
        ("stability", {"noise": 2}, "noise must be from 0 to 1"),
        ("information", {"code": "morse"}, "code must be one of"),
    ],
)
def test_a_control_that_the_panel_cannot_take_is_refused(panel, controls, words):
    with pytest.raises(ScaleinvError, match=words):
        scaleinv.Analysis(scaleinv.synthetic("brownian", side=128), wavelet="haar").figure(panel, **controls)


@pytest.mark.parametrize("settings", [{}, {"wavelet": "db3"}, {"whiten": True}, {"window": "centre", "size": 32}])
def test_reconstruct_gives_what_the_panel_shows(settings):
    images = [one.luminance() for one in scaleinv.synthetic("brownian", 3, side=128)]
    images[1][:20, :20] = np.nan if "window" not in settings else 0
    analysis = scaleinv.Analysis(images, **{"size": 64, **settings})
    shown = analysis.figure("reconstruction", image=1, level=3).arrays["reconstruction"]
    np.testing.assert_allclose(analysis.reconstruct(1, 3), shown, atol=1e-4 * np.nanstd(shown))


def test_typed_results_agree_with_the_plain_ones():
    analysis = scaleinv.Analysis(scaleinv.synthetic("brownian", 3, side=128))
    found = analysis.results("hurst", "tau", "log_cumulants")
    assert isinstance(analysis.hurst(), scaleinv.Estimate) and analysis.hurst().low == found["hurst"]["low"]
    assert analysis.exponents().tau.value.tolist() == found["tau"]["value"]
    assert analysis.multifractal().cumulants.value[1] == found["log_cumulants"]["c2"]["value"]
    assert all(getattr(scaleinv, name).__doc__ for name in scaleinv.__all__)


def test_a_type_checker_knows_the_settings(tmp_path):
    lines = ['scaleinv.Analysis("x", contrast="log", mask="m.png").hurst().low', 'scaleinv.Analysis("x", contrst=3)']
    (script := tmp_path / "script.py").write_text(
        "\n".join(["import scaleinv", *lines, 'scaleinv.Analysis("x", eta="")'])
    )
    command = [sys.executable, "-m", "mypy", script]
    said = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1]).stdout
    assert [
        line.split("script.py:")[1][0] for line in said.splitlines() if ": error:" in line and "script.py" in line
    ] == ["3", "4"]


@pytest.mark.parametrize("key", ["independence", "manifold", "stability"])
def test_a_broken_file_is_skipped_under_every_key_and_not_counted(tmp_path, key):
    paths = plain.save(tmp_path / "set", [one.luminance() for one in scaleinv.synthetic("brownian", 5, side=128)])
    np.save(paths[3], np.ones((128, 128)))
    analysis = scaleinv.Analysis(paths, wavelet="haar")
    assert [one["status"] for one in analysis.results(key)["images"]] == ["ok"] * 3 + ["skipped", "ok"]
    analysis.export(key, tmp_path / "out.npz" if key != "independence" else tmp_path / "out.csv")
    made_with = (
        np.load(tmp_path / "out.npz")["made_with"] if key != "independence" else (tmp_path / "out.csv").read_text()
    )
    assert '"images": 4' in str(made_with).replace('""', '"')
