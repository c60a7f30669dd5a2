import gc

import numpy as np
import pytest
from PySide6.QtCore import QSettings

from driver import Driver
from scaleinv_gui.app.menus import Menus
from scaleinv_gui.app.window import MainWindow


@pytest.fixture
def photos(tmp_path):
    """Ten rough surfaces that are brighter on top, as outdoor scenes are."""
    folder = tmp_path / "photos"
    folder.mkdir()
    rng = np.random.default_rng(1)
    for number in range(10):
        rough = rng.normal(size=(150, 200)).cumsum(axis=0).cumsum(axis=1)
        image = 100 + rough / rough.std() + 0.3 * rng.normal(size=rough.shape) - np.linspace(0, 6, 150)[:, None]
        np.save(folder / f"scene{number}.npy", image)
    return folder


@pytest.fixture
def app(qtbot, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("window")
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
    monkeypatch.setattr("scaleinv_gui.app.recovery.user_state_path", lambda name: home)
    # As in the real program, only the UI thread may collect garbage.
    gc.disable()
    Menus(window := MainWindow())
    driver = Driver(qtbot, window)
    yield driver
    driver.finish()
    gc.collect()
    gc.enable()
    if driver.crashes:
        raise driver.crashes[0]


@pytest.fixture
def opened(app, photos):
    app.open(photos)
    return app
