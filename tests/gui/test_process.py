"""The program as its own process."""

import os
import shutil
import subprocess
import sys

import pytest

from scaleinv_gui.app import desktop

CLOSE_SOON = """
import sys
from PySide6.QtCore import QTimer
from scaleinv_gui.app import window
from scaleinv_gui import launch

def close_soon(self, paths, open_at_start=window.MainWindow.open_at_start):
    open_at_start(self, paths)
    QTimer.singleShot(300, lambda: (print("idle" if self.session.jobs.idle else "busy"), self.close()))

window.MainWindow.open_at_start = close_soon
sys.exit(launch.main([]))
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux takes Qt's libraries from the system")


def run(*command, **variables):
    environment = {k: v for k, v in {**os.environ, **variables}.items() if v is not None}
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)


def test_closing_in_mid_job_exits_cleanly(tmp_path):
    # With nothing compiled yet, the jobs are certain to outlast the window.
    done = run(sys.executable, "-c", CLOSE_SOON, NUMBA_CACHE_DIR=str(tmp_path))
    assert (done.returncode, done.stdout, done.stderr) == (0, "busy\n", "")


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run")
def test_runs_under_an_x_server():
    done = run("xvfb-run", "-a", sys.executable, "-c", CLOSE_SOON, QT_QPA_PLATFORM="xcb")
    assert (done.returncode, done.stderr) == (0, "")


@linux
def test_no_display_gets_one_line():
    done = run(sys.executable, "-m", "scaleinv_gui", QT_QPA_PLATFORM=None, DISPLAY=None, WAYLAND_DISPLAY=None)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1 and "no display" in done.stderr


@linux
def test_missing_library_names_its_package(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(desktop, "_loads", lambda name: "qxcb" not in name and "cursor" not in name)
    assert "`sudo apt install libxcb-cursor0`" in desktop.why_no_window()
