"""The manual's examples run, its links lead somewhere, and it names everything that there is."""

import os
import re
import shlex
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PIL import Image

import scaleinv
from scaleinv import features
from scaleinv.export.results import result_keys
from scaleinv_gui import launch

ROOT = Path(__file__).resolve().parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
# Lines that install, check or measure the project are not run, but any script that they name must exist.
UPKEEP = {"pip", "uv", "git", "cd", "pytest", "ruff", "mypy", "lint-imports", "python", ".ci/run"}


def text_of(name):
    return PAGES[name].read_text("utf-8")


def examples(name):
    return re.findall(r"^```(python|sh|bash|shell)\n(.*?)^```", text_of(name), re.M | re.S)


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["forest/tree", "forest/fern", "forest/moss", "city/street", "city/roof", "city/wall"]
    for name, source in zip(names, scaleinv.synthetic("brownian", len(names), side=128), strict=True):
        values, path = source.luminance(), Path(f"photos/{name}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.interp(values, (values.min(), values.max()), (1, 255)).astype(np.uint8)).save(path)
    Path("photos/tree.png").write_bytes(Path("photos/forest/tree.png").read_bytes())
    scaleinv.Analysis("photos").save("study.scaleinv")
    monkeypatch.setattr("scaleinv_gui.app.desktop.why_no_window", lambda: None)
    monkeypatch.setattr(
        "scaleinv_gui.app.application.run", lambda paths: sum(not Path(path).exists() for path in paths)
    )
    with mock.patch.dict(os.environ):  # launching the window sets variables
        yield


def run_line(line):
    words = shlex.split(re.sub(r"^(\w+=\S+ )*(uv run )?", "", line), comments=True)
    if words[:1] == ["scaleinv"]:
        assert launch.main(words[1:]) == 0, line
        assert "--out" not in words or Path(words[words.index("--out") + 1]).exists(), line
    elif words:
        assert words[0] in UPKEEP, line
        assert all((ROOT / word).exists() for word in words if word.endswith(".py")), line


@pytest.mark.parametrize("name", [name for name in PAGES if examples(name)])
def test_the_examples_run(photos, name):
    names = {}
    for language, code in examples(name):
        if language == "python":
            exec(code, names)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                run_line(line)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(name)):
        path = PAGES[name].parent / (target or name)
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_every_panel_result_and_option_is_named(capsys):
    for command in launch.COMMANDS:
        with pytest.raises(SystemExit):
            launch.main([command, "--help"])
    options = set(re.findall(r"--[a-z][\w-]*", capsys.readouterr().out))
    assert options <= set(re.findall(r"--[a-z][\w-]*", text_of("commands.md") + text_of("stimuli.md"))) | {
        f"--{name}" for name in re.findall(r"`(\w+)`", text_of("stimuli.md"))
    }
    assert [key for key in result_keys() if f"| `{key}` |" not in text_of("commands.md")] == []
    assert [key for key in features.panels() if f"(`{key}`)" not in text_of("panels.md")] == []
    assert f"\nversion: {version('scaleinv')}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
