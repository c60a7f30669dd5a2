import csv
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QPushButton

import plain
from scaleinv_gui.dialogs.batch import BatchDialog


@pytest.fixture
def making(app, tmp_path):
    rng = np.random.default_rng(1)
    plain.save(tmp_path / "set", [plain.brownian((256, 256), 0.3, rng) for _ in range(4)])
    app.open(tmp_path / "set")
    app.window.go_to("Make")
    app.window.making.form.change(side=256)
    app.settle()
    return app.window.making


def numbers(making):
    rows = making.numbers.drawing.figure.panes[0].rows
    return {name: [text.split(" ±")[0].replace("−", "-") for text in texts] for name, *texts in rows}


def test_the_picture_and_its_numbers_follow_a_slider(app, making):
    before = making.shown.levels
    for _ in range(20):
        QTest.keyClick(making.form.fields["exponent"].slider, Qt.Key.Key_PageDown)
    app.settle()
    assert making.form.stimulus.hurst == 0 and not np.array_equal(making.shown.levels, before)
    assert making.picture.drawing.figure.panes[0].values == pytest.approx(making.shown.levels / 65535)
    assert list(map(float, numbers(making)["Exponent"])) == pytest.approx([2, 2], abs=0.08)


def test_leaving_it_brings_back_the_tab_of_settings(app, making):
    tabs = app.window.parameters
    assert tabs.tabText(tabs.currentIndex()) == "Input"
    app.window.go_to("Explore")
    app.settle()
    assert tabs.tabText(tabs.currentIndex()) == "Basics"


def test_a_contrast_that_cannot_be_reached_leaves_no_picture(app, making):
    making.form.fields["rms"].box.setValue(1.5)
    app.settle()
    assert "cannot be reached" in making.message.text() and not making.picture.isVisible()


def test_matching_takes_the_sets_exponents(app, making):
    app.click(making.match)
    app.settle()
    stimulus = making.form.stimulus
    assert stimulus.kind == "multifractal" and (stimulus.hurst, stimulus.c2) == pytest.approx((0.3, 0), abs=0.03)
    assert making.changes.isVisible() and "Multifractal surface" in making.changes.text()
    assert f"H from 0.5 to {stimulus.hurst:g}" in making.changes.text()
    app.menu("Undo")
    assert not making.changes.isVisible()


def test_analysing_them_ticks_the_seeds_and_keeps_the_users_images(app, making):
    making.form.change(hurst=0.6)
    making.count.setValue(6)
    before = app.session.document
    app.click(making.explore)
    curves = {curve.label: curve for curve in app.figure("tau").panes[0].curves}
    assert (len(app.session.study.samples), len(app.session.document.entries)) == (6, 10)
    assert curves["exact"].y == pytest.approx(0.6 * curves["exact"].x)
    assert curves["measured"].y == pytest.approx(curves["exact"].y, rel=0.06)
    app.menu("Undo")
    assert app.session.document == before


@pytest.mark.parametrize("kind", ["multifractal", "sloped"])
def test_a_batch_holds_the_picture_that_was_shown(app, making, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "batch"))
    making.form.change(kind=kind, bits=8)
    app.settle()
    app.click(making.save)
    dialog = app.window.findChild(BatchDialog)
    dialog.count.setValue(1)
    dialog.lines["hurst"].setText("0.5, 7")
    assert "from -1 to 1" in dialog.status.text()
    dialog.lines["hurst"].setText("0.5, 0.2")
    app.click(next(one for one in dialog.findChildren(QPushButton) if "folder" in one.text()))
    app.settle()
    rows = list(csv.DictReader((tmp_path / "batch" / "stimuli.csv").read_text("utf-8-sig").splitlines()))
    assert [row["hurst"] for row in rows] == ["0.5", "0.2"] * (4 if kind == "sloped" else 1)
    assert np.array_equal(Image.open(tmp_path / "batch" / rows[0]["file"]), making.shown.levels)


def test_an_equated_set_is_saved_as_it_was_shown(app, making, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "equated"))
    app.session.edit(lambda document: replace(document, unticked=frozenset({0}), selected=2))
    making.form.change(kind="equated", width=128, height=96)
    app.settle()
    assert float(numbers(making)["Spectrum apart"][1].removesuffix(" dB")) < 0.5
    app.click(making.save)
    app.click(
        next(one for one in app.window.findChild(BatchDialog).findChildren(QPushButton) if "folder" in one.text())
    )
    app.settle()
    files = sorted((tmp_path / "equated").glob("*.png"))
    assert len(files) == 3 and np.array_equal(Image.open(files[1]), making.shown.levels)


def test_one_to_one_puts_the_files_levels_on_the_screen(app, making):
    making.form.change(width=200, height=101, bits=8)
    app.settle()
    app.click(making.one_to_one)
    seen = making.actual.pixels.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    assert making.actual.isVisible()
    assert np.array_equal(np.reshape(seen.constBits(), (101, -1)), making.shown.levels)


def test_the_display_is_undone_and_kept_in_a_project(app, making, tmp_path, monkeypatch):
    table, project, form = tmp_path / "gamma.csv", tmp_path / "p.scaleinv", making.form
    table.write_text("level,luminance\n0,0.5\n128,22\n255,100\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(table), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _, title, name, kinds: (str(project), kinds))
    form.pages.setCurrentIndex(1)
    form.fields["width"].setValue(300)
    form.fields["band_high"].setValue(8)
    app.click(form.fields["gamma_table"])
    app.settle()
    stimulus, levels = form.stimulus, making.shown.levels
    assert levels.shape == (256, 300) and stimulus.gamma_table[1] == (128, 22)
    assert not form.fields["display_gamma"].isVisible()
    app.menu("Save project")
    app.settle()
    app.menu("Undo")
    assert not form.stimulus.gamma_table and form.fields["display_gamma"].isVisible()
    table.unlink()
    app.menu("Redo")
    app.open(tmp_path / "set")
    form.change(gamma_table=(), band_high=None)
    app.window.projects.load(project)
    app.settle()
    assert form.stimulus == stimulus and np.array_equal(making.shown.levels, levels)
