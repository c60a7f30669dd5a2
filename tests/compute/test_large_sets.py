"""What keeps a large set quick changes no result, and keeps the cache within its budget."""

from dataclasses import replace

import numpy as np
import pytest

from scaleinv.compute.runner import Runner
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.estimators.verdict import verdict
from scaleinv.maths.resampling import REPLICATES, draws
from scaleinv.memory import MEMORY, MISSING, Memory
from scaleinv.model.opening import open_paths


def kilobytes(count):
    return np.zeros(count << 10, np.uint8)


@pytest.fixture
def study(tmp_path):
    """Five surfaces, a copy of the first, and a flat image."""
    surfaces = np.random.default_rng(0).normal(size=(5, 96, 96)).cumsum(axis=1).cumsum(axis=2)
    for number, image in enumerate([*surfaces, surfaces[0], np.ones((96, 96))]):
        np.save(tmp_path / f"{number}.npy", image + 1000)
    return Study(open_paths([str(tmp_path)]))


def test_unticking_makes_no_pass_and_gives_what_the_rest_give_alone(study):
    verdict(study)
    rest, passes = replace(study, entries=study.entries[1:]), []
    with Runner(progress=lambda what, done, total: total and passes.append(what)).running():
        picked, judged = exponents(rest), verdict(rest)
    assert not passes
    MEMORY.clear()
    assert np.array_equal(picked.replicates, exponents(rest).replicates)
    assert judged.text == verdict(rest).text
    assert picked.fit.independent == 5  # the copy counts, now that its original is gone


def test_a_part_with_no_usable_image_says_why(study):
    study = study.varied(size=64)
    exponents(study)
    with pytest.raises(ScaleinvError, match=r"no image can be used \(6\.npy"):
        exponents(replace(study, entries=study.entries[6:]))


@pytest.mark.parametrize("units", [1, 2, 41, 999, 20_001])
def test_draws_are_those_of_one_plain_table(units):
    picks = np.random.default_rng(3).integers(0, units, (REPLICATES + 1, units))
    expected = [np.ones(units), *(np.bincount(row, minlength=units) for row in picks[1:])]
    assert np.array_equal(draws(units, 3), expected)


def test_a_value_that_many_hold_counts_once_and_outlasts_them():
    memory = Memory(1)
    shared = memory.remember("shared", lambda: kilobytes(600))
    for number in range(10):
        memory.remember(number, lambda: [shared, kilobytes(100)])
    assert memory.get("shared") is shared
    assert [number for number in range(10) if memory.get(number) is not MISSING] == [6, 7, 8, 9]
    memory.put("other", kilobytes(600))
    assert all(memory.get(key) is MISSING for key in ["shared", *range(10)])


def test_a_value_that_is_dropped_takes_its_holders_with_it():
    memory = Memory(1)
    large = memory.remember("large", lambda: kilobytes(600))
    holder = memory.remember("holder", lambda: [large])
    memory.remember("outer", lambda: [holder])
    memory.put("small", kilobytes(1))
    memory.drop_larger_than(500 << 10)
    assert [key for key in ("large", "holder", "outer", "small") if memory.get(key) is not MISSING] == ["small"]
