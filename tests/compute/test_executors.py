import json

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import plain
import scaleinv
from scaleinv.memory import MEMORY


def rounded(content):
    return json.loads(json.dumps(content), parse_float=lambda text: round(float(text), 8))


def test_a_dask_cluster_gives_the_same_results(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed", reason="needs the optional dask extra")
    monkeypatch.setenv("SCALEINV_CACHE_MB", "0")
    rng = np.random.default_rng(0)
    paths = plain.save(tmp_path / "set", [plain.brownian((160, 200), 0.4, rng) for _ in range(5)])
    paths[0].write_bytes(b"not an image")
    keys = ("wavelet", "tau", "log_cumulants", "spectrum", "cascade")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.Client(**options, local_directory=tmp_path) as client:
        spread = scaleinv.Analysis(paths, executor=client.get_executor(pure=False)).results(*keys)
    # Code that was just compiled can round its last digit otherwise than code that was loaded.
    alone = scaleinv.Analysis(paths).results(*keys)
    assert rounded(spread) == rounded(alone)
    assert spread["tau"]["images"] == 4


def test_the_callers_blas_threads_change_no_digit_and_are_given_back():
    images, found = scaleinv.synthetic("brownian", 1, side=256), []
    for threads in (1, 3):
        MEMORY.clear()
        with threadpool_limits(threads):
            before = threadpool_info()
            found.append(scaleinv.Analysis(images).results("log_cumulants")["log_cumulants"])
            assert threadpool_info()[: len(before)] == before
    np.testing.assert_equal(*found)
