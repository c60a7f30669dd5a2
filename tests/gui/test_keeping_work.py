"""Projects, undo, recovery and large sets, in the window."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QMessageBox, QPushButton

from mirror import mirror, photograph
from scaleinv import features
from scaleinv.compute import disk
from scaleinv.model.image import open_file
from scaleinv.model.locating import missing
from scaleinv.model.project import load_project, save_project
from scaleinv_gui.app import projects, recovery
from scaleinv_gui.dialogs.downloading import DownloadDialog
from scaleinv_gui.state.jobs import Job

KILLED = """
import os, signal, sys
from dataclasses import replace
from pathlib import Path
from PySide6.QtCore import QTimer
from scaleinv_gui.app import application as app
from scaleinv_gui.app import recovery

home = Path(sys.argv[1])
recovery.user_state_path, recovery.DELAY_MS = lambda name: home, 0
application, window = app.start(sys.argv[2:])

def step():
    if list(home.glob("recovery/*.scaleinv")):
        os.kill(os.getpid(), signal.SIGKILL)
    if window.session.document.entries:
        window.session.edit(lambda old: replace(old, unticked=frozenset({2})).with_settings(contrast="log"))

timer = QTimer(interval=10, timeout=step)
timer.start()
application.exec()
"""
CLOSED_WHILE_SAVING = """
import os, sys, time
from pathlib import Path
from PySide6.QtCore import QTimer
from scaleinv_gui.app import window
from scaleinv_gui import launch

os.fsync = lambda file: time.sleep(0.5)

def save_and_close(self, paths):
    self.projects.save(path=Path(sys.argv[1]))
    QTimer.singleShot(100, self.close)

window.MainWindow.open_at_start = save_and_close
sys.exit(launch.main([]))
"""


def boxes(app):
    return [box for box in app.window.findChildren(QMessageBox) if box.isVisible()]


def answer(app, label, words=""):
    app.settle()
    [box] = boxes(app)
    assert words in box.text()
    app.click(next(button for button in box.buttons() if button.text() == label))
    app.settle()


@pytest.fixture
def target(tmp_path, monkeypatch):
    """The name that is typed, without its suffix, when the window asks where to save."""
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "study"), ""))
    return tmp_path / "study.scaleinv"


@pytest.fixture
def saved(opened, target):
    opened.menu("Save project")
    opened.settle()
    return target


def held(monkeypatch, name, function):
    """Makes a function wait until the event that is returned is set."""
    release = threading.Event()
    monkeypatch.setattr(name, lambda *arguments: release.wait(60) and function(*arguments))
    return release


def test_a_project_brings_back_numbers_wavelet_and_layout(opened, photos, target):
    opened.choose("contrast", "Log")
    tau, psi = opened.figure("tau").panes[0].curves[0].y, opened.figure("wavelet").panes[0].values
    opened.window.workspaces["Explore"].docks["reconstruction"].close()
    opened.menu("Spectrum")
    assert opened.window.windowTitle() == "*Scaleinv"
    opened.menu("Save project")
    opened.settle()
    opened.menu("Reset layout")
    opened.menu("Explore")
    opened.open(photos / "scene0.npy")
    opened.window.projects.open([str(target)])
    opened.settle()
    assert opened.window.windowTitle() == "study – Scaleinv"
    assert opened.window.workspace is opened.window.workspaces["Spectrum"]
    assert np.array_equal(opened.figure("tau").panes[0].curves[0].y, tau)
    assert np.array_equal(opened.session.document.saved_wavelet.values, psi)
    assert opened.window.workspace.docks["reconstruction"].isHidden()


def test_undo_and_redo(opened):
    states = [opened.session.document]
    tau = opened.figure("tau").panes[0].curves[0].y
    for act in (lambda: opened.choose("contrast", "Log"), lambda: opened.click("tick_none")):
        act()
        states.append(opened.session.document)
    for command, state in [("Undo", 1), ("Undo", 0), ("Undo", 0), ("Redo", 1), ("Redo", 2), ("Undo", 1), ("Undo", 0)]:
        opened.menu(command)
        assert opened.session.document == states[state] and opened.session.unsaved == bool(state)
    assert opened.control("contrast").currentText() == "Linear"
    assert np.array_equal(opened.figure("tau").panes[0].curves[0].y, tau)
    opened.click("align")
    opened.menu("Redo")
    assert opened.session.document.settings.contrast == "linear"


@pytest.mark.parametrize(("label", "stays", "kept"), [("Cancel", 1, 0), ("Discard", 0, 0), ("Save", 0, 1)])
def test_closing_asks_about_unsaved_changes(opened, target, label, stays, kept):
    opened.click("align")
    opened.settle()
    opened.menu("Quit")
    opened.click(next(button for button in boxes(opened)[0].buttons() if button.text() == label))
    opened.qtbot.waitUntil(lambda: opened.window.isVisible() == stays)
    assert target.exists() == kept and (
        not kept or load_project(target, features.control_types()).document.settings.align
    )


def test_a_failed_save_keeps_the_work(opened, photos, saved):
    saved.unlink()
    saved.mkdir()
    opened.click("align")
    opened.window.projects.open([str(photos / "scene0.npy")])
    answer(opened, "Save")
    answer(opened, "OK", "Cannot write")
    assert opened.session.unsaved and len(opened.session.document.entries) == 10


def test_a_set_opened_during_a_save_does_not_take_its_name(opened, photos, saved, monkeypatch):
    release = held(monkeypatch, "scaleinv_gui.app.projects.save_project", save_project)
    opened.menu("Save project")
    opened.window.projects.open([str(photos / "scene0.npy")])
    opened.qtbot.waitUntil(lambda: len(opened.session.document.entries) == 1)
    release.set()
    opened.settle()
    assert opened.window.projects.path is None and not opened.session.unsaved


def test_a_project_can_interrupt_the_opening_of_a_folder(opened, photos, saved, monkeypatch):
    release, model = held(monkeypatch, "scaleinv.model.opening.open_file", open_file), opened.window.browser.model
    opened.window.projects.open([str(photos / "scene0.npy")])
    opened.qtbot.waitUntil(lambda: model.opening)
    opened.click("tick_none")
    assert model.rowCount() == 1 and not opened.session.unsaved
    opened.window.projects.open([str(saved)])
    release.set()
    opened.settle()
    assert not model.opening and model.rowCount() == 10


def test_missing_images_are_named_and_located(opened, photos, saved, monkeypatch):
    (photos / "moved").mkdir()
    (photos / "scene3.npy").rename(photos / "moved" / "scene3.npy")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(photos))
    opened.window.projects.open([str(saved)])
    opened.settle()
    assert "1 skipped" in opened.window.browser.summary.text()
    answer(opened, "Locate…", "scene3.npy")
    assert not missing(opened.session.document.entries) and opened.session.unsaved
    assert opened.window.browser.summary.text() == "10 of 10 ticked"


def test_recent_files(app, photos, monkeypatch):
    monkeypatch.setattr(projects, "MOST_RECENT", 3)
    odd = os.fsdecode(b"caf\xe9.npy") if sys.platform == "linux" else "café.npy"
    names = ["scene0.npy", "scene1.npy", "R&D, 木.npy", odd]
    for number in (2, 3):
        (photos / f"scene{number}.npy").rename(photos / names[number])
    for number in (0, 1, 2, 3, 2):
        app.window.projects.open([str(photos / names[number])])
        app.settle()
    assert app.window.projects.recent == [str(photos / names[number]) for number in (2, 3, 1)]
    menus = {menu.title(): menu for menu in app.window.menuBar().findChildren(QMenu)}
    menus["&File"].aboutToShow.emit()
    menus["Open &recent"].actions()[1].trigger()
    app.settle()
    assert [(one.image.path, one.image.problem) for one in app.session.document.entries] == [(str(photos / odd), "")]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_work_is_recovered_after_a_kill(app, photos, target):
    home = recovery.user_state_path("scaleinv")
    assert subprocess.run([sys.executable, "-c", KILLED, home, photos], timeout=120).returncode == -9
    for label in ("Later", "Recover"):
        app.window.recovery.offer()
        answer(app, label, "did not close properly")
    document = app.session.document
    assert (len(document.ticked), document.settings.contrast, app.session.unsaved) == (9, "log", True)
    # The copy now belongs to a living window, so it is not offered.
    app.window.recovery.offer()
    app.settle()
    assert len(list(home.glob("recovery/*.scaleinv"))) == 1 and not boxes(app)
    app.menu("Save project")
    app.settle()
    app.menu("Quit")
    assert list(home.glob("recovery/*")) == []


def test_closing_in_mid_save_finishes_the_file(tmp_path):
    command = [sys.executable, "-c", CLOSED_WHILE_SAVING, tmp_path / "study.scaleinv"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr, os.listdir(tmp_path)) == (0, "", ["study.scaleinv"])  # noqa: PTH208
    load_project(tmp_path / "study.scaleinv", features.control_types())


def test_an_unexpected_error_shows_one_dialog_and_the_window_lives_on(opened):
    for channel in "ab":
        opened.session.jobs.submit(channel, Job(lambda job: 1 / 0, print, lambda reason: None))
    answer(opened, "Copy details", "division by zero")
    assert "Traceback" in QApplication.clipboard().text() and len(opened.crashes) == 2
    opened.crashes.clear()
    opened.choose("contrast", "Log")
    assert opened.figure("tau")


def test_the_filter_narrows_the_list_and_what_its_buttons_touch(opened):
    browser = opened.window.browser
    QTest.keyClicks(browser.filter, "ENE3")
    assert browser.model.rowCount() == 1 and len(opened.session.document.ticked) == 10
    opened.click("tick_none")
    browser.list.selectAll()
    browser.assign({"group": "odd one"})
    browser.filter.setText("odd")
    assert opened.session.document.unticked == {3} and browser.model.places == [3]
    QTest.keyClicks(browser.filter, "ity")
    QTest.keyClick(browser.list, Qt.Key.Key_Space)
    browser.filter.clear()
    assert browser.model.rowCount() == 10 and opened.session.document.unticked == {3}


def test_clear_the_cache(opened):
    assert disk.folder().exists()
    opened.menu("Clear the cache")
    opened.settle()
    assert not disk.folder().exists() and "Cleared" in opened.window.status.currentMessage()


def test_the_download_dialog_opens_what_it_fetched(app, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with mirror({2: photograph(2)}) as (address, asked):
        projects.preferences().setValue("download/address", address)
        app.menu("Get van Hateren images…")
        dialog = app.window.findChild(DownloadDialog)
        start = next(button for button in dialog.findChildren(QPushButton) if button.text() == "Download")
        dialog.folder.clear()
        assert not start.isEnabled() and dialog.address.text() == address and asked == []
        dialog.folder.setText(str(tmp_path))
        dialog.count.setValue(1)
        app.click(start)
        app.settle()
    assert [source.image.name for source in app.session.document.entries] == ["imk00002.iml"]
