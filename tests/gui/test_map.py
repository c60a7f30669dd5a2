import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import plain
from scaleinv import features


@pytest.fixture
def mapped(app, tmp_path):
    rng = np.random.default_rng(1)
    image = np.hstack([plain.contrast(plain.brownian((256, 192), hurst, rng)) for hurst in (0.2, 0.8)])
    app.open(*plain.save(tmp_path / "set", [image]))
    app.figure("map")
    return app


def test_the_lens_follows_the_pointer_and_a_click_makes_it_a_region(mapped):
    pane = mapped.window.panel("map").canvas.panes[0]
    for x, hurst in ((80, 0.2), (300, 0.8)):
        mapped.qtbot.wait(20)
        QTest.mouseMove(pane.view.viewport(), mapped.spot(pane, x, 128))
        assert float(mapped.figure("map").panes[1].title.split()[5]) == pytest.approx(hurst, abs=0.2)
    mapped.click_at(pane, 300, 128)
    assert mapped.session.study.selected.region.bounds == pytest.approx((268, 96, 332, 160), abs=3)
    mapped.press("opacity", Qt.Key.Key_End)
    mapped.settle()
    assert pane.over.opacity() == 1


def test_a_map_is_thresholded_into_regions(mapped):
    mapped.window.panel("map").act(features.panel("map").actions[0], "0,5")
    mapped.settle()
    [entry] = mapped.session.study.entries
    assert entry.labels.region == "above 1" and 150 < entry.sample.region.bounds[0] < 235
    assert entry.sample.region.bounds[2] > 375


def test_the_threshold_slider_makes_a_set(mapped):
    mapped.window.panel("mass")
    mapped.press("threshold", Qt.Key.Key_Right, 20)
    figure = mapped.figure("mass")
    assert figure.panes[0].values.mean() == pytest.approx(0.3, abs=0.01) and "white set" in figure.answer
