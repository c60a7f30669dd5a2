import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

import scaleinv
from scaleinv.cli import main
from scaleinv.model.document import Document
from scaleinv.model.opening import open_paths
from scaleinv_gui.dialogs.composer import Composer


def add(app, key, part):
    app.figure(key)
    app.click(app.window.panel(key).add)
    menu = next(one for one in app.window.panel(key).findChildren(QMenu) if one.isVisible())
    next(action for action in menu.actions() if action.text().startswith(part)).trigger()
    menu.close()
    app.settle()


@pytest.fixture
def composer(opened):
    for key, part in (("reconstruction", "Original"), ("reconstruction", "Rebuilt"), ("tau", "τ"), ("hurst", "Local")):
        add(opened, key, part)
    opened.menu("Compose a figure…")
    opened.settle()
    return opened.window.findChild(Composer)


def typed(app, composer, name, text):
    line = composer.findChild(QWidget, name)
    line.selectAll()
    QTest.keyClicks(line, text)
    QTest.keyClick(line, Qt.Key.Key_Return)
    app.settle()


def test_four_panes_from_three_panels_are_redrawn_identically(opened, composer, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _, title, name, kinds: (str(tmp_path / name), kinds))
    composer.panes.setCurrentRow(2)
    typed(opened, composer, "title", "<b>$x$")
    typed(opened, composer, "y_limits_to", "7")
    opened.click(composer.findChild(QWidget, "earlier"))
    opened.settle()
    moved = composer.draft.figure.panes[1]
    assert (moved.title, moved.y.limits[1]) == ("<b>$x$", 7)
    opened.click(next(one for one in composer.findChildren(QPushButton) if one.text() == "Save figure…"))
    opened.menu("Save project")
    opened.settle()
    [project] = tmp_path.rglob("*.scaleinv")
    assert main(["figure", "Figure", str(project), "--out", str(tmp_path / "again.pdf")]) == 0
    assert (tmp_path / "again.pdf").read_bytes() == (tmp_path / "Figure.pdf").read_bytes()


def test_the_preview_follows_the_settings_and_undo(opened, composer):
    def tau():
        opened.settle()
        return composer.draft.figure.panes[2].curves[0].y.tolist()

    before = tau()
    opened.click("scramble")
    assert tau() == opened.figure("tau").panes[0].curves[0].y.tolist() != before
    opened.menu("Undo")
    assert tau() == before


def test_undo_in_a_field_takes_back_the_figures_edit(opened, composer):
    composer.activateWindow()
    (line := composer.findChild(QWidget, "title")).setFocus()
    typed(opened, composer, "title", "Mine")
    QTest.keySequence(line, QKeySequence.StandardKey.Undo)
    opened.settle()
    assert line.text() == composer.draft.figure.panes[0].title == "Original"


def test_a_figure_composed_on_the_examples_is_work_to_keep(app, photos):
    app.session.start_afresh(Document(tuple(open_paths([photos / "scene0.npy"]))), examples=True)
    add(app, "tau", "τ")
    assert app.session.unsaved
    app.window.go_to("Make")
    app.window.making.count.setValue(1)
    app.click(app.window.making.explore)
    app.session.open([str(photos)], add=True)
    app.settle()
    assert app.session.document.composition("Figure")


def test_a_panel_opens_its_figure_of_the_paper_once(opened):
    opened.figure("wavelet")
    for _ in range(2):
        opened.click(opened.window.panel("wavelet").title_bar.findChild(QWidget, "preset"))
        opened.settle()
    composer = opened.window.findChild(Composer)
    assert composer.isVisible() and composer.draft.figure.panes[1].title == "Cuts through Ψ"
    assert [one.name for one in opened.session.document.compositions] == ["Fig. 2"]


def test_a_curve_is_hidden_and_the_keys_save_it_with_what_is_being_typed(opened, composer, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "kept.scaleinv"), ""))
    composer.panes.setCurrentRow(2)
    opened.click(composer.findChild(QWidget, "hidden"))
    opened.settle()
    assert "measured" not in [curve.label for curve in composer.draft.figure.panes[2].curves]
    composer.activateWindow()
    opened.qtbot.waitUntil(composer.isActiveWindow)
    (line := composer.findChild(QWidget, "title")).setFocus()
    line.selectAll()
    QTest.keyClicks(line, "Half typed")
    QTest.keySequence(line, QKeySequence.StandardKey.Save)
    opened.settle()
    pane = scaleinv.Analysis(tmp_path / "kept.scaleinv").composition("Figure").panes[2]
    assert pane.title == "Half typed" and pane.style_of("measured").hidden


def test_the_page_form_edits_the_figure_and_follows_undo(opened, composer):
    for name, text in (("width_mm", "150.5"), ("columns", "1"), ("row_titles", "near; far")):
        typed(opened, composer, name, text)
    made = composer.composition
    assert (made.width_mm, made.columns, made.row_titles) == (150.5, 1, ("near", "far"))
    assert isinstance(made.columns, int)
    for _ in range(3):
        opened.session.undo()
    assert [composer.findChild(QWidget, name).text() for name in ("width_mm", "columns")] == ["180.0", "2"]
