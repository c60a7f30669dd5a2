import statistics

import numpy as np
import pytest
from scipy import stats

from scaleinv.maths.comparing import difference, effect_size, probabilities
from scaleinv.maths.resampling import bootstrapped, draws, unit_draws


def apart(first, second):
    return np.r_[first, np.nan * second], np.r_[np.nan * first, second]


def chances(first, second, allowed=0.0):
    return probabilities(np.stack([first, second], axis=1)[..., None], np.array([allowed]), 0)


@pytest.mark.parametrize("seed", range(3))
def test_unpaired_and_paired_intervals_are_welchs_and_students(seed):
    rng = np.random.default_rng(seed)
    a, b, c = rng.normal(0, 1, 5), rng.normal(1, 3, 9), rng.normal(1, 1, 5)
    for found, test in (
        (difference(*apart(a, b)), stats.ttest_ind(b, a, equal_var=False)),
        (difference(a, a + c), stats.ttest_rel(a + c, a)),
    ):
        assert (found.low, found.high) == pytest.approx(test.confidence_interval())


def test_partly_paired_intervals_cover_the_truth():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(1000):
        a, b = rng.normal(0, 2, 12) + rng.normal([[0], [1]], 1, (2, 12))
        a[:3] = b[-2:] = np.nan
        found = difference(a, b)
        covered += found.low < 1 < found.high
    assert 930 < covered < 985


def test_the_effect_size_is_unbiased():
    rng = np.random.default_rng(1)
    assert np.mean([effect_size(*rng.normal([[0], [4]], 2, (2, 4))) for _ in range(3000)]) == pytest.approx(2, abs=0.06)


def test_the_probabilities_agree_with_full_enumeration():
    rng = np.random.default_rng(2)
    a, b, c = rng.normal(0, 1, 4), rng.normal(1, 1, 7), rng.normal(0.7, 1, 7)
    options = {"n_resamples": np.inf, "alternative": "greater"}
    unpaired = stats.permutation_test(
        (a, b), lambda x, y, axis: abs(stats.ttest_ind(x, y, axis=axis, equal_var=False).statistic), **options
    )
    paired = stats.permutation_test(
        (b, b + c),
        lambda x, y, axis: abs(stats.ttest_rel(x, y, axis=axis).statistic),
        permutation_type="samples",
        **options,
    )
    assert chances(*apart(a, b)).alone[0] == pytest.approx(unpaired.pvalue, abs=0.015)
    assert chances(b, b + c).alone[0] == pytest.approx(paired.pvalue, abs=0.015)


@pytest.mark.parametrize(("sizes", "least"), [((3, 3), 2 / 20), ((3, 4), 1 / 35), ((1, 5), 1 / 6)])
def test_few_units_have_a_least_probability(sizes, least):
    rng = np.random.default_rng(1)
    found = chances(*apart(rng.normal(0, 1, sizes[0]), rng.normal(100, 1, sizes[1])))
    assert found.least == pytest.approx(least) and found.corrected[0] == pytest.approx(least, abs=0.015)
    assert chances(np.arange(5.0), np.arange(5.0) + 1).least == pytest.approx(2 / 32)


def test_the_correction_holds_false_alarms_over_all_measures_and_three_groups():
    rng, alarms = np.random.default_rng(1), np.zeros(2)
    for seed in range(60):
        values = np.where(np.eye(3).repeat(4, axis=0)[..., None], rng.normal(size=(12, 1, 8)), np.nan)
        found = probabilities(values, np.zeros(8), seed)
        alarms += found.corrected.min() < 0.05, found.alone.min() < 0.05
    assert alarms[0] <= 7 and alarms[1] >= 12


def test_an_allowed_difference_does_not_count():
    a, b = np.random.default_rng(1).normal([[0], [1]], 0.1, (2, 10))
    assert chances(*apart(a, b)).corrected[0] < 0.001 and chances(*apart(a, b), 1.1).corrected[0] == 1


def test_the_interval_of_a_mean_is_students_whatever_each_unit_holds():
    values = np.random.default_rng(3).standard_normal(6)
    estimate = bootstrapped(draws(6, 0) @ values / 6, 6)
    assert estimate.value == pytest.approx(values.mean())
    assert estimate.margin == pytest.approx(stats.sem(values) * stats.t.ppf(0.975, 5), rel=0.1)
    units = np.arange(6).repeat([1, 9, 2, 1, 1, 4])
    picks, count = unit_draws(units, 0)
    assert bootstrapped(picks @ values[units] / count, count).margin == pytest.approx(estimate.margin)


@pytest.mark.parametrize(("only_first", "only_second", "pairs"), [(3, 2, 7), (0, 6, 3), (8, 8, 2), (4, 5, 1)])
def test_the_partly_paired_interval_is_that_of_derrick_toher_and_white(only_first, only_second, pairs):
    rng = np.random.default_rng(4)
    x, y = rng.normal(0, 2, pairs) + rng.normal([[0], [1]], 1, (2, pairs))
    a, b = rng.normal(0, 2, only_first), rng.normal(1, 3, only_second)
    first, second = [*a, *x], [*b, *y]
    n1, n2, s1, s2 = len(first), len(second), statistics.stdev(first), statistics.stdev(second)
    r = statistics.correlation(x, y) if pairs > 1 else 0
    error = (s1**2 / n1 + s2**2 / n2 - 2 * r * s1 * s2 * pairs / (n1 * n2)) ** 0.5
    gamma = (s1**2 / n1 + s2**2 / n2) ** 2 / ((s1**2 / n1) ** 2 / (n1 - 1) + (s2**2 / n2) ** 2 / (n2 - 1))
    freedom = pairs - 1 + (gamma - pairs + 1) / (len(a) + len(b) + 2 * pairs) * (len(a) + len(b))
    expected = stats.t.interval(0.95, freedom, statistics.mean(second) - statistics.mean(first), error)
    found = difference(np.r_[x, a, np.nan * b], np.r_[y, np.nan * a, b])
    assert (found.low, found.high) == pytest.approx(expected)
