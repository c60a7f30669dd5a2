import os
from pathlib import Path

import numpy  # noqa: F401 (its BLAS must be loaded to be limited)
import pytest
from threadpoolctl import threadpool_limits

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
QUICK = ("maths", "model", "test_by_the_manual.py", "test_scaling.py", "test_verdict.py", "test_pictures.py")


def pytest_collection_modifyitems(items):
    for item in items:
        if {item.path.name, item.path.parent.name} & set(QUICK):
            item.add_marker("quick")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own cache or recovery files."""
    home = tmp_path_factory.mktemp("home")
    for name in ("SCALEINV_CACHE_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home / name.lower()))
    monkeypatch.delenv("SCALEINV_CACHE_MB", raising=False)


@pytest.fixture(autouse=True, scope="session")
def one_blas_thread():
    """As in the window, the commands and the API, so that results can be compared to the last digit."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def shared_data():
    """Real images and format samples, which are not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        if os.environ.get("CI"):
            pytest.fail("the sample data in ../shared/data must be present in CI")
        pytest.skip("needs the sample data in ../shared/data")
    return folder
