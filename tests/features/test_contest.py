"""The contest of wavelets, stability and synthesis."""

import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose
from scipy.stats import entropy, spearmanr, ttest_rel

import plain
from scaleinv import Analysis, synthetic
from scaleinv.features.contest import analysis as contest
from scaleinv.features.stability.analysis import Probe
from scaleinv.maths.wavelets.compression import QUANTA, SHARES, rate_and_quality
from scaleinv.maths.wavelets.family import Family, Mother, haar
from scaleinv.maths.wavelets.inverse import restore
from scaleinv.maths.wavelets.transform import analyse


def haar_probe(window, side=4):
    return Probe(window, Family(haar(len(window)), 2, True), side, {}, 0)


@pytest.mark.filterwarnings("ignore:Level value")
@pytest.mark.parametrize(("wavelet", "name"), [(Family(haar(64), 2, True), "haar"), ("db3", "db3")])
def test_compression_loses_what_parseval_says(wavelet, name):
    window = plain.unit(plain.brownian((64, 64), 0.5, np.random.default_rng(0)))
    bands = [band.ravel() for level in pywt.wavedec2(window, name, "periodization", 6)[1:] for band in level]
    values, found = np.concatenate(bands), rate_and_quality(window, wavelet)
    lost = [np.sort(values**2)[: -round(share * len(values))].sum() for share in SHARES]
    assert_allclose(found["kept_snr"], -10 * np.log10(np.array(lost) / 64**2), atol=0.05)
    for step, bits, snr in zip(QUANTA, found["bits"], found["quantised_snr"], strict=True):
        counts = [np.unique(np.rint(band / step), return_counts=True)[1] for band in bands]
        assert bits == pytest.approx(sum(count.sum() * entropy(count, base=2) for count in counts) / 64**2)
        assert snr == pytest.approx(-10 * np.log10(np.sum((values - step * np.rint(values / step)) ** 2) / 64**2))


def test_the_searched_wavelet_is_judged_and_a_haar_cascade_prefers_haar(monkeypatch):
    judged, entry = [], contest._judged
    monkeypatch.setattr(contest, "_judged", lambda *given: judged.extend(given[1]) or entry(*given))
    study = Analysis(synthetic("log-normal", 8, side=512), size=64).study
    entries, search = contest.contest(study), contest.optimised(study)
    assert_allclose(judged[1].patterns()[16][0], search.pattern, atol=1e-6)
    assert (np.diff(search.bits) <= 0).all() and search.bits[-1] < search.bits[0]
    bits = {name: one.scores["eta_bits"].value for name, one in entries.items()}
    assert list(bits.values()) == sorted(bits.values())
    assert bits["Haar"] < 0.1 < bits["db3"]
    assert entries["Haar"].beats(entries["db3"], "eta_bits") and entries["Haar"].beats(entries["scrambled"], "eta_bits")


def test_a_winner_needs_a_paired_lead_whose_interval_excludes_zero():
    rng = np.random.default_rng(0)
    images, noise = rng.normal(10, 3, 16), rng.normal(0, 0.1, 16)
    noise -= noise.mean()

    def entry(scores):
        return contest.Contestant({"kept_snr": contest._means(scores, np.arange(16))}, None, None, None)

    entries = {"plain": entry(images), "better": entry(images + noise + 0.2)}
    lead = entries["better"].minus(entries["plain"], "kept_snr")
    assert (lead.low, lead.high) == pytest.approx(ttest_rel(images + noise + 0.2, images).confidence_interval())
    assert entries["plain"].scores["kept_snr"].margin > 0.2 and contest.winner(entries, "kept_snr") == "better"
    entries["close"] = entry(images + 0.19)
    assert contest.leader(entries, "kept_snr") == "better" and contest.winner(entries, "kept_snr") is None


def test_one_judging_image_names_no_winner():
    found = Analysis(synthetic("brownian", 2, side=1024), size=64).results("contest")["contest"]
    assert len(found) == 6 and not any(entry["wins"] for entry in found.values())


def test_a_skew_wavelet_loses_what_its_own_inverse_loses():
    rng = np.random.default_rng(1)
    window = plain.unit(plain.brownian((32, 32), 0.5, rng))
    family = Family(Mother(plain.haar(32) + plain.unit(plain.brownian((32, 32), 0.9, rng)) / 2), 2, True)
    levels = analyse(window, family.patterns())
    for step, snr in zip(QUANTA, rate_and_quality(window, family)["quantised_snr"], strict=True):
        image = restore({side: np.rint(v * side / step) * step / side for side, v in levels.items()}, family)
        assert snr == pytest.approx(-10 * np.log10(np.var(image - window)))


def test_noise_moves_a_code_as_theory_says():
    # In white noise α is Gaussian, and Spearman's ρ is (6/π)·asin(r/2).
    probe = haar_probe(np.random.default_rng(1).standard_normal((256, 256)))
    moved = probe.movement(0.5, 0)
    assert moved["alpha"] == pytest.approx(1 - 6 / np.pi * np.arcsin(0.5 / np.hypot(1, 0.5)), abs=0.01)
    assert moved["ratio"] > 2 * moved["alpha"]
    assert probe.movement(0, 0) == pytest.approx(dict.fromkeys(moved, 0))


def test_a_shift_by_whole_blocks_only_carries_the_code_along():
    probe = haar_probe(np.random.default_rng(2).standard_normal((256, 256)))
    assert probe.movement(0, 4)["alpha"] == pytest.approx(0) == probe.movement(0, 8)["ratio"]
    assert probe.movement(0, 4)["ratio"] > 0.9


def test_the_zeros_of_flat_areas_are_ties():
    window = 1.0 * (np.hypot(*(np.indices((64, 64)) - 30)) < 20)
    probe = haar_probe(window)
    before, after = (plain.project(image, plain.haar(4)).ravel() for image in (window, probe.disturbed(0, 1)))
    assert probe.movement(0, 1)["alpha"] == pytest.approx(1 - spearmanr(before, after).statistic)


def test_averaging_over_shifts_removes_the_block_grid():
    probe = haar_probe(plain.brownian((128, 128), 0.7, np.random.default_rng(3)), side=8)
    one_grid, averaged = (probe.rebuilt(probe.window, choice) for choice in (False, True))
    assert probe.blockiness(one_grid) > 3 and probe.blockiness(averaged) == pytest.approx(1, abs=0.1)
    assert probe.quality(probe.window, averaged) > probe.quality(probe.window, one_grid)
    assert probe.picture_movement(0, 3, True) < probe.picture_movement(0, 3, False) / 2


def test_real_and_drawn_exponents_are_fitted_over_the_same_levels():
    taus = Analysis(synthetic("brownian", 2), size=128).results("synthesis")["synthesis"]["tau"]
    assert taus["real"]["levels"] == taus["drawn"]["levels"]


def test_stability_compares_all_five_codes_and_follows_its_controls():
    analysis = Analysis(synthetic("brownian", 2), size=128)
    still = analysis.figure("stability", noise=0)
    assert "α 0.00, ratio η 0.00, nine parents 0.00, learnt pool 0.00, predictive 0.00" in still.note
    moved = analysis.figure("stability", noise=0, shift=1, overcomplete=True)
    assert "0.00," not in moved.note and moved.panes[2].title == "Overcomplete"
