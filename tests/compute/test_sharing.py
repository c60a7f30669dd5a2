"""Work in flight is shared, and stops when nobody wants it."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

from scaleinv.cancelling import checked_by, checkpoint
from scaleinv.compute.runner import tick
from scaleinv.compute.sharing import request
from scaleinv.compute.side_by_side import side_by_side
from scaleinv.compute.study import Study
from scaleinv.errors import Cancelled, ScaleinvError
from scaleinv.maths.coding.information import BINS, rank_bins
from scaleinv.maths.images.contrast import ROUNDING
from scaleinv.maths.scene.packed_marks import PackedMarks
from scaleinv.model import preparation
from scaleinv.model.image import Image
from scaleinv.model.opening import open_paths

PATIENCE = 30


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setenv("SCALEINV_CACHE_MB", "0")
    np.save(tmp_path / "noise.npy", np.random.default_rng(0).uniform(1, 2, (64, 48)))
    return Study(open_paths([tmp_path / "noise.npy"]))


@pytest.fixture
def ask(study):
    with ThreadPoolExecutor(2) as executor:
        yield lambda **tasks: request(study.samples[0], study.preparation, tasks, executor)


def held(field, started, finish, calls):
    calls.append("held")
    started.set()
    for _ in range(100 * PATIENCE):
        if finish.wait(0.01):
            return len(field.values)
        checkpoint()
    calls.append("never stopped")


def width(field):
    return field.values.shape[1]


def refuse(*_):
    raise ScaleinvError("no")


def cancel():
    raise Cancelled


def test_a_second_request_joins_the_reading_and_outlives_the_first(ask, monkeypatch):
    started, finish, calls, values = Event(), Event(), [], Image.values
    monkeypatch.setattr(Image, "values", lambda *given: calls.append("read") or values(*given))
    first = ask(height=(held, started, finish, calls))
    assert started.wait(PATIENCE)
    second = ask(height=(held, started, finish, calls), width=(width,))
    first.release()
    finish.set()
    assert second.outcome(tick) == [64, 48] and calls == ["read", "held"]
    second.release()


def test_work_that_nobody_wants_stops_within_the_image(study):
    started, calls = Event(), []
    with ThreadPoolExecutor(1) as executor:
        only = request(study.samples[0], study.preparation, {"height": (held, started, Event(), calls)}, executor)
        assert started.wait(PATIENCE)
        only.release()
    assert calls == ["held"]


def test_an_error_reaches_only_those_who_asked_for_that_task(ask):
    started, finish = Event(), Event()
    first = ask(height=(held, started, finish, []))
    assert started.wait(PATIENCE)
    failing, last = ask(refused=(refuse,)), ask(width=(width,))
    finish.set()
    assert first.outcome(tick) == [64] and last.outcome(tick) == [48]
    with pytest.raises(ScaleinvError, match="no"):
        failing.outcome(tick)
    for one in (first, failing, last):
        one.release()


def test_a_cancelled_reading_is_not_taken_for_a_damaged_file(study):
    with checked_by(cancel), pytest.raises(Cancelled):
        study.samples[0].image.values("luminance", True, False)


def test_clutter_is_searched_for_again_only_if_the_reading_changes(study, monkeypatch):
    searches = []
    monkeypatch.setattr(preparation, "find_clutter", lambda values: searches.append(1))
    for changes in ({}, {"contrast": "log"}, {"whiten": True}):
        study.varied(**changes).preparation.field(study.samples[0])
    assert len(searches) == 1
    study.varied(channel="red").preparation.field(study.samples[0])
    assert len(searches) == 2


def test_packed_marks_come_back_whole():
    marks = np.random.default_rng(0).integers(0, 8, (30, 1500), np.uint8).repeat(50, axis=0)
    assert np.array_equal(PackedMarks.of(marks).unpacked(), marks)


def test_leaving_cancels_the_results_beside():
    started, calls = Event(), []
    works = [lambda: started.wait(PATIENCE) and refuse(), lambda: held(None, started, Event(), calls)]
    with pytest.raises(ScaleinvError), side_by_side(works, 2) as outcomes:
        outcomes[0]()
    assert calls == ["held"]


@pytest.mark.parametrize("count", [5, 5000])
@pytest.mark.parametrize("levels", [None, 1, 4])
def test_rank_bins_equal_those_of_a_full_sort(count, levels):
    rng = np.random.default_rng(0)
    values = rng.integers(0, levels, count) * 1e12 if levels else rng.standard_cauchy(count)
    sizes = np.abs(values) + np.random.default_rng(1).random(count) * ROUNDING
    expected = np.searchsorted(np.sort(sizes)[np.arange(1, BINS) * count // BINS], sizes, side="right")
    assert np.array_equal(rank_bins(values, np.random.default_rng(1)), expected)
