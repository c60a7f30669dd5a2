from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

import numpy as np
import pytest
from numpy.testing import assert_allclose

import plain
from scaleinv.compute.passes import each, skipped
from scaleinv.compute.runner import Runner
from scaleinv.compute.study import Study
from scaleinv.errors import Cancelled, ScaleinvError
from scaleinv.estimators.learning import learn
from scaleinv.memory import MISSING, Memory, key_of
from scaleinv.model.sample import Entry, Labels
from scaleinv.model.settings import Settings

PATIENCE = 30  # seconds; only a deadlock waits this long


def go_on():
    pass


def cancel():
    raise Cancelled


def never():
    pytest.fail("computed a second time")


@pytest.mark.parametrize("first_is_cancelled", [False, True])
def test_a_second_thread_waits_and_computes_only_if_the_first_is_cancelled(first_is_cancelled):
    memo, started, waiting = Memory(1), Event(), Event()

    def slow():
        started.set()
        assert waiting.wait(PATIENCE)
        return cancel() if first_is_cancelled else "first"

    with ThreadPoolExecutor(1) as executor:
        first = executor.submit(memo.remember, "key", slow, go_on)
        assert started.wait(PATIENCE)
        value = memo.remember("key", lambda: "second", waiting.set)
    assert value == ("second" if first_is_cancelled else "first")
    assert isinstance(first.exception(), Cancelled) == first_is_cancelled
    assert memo.remember("key", never, go_on) == value


def test_a_waiting_thread_can_be_cancelled():
    memo, started, finish = Memory(1), Event(), Event()

    def slow():
        started.set()
        return finish.wait(PATIENCE)

    with ThreadPoolExecutor(1) as executor:
        first = executor.submit(memo.remember, "key", slow, go_on)
        assert started.wait(PATIENCE)
        with pytest.raises(Cancelled):
            memo.remember("key", never, cancel)
        finish.set()
    assert first.result() is True


def test_the_memo_keeps_the_most_recently_used_under_its_cap():
    memo = Memory(1)
    for key in "abac":
        memo.remember(key, lambda: np.zeros(400_000, np.uint8), go_on)
    assert len(memo.remember("huge", lambda: np.zeros(2_000_000, np.uint8), go_on)) == 2_000_000
    assert [key for key in ["a", "b", "c", "huge"] if memo.get(key) is not MISSING] == ["a", "c"]


@pytest.fixture
def images():
    return np.random.default_rng(1).uniform(1, 2, (20, 32, 32))


@pytest.fixture
def study(tmp_path, images):
    return Study(plain.entries(tmp_path, images))


@pytest.mark.parametrize("threaded", [False, True])
def test_cancelling_stops_the_work_and_leaves_no_partial_result(study, images, threaded):
    reported = []

    def progress(what, done, total):
        if total:
            reported.append((done, total))
        if done == 3:
            cancel()

    with (
        ThreadPoolExecutor(2) as executor,
        Runner(executor if threaded else None, progress).running(),
        pytest.raises(Cancelled),
    ):
        learn(study)
    assert reported == [(1, 20), (2, 20), (3, 20)]
    mean = np.mean([plain.contrast(image) for image in images], axis=0)
    assert_allclose(learn(study).mean.values, mean, atol=1e-6)


CALLS = []


def corner(field):
    CALLS.append(1)
    return field.values[0, 0]


def test_summaries_come_in_order_and_are_computed_once(study, images, monkeypatch):
    monkeypatch.setenv("SCALEINV_CACHE_MB", "0")
    expected = [plain.contrast(image)[0, 0] for image in images]
    with ThreadPoolExecutor(3) as executor, Runner(executor).running():
        whole = dict(each(study.batch, "Corners", corner))
    fewer = dict(each(study.of(study.entries[5:]).batch, "Corners", corner))
    assert_allclose(list(whole.values()), expected, atol=1e-6)
    assert_allclose(list(fewer.values()), expected[5:], atol=1e-6)
    assert len(CALLS) == 20


def learn_counting(study, steps):
    with Runner(progress=lambda what, done, total: total and steps.append(done)).running():
        return learn(study)


def test_threads_that_ask_together_share_one_pass_over_the_images(study):
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(partial(learn_counting, steps=(steps := [])), [study] * 4))
    assert steps == list(range(1, 21))


def test_regrouping_and_refitting_do_not_relearn(study):
    learnt = learn(study)
    regrouped = study.of([Entry(entry.sample, Labels("other")) for entry in study.entries]).varied(scales=(4, 8))
    assert learn_counting(regrouped, steps := []) is learnt and steps == []


def test_a_function_with_no_name_of_its_own_cannot_be_a_key():
    assert key_of(np.arange(3), corner) == key_of(np.arange(3), corner) != key_of(np.arange(3.0), corner)
    with pytest.raises(TypeError, match="key"):
        key_of(lambda: 1)


@pytest.mark.parametrize(
    "change",
    [{"contrast": "log"}, {"size": 16}, {"align": True}, {"eta": 0.2}, {"window": "centre", "size": 16}],
)
def test_a_changed_setting_never_gets_the_remembered_wavelet(study, images, change):
    learn(study)
    settings = Settings(**{"size": 32, **change})
    if settings.window == "centre":
        images = [plain.centre(image, settings.size) for image in images]
    contrasts = [plain.contrast(image, settings.contrast) for image in images]
    mean = np.mean([plain.mean_window(c, settings.size, settings.align) for c in contrasts], axis=0)
    assert_allclose(learn(study.varied(**change)).psi.values, plain.wavelet(mean, settings.eta), atol=1e-4)


def test_a_file_that_changes_after_opening_is_skipped(study):
    np.save(study.samples[4].image.path, np.eye(40))
    assert learn(study).mean.images == 19
    assert "changed" in skipped(study.batch)[study.samples[4]]


def test_an_empty_set_is_refused():
    with pytest.raises(ScaleinvError, match="no images"):
        learn(Study([]))
