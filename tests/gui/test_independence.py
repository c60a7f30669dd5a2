import threading

import numpy as np
import pytest

import plain
from scaleinv.maths.coding import search


@pytest.fixture
def surfaces(app, tmp_path):
    """Just large enough for the search."""
    rng = np.random.default_rng(1)
    plain.save(tmp_path / "set", [plain.brownian((256, 1280), 0.5, rng) for _ in range(2)])
    app.open(tmp_path / "set")
    return app


def test_three_panels_show_the_bits_and_the_draws(opened):
    app = opened
    assert "decodes exactly" in app.figure("independence").note
    assert list(app.window.workspaces["Independence"].docks) == ["independence", "synthesis", "contest"]
    panes = app.figure("synthesis").panes
    assert [curve.label for curve in panes[3].curves] == ["real", "drawn"]
    assert [pane.title for pane in panes[-2:]] == ["Invented", "True"]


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
    assert len(steps) == 20 and panel.figure is None and "out of date" in panel.answer.text()
    app.click(panel.badge)
    assert len(app.figure("contest").panes[1].curves[0].y) == search.STEPS + 1
    ranked = {row[0] for row in app.figure("contest").panes[-1].rows}
    assert ranked == {"learnt", "optimised", "scrambled", "Haar", "db2", "db3"}
