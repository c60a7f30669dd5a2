import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt

import plain
from scaleinv.maths.coding import search


@pytest.fixture
def surfaces(app, tmp_path):
    """Just large enough for the search."""
    rng = np.random.default_rng(1)
    plain.save(tmp_path / "set", [plain.brownian((256, 1280), 0.5, rng) for _ in range(2)])
    app.open(tmp_path / "set")
    return app


def test_the_controls_disturb_the_image_and_average_the_grid_away(opened):
    app = opened
    assert len(app.figure("independence").panes[0].curves) == 5
    assert "decodes to within" in app.figure("weights").note
    app.figure("stability")
    app.press("noise", Qt.Key.Key_Home)
    assert "α 0.00, ratio η 0.00" in app.figure("stability").note
    app.press("shift", Qt.Key.Key_Right)
    one_grid = app.figure("stability")
    assert "ratio η 0.00" not in one_grid.note
    app.click("overcomplete")
    averaged = app.figure("stability").panes[2]
    assert averaged.title == "Overcomplete" and not np.allclose(averaged.values, one_grid.panes[2].values)
    assert [curve.label for curve in app.figure("synthesis").panes[3].curves] == ["real", "drawn"]


def test_the_search_is_seen_cancelled_and_resumed(surfaces, monkeypatch):
    app, release, steps, run = surfaces, threading.Event(), [], search.search

    def held(*arguments):
        for step in run(*arguments):
            steps.append(step)
            if len(steps) == 20:
                release.wait(60)
            yield step

    monkeypatch.setattr(search, "search", held)
    panel, cancel = app.window.panel("contest"), app.window.status.cancel
    app.settle()
    assert not steps and panel.start.isVisible()
    app.click(panel.start)
    app.qtbot.waitUntil(
        lambda: len(steps) == 20 and "Searching" in panel.note.text() and cancel.isVisible(), timeout=60_000
    )
    app.click(cancel)
    release.set()
    app.settle()
    assert len(steps) == 20 and panel.figure is None and "out of date" in panel.badge.text()
    app.click(panel.badge)
    assert len(app.figure("contest").panes[1].curves[0].y) == search.STEPS + 1
    ranked = {row[0] for row in app.figure("ranking").panes[0].rows}
    assert ranked == {"learnt", "optimised", "scrambled", "Haar", "db2", "db3"}
