"""Regenerates the manual's screenshots from the sample photographs: python docs/screenshots.py"""

from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from scaleinv_gui.app import start

application, window = start([])
window.resize(1366, 768)


def settle():
    while True:
        loop = QEventLoop()
        QTimer.singleShot(400, loop.quit)
        loop.exec()
        if window.settled and not window.status.cancel.isVisible():
            return


for name, workspace in window.workspaces.items():
    window.tabs.setCurrentWidget(workspace)
    settle()
    window.grab().save(str(Path(__file__).with_name("images") / f"{name.lower()}.png"))
window.session.jobs.shut_down()
