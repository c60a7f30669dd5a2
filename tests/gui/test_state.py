"""What the user has chosen outlasts other changes: pins, the fit range, figures, and the settings of Make."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QWidget

import plain
from scaleinv.estimators.scaling.band import chosen_range
from scaleinv.export.composing import composed
from scaleinv.export.sources import source_as_shown
from scaleinv.features.region.editing import ACTIONS
from scaleinv.model.composition import ComposedPane, Composition
from scaleinv.model.document import selecting, setting
from scaleinv.model.region import Region
from scaleinv.model.region_rows import named, with_regions
from scaleinv_gui.dialogs.composer import Composer


def surface(path, microns=None, hurst=0.5):
    values = plain.brownian((128, 128), hurst, np.random.default_rng(3)).astype(np.float32)
    size = {"resolution": (1 / microns,) * 2, "metadata": {"unit": "um"}} if microns else {}
    tifffile.imwrite(path, values, imagej=True, **size)
    return path


def pinned_and_present(figure):
    banded = [curve for curve in figure.panes[0].curves if curve.low is not None]
    assert len(banded) == 2 and banded[1].label.startswith("pin 1")
    return banded[1], banded[0]


def with_pane(app, key, part):
    pane = ComposedPane(source_as_shown(app.session.document, key), part)
    app.session.edit(lambda now: now.with_composition(Composition("Figure", (pane,))))


@pytest.fixture
def halves(app, tmp_path):
    """A rough region beside a smooth one, which is selected."""
    rng = np.random.default_rng(1)
    np.save(tmp_path / "two.npy", np.hstack([plain.brownian((128, 128), hurst, rng) for hurst in (0.2, 0.8)]))
    app.open(tmp_path / "two.npy")
    image = app.session.document.entries[0].image
    regions = [("rough", Region.rectangle(0, 0, 128, 128)), ("smooth", Region.rectangle(128, 0, 256, 128))]
    app.session.edit(lambda now: with_regions(now, {image: named(image, regions)}))
    app.session.edit(selecting(app.session.study.samples[1]))
    return app


def test_a_pinned_region_does_not_differ_from_itself(halves):
    halves.menu("Pin this result")
    figure = halves.figure("hurst")
    assert "(the same as now), H differs by 0.000" in figure.note
    assert figure.answer.endswith("; H differs by 0.000 from pin 1.")
    pinned, present = pinned_and_present(figure)
    assert pinned.y == pytest.approx(present.y)


@pytest.mark.parametrize("selected", [None, 1])
def test_a_sample_that_the_pin_lacks_is_not_compared(halves, selected):
    session, shown = halves.session, selected or 0
    session.edit(lambda now: replace(now, unticked=frozenset({shown})))
    halves.menu("Pin this result")
    session.edit(lambda now: replace(now, unticked=frozenset(), selected=selected))
    figure = halves.figure("hurst")
    assert "differs" not in figure.answer and "pin 1 has no result" in figure.answer
    assert "does not hold this region" in figure.note
    assert not any(curve.label.startswith("pin") for curve in figure.panes[0].curves)


@pytest.mark.parametrize(("key", "microns"), [("hurst", None), ("hurst", 0.5), ("spectrum", None)])
def test_a_pinned_curve_follows_a_typed_pixel_size(app, tmp_path, key, microns):
    app.open(surface(tmp_path / "a.tif", microns))
    for size in ("3", "0.2", ""):
        app.session.edit(lambda now: replace(now, pins=()).with_pin())
        app.enter("pixel_size", size)
        pinned, present = pinned_and_present(app.figure(key))
        assert pinned.x == pytest.approx(present.x) and pinned.y == pytest.approx(present.y)


def test_the_fit_range_keeps_its_pixels_when_the_files_own_size_is_typed(app, tmp_path):
    app.open(surface(tmp_path / "a.tif", 0.5))
    app.figure("hurst")
    app.enter("scales", "2", "16")
    for size, scales in (("0.5", (2, 16)), ("2", (8, 64)), ("", (2, 16))):
        app.enter("pixel_size", size)
        assert app.session.document.settings.scales == scales
        assert chosen_range(app.session.study).scales == pytest.approx((4, 32))


def test_the_fit_range_keeps_its_meaning_when_ticks_change_the_unit(app, tmp_path):
    app.open(surface(tmp_path / "a.tif", 0.125), surface(tmp_path / "b.tif", 0.0625), surface(tmp_path / "c.tif"))

    def scales_with_only(*ticked):
        app.session.edit(lambda now: replace(now, unticked=frozenset({0, 1, 2}) - set(ticked)))
        return app.session.document.settings.scales

    scales_with_only(0)
    app.session.edit(setting(scales=(0.5, 4)))
    assert scales_with_only(1) == (500, 4000)  # nm
    assert scales_with_only() == (500, 4000) == scales_with_only(1)
    assert scales_with_only(1, 2) == (8, 64)  # pixels, since one file has no size


@pytest.mark.parametrize("in_the_table", [False, True])
def test_figures_and_pins_follow_a_renamed_region(halves, in_the_table):
    halves.menu("Pin this result")
    with_pane(halves, "hurst", "Local slope")
    session = halves.session
    own = session.document.compositions[0].panes[0]
    from_pin = replace(own, source=replace(own.source, pin=1, overlaid=()))
    session.edit(lambda now: now.with_composition(Composition("Figure", (own, from_pin))))

    def drawn():
        panes = composed(session.document, session.document.compositions[0]).panes
        return [(curve.label, curve.y.tolist()) for pane in panes for curve in pane.curves]

    before = drawn()
    if in_the_table:
        table = halves.figure("images").panes[0]
        session.edit(table.on_edit(1, table.columns.index("Region"), "cortex"))
    else:
        rename = next(action for action in ACTIONS if action.name == "rename_region")
        session.edit(rename.edit(session.document, "cortex"))
    assert session.document.entries[1].labels.region == "cortex" and drawn() == before
    halves.menu("Undo")
    assert drawn() == before


def test_a_pins_legend_outlasts_its_name_and_place(app, tmp_path):
    app.open(surface(tmp_path / "a.tif"))
    for seed in (1, 2):
        app.session.edit(setting(seed=seed))
        app.menu("Pin this result")
    with_pane(app, "hurst", "Local slope")
    app.menu("Compose a figure…")
    app.settle()
    composer = app.window.findChild(Composer)
    curves, legend = (composer.findChild(QWidget, name) for name in ("curve", "legend"))
    QTest.keyClick(curves, Qt.Key.Key_End)
    assert curves.currentText() == "pin 2: the same as now"
    legend.selectAll()
    QTest.keyClicks(legend, "Before")
    QTest.keyClick(legend, Qt.Key.Key_Return)

    def legends():
        app.settle()
        return [curve.label for curve in composer.draft.figure.panes[0].curves if curve.series in (4, 7)]

    app.session.edit(setting(seed=3))
    assert legends() == ["pin 1: seed 1", "Before"]
    app.click("unpin_1")
    app.settle()
    for _ in range(2):
        composer.findChild(QWidget, "overlaid").click()
        app.settle()
    assert legends() == ["Before"]


def test_the_settings_of_make_are_undone_and_saved(app, tmp_path, monkeypatch):
    app.open(surface(tmp_path / "a.tif"))
    app.window.go_to("Make")
    making, project = app.window.making, tmp_path / "p.scaleinv"
    gamma = making.form.fields["display_gamma"].box
    making.form.change(side=64)
    for value in (1.5, 2.0, 2.2):  # one drag
        gamma.setValue(value)
    assert app.session.unsaved
    app.menu("Undo")
    assert (gamma.value(), making.form.stimulus.side) == (1, 64)
    app.menu("Redo")
    making.count.setValue(5)
    app.settle()
    stimulus, levels = making.form.stimulus, making.shown.levels
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _, title, name, kinds: (str(project), kinds))
    app.menu("Save project")
    app.settle()
    app.open(tmp_path / "a.tif")
    assert gamma.value() == 2.2  # the display is the same for another set
    making.form.change(display_gamma=1.0, seed=4)
    making.count.setValue(9)
    app.window.projects.load(project)
    app.settle()
    assert (making.form.stimulus, gamma.value(), making.count.value()) == (stimulus, 2.2, 5)
    assert np.array_equal(making.shown.levels, levels) and not app.session.unsaved
