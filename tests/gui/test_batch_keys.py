import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from scaleinv.features.stimuli.stimulus import Stimulus
from scaleinv_gui.dialogs.batch import BatchDialog


@pytest.mark.parametrize("kind", ["multifractal", "sloped"])
def test_tab_then_enter_asks_for_a_folder(app, monkeypatch, kind):
    asked = []
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: asked.append(True))
    dialog = BatchDialog(app.session, Stimulus(kind=kind), (), app.window)
    dialog.show()
    app.qtbot.waitUntil(dialog.isActiveWindow)
    dialog.count.setFocus()
    QTest.keyClick(dialog.count, Qt.Key.Key_Tab)
    QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    assert asked and dialog.isVisible()
