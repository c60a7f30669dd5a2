"""Files that change under an analysis, stray files, and saves that must lose nothing."""

import os
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image as Pillow

from scaleinv import Analysis, ScaleinvError
from scaleinv.cli import main
from scaleinv.memory import Memory
from scaleinv.model.changes import find_changes
from scaleinv.model.document import Document
from scaleinv.model.opening import open_paths
from scaleinv.model.project import Project, save_project
from scaleinv.model.region import Region
from scaleinv.model.region_rows import named, with_regions


def surface(seed, shape=(96, 96)):
    rng = np.random.default_rng(seed)
    return 500 + rng.normal(size=shape).cumsum(0).cumsum(1) / 10 + rng.normal(size=shape)


def put(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, values)
    return path


@pytest.fixture
def folder(tmp_path):
    for seed in range(3):
        put(tmp_path / "set" / f"{seed}.npy", surface(seed))
    return tmp_path / "set"


def tau(analysis):
    return analysis.results("tau")["tau"]["value"]


def reasons(analysis):
    return [image["reason"] for image in analysis.results("tau")["images"]]


def test_a_replaced_file_is_measured_again_though_its_size_and_time_are_the_same(folder):
    analysis, status = Analysis(folder), (folder / "1.npy").stat()
    before = tau(analysis)
    os.utime(put(folder / "1.npy", surface(9)), ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.warns(UserWarning, match="1.npy has changed on disk"):
        assert before != tau(analysis) == tau(Analysis(folder))


def test_a_deleted_file_is_skipped_until_it_is_back(folder):
    analysis = Analysis(folder)
    before = tau(analysis)
    (folder / "1.npy").unlink()
    with pytest.warns(UserWarning, match="1.npy is missing"):
        assert tau(analysis) == tau(Analysis(folder))
    assert "missing" in reasons(analysis)[1]
    put(folder / "1.npy", surface(1))
    with pytest.warns(UserWarning, match="1.npy"):
        assert tau(analysis) == before


def test_a_file_that_changes_during_the_work_is_measured_again(folder):
    pending = [surface(9)]

    def progress(what, done, total):
        if done == 2 and pending:
            put(folder / "0.npy", pending.pop())

    with pytest.warns(UserWarning, match="0.npy"):
        assert tau(Analysis(folder, progress=progress)) == tau(Analysis(folder))


def test_a_log_that_keeps_growing_does_not_stop_the_work(folder):
    def progress(*_):
        with (folder / "log.csv").open("a") as log:
            log.write("1,2,3\n4,5,7\n" * 20)

    before = tau(Analysis(folder))
    progress()
    assert tau(Analysis(folder, progress=progress)) == before


def marks(edge):
    labels = np.zeros((96, 96), np.uint8)
    labels[:edge, :edge] = 1
    return labels


@pytest.mark.parametrize(
    ("option", "old", "new"),
    [
        ("mask", marks(90), marks(70)),
        ("regions", marks(90), marks(70)),
        ("wavelet", *(surface(k, (64, 64)) for k in (5, 6))),
    ],
)
def test_masks_labels_and_wavelets_are_followed(folder, option, old, new):
    path = put(folder.parent / "extra.npy", old)
    analysis = Analysis(folder, **{option: str(path)})
    before = tau(analysis)
    put(path, new)
    with pytest.warns(UserWarning, match="extra.npy has changed"):
        assert before != tau(analysis) == tau(Analysis(folder, **{option: str(path)}))
    path.unlink()
    with pytest.warns(UserWarning, match="is missing"), pytest.raises(ScaleinvError, match="does not exist"):
        tau(analysis)


def test_a_reopened_project_takes_its_mask_as_it_is_now(folder):
    mask = put(folder.parent / "mask.npy", marks(90))
    Analysis(folder, mask=mask).save(project := folder / "study.scaleinv")
    put(mask, marks(50))
    assert Analysis(project).study.size == Analysis(folder, mask=mask).study.size == 32


def test_an_outline_is_set_aside_while_its_image_has_another_shape(folder):
    document, project = Document(tuple(open_paths([folder]))), folder / "study.scaleinv"
    image = document.entries[0].image
    save_project(
        project, Project(with_regions(document, {image: named(image, [("a", Region.rectangle(0, 0, 80, 80))])}))
    )
    analysis, reason = Analysis(project), "it is now 120×100, but its region was drawn when it was 96×96"
    before = tau(analysis)
    (folder / "0.npy").write_bytes(b"half written")
    with pytest.warns(UserWarning, match="0.npy"):
        assert reasons(analysis)[0]
    put(folder / "0.npy", surface(0, (100, 120)))
    with pytest.warns(UserWarning, match="0.npy"):
        assert reasons(analysis) == reasons(Analysis(project)) == [reason, "", ""]
    analysis.save(project)
    assert reasons(Analysis(project))[0] == reason
    put(folder / "0.npy", surface(0))
    assert tau(Analysis(project)) == before


def test_a_stack_that_grows_gains_rows_with_its_labels(tmp_path):
    path, pages = tmp_path / "film.tif", np.float32([surface(seed) for seed in range(5)])
    tifffile.imwrite(path, pages[:2], photometric="minisblack")
    analysis = Analysis({"treated": path})
    tifffile.imwrite(path, pages, photometric="minisblack")
    with pytest.warns(UserWarning, match="film.tif"):
        assert tau(analysis) == tau(Analysis(path))
    assert [entry.labels.group for entry in analysis.study.entries] == ["treated"] * 5


def test_only_the_changed_file_is_opened_again(folder):
    document = Document(tuple(open_paths([folder])), frozenset({1}))
    assert find_changes(document, {}).applied(document) is document
    put(folder / "1.npy", surface(9, (64, 64)))
    changes = find_changes(document, {})
    assert list(changes.pages) == [str(folder / "1.npy")] and changes.applied(document).unticked == {1}


def truncated_png(path):
    Pillow.fromarray(np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8)).save(path, "png")
    path.write_bytes(path.read_bytes()[:2000])


STRAYS = {
    "design.csv": lambda path: path.write_text("file,group\n1111.npy,1\n2222.npy,2\n"),
    "broken.tif": lambda path: path.write_bytes(b"no picture"),
    "cut.png": truncated_png,
    "numbers.npy": lambda path: np.save(path, np.eye(3)),
}


@pytest.mark.parametrize("stray", STRAYS)
@pytest.mark.parametrize("where", ["", "notes", "data"])
@pytest.mark.parametrize("folders", [("a/s1", "a/s2", "b/s3"), ("a/images", "b/images"), ("a", "b"), ("a",)])
def test_an_unusable_stray_file_changes_no_labels(tmp_path, stray, where, folders):
    for name in folders:
        put(tmp_path / "data" / name / "x.npy", surface(0))
    before = [entry.labels for entry in open_paths([tmp_path])]
    (tmp_path / where).mkdir(exist_ok=True)
    STRAYS[stray](tmp_path / where / stray)
    assert [entry.labels for entry in open_paths([tmp_path]) if entry.name == "x.npy"] == before


@pytest.mark.parametrize("name", ["figure.png", "figure.tif", "figure.csv"])
def test_an_export_can_be_replaced_and_an_input_cannot(folder, name):
    (folder / "broken.png").write_bytes(b"someone's only copy")
    Analysis(folder).export("spectrum", folder / name)
    for images in (folder, sorted(folder.iterdir())):
        Analysis(images).export("spectrum", folder / name)
    with pytest.raises(ScaleinvError, match="one of the inputs"):
        Analysis(folder).export("spectrum", folder / "broken.png")


def test_a_script_does_not_discard_what_another_saved(folder):
    Analysis(folder).save(project := folder / "study.scaleinv")
    first, second = Analysis(project, contrast="log"), Analysis(project, seed=4)
    first.save(project)
    first.save(project)
    with pytest.raises(ScaleinvError, match="changed by another"):
        second.save(project)
    assert Analysis(project).study.settings.contrast == "log"
    second.save(project, overwrite=True)
    assert Analysis(project).study.settings.seed == 4


def test_saving_follows_a_renamed_folder_and_does_not_make_the_old_one(folder):
    analysis = Analysis(folder, mask=put(folder / ".mask.npy", marks(90)))
    analysis.save(folder / "study.scaleinv")
    before, renamed = tau(analysis), shutil.move(folder, folder.with_name("renamed"))
    with pytest.raises(ScaleinvError, match="renamed, moved or deleted"):
        analysis.save(folder / "study.scaleinv")
    analysis.save(renamed / "study.scaleinv")
    assert not folder.exists() and tau(analysis) == tau(Analysis(renamed / "study.scaleinv")) == before


@pytest.mark.parametrize("failing", range(4))
def test_analyze_replaces_both_of_its_files_or_neither(folder, monkeypatch, failing):
    out = folder.parent / "out"
    command = ["analyze", str(folder), "--out", str(out), "--only", "tau"]
    assert main(command) == 0
    before, renames, replace = {path: path.read_bytes() for path in out.iterdir()}, iter(range(99)), Path.replace

    def faulty(source, target):
        if source.parent == out and next(renames) == failing:
            raise OSError(5, "Input/output error")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", faulty)
    assert main([*command, "--size", "32"]) == 1
    assert len(before) == 2 and {path: path.read_bytes() for path in out.iterdir()} == before


@pytest.mark.skipif(os.name == "nt", reason="no modes")
@pytest.mark.parametrize("name", ["a.csv", "a.npy", "a.scaleinv"])
def test_overwriting_keeps_a_file_private(folder, name):
    (path := folder.parent / name).touch(0o600)
    Analysis(folder).save(path) if name.endswith("scaleinv") else Analysis(folder).export("wavelet", path)
    assert path.stat().st_size and path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("words", "out"),
    [
        (["analyze"], "set/0.npy/results"),
        (["report"], "report.pdf"),
        (["report"], "set/0.npy/report.html"),
        (["export", "tau"], "tau.jpg"),
        (["export", "tau"], "set/0.npy/tau.pdf"),
        (["export", "wavelet", "--array", "psi"], "psi.pdf"),
        (["reconstruct"], "x.jpg"),
        (["reconstruct"], "set/0.npy/x.npy"),
    ],
)
def test_a_bad_output_is_refused_before_any_image_is_read(folder, monkeypatch, words, out):
    monkeypatch.setattr("scaleinv.model.image.Image.values", lambda *_: pytest.fail("an image was read"))
    assert main([*words, str(folder / "1.npy"), "--out", str(folder.parent / out)]) == 1
    if words[0] in ("export", "report") and "--array" not in words:
        with pytest.raises(ScaleinvError):
            getattr(Analysis(folder), words[0])(*words[1:], folder.parent / out)


def enclosing(values):
    return lambda: values


@pytest.mark.parametrize(
    "make",
    [
        lambda: [*range(20), np.ones(20_000)],
        lambda: np.frombuffer(bytes(160_000))[:2],
        lambda: enclosing(np.ones(20_000)),
        lambda: {f"{key:>200}": None for key in range(500)},
        lambda: set(np.arange(2000.0).tolist()),
    ],
)
def test_the_cache_holds_no_more_than_its_budget(make):
    memory = Memory(1)
    tracemalloc.start()
    for key in range(40):
        memory.put(key, make())
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 0.6 < held / 2**20 < 1.1
