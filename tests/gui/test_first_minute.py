import threading

import numpy as np
import pytest
from PySide6.QtWidgets import QTextBrowser

import plain
from scaleinv.compute import worker
from scaleinv.model.document import setting


def test_the_samples_show_a_plain_bend_and_the_three_cases_of_zoom(app):
    app.window.open_at_start([])
    app.settle()
    assert [key for key, view in app.window.workspace.views.items() if view.figure] == ["zoom", "wavelet", "tau"]
    measured, straight = app.figure("tau").panes[0].curves
    past_two = measured.x > 2
    assert (np.interp(measured.x, straight.x, straight.y) > measured.high)[past_two].all()
    for row, words in enumerate(["tails grow", "fall together", "no power law"]):
        app.window.browser.list.selectRow(row)
        assert words in app.figure("zoom").answer


def test_the_wavelet_of_natural_scenes_stands_beside_one_that_could_be_chance(app, photos):
    app.window.open_at_start([])
    figure = app.figure("wavelet")
    assert "other panels use the ideal edge" in figure.answer and "van Hateren" in figure.note
    assert figure.panes[-1].title == "Ψ of natural scenes"
    assert "ideal edge" in app.figure("reconstruction").answer
    assert app.control("Natural scenes").isVisible()
    app.choose("wavelet", "Learnt")
    assert "learnt wavelet" in app.figure("reconstruction").answer
    app.open(photos)
    assert "matches an ideal edge" in app.figure("wavelet").answer and len(app.figure("wavelet").panes) == 2
    assert "learnt wavelet" in app.figure("reconstruction").answer
    assert not app.control("Natural scenes").isVisible()


def test_one_image_opens_on_measure_and_a_set_on_explore(opened, photos):
    window = opened.window
    assert window.workspace is window.workspaces["Explore"]
    opened.open(photos / "scene0.npy")
    assert window.workspace is window.workspaces["Measure"]


def test_a_two_valued_image_opens_on_its_box_counts(app, tmp_path):
    np.save(tmp_path / "mask.npy", np.random.default_rng(0).random((128, 128)) < 0.2)
    app.open(tmp_path / "mask.npy")
    assert app.window.workspaces["Measure"].views["mass"].exposed


def test_only_the_settings_that_matter_are_shown(opened):
    def shown(name):
        form, widget = opened.window.parameters.rows[name]
        return form.isRowVisible(widget)

    assert shown("align") and shown("orders")
    opened.figure("network")
    assert shown("align") and not shown("orders")
    opened.figure("hurst")
    assert shown("orders") and not shown("align")


def test_a_provisional_result_is_marked_and_cannot_be_exported(opened, monkeypatch):
    release, summarise = threading.Event(), worker.Summariser.summary

    def slowly(summariser, *arguments):
        if summariser._sample.name == "scene7.npy":
            release.wait(60)
        return summarise(summariser, *arguments)

    monkeypatch.setattr(worker.Summariser, "summary", slowly)
    panel = opened.window.panel("tau")
    opened.choose("contrast", "Log")
    opened.qtbot.waitUntil(lambda: panel.badge.text().startswith("Provisional"), timeout=60_000)
    assert panel.badge.text().endswith("of 10 images") and panel.figure is None and not panel.export.isEnabled()
    release.set()
    assert "10 images" in opened.figure("tau").note and panel.export.isEnabled() and panel.badge.isHidden()


def test_a_pin_gives_the_paired_difference_and_can_be_removed(app, tmp_path):
    rng = np.random.default_rng(2)
    plain.save(tmp_path / "set", [plain.brownian((128, 128), hurst, rng) for hurst in (0.3, 0.5, 0.6, 0.8)])
    app.open(tmp_path / "set")
    app.session.edit(setting(as_recorded=True))
    app.menu("Pin this result")
    app.session.edit(setting(whiten=True))
    figure = app.figure("tau")
    # Whitening multiplies the amplitudes by f, which takes 1 from every H.
    difference = figure.answer.split("H differs by ")[1].split()[0]
    assert float(difference.replace("−", "-")) == pytest.approx(-1, abs=0.1) and "paired over 4 images" in figure.note
    assert "pin 1: whiten off" in [curve.label for curve in figure.panes[0].curves]
    app.click("unpin_1")
    assert "pin 1" not in app.figure("tau").answer


def test_the_manual_and_the_glossary_open_offline(opened):
    opened.menu("Glossary")
    opened.settle()
    assert "hurst exponent" in opened.window.findChild(QTextBrowser).toPlainText().lower()
    explained = opened.session.glossary.explained("τₚ of the coefficients")
    assert "τ" in explained and "Ψ" not in explained
