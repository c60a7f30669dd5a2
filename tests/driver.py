"""Drives the window through its real controls."""

import threading

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider, QWidget

from scaleinv_gui.state.jobs import JobRunner


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.session = qtbot, window, window.session
        self.crashes, self.failures = [], []
        self.session.jobs.crashed.connect(self.crashes.append)
        self.session.failed.connect(self.failures.append)
        window.resize(1366, 740)
        window.show()

    def finish(self):
        for jobs in self.window.findChildren(JobRunner):
            jobs.shut_down()
            jobs.executor.shutdown()
        for thread in threading.enumerate():
            if thread.name.startswith("job "):
                thread.join()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def open(self, *paths):
        self.session.open([str(path) for path in paths])
        self.settle()

    def settle(self):
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: self.window.settled, timeout=180_000)

    def figure(self, key):
        panel = self.window.panel(key)
        self.settle()
        if panel.start.isVisible():
            self.click(panel.start)
            self.settle()
        assert panel.figure is not None, panel.message.text()
        return panel.figure

    def control(self, name):
        widgets = [w for w in self.window.findChildren(QWidget, name) if w.accessibleName() + w.toolTip()]
        return next((w for w in widgets if w.isVisible()), widgets[0])

    def choose(self, name, text):
        box = self.control(name)
        assert isinstance(box, QComboBox) and box.findText(text) >= 0
        box.setCurrentIndex(box.findText(text))

    def enter(self, name, *texts):
        control = self.control(name)
        lines = control.findChildren(QLineEdit) or [control]
        for line, text in zip(lines, texts, strict=True):
            line.selectAll()
            QTest.keyClick(line, Qt.Key.Key_Delete)
            QTest.keyClicks(line, text)
        QTest.keyClick(line, Qt.Key.Key_Return)

    def click(self, target):
        button = target if isinstance(target, QAbstractButton) else self.control(target)
        QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPointF(8, button.height() / 2).toPoint())

    def press(self, name, key, times=1):
        for _ in range(times):
            QTest.keyClick(self.control(name).findChild(QSlider), key)

    def menu(self, text):
        next(a for a in self.window.findChildren(QAction) if a.text().replace("&", "") == text).trigger()

    def spot(self, pane, x, y):
        return pane.view.mapFromScene(pane.box.mapViewToScene(QPointF(x, y)))

    def click_at(self, pane, x, y):
        QTest.mouseClick(pane.view.viewport(), Qt.MouseButton.LeftButton, pos=self.spot(pane, x, y))

    def drag(self, pane, start, end):
        port, first, last = pane.view.viewport(), self.spot(pane, *start), self.spot(pane, *end)
        QTest.mouseMove(port, first)
        self.qtbot.wait(20)
        QTest.mousePress(port, Qt.MouseButton.LeftButton, pos=first)
        for step in (0.3, 0.6, 1.0):
            # pyqtgraph drops mouse moves that come less than 10 ms apart.
            self.qtbot.wait(20)
            QTest.mouseMove(port, first + (last - first) * step)
        QTest.mouseRelease(port, Qt.MouseButton.LeftButton, pos=last)
