import csv
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QMessageBox, QSlider

from scaleinv.cli import main
from scaleinv.features.reconstruction.panel import Rebuilding
from scaleinv.figures.description import Axis, Curve, Plot
from scaleinv_gui.app.theme import apply_theme
from scaleinv_gui.canvas.plot import PlotWidget
from scaleinv_gui.dialogs.exporting import ExportDialog
from scaleinv_gui.dialogs.reporting import ReportDialog
from scaleinv_gui.state.preferences import preferences


@pytest.fixture(autouse=True)
def out(tmp_path, monkeypatch):
    """The working folder, where every Save dialog accepts the name that it suggests."""
    (folder := tmp_path / "out").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda parent, title, name, kinds: (name, kinds))
    monkeypatch.setattr("scaleinv.export.snippets.user_data_path", lambda name: tmp_path / "data")
    return folder


@pytest.fixture
def themed(opened):
    yield opened
    apply_theme("Light")


def exporting(app, key):
    app.figure(key)
    app.click(app.window.panel(key).export)
    app.settle()
    return next(dialog for dialog in app.window.findChildren(ExportDialog) if dialog.isVisible())


def push(app, parent, text):
    app.click(next(button for button in parent.findChildren(QAbstractButton) if button.text() == text))
    app.settle()


def enter(box, text):
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)


def test_two_groups_become_a_one_column_pdf_and_its_csv(app, photos, out):
    for number, path in enumerate(sorted(photos.iterdir())):
        (photos / "ab"[number % 2]).mkdir(exist_ok=True)
        path.rename(photos / "ab"[number % 2] / path.name)
    app.open(photos)
    dialog, curves = exporting(app, "groups"), app.figure("groups").panes[0].curves
    assert dialog.preset.currentText() == "Single column" and not dialog.preview.image.isNull()
    push(app, dialog, "Save figure…")
    push(app, dialog, "Save numbers (CSV)…")
    assert b"/MediaBox [ 0 0 240.94" in (out / "groups.pdf").read_bytes()
    saved = (out / "groups.csv").read_text("utf-8-sig")
    assert [float(row["low"]) for row in csv.DictReader(saved.splitlines())] == [*curves[0].low, *curves[1].low]
    for button, run in {"Copy as Python": exec, "Copy as command": lambda text: main(shlex.split(text)[1:])}.items():
        (out / "groups.csv").unlink()
        push(app, dialog, button)
        run(QApplication.clipboard().text())
        assert (out / "groups.csv").read_text("utf-8-sig") == saved


def test_the_controls_set_the_size_and_the_page_is_white_in_the_dark(themed, out):
    themed.menu("Dark")
    dialog = exporting(themed, "groups")
    dialog.preset.setCurrentText("Double column")
    dialog.unit.setCurrentText("inches")
    assert dialog.length.value() == pytest.approx(7.087)
    enter(dialog.length, "4")
    enter(dialog.dpi, "100")
    enter(dialog.font_size, "10")
    themed.settle()
    assert dialog.isVisible() and dialog.preset.currentText() == "Custom" and dialog.page.font_size == 10
    plain_height = dialog.preview.image.height()
    themed.click(dialog.caption)
    dialog.format.setCurrentText("TIFF")
    push(themed, dialog, "Save figure…")
    push(themed, dialog, "Copy figure")
    assert dialog.preview.image.height() > plain_height
    with Image.open(out / "groups.tif") as image:
        assert image.width == QApplication.clipboard().image().width() == 400
        assert image.mode == "RGB" and image.getpixel((0, 0)) == (255, 255, 255)


def test_arrays_are_saved_but_never_over_an_input(opened, photos, out, monkeypatch):
    dialog = exporting(opened, "wavelet")
    push(opened, dialog, "Save array…")
    np.testing.assert_array_equal(np.load(out / "wavelet_psi.npy"), opened.session.psi.values)
    before = (photos / "scene0.npy").read_bytes()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(photos / "scene0.npy"), ""))
    push(opened, dialog, "Save array…")
    assert "one of the inputs" in dialog.findChild(QMessageBox).text()
    assert (photos / "scene0.npy").read_bytes() == before


def test_a_typed_extension_chooses_the_format(opened, out, monkeypatch):
    dialog = exporting(opened, "tau")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: ("typed.png", ""))
    push(opened, dialog, "Save figure…")
    assert (out / "typed.png").read_bytes().startswith(b"\x89PNG")


def test_the_menu_writes_a_report_of_the_ticked_sections(opened, out):
    opened.menu("Write a report…")
    opened.settle()
    dialog = opened.window.findChild(ReportDialog)
    assert dialog.boxes["claims"].isChecked()
    push(opened, dialog, "None")
    opened.click(dialog.boxes["hurst"])
    push(opened, dialog, "Save report…")
    page = (out / "report.html").read_text("utf-8")
    assert "10 images" in page and 'id="hurst"' in page and 'id="claims"' not in page
    assert "report.html" in opened.window.findChild(QMessageBox).text()


def test_a_picture_that_could_not_be_made_is_not_said_to_be_copied(opened, monkeypatch):
    dialog = exporting(opened, "tau")
    monkeypatch.setattr("scaleinv.figures.printing.render.render", lambda *_: b"")
    push(opened, dialog, "Copy figure")
    assert "too large to copy" in dialog.status.text()


def test_exporting_a_log_log_plot_twice_changes_nothing(opened):
    opened.figure("tau")
    canvas, files = opened.window.panel("tau").canvas, []
    before = canvas.grab().toImage()
    for _ in range(2):
        dialog = exporting(opened, "tau")
        push(opened, dialog, "Save figure…")
        push(opened, dialog, "Close")
        files.append(Path("tau.pdf").read_bytes())
    assert files[0] == files[1] and canvas.grab().toImage() == before


def test_on_log_axes_markers_are_on_the_line_and_a_band_is_a_decade_each_way(qtbot):
    qtbot.addWidget(widget := PlotWidget())
    y = np.array([100.0, 100.0])
    curve = Curve(np.array([1.0, 10.0]), y, style="joined", low=y / 10, high=y * 10)
    widget.display(Plot("", Axis("x", log=True), Axis("y", log=True), [curve]))
    [drawn] = widget.marks.curves
    np.testing.assert_allclose(drawn.band, [[0, 1, 1, 0], [1, 1, 3, 3]])
    np.testing.assert_allclose([drawn.x, drawn.y], [[0, 1], [2, 2]])


@pytest.mark.parametrize("count", [3, 2000])
def test_a_marker_is_painted_where_its_point_is(qtbot, count):
    qtbot.addWidget(widget := PlotWidget())
    curve = Curve(np.full(count, 2.0), np.full(count, 7.0), style="points")
    widget.display(Plot("", Axis("x", limits=(0, 10)), Axis("y", limits=(0, 10)), [curve]))
    widget.resize(400, 300)
    widget.show()
    qtbot.wait(20)
    screen, at = widget.view.grab().toImage(), widget.view.mapFromScene(widget.box.mapViewToScene(QPointF(2, 7)))
    colour = screen.pixelColor(at)
    assert colour.blue() > colour.red() + 80


def test_a_theme_recolours_the_plots_and_is_remembered(themed):
    panel = themed.window.panel("tau")
    for name, dark in (("Dark", True), ("Light", False)):
        themed.menu(name)
        themed.settle()
        plot = panel.canvas.panes[0].view
        paper = panel.grab().toImage().pixelColor(plot.mapTo(panel, plot.rect().topRight()))
        assert (paper.lightness() < 128) == (plot.getItem(0, 0).textPen().color().lightness() > 128) == dark
        assert preferences().value("theme") == name


def test_the_keyboard_moves_the_sliders(opened):
    opened.window.activateWindow()
    for name, keys, value in (
        ("level", "Home, Right, Right", 2),
        ("orientations", "PgUp", 3),
        ("eta", "Left", 0.49),
    ):
        slider = opened.control(name).findChild(QSlider)
        slider.setFocus()
        opened.qtbot.waitUntil(slider.hasFocus)
        QTest.keySequence(slider, QKeySequence(keys))
        document = opened.session.document
        assert (vars(document.settings) | vars(document.controls_of(Rebuilding)))[name] == value
