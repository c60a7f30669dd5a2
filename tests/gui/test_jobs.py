import threading

import pytest

from scaleinv.model.image import Image
from scaleinv_gui.state.jobs import Job


@pytest.fixture
def gate(monkeypatch):
    """Holds every read until it is set, so that a job is certain to be under way."""
    event, read = threading.Event(), Image.values
    event.set()

    def held(*arguments, **options):
        assert threading.current_thread() is not threading.main_thread()
        event.wait(60)
        return read(*arguments, **options)

    monkeypatch.setattr(Image, "values", held)
    yield event
    event.set()


def test_only_the_newest_request_is_delivered_and_on_the_ui_thread(app):
    release, started, results = threading.Event(), [], []

    def submit(number):
        def work(job):
            started.append(number)
            release.wait(60)
            return number

        deliver = lambda value: results.append((value, threading.current_thread()))  # noqa: E731
        app.session.jobs.submit("channel", Job(work, deliver, results.append))

    for number in range(5):
        submit(number)
    release.set()
    app.settle()
    assert started == [0, 4]
    assert results == [(4, threading.main_thread())]


def test_cancel_marks_panels_out_of_date_until_resumed(opened, gate):
    panel = opened.window.panel("tau")
    gate.clear()
    opened.choose("contrast", "Log")
    opened.qtbot.waitUntil(lambda: opened.window.status.cancel.isVisible() and panel.badge.isVisible())
    opened.click(opened.window.status.cancel)
    gate.set()
    opened.settle()
    assert panel.figure is None and not panel.export.isEnabled()
    assert panel.badge.isVisible() and "out of date" in panel.answer.text()
    opened.click(panel.badge)
    opened.settle()
    assert panel.figure is not None and not panel.badge.isVisible()


def test_closing_does_not_wait_for_a_job(opened, gate):
    gate.clear()
    opened.choose("contrast", "Log")
    opened.session.mark_saved(opened.session.document)
    assert opened.window.close()
    assert not opened.session.jobs.idle
    gate.set()
    opened.qtbot.wait(100)
    assert opened.window.panel("tau").figure is None


def test_wavelet_sharpens_as_images_come_in(app, photos, monkeypatch):
    monkeypatch.setattr("scaleinv.estimators.learning.PREVIEW_SECONDS", 0)
    panel, read, seen = app.window.panel("wavelet"), Image.values, threading.Event()

    def held_at_last_image(source, *arguments):
        if source.name == "scene9.npy":
            seen.wait(60)
        return read(source, *arguments)

    monkeypatch.setattr(Image, "values", held_at_last_image)
    app.session.open([str(photos)])
    app.qtbot.waitUntil(lambda: "images so far" in panel.note.text(), timeout=60_000)
    assert panel.figure is None
    seen.set()
    assert "10 images" in app.figure("wavelet").note


def test_pyside_does_not_inspect_modules_as_they_are_imported(app, tmp_path, monkeypatch):
    (tmp_path / "lazy_names.py").write_text(
        "asked = []\ndef __getattr__(name):\n    asked.append(name)\n    raise AttributeError(name)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    import lazy_names

    assert "__wrapped__" not in lazy_names.asked
