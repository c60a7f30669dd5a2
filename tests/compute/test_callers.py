"""The engine leaves a caller's program, files and results as they were."""

import os
import sys
import threading
import time
import warnings
from dataclasses import is_dataclass

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import plain
from scaleinv import Analysis
from scaleinv.compute import disk
from scaleinv.io.atomic import atomic_file
from scaleinv.memory import MEMORY, MISSING

WGS84 = (
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],'
    'UNIT["degree",0.0174532925199433]]'
)


def surface(seed=0):
    return plain.brownian((128, 128), 0.5, np.random.default_rng(seed))


def test_a_projection_added_beside_a_grid_is_noticed(tmp_path, monkeypatch):
    grid = tmp_path / "a.asc"
    np.savetxt(grid, surface(), header="ncols 128\nnrows 128\nxllcorner 0\nyllcorner 57\ncellsize 0.05", comments="")
    analysis = Analysis(grid)
    before = analysis.hurst().value
    grid.with_suffix(".prj").write_text(WGS84)  # at 60° north, its pixels are twice as tall as wide
    with pytest.warns(UserWarning, match="changed"):
        after = analysis.hurst().value
    MEMORY.clear()
    monkeypatch.setenv("SCALEINV_CACHE_MB", "0")
    assert after == Analysis(grid).hurst().value != before


def test_summaries_made_with_another_version_of_a_library_are_not_used(tmp_path, monkeypatch):
    disk.put("key", 1)
    assert disk.get("key") == 1
    (tmp_path / "tifffile-2099.1.1.dist-info").mkdir()
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.setattr(disk, "_code_digest", disk._code_digest.__wrapped__)
    assert disk.get("key") is MISSING


def arrays_in(value, depth=4):
    if isinstance(value, np.ndarray):
        yield value
    elif depth and isinstance(value, list | tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(part, depth)
    elif depth and is_dataclass(value):
        for name in dir(value):
            if not name.startswith("_") and name not in ("fits", "estimator", "images", "counted", "samples"):
                yield from arrays_in(getattr(value, name), depth - 1)


@pytest.mark.parametrize(
    "call",
    [
        *(("exponents",), ("multifractal",), ("directions",), ("map",), ("wavelet",), ("reconstruct",)),
        *(("figure", "hurst"), ("figure", "map"), ("figure", "wavelet"), ("figure", "reconstruction")),
    ],
    ids=" ".join,
)
def test_changing_a_result_changes_no_later_one(call):
    analysis = Analysis([surface(1), surface(2)])
    method = getattr(analysis, call[0])
    expected = [one.copy() for one in arrays_in(method(*call[1:]))]
    for one in list(arrays_in(method(*call[1:]))):
        one[...] = 0
    assert expected
    for found, wanted in zip(arrays_in(method(*call[1:])), expected, strict=True):
        np.testing.assert_array_equal(found, wanted)


def test_overlapping_calls_leave_the_blas_threads_as_they_were():
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def first():
        Analysis(surface(3), progress=lambda *_: (first_in.set(), second_in.wait(30))).hurst()
        first_out.set()

    Analysis(surface(5)).hurst()  # so that every library is loaded
    with threadpool_limits(2):
        before, thread = threads(), threading.Thread(target=first)
        thread.start()
        first_in.wait(30)
        Analysis(surface(4), progress=lambda *_: (second_in.set(), first_out.wait(30))).hurst()
        thread.join()
        assert threads() == before


def test_no_work_swaps_the_warning_filters_that_all_threads_share(monkeypatch):
    callers, enter = [], warnings.catch_warnings.__enter__

    def watched(self):
        callers.append(sys._getframe(1).f_globals["__name__"])
        return enter(self)

    monkeypatch.setattr(warnings.catch_warnings, "__enter__", watched)
    assert Analysis(surface(), wavelet="db3").plot("reconstruction").startswith(b"\x89PNG")
    assert not [name for name in callers if name.startswith("scaleinv")]


def test_what_a_killed_run_left_is_swept_by_a_later_one(tmp_path):
    stale, live, own = (tmp_path / name for name in (".scaleinv-0123abcd.part", ".scaleinv-4567abcd.part", "my.part"))
    for path in (stale, live, own):
        path.write_text("x")
    for path in (stale, own):
        os.utime(path, (time.time() - 2 * 86400,) * 2)
    with atomic_file(tmp_path / "results.json") as stream:
        stream.write(b"{}")
    assert sorted(path.name for path in tmp_path.iterdir()) == [live.name, "my.part", "results.json"]
