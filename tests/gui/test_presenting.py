import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QSlider

from scaleinv.figures.description import Axis, Figure, Picture, Plot
from scaleinv_gui.docks.slide import pages


def presented(app, key):
    app.figure(key)
    app.window.panel(key).details.setFocus()
    app.menu("Present")
    screen = app.window.presentation
    app.qtbot.waitUntil(screen.isActiveWindow)
    assert screen.isFullScreen()
    screen.resize(1920, 1080)
    app.settle()
    return screen


def test_a_page_has_one_plot_at_most_and_every_pane_is_on_one():
    picture, plot = Picture("", np.eye(2), (0, 1), ""), Plot("", Axis(""), Axis(""), [])
    assert pages(Figure([picture, picture, plot, plot])) == [[1, 2], [3], [0]]
    assert pages(Figure([picture] * 3)) == [[0, 1], [2]]


def test_one_plot_is_shown_in_large_type_and_the_keys_turn_and_leave(opened):
    whole, layout = opened.figure("tau"), opened.window.saved_layout()
    screen = presented(opened, "tau")
    [pane], usual = screen.slide.canvas.panes, QApplication.font().pointSizeF()
    assert pane.plot.y == whole.panes[0].y and screen.slide.answer.text() == whole.answer
    assert min(one.font().pointSizeF() for one in (screen.slide.answer, pane.legend)) > 2 * usual
    assert pane.marks.enlargement > 2
    QTest.keyClick(screen, Qt.Key.Key_PageDown)
    assert [one.plot.y for one in screen.slide.canvas.panes] == [whole.panes[1].y]
    QTest.keyClick(screen, Qt.Key.Key_Escape)
    opened.settle()
    assert screen.isHidden() and opened.window.tabs.isVisible() and opened.window.saved_layout() == layout


def test_the_slider_and_the_image_stay_live_and_the_window_then_shows_the_same(opened):
    screen = presented(opened, "zoom")
    assert isinstance(screen.focusWidget(), QSlider)
    for _ in range(12):
        QTest.keyClick(screen.focusWidget(), Qt.Key.Key_Right)
    QTest.keyClick(screen.findChild(QComboBox, "image"), Qt.Key.Key_Down)
    opened.settle()
    shown = screen.slide.canvas.drawing.figure
    assert "2.0×" in shown.panes[0].title and "scene1" in shown.answer
    screen.close()
    assert opened.figure("zoom").answer == shown.answer


def test_a_name_under_its_tab_is_given_only_once_and_comes_back_when_the_panel_floats(opened):
    view = opened.window.panel("multifractal")
    opened.settle()
    assert view.title_bar.name.text() != view.panel.title and view.details.isVisible() and view.export.isVisible()
    opened.window.workspace.docks["multifractal"].setFloating(True)
    opened.settle()
    assert view.title_bar.name.text() == view.panel.title and view.answer.isVisible()
