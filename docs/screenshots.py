"""Regenerates the manual's screenshots from the sample photographs: python docs/screenshots.py [FOLDER]"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from PySide6.QtCore import QEventLoop, QSettings, QTimer

from scaleinv.features.zoom.panel import Zooming
from scaleinv.model.document import moving
from scaleinv_gui.app import recovery
from scaleinv_gui.app.application import start
from scaleinv_gui.app.theme import apply_theme
from scaleinv_gui.dialogs.exporting import ExportDialog


def settle(window):
    while True:
        loop = QEventLoop()
        QTimer.singleShot(400, loop.quit)
        loop.exec()
        if window.settled and not window.status.cancel.isVisible():
            return


def save(widget, path):
    widget.grab().save(str(path))
    with Image.open(path) as image:
        small = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    small.save(path, optimize=True)


def main(folder, home):
    os.environ["SCALEINV_CACHE_DIR"] = str(home / "cache")
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
    recovery.user_state_path = lambda name: home
    _, window = start([])
    window.resize(1366, 768)
    for workspace, theme in (("Cascade", "Dark"), ("Explore", "Light")):
        apply_theme(theme)
        window.go_to(workspace)
        settle(window)
        save(window, folder / f"{workspace.lower()}.png")
    window.session.edit(moving(Zooming, magnification=4.0, zoom_x=0.79, zoom_y=0.42))
    settle(window)
    save(window.workspaces["Explore"].docks["zoom"], folder / "zoom.png")
    window.panel("tau").export.click()
    dialog = window.findChild(ExportDialog)
    dialog.resize(980, 420)
    settle(window)
    save(dialog, folder / "export.png")
    window.session.jobs.shut_down()


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("images"), Path(home))
