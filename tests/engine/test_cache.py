import shutil
from dataclasses import replace

import numpy as np
import pytest

from scaleinv import cache
from scaleinv.analyses.results import results
from scaleinv.errors import Cancelled
from scaleinv.memo import MISSING
from scaleinv.region import Region
from scaleinv.settings import Settings
from scaleinv.sources import Source, open_paths
from scaleinv.study import Study


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "set").mkdir()
    for number, image in enumerate(np.random.default_rng(0).random((6, 128, 128))):
        np.save(tmp_path / "set" / f"{number}.npy", image)
    return tmp_path / "set"


@pytest.fixture
def reads(monkeypatch):
    """The name of each image whose pixels are read."""
    names, values = [], Source.values
    monkeypatch.setattr(Source, "values", lambda self, *how: names.append(self.name) or values(self, *how))
    return names


def powers(field, order):
    return np.abs(field.values) ** order


def measure(folder, order=1, region=None, progress=lambda *_: None, **settings):
    sources = [replace(source, region=region) for source in open_paths([folder])]
    return np.array([value for _, value in Study(sources, Settings(**settings), progress).each("", powers, order)])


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
    entry = next(cache.folder().rglob("*.val"))
    entry.write_bytes(damage(entry.read_bytes()))
    assert np.array_equal(measure(folder), first) and np.array_equal(measure(folder), first)
    assert len(reads) == 7


def test_a_damaged_database_is_started_again(folder, reads):
    cache.folder().mkdir(parents=True)
    (cache.folder() / "cache.db").write_bytes(np.random.default_rng(0).bytes(9000))
    assert np.array_equal(measure(folder), measure(folder))
    reads.clear()
    measure(folder)
    assert reads == []


def test_a_cache_that_cannot_be_written_is_done_without(folder, monkeypatch):
    monkeypatch.setenv("SCALEINV_CACHE_DIR", str(folder / "0.npy"))
    assert len(measure(folder)) == 6


def test_the_cap_holds_when_large_entries_follow_small_ones(monkeypatch):
    monkeypatch.setenv("SCALEINV_CACHE_MB", "2")
    for number in range(200):
        cache.put(f"small {number}", number)
    for number in range(15):
        cache.put(f"large {number}", bytes(100_000 + 20_000 * number))
        assert sum(path.stat().st_size for path in cache.folder().rglob("*.val")) <= 2 << 20
    assert cache.get("small 0") is MISSING


def test_clear_and_off(folder, reads, monkeypatch):
    measure(folder)
    assert cache.clear() > 6 * 128 * 128 * 4 and not cache.folder().exists()
    monkeypatch.setenv("SCALEINV_CACHE_MB", "0")
    measure(folder)
    assert len(reads) == 12 and not cache.folder().exists()
