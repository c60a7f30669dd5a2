"""Numbers that a plain float64 implementation gave on 32 of van Hateren's photographs."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from numpy.testing import assert_allclose

import plain
from scaleinv.cli import main
from scaleinv.compute.passes import field_of
from scaleinv.compute.study import Study
from scaleinv.estimators.code.reconstruction import reconstruct
from scaleinv.estimators.learning import learn
from scaleinv.estimators.scaling.exponents import scaling
from scaleinv.model.opening import open_paths
from scaleinv.model.settings import Settings

OVERLAP = {"linear": 0.800, "log": 0.825}
UNALIGNED_OVERLAP = {"linear": 0.662, "log": 0.706}
LEARNT_TAU = {
    "linear": [0.013, -0.002, -0.055, -0.098, -0.139, -0.211, -0.330],
    "log": [0.013, 0.014, 0.000, -0.021, -0.045, -0.069, -0.094],
}
HAAR_TAU = {
    "linear": [0.027, 0.025, -0.004, -0.033, -0.072, -0.146, -0.269],
    "log": [0.023, 0.034, 0.045, 0.053, 0.059, 0.061, 0.057],
}
SNR = {
    "projection": {"linear": [2.03, 4.88], "log": [2.09, 5.50]},
    "least-squares": {"linear": [2.66, 8.52], "log": [2.70, 9.53]},
}


@pytest.fixture(scope="module")
def photographs(shared_data):
    paths = sorted((shared_data / "vanhateren").glob("*.iml"))
    assert len(paths) == 32
    return paths


@pytest.fixture(scope="module", params=["linear", "log"])
def study(request, photographs):
    settings = Settings(contrast=request.param, window="centre", size=512, align=True, levels=(3, 8))
    return Study(open_paths(photographs), settings)


def analyze(folder, out, options):
    assert main(["analyze", str(folder), "--out", str(out), *options.split()]) == 0
    return json.loads((out / "results.json").read_text()), np.load(out / "wavelet.npy")


@pytest.mark.parametrize("contrast", ["linear", "log"])
def test_the_command_meets_the_wavelet_and_exponents(photographs, tmp_path, contrast):
    options = f"--window centre --size 512 --align --wavelet learnt --levels 3:8 --contrast {contrast}"
    results, psi = analyze(photographs[0].parent, tmp_path, f"{options} --only wavelet,tau")
    assert np.mean(psi * plain.haar(512)) == pytest.approx(OVERLAP[contrast], abs=0.005)
    assert results["wavelet"]["edge_overlap"] == pytest.approx(OVERLAP[contrast], abs=0.005)
    assert results["tau"]["p"][:7] == list(plain.ORDERS)
    assert_allclose(results["tau"]["value"][:7], LEARNT_TAU[contrast], atol=0.005)


def test_the_wavelet_without_alignment(study):
    overlap = learn(study.varied(align=False)).psi.edge_overlap
    assert overlap == pytest.approx(UNALIGNED_OVERLAP[study.settings.contrast], abs=0.005)


def test_the_exponents_with_haar(study):
    assert_allclose(scaling(study, "haar").tau.value, HAAR_TAU[study.settings.contrast], atol=0.005)


@pytest.mark.parametrize("method", SNR)
def test_reconstruction_of_the_first_photograph(study, method):
    assert study.samples[0].name == "imk00031.iml"
    field = field_of(study, study.samples[0])
    found = [reconstruct(study.varied(orientations=n), field, method=method).snr for n in (1, 2)]
    assert_allclose(found, SNR[method][study.settings.contrast], atol=0.1)


def test_the_corner_makes_least_squares_lossless(study):
    assert reconstruct(study, field_of(study, study.samples[0]), corner=True).snr > 100


def test_the_defaults_give_an_edge_that_stands_out(photographs, tmp_path):
    results, psi = analyze(photographs[0].parent, tmp_path, "--only wavelet")
    assert np.mean(psi * plain.haar(512)) == pytest.approx(0.897, abs=0.005)
    assert results["wavelet"]["stands_out"] is True


def test_phase_scrambled_copies_do_not_stand_out(photographs):
    rng = np.random.default_rng(1)
    originals = (np.fromfile(path, ">u2").reshape(1024, 1536) for path in photographs)
    copies = (plain.scramble(image, rng).astype(np.float32) for image in originals)
    with TemporaryDirectory() as folder:  # 200 MB, which pytest's own folders would keep
        learnt = learn(Study(plain.entries(Path(folder), copies)))
    assert learnt.mean.images == 32
    assert not learnt.stands_out
    assert "does not determine a wavelet" in learnt.verdict
