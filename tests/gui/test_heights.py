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


def test_a_file_of_heights_opens_with_the_panel_in_front(app, tmp_path):
    heights = np.random.default_rng(0).normal(size=(64, 64)).cumsum(0).cumsum(1)
    np.savetxt(tmp_path / "scan.txt", heights, header="Width: 1 µm\nHeight: 1 µm\nValue units: m", encoding="utf-8")
    app.open(tmp_path / "scan.txt")
    workspace = app.window.workspaces["Measure"]
    assert app.window.workspace is workspace
    assert workspace.views["surface"].exposed and not workspace.views["multifractal"].exposed

    app.window.panel("estimates")
    app.settle()
    workspace.restore(workspace.state())
    app.settle()
    assert workspace.views["estimates"].exposed
