import numpy as np
import pytest
import tifffile
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QInputDialog

import plain


@pytest.fixture
def surfaces(app, tmp_path):
    rng = np.random.default_rng(1)
    plain.save(tmp_path / "set", [plain.brownian((256, 256), hurst, rng) for hurst in (0.5, 0.9)])
    app.open(tmp_path / "set")
    return app


def picture(app):
    app.figure("region")
    return app.window.panel("region").canvas.panes[0]


def choose(app, item, text=None):
    app.menu(item)
    if text is not None:
        dialog = next(one for one in app.window.findChildren(QInputDialog) if one.isVisible())
        dialog.setTextValue(text)
        dialog.accept()
    app.settle()


def rows(app):
    return [(int(entry.image.name[5:8]), entry.labels.region) for entry in app.session.document.entries]


def test_dragging_a_rectangle_restricts_one_image_until_it_is_cleared(surfaces):
    app, whole = surfaces, surfaces.figure("estimates").panes[0].rows
    app.drag(picture(app), (230, 20), (30, 240))
    first, other = app.session.study.samples
    assert first.region.bounds == pytest.approx([30, 20, 230, 240], abs=4) and not other.region
    assert app.figure("estimates").panes[0].rows != whole
    choose(app, "Clear all")
    assert app.figure("estimates").panes[0].rows == whole


def test_clicking_corners_draws_a_polygon_on_all_images(surfaces):
    app, corners = surfaces, [(20, 20), (240, 30), (220, 240), (30, 200)]
    picture(app)
    app.choose("tool", "Polygon")
    app.click("region_for_all")
    app.click_at(pane := picture(app), 120, 120)
    QTest.mouseClick(pane.view.viewport(), Qt.MouseButton.RightButton)
    for corner in [*corners, corners[0]]:
        app.click_at(picture(app), *corner)
    [region] = {sample.region for sample in app.session.study.samples}
    assert np.array(region.corners) == pytest.approx(np.array(corners), abs=4)
    # By the shoelace formula, the polygon covers 61% of the image.
    assert int(app.figure("region").note.split("%")[0].split()[-1]) == pytest.approx(61, abs=3)


def test_regions_are_drawn_selected_moved_renamed_deleted_and_undone(surfaces):
    app = surfaces
    app.drag(picture(app), (10, 10), (100, 110))
    app.choose("tool", "Ellipse")
    app.drag(picture(app), (120, 100), (240, 240))
    assert rows(app) == [(0, "1"), (0, "2"), (1, "")]
    assert {entry.labels.group for entry in app.session.document.entries} == {"set"}
    drawn, oval, _ = app.session.study.samples
    assert oval.region.inside((256, 256)).mean() == pytest.approx(np.pi / 4, abs=0.01)
    app.click_at(picture(app), 50, 50)
    assert [one.name for one in app.figure("region").panes[0].outlines if one.marked] == ["1"]
    choose(app, "Rename…", "2")
    assert "already has a region" in app.failures.pop()
    choose(app, "Rename…", "<b>core")
    assert app.session.study.samples[0] is drawn
    assert app.window.browser.list.model().index(0, 0).data().startswith("<b>core")
    app.choose("tool", "Move")
    app.drag(picture(app), (180, 170), (140, 250))
    moved = app.session.study.selected
    assert moved.shape == oval.shape and moved.region.bounds == pytest.approx([80, 116, 200, 256], abs=4)
    choose(app, "Delete")
    assert rows(app) == [(0, "<b>core"), (1, "")]
    choose(app, "Delete")
    assert not any(sample.region for sample in app.session.study.samples)
    for _ in range(3):
        app.session.undo()
    assert app.session.study.samples[:2] == (drawn, oval)


def test_tiles_for_all_images_and_then_one_of_them_deleted_from_all(surfaces):
    app = surfaces
    picture(app)
    app.click("region_for_all")
    choose(app, "Tile…", "none")
    assert "whole number" in app.failures.pop()
    choose(app, "Tile…", "100")
    assert [sample.region.bounds[:2] for sample in app.session.study.samples] == 2 * [
        (0, 0),
        (100, 0),
        (0, 100),
        (100, 100),
    ]
    app.click_at(picture(app), 150, 50)
    choose(app, "Delete")
    assert rows(app) == [(image, name) for image in (0, 1) for name in ("r1c1", "r2c1", "r2c2")]


def test_a_folder_of_labels_is_loaded_and_an_image_without_any_is_skipped(surfaces, tmp_path, monkeypatch):
    app, labels = surfaces, np.kron([[1, 0], [0, 2]], np.ones((128, 128))).astype(np.uint8)
    (tmp_path / "marks").mkdir()
    tifffile.imwrite(tmp_path / "marks" / "image000_labels.tif", labels)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "marks"))
    picture(app)
    choose(app, "Load a folder…")
    assert rows(app) == [(0, "1"), (0, "2"), (1, "")]
    assert "no file in marks" in app.window.browser.list.model().index(2, 0).data()
    app.click_at(picture(app), 200, 200)
    assert app.session.document.selected == 1


def test_a_label_image_in_the_set_is_loaded_for_one_image_and_unticked(surfaces, tmp_path, monkeypatch):
    app, path = surfaces, tmp_path / "set" / "image999.tif"
    tifffile.imwrite(path, np.kron([[1, 0], [0, 2]], np.ones((128, 128))).astype(np.uint8))
    app.open(tmp_path / "set")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    picture(app)
    choose(app, "Load a file…")
    assert rows(app) == [(0, "1"), (0, "2"), (1, ""), (999, "")] and app.session.document.unticked == {3}
