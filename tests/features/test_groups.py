import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import plain
from scaleinv.compute.study import Study
from scaleinv.features.exponents.scaling import exponents
from scaleinv.features.groups.analysis import comparisons, curve_probability, group_studies, image_table
from scaleinv.maths.resampling import bootstrapped, draws, permutation_probability
from scaleinv.model.opening import open_paths


def grouped(folder, **hursts):
    rng = np.random.default_rng(1)
    for name, values in hursts.items():
        plain.save(folder / name, [plain.brownian((192, 192), hurst, rng) for hurst in values])
    return Study(open_paths([folder]))


def test_sub_folders_that_differ_are_told_apart(tmp_path):
    study = grouped(tmp_path, rough=[0.3] * 8, smooth=[0.7] * 8)
    results = comparisons(study)
    for measure, truths in {"c1": (0.3, 0.7), "tau_2": (0.6, 1.4), "spectral_exponent": (2.6, 3.4)}.items():
        assert_allclose([results[measure].means[name].value for name in ("rough", "smooth")], truths, atol=0.08)
        assert results[measure].probability < 0.002
    assert curve_probability(study) < 0.002
    assert results["c2"].probability > 0.01


def test_groups_that_are_alike_are_not(tmp_path):
    study = grouped(tmp_path, a=[0.5] * 8, b=[0.5] * 8)
    assert min(curve_probability(study), *(result.probability for result in comparisons(study).values())) > 0.01


def test_pooled_groups_share_their_levels(tmp_path):
    rng = np.random.default_rng(1)
    for name, side in (("large", 512), ("small", 256)):
        plain.save(tmp_path / name, [plain.brownian((side, side), 0.5, rng) for _ in range(2)])
    study = Study(open_paths([tmp_path])).varied(wavelet="haar")
    assert len({exponents(part).levels for part in (study, *group_studies(study).values())}) == 1


def test_the_odd_image_is_an_outlier_and_one_group_has_no_test(tmp_path):
    study = grouped(tmp_path, only=[*np.linspace(0.3, 0.4, 11), 0.95])
    assert np.flatnonzero(image_table(study).outliers).tolist() == [11]
    assert np.isnan(curve_probability(study))


@pytest.mark.parametrize("sizes", [(4, 7), (3, 3, 3)])
def test_the_permutation_test_agrees_with_full_enumeration(sizes):
    rng, labels = np.random.default_rng(2), np.repeat(np.arange(len(sizes)), sizes)
    labels = rng.permutation(labels)
    values = rng.standard_normal(len(labels)) + 0.7 * labels
    exact = stats.permutation_test(
        [values[labels == k] for k in range(len(sizes))],
        lambda *parts, axis: stats.f_oneway(*parts, axis=axis).statistic,
        n_resamples=np.inf,
        alternative="greater",
    )
    assert permutation_probability(values, labels, 0) == pytest.approx(exact.pvalue, abs=0.015)


def test_the_interval_of_a_mean_is_students():
    values = np.random.default_rng(3).standard_normal(6)
    estimate = bootstrapped(draws(6, 0) @ values / 6, 6)
    assert estimate.value == pytest.approx(values.mean())
    assert estimate.margin == pytest.approx(stats.sem(values) * stats.t.ppf(0.975, 5), rel=0.1)
