import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from scaleinv.figures.description import Plot
from scaleinv.model.document import setting
from scaleinv_gui.app.tour_steps import TOUR_STEPS

Key = Qt.Key
# What a student presses at each step.
KEYS = (Key.Key_End, Key.Key_Down, Key.Key_Space, Key.Key_Space, Key.Key_Left, Key.Key_Right, None, Key.Key_D)


def followed(app):
    """Each step's panes, before and after doing as it says."""
    app.menu("Take the tour")
    tour, seen = app.window.tour, []
    for step, key in zip(TOUR_STEPS, KEYS, strict=True):
        app.settle()
        assert step.why in tour.text.text()
        before = tour.slide.canvas.drawing.figure
        assert sum(isinstance(pane, Plot) for pane in before.panes) <= 1
        if key:
            QTest.keyClick(tour.focusWidget(), key)
            app.settle()
            assert step.lesson in tour.text.text()
        seen.append((before, tour.slide.canvas.drawing.figure))
        app.click(tour.next)
    tour.close()
    return seen


def bend(figure):
    """How far the last τₚ lies below the straight line."""
    measured, straight = figure.panes[1].curves
    return np.interp(measured.x[-1], straight.x, straight.y) - measured.y[-1]


def test_the_figures_of_the_tour_bear_out_its_text_and_the_users_work_is_untouched(opened):
    opened.session.edit(setting(whiten=True))
    document, undoable = opened.session.document, list(opened.session.history.past)
    zoom, fractal, spectrum, tau, _, coefficients, wavelet, _ = followed(opened)
    assert "tails grow" in zoom[1].answer and "fall together" in fractal[1].answer
    assert [figure.panes[0].title for figure in (*spectrum, *tau)] == ["Original", "Scrambled", "Scrambled", "Original"]
    for figure in spectrum:
        recorded, line = figure.panes[1].curves
        assert np.abs(np.log10(recorded.y / line.y)).max() < 0.5 and np.ptp(np.log10(recorded.y)) > 4
    assert abs(bend(tau[0])) < 0.1 and bend(tau[1]) > 1
    assert [pane.title[0] for pane in coefficients[0].panes] == ["α", "η"]
    assert wavelet[0].panes[0].title == "Ψ of natural scenes"
    assert opened.session.document is document and list(opened.session.history.past) == undoable


def test_a_step_starts_afresh_when_it_is_come_back_to(app):
    app.menu("Take the tour")
    tour = app.window.tour
    app.settle()
    QTest.keyClick(tour.focusWidget(), Key.Key_End)
    app.settle()
    app.click(tour.next)
    app.click(tour.back)
    app.settle()
    assert TOUR_STEPS[0].action in tour.text.text() and "1.0×" in tour.slide.canvas.drawing.figure.panes[0].title
