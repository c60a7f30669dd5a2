"""Checks that an installed copy, away from the checkout, runs a command and fills the window."""

import subprocess
import sys
from pathlib import Path

from scaleinv.model.opening import example_paths
from scaleinv_gui.app import application as app

assert Path(app.__file__).is_relative_to(sys.prefix)
command = Path(sys.executable).with_name("scaleinv")
subprocess.run([command, "analyze", example_paths()[0], "--out", "results", "--only", "tau"], check=True)

application, window = app.start([])
while not (window.session.document.entries and window.settled):
    application.processEvents()
assert all(panel.figure for panel in window.workspaces["Explore"].views.values() if panel.exposed)
assert "Ψ of natural scenes" in [pane.title for pane in window.panel("wavelet").figure.panes]
print("The installed window shows its results.")
