import numpy as np
from PIL import Image
from PySide6.QtCore import Qt

from scaleinv_gui.canvas.picture import PictureWidget
from scaleinv_gui.docks.browser import Browser


def test_a_colour_photograph_is_shown_in_colour_and_its_channels_wait_to_be_compared(app, photos, tmp_path):
    rough = [np.load(photos / f"scene{number}.npy") for number in range(3)]
    pixels = np.dstack([level + 8 * (plane - 97) for level, plane in zip((190, 100, 60), rough, strict=True)])
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(tmp_path / "orange.png")
    app.open(tmp_path / "orange.png")
    app.figure("region")
    view = app.window.panel("region").findChildren(PictureWidget)[0].view
    shown = view.grab().toImage().pixelColor(view.rect().center())
    assert shown.red() > shown.blue() + 60
    model = app.window.findChild(Browser).model

    def thumbnail_is_orange():
        colour = model.index(0).data(Qt.ItemDataRole.DecorationRole).toImage().pixelColor(20, 20)
        return colour.red() > colour.blue() + 60

    app.qtbot.waitUntil(thumbnail_is_orange)
    assert app.window.workspace.views["colour"].figure is None
    assert "red–green differs by" in app.figure("colour").answer
    app.choose("channel", "Red–green (a*)")
    assert app.figure("region").panes[0].tint is None
