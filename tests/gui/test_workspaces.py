import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import plain
from scaleinv.features.claims.catalogue import CLAIMS
from scaleinv_gui.dialogs.labels import LabelDialog, load_design

LEFT = Qt.MouseButton.LeftButton
HURSTS = (0.5, 0.9, 0.1, 0.7)


@pytest.fixture
def surfaces(app, tmp_path):
    rng = np.random.default_rng(1)
    plain.save(tmp_path / "set", [plain.brownian((256, 256), hurst, rng) for hurst in HURSTS])
    app.open(tmp_path / "set")
    return app


def first_pane(app, key):
    app.figure(key)
    return app.window.panel(key).canvas.panes[0]


def click_row(view, row, modifier=Qt.KeyboardModifier.NoModifier):
    index = view.model().index(row, 0)
    view.scrollTo(index)
    QTest.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(index).center())


def test_clicking_a_claim_shows_its_plot(opened):
    row = [claim.panel for claim in CLAIMS].index("orthogonality")
    click_row(first_pane(opened, "claims").view, row)
    opened.settle()
    panel = opened.window.workspace.views["orthogonality"]
    assert panel.isVisible() and panel.figure is not None


def test_clicking_the_image_picks_the_unit_under_the_pointer(surfaces):
    surfaces.click(surfaces.window.panel("network").enlarge)
    surfaces.click_at(first_pane(surfaces, "network"), 50, 190)
    parent, unit = (np.array(outline.corners) for outline in surfaces.figure("network").panes[0].outlines)
    assert unit.mean(axis=0) == pytest.approx([50, 190], abs=4)
    assert (parent.min(axis=0) <= unit).all() and (unit <= parent.max(axis=0)).all()


def test_selected_images_become_a_group_with_its_own_curve(surfaces):
    app, browser = surfaces, surfaces.window.browser
    assert "There is one group" in app.figure("groups").note
    click_row(browser.list, 1)
    click_row(browser.list, 3, Qt.KeyboardModifier.ControlModifier)
    app.click("assign_labels")
    dialog = browser.findChild(LabelDialog)
    dialog.boxes["group"].setEditText("smooth")
    dialog.accept()
    slopes = {curve.label: curve.y[curve.x == 1][0] for curve in app.figure("groups").panes[0].curves}
    assert [one.labels.group for one in app.session.study.entries] == ["set", "smooth", "set", "smooth"]
    assert slopes["set (2)"] < 0.5 < 0.65 < slopes["smooth (2)"]
    assert app.figure("group_tests").panes[0].columns[1:4] == ["p", "set", "smooth"]


def test_the_image_table_sorts_and_selects_in_the_browser(surfaces):
    table = first_pane(surfaces, "images")
    header, column = table.view.horizontalHeader(), table.model.table.columns.index("c₁")
    spot = QPoint(header.sectionViewportPosition(column) + header.sectionSize(column) // 2, header.height() // 2)
    for order in (np.argsort(HURSTS), np.argsort(HURSTS)[::-1]):
        QTest.mouseClick(header.viewport(), LEFT, pos=spot)
        assert [table.model.index(row, 0).data() for row in range(4)] == [f"image{k:03}.npy" for k in order]
    click_row(table.view, 0)
    assert surfaces.figure("images").panes[0].selected == surfaces.window.browser.list.currentIndex().row() == 1


def test_a_panel_fills_its_workspace_and_goes_back(surfaces):
    surfaces.figure("region")
    panels = surfaces.window.workspace.views
    panel, before = panels["region"], panels["region"].size()
    surfaces.click(panel.enlarge)
    surfaces.settle()
    assert [key for key in panels if panels[key].isVisible()] == ["region"]
    assert panel.height() > before.height() and panel.width() > before.width()
    surfaces.click(panel.enlarge)
    surfaces.settle()
    assert all(panels[key].isVisible() and panels[key].figure for key in ("hurst", "region", "multifractal"))
    assert panel.size() == before


def test_clutter_is_shown_and_one_click_restores_it(app, tmp_path):
    image = 100 * plain.contrast(plain.brownian((200, 200), 0.5, np.random.default_rng(1)))
    image[60:90, 60:100] = -9999
    app.open(*plain.save(tmp_path / "lake", [image]))
    figure = app.figure("region")
    assert np.isnan(figure.panes[0].values).sum() == 1200 and "no-data values (3.0%)" in figure.note
    assert "H = 0.5" in app.figure("hurst").note or "H = 0.4" in app.figure("hurst").note
    app.click("keep_clutter")
    assert not np.isnan(app.figure("region").panes[0].values).any()
    assert "Left out" not in app.figure("hurst").note


def test_a_fit_range_keeps_its_pixels_when_a_unit_is_given(surfaces):
    surfaces.figure("hurst")
    surfaces.enter("scales", "4", "32")
    before = surfaces.figure("hurst").note
    surfaces.enter("pixel_size", "0,5")
    assert surfaces.figure("hurst").note == before.replace("4.2–29 pixels", "2.1–15 mm") != before
    surfaces.enter("scales", "9", "10")
    assert surfaces.session.document.settings.scales == (2, 16)
    surfaces.enter("scales", "", "")
    assert surfaces.session.document.settings.scales is None


def test_labels_are_edited_in_the_table_or_loaded_and_undone(surfaces, tmp_path):
    app, table = surfaces, first_pane(surfaces, "images")
    for row in (0, 1):
        index = table.model.index(row, table.model.table.columns.index("Subject"))
        table.view.edit(index)
        QTest.keyClicks(editor := table.view.indexWidget(index), "<b>m1")
        QTest.keyClick(editor, Qt.Key.Key_Return)
        app.settle()
    assert "4 images in 3 independent units" in app.figure("images").answer
    (tmp_path / "design.csv").write_text(
        "file,day\n" + "".join(f"image{k:03},{10 * h}\n" for k, h in enumerate(HURSTS))
    )
    load_design(app.session, tmp_path / "design.csv")
    [curve] = app.figure("series").panes[0].curves
    assert curve.x.tolist() == [1, 5, 7, 9] and curve.y == pytest.approx(sorted(HURSTS), abs=0.06)
    app.menu("Undo")
    app.settle()
    assert "A series needs" in app.window.panel("series").message.text()
