import json

import imageio.v3 as imageio
import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, QRectF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel

from scaleinv.cli import main
from scaleinv.figures.description import number
from scaleinv.model.document import setting
from scaleinv_gui.canvas.base import ColourBar


def analysed(paths, out, *options):
    assert main(["analyze", *map(str, paths), "--out", str(out), "--only", "wavelet,tau", *options]) == 0
    return json.loads((out / "results.json").read_text())


@pytest.mark.parametrize(
    ("contrast", "overlap", "tau"),
    [
        ("Linear", 0.800, [0.013, -0.002, -0.055, -0.098, -0.139, -0.211, -0.330]),
        ("Log", 0.825, [0.013, 0.014, 0.000, -0.021, -0.045, -0.069, -0.094]),
    ],
)
def test_window_shows_the_reference_values(app, shared_data, contrast, overlap, tau):
    app.open(shared_data / "vanhateren")
    for name, text in {
        "contrast": contrast,
        "window": "Centre",
        "wavelet": "Learnt",
    }.items():
        app.choose(name, text)
    app.enter("scales", "2", "64")
    app.click("align")
    assert app.figure("tau").panes[0].curves[0].y == pytest.approx(tau, abs=0.005)
    assert f"∫ΨH = {overlap:.3f}" in app.window.panel("wavelet").note.text()


def test_rapid_changes_end_on_the_command_line_numbers(opened, photos, tmp_path):
    for contrast, size in [("Log", "32"), ("Linear", "128"), ("Log", "64")] * 3:
        opened.choose("contrast", contrast)
        opened.choose("size", size)
        opened.click("align")
        assert opened.window.panel("tau").figure is None
        opened.qtbot.wait(3)
    opened.choose("wavelet", "Learnt")
    opened.press("orientations", Qt.Key.Key_Right)
    options = "--contrast log --size 64 --align --wavelet learnt --orientations 3"
    expected = analysed([photos], tmp_path / "out", *options.split())
    assert opened.figure("tau").panes[0].curves[0].y.tolist() == expected["tau"]["value"]
    assert number(expected["tau"]["value"][2]) in opened.window.panel("tau").note.text()
    assert np.array_equal(opened.figure("wavelet").panes[0].values, np.load(tmp_path / "out" / "wavelet.npy"))


def test_unticking_an_image_relearns_the_wavelet(opened, photos, tmp_path):
    opened.choose("wavelet", "Learnt")
    opened.settle()
    images = opened.window.browser.list
    box = images.visualRect(images.model().index(0, 0))
    QTest.mouseClick(images.viewport(), Qt.MouseButton.LeftButton, pos=QPointF(10, box.center().y()).toPoint())
    expected = analysed(sorted(photos.iterdir())[1:], tmp_path / "out", "--wavelet", "learnt")
    assert opened.figure("tau").panes[0].curves[0].y.tolist() == expected["tau"]["value"]
    opened.click("tick_none")
    assert opened.window.panel("tau").message.text() == "Tick some images."


def test_dragging_the_fit_range_and_a_cut(opened):
    opened.choose("wavelet", "Haar")
    opened.enter("scales", "4", "16")
    opened.settle()
    moments = opened.window.panel("tau").canvas.panes[1]
    height = moments.box.viewRect().center().y()
    opened.drag(moments, (moments.spans[0].getRegion()[1], height), (np.log10(80), height))
    assert opened.session.document.settings.levels == (1, 5)

    psi = opened.window.panel("wavelet").canvas.panes[0]
    opened.drag(psi, (20, 32.5), (20, 100))
    figure = opened.figure("wavelet")
    row = int(figure.panes[0].guides[1].position)
    assert abs(row - 100) <= 2
    assert np.array_equal(figure.panes[1].curves[1].y, figure.panes[0].values[row])


def test_sliders_rebuild_the_whole_image(opened):
    opened.choose("wavelet", "Haar")
    opened.click("corner")
    opened.press("level", Qt.Key.Key_Home)
    coarse = opened.figure("reconstruction").panes[1].values
    assert len(np.unique(coarse[:128, :128])) == 4
    opened.press("level", Qt.Key.Key_End)
    opened.click("corner")
    original, rebuilt, _ = opened.figure("reconstruction").panes
    assert rebuilt.values.shape == (150, 200)
    assert np.allclose(rebuilt.values, original.values, atol=1e-5)
    assert "SNR over 100 dB, SSIM 1.000" in opened.figure("reconstruction").note
    opened.click("grid")
    assert len(opened.figure("reconstruction").panes) == 15


def test_a_row_of_like_pictures_has_one_colour_bar(opened):
    def painted(pane):
        image = pane.findChild(ColourBar).grab().toImage()
        return len({image.pixel(7, y) for y in range(image.height())}) > 10

    opened.figure("reconstruction")
    assert [painted(pane) for pane in opened.window.panel("reconstruction").canvas.panes] == [False, True, True]


def test_zoom_is_linked(opened):
    opened.figure("reconstruction")
    panes = opened.window.panel("reconstruction").canvas.panes
    panes[0].box.setRange(QRectF(20, 30, 40, 30), padding=0)
    panes[0].box.sigRangeChangedManually.emit([True, True])
    assert panes[2].box.viewRect().getRect() == pytest.approx((20, 30, 40, 30), abs=1)


def test_pictures_are_upright(app, tmp_path):
    image = np.zeros((64, 128))
    image[:32, 96:] = 1
    np.save(tmp_path / "corner.npy", image)
    app.open(tmp_path / "corner.npy")
    app.figure("reconstruction")
    screen = app.window.panel("reconstruction").canvas.panes[0].view.grab().toImage()
    width, height = screen.width(), screen.height()
    assert width / height == pytest.approx(2, abs=0.05)
    assert screen.pixelColor(width * 7 // 8, height // 4).lightness() > 240
    assert screen.pixelColor(width * 7 // 8, height * 3 // 4).lightness() < 15


def test_dropped_bad_files_are_marked_and_the_rest_go_on(app, photos):
    (photos / "<b>broken.png").write_bytes(b"not a picture")
    imageio.imwrite(photos / "grey.png", np.full((150, 200), 7, np.uint8))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(photos))])
    buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *buttons))
    assert "10 images" in app.figure("tau").note
    model = app.window.browser.model
    skipped = [text for row in range(12) if "✗" in (text := model.data(model.index(row)))]
    assert len(skipped) == 2 and skipped[0].startswith("<b>broken.png") and "constant" in skipped[1]
    app.window.browser.list.setCurrentIndex(model.index(0))
    app.settle()
    message = app.window.panel("zoom").findChildren(QLabel)
    assert [label.textFormat() for label in message if "<b>broken" in label.text()] == [Qt.TextFormat.PlainText]


def test_docks_come_back(opened):
    docks = [*opened.window.workspaces["Explore"].docks.values(), *opened.window.sidebar]
    docks[0].close()
    docks[1].setFloating(True)
    docks[-1].close()
    opened.session.edit(setting(contrast="log"))
    opened.menu("Reset layout")
    opened.settle()
    assert all(dock.isVisible() and not dock.isFloating() for dock in docks)
    assert opened.figure("wavelet") and opened.session.study.settings.contrast == "log"


def test_one_end_of_the_orders_pushes_the_other(opened):
    low, high = opened.control("orders").findChildren(QComboBox)
    high.setCurrentText("3")
    assert opened.figure("tau").panes[0].curves[0].x.tolist() == [0.5, 1, 2, 3]
    low.setCurrentText("5")
    assert opened.figure("tau").panes[0].curves[0].x.tolist() == [5] and high.currentText() == "5"


def test_a_panel_that_a_saved_layout_lacks_becomes_a_tab(opened):
    explore = opened.window.workspaces["Explore"]
    zoom, reconstruction = explore.docks["zoom"], explore.docks["reconstruction"]
    zoom.setObjectName("another")
    older = explore.state()
    zoom.setObjectName("zoom_dock")
    explore.restore(older)
    opened.settle()
    assert explore.tabifiedDockWidgets(reconstruction) == [zoom]
