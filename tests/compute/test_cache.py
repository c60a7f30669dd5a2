import os
import pickle
import shutil
import subprocess
import sys

import msgpack
import numpy as np
import pytest
import xxhash

from scaleinv.compute import disk
from scaleinv.compute.passes import each
from scaleinv.compute.runner import Runner
from scaleinv.compute.study import Study
from scaleinv.errors import Cancelled
from scaleinv.export.results import results
from scaleinv.memory import MISSING
from scaleinv.model.image import Image
from scaleinv.model.opening import open_paths
from scaleinv.model.region import Region
from scaleinv.model.sample import Entry, Sample
from scaleinv.model.settings import Settings


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "set").mkdir()
    for number, image in enumerate(np.random.default_rng(0).random((6, 128, 128))):
        np.save(tmp_path / "set" / f"{number}.npy", image)
    return tmp_path / "set"


@pytest.fixture
def reads(monkeypatch):
    """The name of each image whose pixels are read."""
    names, values = [], Image.values
    monkeypatch.setattr(Image, "values", lambda self, *how: names.append(self.name) or values(self, *how))
    return names


def stored():
    return [path for path in disk.folder().rglob("*") if path.is_file()]


def powers(field, order):
    return np.abs(field.values) ** order


def measure(folder, order=1, region=None, progress=lambda *_: None, **settings):
    study = Study([Entry(Sample(entry.image, region)) for entry in open_paths([folder])], Settings(**settings))
    with Runner(progress=progress).running():
        return np.array([value for _, value in each(study.batch, "", powers, order)])


def test_the_key_is_the_content_and_not_the_name(folder, reads):
    first = measure(folder)
    copy = shutil.copytree(folder, folder.with_name("copy"))
    reads.clear()
    assert np.array_equal(measure(copy), first) and reads == []
    np.save(copy / "2.npy", np.load(copy / "2.npy").T.copy())
    assert np.allclose(measure(copy)[2], first[2].T, atol=1e-6) and reads == ["2.npy"]


@pytest.mark.parametrize(
    "change",
    [
        {"order": 2},
        {"contrast": "log"},
        {"window": "centre", "size": 32},
        {"srgb": True},
        {"whiten": True},
        {"scramble": True, "seed": 1},
        {"region": Region.rectangle(0, 0, 64, 64)},
    ],
)
def test_a_changed_setting_never_gets_a_cached_summary(folder, change, monkeypatch):
    measure(folder)
    measure(folder, scramble=True)
    warm = measure(folder, **change)
    monkeypatch.setenv("SCALEINV_CACHE_MB", "0")
    assert np.array_equal(warm, measure(folder, **change))


def test_pages_and_masks_are_told_apart(tmp_path):
    np.save(tmp_path / "stack.npy", np.random.default_rng(0).random((2, 32, 32)))
    for cut in (8, 16):
        np.save(tmp_path / "mask.npy", np.indices((32, 32))[0] >= cut)
        first, second = measure(tmp_path / "stack.npy", region=Region.mask(str(tmp_path / "mask.npy")))
        assert np.count_nonzero(first == 0) == 32 * cut and not np.array_equal(first, second)


def test_results_from_the_cache_equal_fresh_ones(folder, reads):
    keys = ["wavelet", "tau", "log_cumulants", "spectrum", "cascade", "information"]
    cold = results(Study(open_paths([folder])), keys)
    reads.clear()
    assert results(Study(open_paths([folder])), keys) == cold and reads == []


def test_a_cancelled_run_resumes(folder, reads):
    def stop(what, done, total):
        if done == 4:
            raise Cancelled

    with pytest.raises(Cancelled):
        measure(folder, progress=stop)
    assert len(measure(folder)) == 6
    assert reads == [f"{number}.npy" for number in range(6)]


@pytest.mark.parametrize("damage", [lambda b: b[:100], lambda b: b[:5000] + bytes([b[5000] ^ 1]) + b[5001:]])
def test_a_damaged_entry_is_recomputed(folder, reads, damage):
    first = measure(folder)
    entry = max(stored(), key=lambda path: path.stat().st_size)
    entry.write_bytes(damage(entry.read_bytes()))
    assert np.array_equal(measure(folder), first) and np.array_equal(measure(folder), first)
    assert len(reads) == 7


def test_an_entry_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (tmp_path / "sprung",)

    call = msgpack.ExtType(disk.RECORD, msgpack.packb(["os", "mkdir", str(tmp_path / "sprung")]))
    disk.put("key", 1)
    for content in (pickle.dumps(Trap()), msgpack.packb(call)):
        stored()[0].write_bytes(xxhash.xxh3_64_digest(content) + content)
        assert disk.get("key") is MISSING and not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("fault", ["damaged", "unwritable"])
def test_a_faulty_cache_of_compiled_code_costs_only_time(tmp_path, fault):
    script = "import numpy as np; from scaleinv.maths.arrays import box_sums; print(box_sums(np.ones((3, 3)), 3, 3))"
    (tmp_path / "file").touch()
    places = {"NUMBA_CACHE_DIR": str(tmp_path / ("numba" if fault == "damaged" else "file/numba"))}
    environment = os.environ | places | {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "[[9.]]\n"
        for path in tmp_path.rglob("*.nb?"):
            path.write_bytes(b"damaged")


def test_a_cache_that_cannot_be_written_is_done_without(folder, monkeypatch):
    monkeypatch.setenv("SCALEINV_CACHE_DIR", str(folder / "0.npy"))
    assert len(measure(folder)) == 6


def test_the_cap_holds_when_large_entries_follow_small_ones(monkeypatch):
    monkeypatch.setenv("SCALEINV_CACHE_MB", "2")
    for number in range(200):
        disk.put(f"small {number}", number)
    for number in range(15):
        disk.put(f"large {number}", bytes(100_000 + 20_000 * number))
        assert sum(path.stat().st_size for path in stored()) <= 2 << 20
    assert disk.get("small 0") is MISSING


def test_clear_and_off(folder, reads, monkeypatch):
    measure(folder)
    assert disk.clear() > 6 * 128 * 128 * 4 and not disk.folder().exists()
    monkeypatch.setenv("SCALEINV_CACHE_MB", "0")
    measure(folder)
    assert len(reads) == 12 and not disk.folder().exists()
