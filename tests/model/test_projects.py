import errno
import json
import os
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from scaleinv import features
from scaleinv.api import Analysis, synthetic
from scaleinv.errors import ScaleinvError
from scaleinv.features.layers.unit import Unit
from scaleinv.features.reconstruction.panel import Rebuilding
from scaleinv.features.shared.regions import Outlining
from scaleinv.maths.wavelets.family import Mother
from scaleinv.model.document import Document, moving, setting
from scaleinv.model.history import UNDO_STEPS, History
from scaleinv.model.locating import locate, missing
from scaleinv.model.opening import entry_of, open_paths
from scaleinv.model.project import Project, load_project, save_project
from scaleinv.model.region import Region
from scaleinv.model.sample import Entry, Labels, Sample
from scaleinv.model.settings import Settings

# Every later release must open this text as it stands. Never edit it; add another for a new format.
FORMAT_1 = """{
 "application": "scaleinv", "format": 1, "version": "0.1.0",
 "settings": {"contrast": "log", "window": "centre", "size": 32, "align": true, "eta": 0.25, "wavelet": "haar",
  "orientations": 3, "levels": [1, 4], "orders": [1.0, 4.0], "estimator": "coefficients", "leaders": "plain",
  "integration": 1.5, "pixel_size": 0.5, "unit": "\\u00b5m", "channel": "green", "srgb": false, "whiten": false,
  "scramble": false, "seed": 7},
 "focus": {"level": 3, "method": "projection", "place": [0.25, 0.75]},
 "selected": 1,
 "images": [
  {"group": "a", "ticked": true, "path": "a/0.npy", "page": 0, "bytes": 32896, "shape": [64, 64],
   "corners": [[0, 0], [40, 0], [40, 48], [0, 48]], "window": 40},
  {"group": "b", "ticked": true, "path": "b/1.npy", "page": 0, "bytes": 32896, "shape": [64, 64],
   "mask": "mask.npy", "window": 32},
  {"group": "made", "ticked": false, "recipe": {"kind": "brownian", "side": 64, "seed": 3, "hurst": 0.7}}
 ],
 "layout": {"workspace": "Groups"},
 "wavelet": "AAAAAAAA8D8AAAAAAADwPwAAAAAAAPC/AAAAAAAA8L8="
}"""
KILLED_IN_MID_SAVE = """
import os, signal, sys
from scaleinv.api import Analysis
os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL)
Analysis(sys.argv[1], seed=99).save(sys.argv[1])
"""


@pytest.fixture
def home(tmp_path):
    """Two folders whose files have the same names and sizes, and a mask."""
    rng, home = np.random.default_rng(0), tmp_path / "home"
    for group in "ab":
        (home / group).mkdir(parents=True)
        for number in range(2):
            np.save(home / group / f"{number}.npy", rng.random((64, 64)))
    np.save(home / "mask.npy", np.indices((64, 64))[0] >= 8)
    return home


@pytest.fixture
def saved(home):
    Analysis([home / "a", home / "b"]).save(home / "study.scaleinv")
    return home / "study.scaleinv"


def sources_of(path):
    return load_project(path, features.control_types()).document.entries


def test_format_1_still_opens(home):
    (home / "old.scaleinv").write_text(FORMAT_1)
    project = load_project(home / "old.scaleinv", features.control_types())
    document = project.document
    boxed, masked, made = document.entries
    assert (boxed.image.path, boxed.labels.group) == (str(home / "a/0.npy"), "a")
    assert [boxed.sample.region, masked.sample.region] == [
        Region.rectangle(0, 0, 40, 48),
        Region.mask(str(home / "mask.npy")),
    ]
    assert document.ticked == (boxed, masked) and made.image == synthetic("brownian", side=64, seed=3, hurst=0.7)[0]
    assert json.loads(FORMAT_1)["settings"].items() <= json.loads(json.dumps(vars(document.settings))).items()
    assert document.selected_sample == masked.sample and document.controls_of(Rebuilding) == Rebuilding(3, "projection")
    assert document.controls_of(Unit) == Unit(3, place=(0.25, 0.75))
    assert document.saved_wavelet.values.tolist() == [[1, 1], [-1, -1]] and project.layout == {"workspace": "Compare"}


def test_the_released_project_opens_whole(shared_data):
    path = shared_data.parent / "released" / "format-1" / "study.scaleinv"
    stored, document = json.loads(path.read_text()), load_project(path, features.control_types()).document
    assert stored["settings"].items() <= json.loads(json.dumps(vars(document.settings))).items()
    assert [entry.labels.group for entry in document.entries] == [one["group"] for one in stored["images"]]
    assert [bool(entry.sample.region) for entry in document.entries] == [False, True, True, True] + [False] * 4
    controls = {name: value for one in document.controls.values() for name, value in vars(one).items()}
    del stored["focus"]["corners"]  # of a polygon that was half drawn
    assert stored["focus"].items() <= json.loads(json.dumps(controls)).items()
    assert document.unticked == {4} and document.saved_wavelet.size == 64
    assert Analysis(path).results("tau")["tau"]["images"] == 7


def test_everything_round_trips(home):
    rng = np.random.default_rng(1)
    np.save(home / "stack.npy", rng.random((2, 64, 64)))
    (home / "broken.png").write_bytes(b"no picture")
    sources = [*open_paths([home]), *map(entry_of, synthetic("log-normal", 2, side=64, c2=-0.1))]
    sources[0] = Entry(Sample(sources[0].image, Region.polygon([(0.5, 0), (60, 3), (30, 61.25)])), Labels("mine"))
    sources.insert(1, Entry(Sample(sources[0].image, Region.mask(str(home / "mask.npy")))))
    text = json.loads(FORMAT_1)["settings"] | {"estimator": "leaders", "wavelet": home / "psi.npy", "orders": (1, 4)}
    text |= {"average": "pooled", "blur": 0.7, "sensor_noise": 0.1, "scales": (0.5, 8), "levels": None}
    text |= {"count": "threshold", "threshold": 0.3, "foreground": "black", "film": True}
    text |= {"objects": "dark", "objects_channel": "red", "objects_level": 3.5, "objects_smallest": 20}
    text |= dict.fromkeys(["objects_as_lit", "objects_joined", "objects_at_border"], True)
    text |= {"shape": "outline", "heights": "nm", "levelling": "rows"}
    settings = Settings(
        **text | dict.fromkeys(["srgb", "whiten", "scramble", "as_recorded", "keep_clutter", "independent"], True)
    )
    assert [one.name for one in fields(Settings) if getattr(settings, one.name) == one.default] == ["levels"]
    controls = {one.name: one for one in (Rebuilding(2, "projection", True), Outlining("ellipse", True))}
    document = Document(tuple(sources), frozenset({0, 3}), settings, controls, 2, Mother(rng.random((32, 32))))
    save_project(home / "all.scaleinv", Project(document, {"workspace": "Code"}))
    assert load_project(home / "all.scaleinv", features.control_types()) == Project(document, {"workspace": "Code"})
    assert str(home) not in (home / "all.scaleinv").read_text()


def test_a_moved_folder_gives_the_same_numbers(home, tmp_path):
    (home / "linked").symlink_to((home / "b").rename(tmp_path / "elsewhere"))
    before = Analysis([home / "a", home / "linked"], mask=home / "mask.npy", wavelet="haar")
    before.save(home / "study.scaleinv")
    expected = before.results("tau")["tau"]
    (tmp_path / "deeper").mkdir()
    moved = home.rename(tmp_path / "deeper" / "moved")
    assert Analysis(moved / "study.scaleinv").results("tau")["tau"] == expected


def test_missing_images_keep_their_place_and_can_be_located(home, saved, tmp_path):
    Analysis(saved, mask=home / "mask.npy").save(saved)
    lone = saved.rename(tmp_path / saved.name)
    lost = load_project(lone, features.control_types())
    assert len(missing(lost.document.entries)) == 4
    save_project(lone, lost)
    assert load_project(lone, features.control_types()) == lost
    found = locate(lost.document.entries, str(home))
    region = Region.mask(str(home / "mask.npy"))
    assert list(found.values()) == [Sample(one.image, region) for one in open_paths([home / "a", home / "b"])]


def test_locating_never_takes_a_namesake(home, saved, tmp_path):
    shutil.move(home / "a", tmp_path / "a")
    assert locate(sources_of(saved), str(home)) == {}
    shutil.rmtree(home / "b")
    assert [Path(one.image.path).parent.name for one in locate(sources_of(saved), str(tmp_path / "a"))] == ["a", "a"]
    assert locate(sources_of(saved), str((tmp_path / "a").rename(tmp_path / "either"))) == {}


@pytest.mark.parametrize("name", ["größe 木 🌲", os.fsdecode(b"caf\xe9")])
def test_any_name_round_trips(home, name):
    try:
        folder = (home / "a").rename(home / name)
    except OSError:
        pytest.skip("this file system refuses the name")
    (folder / "0.npy").rename(folder / f"{name}.npy")
    document = Document(tuple(open_paths([folder])), settings=Settings(wavelet=folder / f"{name}.npy"))
    save_project(home / f"{name}.scaleinv", Project(document))
    assert load_project(home / f"{name}.scaleinv", features.control_types()).document == document


def test_a_full_disk_leaves_the_old_file(saved, monkeypatch):
    def full(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes(), sorted(saved.parent.iterdir())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ScaleinvError, match="No space left"):
        Analysis(saved, seed=99).save(saved)
    assert (saved.read_bytes(), sorted(saved.parent.iterdir())) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_kill_in_mid_save_leaves_the_old_file(saved):
    before = saved.read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED_IN_MID_SAVE, saved], timeout=120).returncode == -9
    assert saved.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format": 1', '"format": 99', "newer Scaleinv"),
        ('"scaleinv"', '"other"', "not a Scaleinv project"),
        ('"layout"', "", "damaged"),
        ('"images"', '"pictures"', "damaged: images"),
        ('"eta": 0.25', '"eta": 7', "eta must be"),
        ('"page": 0', '"page": []', "damaged: images.0.page"),
        ('"side": 64', '"side": 1000000', "side must be"),
        ("[40, 48]", "[40, NaN]", "damaged"),
        ("AAAAAAAA8D8", "AAAA", "wavelet"),
    ],
)
def test_a_file_that_cannot_be_opened_gets_one_line(tmp_path, old, new, words):
    (tmp_path / "bad.scaleinv").write_text(FORMAT_1.replace(old, new))
    with pytest.raises(ScaleinvError, match=words) as refusal:
        load_project(tmp_path / "bad.scaleinv", features.control_types())
    assert "\n" not in str(refusal.value)


def test_saving_never_overwrites_an_input(home, saved):
    image = home / "a" / "0.npy"
    before = image.read_bytes()
    (home / "link.scaleinv").symlink_to(image)
    for target in (image, home / "link.scaleinv"):
        with pytest.raises(ScaleinvError, match=r"must end in|one of the inputs"):
            Analysis(saved).save(target)
    assert image.read_bytes() == before


def test_a_drag_is_one_step_and_looking_is_none(monkeypatch):
    history, document, clock = History(), Document(), [0.0]
    monkeypatch.setattr("scaleinv.model.history.monotonic", lambda: clock[0])
    edits = [(1, setting(eta=0.4)), (0.1, setting(eta=0.3)), (1, setting(eta=0.2)), (0, moving(Unit, level=1))]
    for pause, edit in edits:
        clock[0] += pause
        history.record(document, document := edit(document))
    undone = [(document := history.undo(document)).settings.eta for _ in range(3)]
    assert undone == [0.3, 0.5, 0.5] and document.controls_of(Unit).level == 1
    for seed in range(1, UNDO_STEPS + 9):
        history.record(document, document := document.with_settings(seed=seed))
    assert (len(history.past), history.future) == (UNDO_STEPS, [])
