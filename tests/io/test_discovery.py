import os

import pytest

from scaleinv.errors import Cancelled, ScaleinvError
from scaleinv.io import discovery, find_images


def make(folder, *names, text="1,2\n3,4\n"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def found(folder, *paths):
    return [path.relative_to(folder).as_posix() for path in find_images(paths or [folder])]


def test_natural_order(tmp_path):
    names = ["a2.png", "A10.PNG", "day2/x.csv", "day10/x.iml", "été.tif", "x².tif", "写真.jpg"]
    make(tmp_path, *reversed(names))
    assert found(tmp_path) == names


def test_clutter_is_ignored(tmp_path):
    make(tmp_path, "a.png", "._a.png", ".git/b.png", "__MACOSX/a.png", "Thumbs.db", "README.txt", "a.xmp")
    make(tmp_path, "notes.txt", text="Taken on 3 May 2024 in the woods, with a tripod.\n")
    make(tmp_path, "masked.txt", text="height map\n" + "nan nan nan 1e-3\n" * 500)
    assert found(tmp_path) == ["a.png", "masked.txt"]


def test_our_own_wavelet_is_not_an_image(tmp_path):
    make(tmp_path, "out/results.json", "out/wavelet.npy", "out/a.png", "theirs/wavelet.npy")
    assert found(tmp_path) == ["out/a.png", "theirs/wavelet.npy"]


def test_named_files_are_always_kept_once(tmp_path, monkeypatch):
    make(tmp_path, "README.txt", "sub/a.png", "a.docx")
    monkeypatch.chdir(tmp_path)
    paths = ["README.txt", "gone.png", "a.docx", "sub/../sub/a.png", "sub", "."]
    assert found(tmp_path, *paths) == ["README.txt", "gone.png", "a.docx", "sub/a.png"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs links and named pipes")
def test_links_and_pipes(tmp_path):
    make(tmp_path, "in/a.png", "outside/b.png")
    links = {"loop": ".", "copy.png": "a.png", "more": "../outside", "broken.png": "gone", "self": "self"}
    for name, target in links.items():
        (tmp_path / "in" / name).symlink_to(target)
    os.mkfifo(tmp_path / "in/pipe.txt")
    assert found(tmp_path / "in") == ["a.png", "broken.png", "more/b.png"]


def test_a_folder_that_cannot_be_listed_is_reported(tmp_path, monkeypatch, refusal):
    def denied(path):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", denied)
        assert find_images([tmp_path]) == [tmp_path]
        assert "permission" in refusal(tmp_path)


def test_too_many_files(tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_FILES", 2)
    make(tmp_path, "a/1.png", "b/2.png")
    assert len(find_images([tmp_path])) == 2
    make(tmp_path, "c/3.png")
    with pytest.raises(ScaleinvError, match="more than 2"):
        find_images([tmp_path])


def test_tick_can_cancel_inside_a_folder(tmp_path):
    make(tmp_path, *(f"{n}.txt" for n in range(300)))
    ticks = iter(range(2))

    def tick():
        if next(ticks, None) is None:
            raise Cancelled

    with pytest.raises(Cancelled):
        find_images([tmp_path], tick)
