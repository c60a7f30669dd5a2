"""The Heights panel is there only for heights."""

import numpy as np


def test_the_panel_comes_and_goes_with_the_unit(app, tmp_path):
    np.save(tmp_path / "scan.npy", np.random.default_rng(0).normal(size=(64, 64)).cumsum(0).cumsum(1))
    app.open(tmp_path / "scan.npy")
    app.window.go_to("Measure")
    workspace = app.window.workspaces["Measure"]
    dock, without = workspace.docks["surface"], workspace.state()
    assert dock.isHidden()
    app.choose("heights", "nm")
    app.settle()
    assert workspace.views["surface"].figure.answer.startswith("Sq = ")
    workspace.restore(without)
    assert not dock.isHidden()
    app.choose("heights", "From the file")
    assert dock.isHidden()
    workspace.reset_layout()
    assert dock.isHidden()
