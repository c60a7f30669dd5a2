"""Narrow code pages, Windows quoting and homes that cannot be written."""

import os
import shlex
import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from scaleinv.export.shells import for_powershell, survives_powershell
from scaleinv.export.snippets import as_command
from scaleinv.model.document import Document
from scaleinv.model.opening import open_paths
from scaleinv.model.project import load_project
from scaleinv.model.region import Region


def run(*words, **environment):
    script = "import sys; from scaleinv_gui.launch import main; sys.exit(main())"
    command = [sys.executable, "-c", script, *map(str, words)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, encoding="cp1252")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("scaleinv.export.snippets.user_data_path", lambda name: tmp_path / "data")
    (folder := tmp_path / "R&D").mkdir()
    for seed in range(2):
        np.save(folder / f"{seed}.npy", np.random.default_rng(seed).normal(size=(128, 128)).cumsum(0).cumsum(1))
    return folder


def test_help_survives_cp1252():
    done = run("export", "--help", PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr) == (0, "") and "--out" in done.stdout


def test_a_figure_is_exported_with_no_home_through_cp1252(folder, tmp_path):
    (tmp_path / "file").touch()  # Not even root can make a folder under a file.
    names = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "SCALEINV_CACHE_DIR", "MPLCONFIGDIR")
    nowhere = dict.fromkeys(names, str(tmp_path / "file" / "home"))
    done = run("export", "tau", folder, "--out", tmp_path / "τ−图.pdf", PYTHONIOENCODING="cp1252", **nowhere)
    assert done.returncode == 0 and "tau-\\u56fe.pdf" in done.stdout
    assert (tmp_path / "τ−图.pdf").read_bytes().startswith(b"%PDF")


QUOTED = {
    r"C:\data\a.png": r"C:\data\a.png",
    r"C:\R&D": r'"C:\R&D"',
    r"C:\a b\50%^(x);@{y}#": r'"C:\a b\50%^(x);@{y}#"',
    r"C:\Ann's": '"C:\\Ann\'s"',
    r"\\server\c$\Ann's ’x": r"'\\server\c$\Ann''s ’’x'",
    r"C:\a`b": r"'C:\a`b'",
    r"C:\“a”": r"'C:\“a”'",
    "--orders=-2.0:4.0": '"--orders=-2.0:4.0"',
    "range=[0.2,0.7]": '"range=[0.2,0.7]"',
    "1e3": '"1e3"',
}


@pytest.mark.parametrize("word", QUOTED)
def test_quoting_for_powershell(word):
    assert for_powershell(["scaleinv", word]) == f"scaleinv {QUOTED[word]}"


def test_the_windows_command_quotes_its_folder(folder):
    command = as_command(Document(tuple(open_paths([folder]))), "tau", windows=True)
    assert command == f'scaleinv export tau "{folder}" --out tau.csv'
    assert not survives_powershell('a"b') and not survives_powershell("a b\\")


def labelled(document, column):
    entries = (
        replace(one, labels=one.labels.with_text(column, f'"{k}" & $x')) for k, one in enumerate(document.entries)
    )
    return replace(document, entries=tuple(entries))


@pytest.mark.parametrize("windows", [False, True])
def test_regions_subjects_and_own_labels_go_into_a_project_each(folder, windows):
    plain = Document(tuple(open_paths([folder])))
    documents = [labelled(plain, column) for column in ("subject", "dose")]
    documents += [plain.with_samples(partial(replace, region=Region.rectangle(0, 0, side, 90))) for side in (80, 90)]
    commands = [as_command(document, "tau", windows) for document in documents]
    for document, command in zip(documents, commands, strict=True):
        saved = load_project(shlex.split(command)[3], {}).document
        assert [(one.labels, one.sample.region) for one in saved.entries] == [
            (one.labels, one.sample.region) for one in document.entries
        ]
