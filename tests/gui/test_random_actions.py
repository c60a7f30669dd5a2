"""A user who does anything, in any order, without waiting. SCALEINV_TEST_SEED chooses another user."""

import json
import os
import random
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QMessageBox,
    QSlider,
    QTabBar,
    QToolButton,
)

from scaleinv.cli import main
from scaleinv.model.document import setting
from scaleinv.model.settings import Settings
from scaleinv_gui.app.presenting import Presentation
from scaleinv_gui.canvas.base import PaneWidget
from scaleinv_gui.docks.slide import Screen

ACTIONS = 1000
Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
COMMANDS = ["Undo"] * 6 + ["Redo"] * 3 + ["Save project", "Reset layout", "Clear the cache", "Add images…"]
TEXTS = ["", "", "", "1", "scene", "0.5", "-3", "nan", "1e999", "<b>木"]


class User:
    def __init__(self, app, seed):
        self.app, self.window, self.random = app, app.window, random.Random(seed)
        self.pick = self.random.choice

    def act(self):
        """One action; False if there was nothing of the chosen kind on screen."""
        weights = {
            self.choose: 6,
            self.click: 6,
            self.slide: 4,
            self.point: 4,
            self.browse: 3,
            self.command: 3,
            self.switch: 3,
            self.type: 1,
            self.cancel: 0.3,
            self.wait: 0.5,
            self.reopen: 0.2,
        }
        modal = QApplication.activeModalWidget()
        try:
            self.answer(modal) if modal else self.random.choices(list(weights), list(weights.values()))[0]()
        except NothingToUse:
            return False
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return True

    def any(self, *kinds):
        widgets = [w for kind in kinds for w in self.window.findChildren(kind) if w.isVisible() and w.isEnabled()]
        # Panels behind a tab count as visible. Sizes and counts of synthetic images are left small, for speed.
        making = self.window.making
        fixed = (making.form.fields["width"], making.form.fields["height"], making.count)
        widgets = [w for w in widgets if not w.visibleRegion().isEmpty() and w not in fixed]
        if not widgets:
            raise NothingToUse
        return self.pick(widgets)

    def answer(self, dialog):
        if isinstance(dialog, QMessageBox):
            self.app.click(self.pick(dialog.buttons()))
        elif isinstance(dialog, QInputDialog):
            dialog.setTextValue(self.pick(TEXTS))
            dialog.accept()
        elif isinstance(dialog, Presentation):
            self.app.click(self.pick(dialog.findChildren(QToolButton)))
        else:
            dialog.reject()

    def choose(self):
        box = self.any(QComboBox)
        # Later entries of long lists are alike, and mostly too large for the images.
        box.setCurrentIndex(self.random.randrange(min(box.count(), self.pick([2, 4, 4, 200]))))
        box.activated.emit(box.currentIndex())

    def click(self):
        self.app.click(self.any(QAbstractButton))

    def slide(self):
        keys = [Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End]
        slider = self.any(QSlider, QAbstractSpinBox)
        if isinstance(slider, QSlider) and self.random.random() < 0.5:
            self.drag(slider)
        else:
            QTest.keyClick(slider, self.pick(keys))

    def point(self):
        pane = self.any(PaneWidget)
        self.drag(pane.view.viewport() if hasattr(pane, "view") else pane)

    def drag(self, widget):
        start, end = (QPoint(*(self.random.randrange(n + 1) for n in widget.size().toTuple())) for _ in "ab")
        end = self.pick([start, end])
        QTest.mouseMove(widget, start)
        QTest.mousePress(widget, LEFT, pos=start)
        if end != start:
            QTest.qWait(11)  # pyqtgraph drops mouse moves that come sooner
            QTest.mouseMove(widget, end)
        QTest.mouseRelease(widget, LEFT, pos=end)

    def browse(self):
        port = self.window.browser.list.viewport()
        held = self.pick([Qt.KeyboardModifier.NoModifier] * 3 + [Qt.KeyboardModifier.ShiftModifier])
        QTest.mouseClick(port, LEFT, held, QPoint(self.pick([10, 100]), self.random.randrange(port.height() + 1)))

    def command(self):
        self.app.menu(self.pick(COMMANDS))

    def switch(self):
        bar = self.any(QTabBar)
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(self.random.randrange(max(bar.count(), 1))).center())

    def type(self):
        line = self.any(QLineEdit)
        if line.parent() is not self.window.making.count:
            line.setText(self.pick(TEXTS))
            QTest.keyClick(line, Key.Key_Enter)

    def cancel(self):
        self.window.status.cancel.click()

    def wait(self):
        self.app.settle()

    def reopen(self):
        self.app.menu(self.pick(["Open project…", "Open folder…"]))


class NothingToUse(Exception):
    pass


def test_random_actions_end_on_the_command_line_numbers(app, photos, tmp_path, monkeypatch):
    project, mask, window = tmp_path / "study.scaleinv", tmp_path / "mask.npy", app.window
    np.save(mask, np.indices((150, 200))[1] > 30)
    np.save(tmp_path / "colour.npy", np.random.default_rng(0).random((130, 140, 3)))
    (tmp_path / "broken.png").write_bytes(b"no picture")
    extra = [str(tmp_path / "colour.npy"), str(tmp_path / "broken.png"), str(photos / "scene1.npy")]
    answers = {
        "getSaveFileName": lambda parent, title, name, *_: (str(project.with_suffix(Path(name).suffix)), ""),
        "getOpenFileName": lambda parent, title, *_: (str(mask if "mask" in title else project), ""),
        "getOpenFileNames": lambda *_: (extra, ""),
        "getExistingDirectory": lambda *_: str(photos),
    }
    for name, chosen in answers.items():
        monkeypatch.setattr(QFileDialog, name, chosen)
    app.open(photos)
    window.making.build()
    window.making.form.change(side=128)
    window.making.count.setValue(3)

    user, done = User(app, int(os.environ.get("SCALEINV_TEST_SEED", 0))), 0
    while done < ACTIONS:
        done += user.act()

    app.settle()
    for dialog in (*window.findChildren(QDialog), *window.findChildren(Screen)):
        dialog.close()
    app.menu("Reset layout")
    app.session.resume()
    # Both must refuse a state that has no exponents; defaults are then put back one by one until it has some.
    names = (
        "levels",
        "blur",
        "sensor_noise",
        "size",
        "orders",
        "wavelet",
        "channel",
        "srgb",
        "contrast",
        "estimator",
        "window",
    )
    defaults = iter([*((name, getattr(Settings(), name)) for name in names), ("unticked", frozenset())])
    final = tmp_path / "final.scaleinv"  # a new name, so that no question about replacing is left open
    while True:
        panel = window.panel("tau")
        window.projects.save(path=final)
        app.settle()
        status = main(["analyze", str(final), "--out", str(tmp_path / "out"), "--only", "tau"])
        assert (status == 0) == (panel.figure is not None), panel.message.text()
        if status == 0:
            break
        name, value = next(defaults)
        app.session.edit(partial(replace, unticked=value) if name == "unticked" else setting(**{name: value}))
    expected = json.loads((tmp_path / "out" / "results.json").read_text())
    assert panel.figure.panes[0].curves[0].y.tolist() == expected["tau"]["value"]
    if (tmp_path / "out" / "wavelet.npy").exists():
        assert np.array_equal(app.figure("wavelet").panes[0].values, np.load(tmp_path / "out" / "wavelet.npy"))
