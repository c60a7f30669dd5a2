"""Finding objects in the window."""

import tifffile
from PySide6.QtGui import QAction

from drawn_nuclei import drawn_nuclei


def test_from_the_offer_to_corrected_objects_and_back(app, tmp_path):
    for seed in range(2):
        tifffile.imwrite(tmp_path / f"{seed}.tif", drawn_nuclei(3, seed)[0])
    app.open(tmp_path / "0.tif")
    view, session = app.window.panel("region"), app.session
    app.settle()
    assert view.offer.isVisible() and "bright objects" in view.offer_reason.text()
    app.click(view.offer)
    assert len(app.figure("region").panes[0].outlines) == 10 and not view.offer.isVisible()
    app.click("objects_joined")
    assert len(app.figure("region").panes[0].outlines) == 9
    last = session.study.samples[-1]
    app.click_at(view.canvas.panes[0], *((part.start + part.stop) / 2 for part in last.cut[::-1]))
    assert session.study.selected == last
    view.findChild(QAction, "delete_region").trigger()
    app.settle()
    assert (len(session.document.entries), len(session.study.entries)) == (9, 8) and last not in session.study.samples
    session.open([str(tmp_path / "1.tif")], add=True)
    app.settle()
    assert len(session.study.entries) == 17
    for rows in (8, 9, 10, 1):
        session.undo()
        app.settle()
        assert len(session.study.entries) == rows
    session.redo()
    app.settle()
    app.choose("objects", "None")
    app.settle()
    assert [one.region for one in session.study.samples] == [None] and not app.control("objects").isVisible()
