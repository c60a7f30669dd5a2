"""Changed files, rival saves, hasty drops and closing early, in the window."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton, QWidget

from gui.test_keeping_work import answer, boxes, held
from scaleinv import Analysis
from scaleinv.export.record import record
from scaleinv.model.document import setting
from scaleinv.model.image import open_file
from scaleinv.model.locating import missing
from scaleinv_gui.dialogs.exporting import ExportDialog


def saving_to(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    return path


def click(app, label):
    [box] = boxes(app)
    app.click(next(button for button in box.buttons() if button.text() == label))


def tau(app):
    return app.figure("tau").panes[0].curves[0].y.tolist()


def export_dialog(app):
    app.figure("spectrum")
    app.click(app.window.panel("spectrum").export)
    return app.window.findChild(ExportDialog)


def test_changed_files_are_named_and_measured_again(opened, photos, tmp_path, monkeypatch):
    session, project = opened.session, saving_to(monkeypatch, tmp_path / "study.scaleinv")
    session.edit(lambda document: replace(document, unticked=frozenset({4})))
    opened.menu("Save project")
    before = tau(opened)
    np.save(photos / "scene0.npy", np.load(photos / "scene0.npy")[:140].T)
    (photos / "scene1.npy").unlink()
    opened.qtbot.waitUntil(lambda: "scene1.npy is missing" in opened.window.news.label.text(), timeout=120_000)
    assert before != tau(opened) == Analysis(project).results("tau")["tau"]["value"]
    assert opened.window.news.isVisible() and session.document.unticked == {4} and not session.unsaved
    opened.menu("Undo")
    opened.qtbot.waitUntil(lambda: bool(missing(session.document.entries)), timeout=120_000)
    assert not session.document.unticked and session.document.entries[0].image.shape == (200, 140)


def test_a_changed_wavelet_file_is_measured_again(opened, photos, tmp_path):
    path, edge = tmp_path / "psi.npy", np.indices((128, 128))[0]
    np.save(path, 1.0 * (edge < 64))
    opened.session.edit(setting(wavelet=str(path)))
    before = tau(opened)
    np.save(path, np.cos(edge / 40))
    opened.window.watcher.look()
    opened.qtbot.waitUntil(lambda: tau(opened) != before, timeout=120_000)
    assert tau(opened) == Analysis(photos, wavelet=str(path)).results("tau")["tau"]["value"]


def test_a_figure_of_an_old_file_is_not_exported(opened, photos, tmp_path, monkeypatch):
    path, dialog = saving_to(monkeypatch, tmp_path / "old.csv"), export_dialog(opened)
    (photos / "scene1.npy").unlink()
    dialog._save(".csv")
    answer(opened, "OK", "scene1.npy is missing")
    assert not path.exists()


def test_saving_asks_before_it_discards_another_save(opened, tmp_path, monkeypatch):
    project = saving_to(monkeypatch, tmp_path / "study.scaleinv")
    for _ in range(3):
        opened.menu("Save project")
    opened.settle()
    opened.window.projects.open([str(project)])
    opened.settle()
    Analysis(project, seed=7).save(project)
    for label, seed in (("Cancel", 7), ("Replace their changes", 0)):
        opened.menu("Save project")
        answer(opened, label, "changed by another window")
        assert Analysis(project).study.settings.seed == seed


def test_saving_after_the_folder_was_renamed(opened, photos, monkeypatch):
    saving_to(monkeypatch, photos / "study.scaleinv")
    opened.menu("Save project")
    before = tau(opened)
    project = saving_to(monkeypatch, shutil.move(photos, photos.with_name("renamed")) / "study.scaleinv")
    opened.window.watcher.look()
    opened.settle()
    opened.menu("Save project")
    answer(opened, "Save as…", "renamed")
    assert not photos.exists() and not opened.session.unsaved
    assert before == tau(opened) == Analysis(project).results("tau")["tau"]["value"]


def test_drops_wait_their_turn(app, photos, monkeypatch):
    release = held(monkeypatch, "scaleinv.model.opening.open_file", open_file)
    for name in ("scene2.npy", "absent", "scene0.npy", "scene1.npy"):
        app.window.projects.open([str(photos / name)], add=True)
    release.set()
    app.settle()
    assert [entry.name for entry in app.session.document.entries] == [
        "scene2.npy",
        "absent",
        "scene0.npy",
        "scene1.npy",
    ]


@pytest.mark.parametrize("label", ["Finish, then close", "Close without it", "Cancel"])
def test_closing_during_an_export_asks(opened, tmp_path, monkeypatch, label):
    path, dialog = saving_to(monkeypatch, tmp_path / "numbers.csv"), export_dialog(opened)
    release = held(monkeypatch, "scaleinv_gui.dialogs.exporting.record", record)
    dialog._save(".csv")
    dialog.accept()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not opened.window.close() and "numbers.csv" in boxes(opened)[0].text()
    [job] = opened.session.jobs.saving
    monkeypatch.setattr(job, "writes", False)  # closing would wait here for the work that this test holds up
    click(opened, label)
    release.set()
    if label == "Cancel":
        opened.settle()
    else:
        opened.qtbot.waitUntil(opened.window.isHidden, timeout=120_000)
    assert (opened.window.isVisible(), path.exists()) == (label == "Cancel", label != "Close without it")


@pytest.mark.parametrize("place", ["report.html", "photos/scene0.npy/report.html"])
def test_closing_waits_for_a_report_and_stays_if_it_fails(opened, tmp_path, monkeypatch, place):
    path = saving_to(monkeypatch, tmp_path / place)
    monkeypatch.setattr("scaleinv.export.report._section", lambda *_: {"answer": ""})
    opened.menu("Write a report…")
    opened.settle()
    opened.click(next(one for one in QApplication.activeModalWidget().findChildren(QPushButton) if one.isDefault()))
    opened.window.close()
    click(opened, "Finish, then close")
    opened.qtbot.waitUntil(lambda: opened.window.isHidden() or bool(opened.failures), timeout=120_000)
    assert opened.window.isHidden() == path.exists() == (place == "report.html")


def test_the_number_of_widgets_levels_off(opened):
    def round_of_work():
        for _ in range(2):
            opened.click(opened.window.panel("spectrum").export)
            opened.window.findChild(ExportDialog).reject()  # while its preview is being drawn
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        for command in ("Pin this result", "Undo", "Reset layout", "About Scaleinv", "Get van Hateren images…"):
            opened.menu(command)
            if dialog := QApplication.activeModalWidget():
                dialog.close()
        opened.figure("tau")
        opened.figure("spectrum")
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return len(opened.window.findChildren(QWidget))

    opened.figure("spectrum")
    counts = [round_of_work() for _ in range(5)]
    assert counts[-1] <= counts[1], counts
