"""Bias, coverage and error of the exponents on fields with known ones: python benchmarks/calibration.py [COUNT]

It prints the tables of docs/calibration.md, and needs the `bench` dependency group.
"""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import scaleinvariance as peer
from scipy import fft
from threadpoolctl import threadpool_limits
from tqdm import trange

from scaleinv.analyses.multifractal import multifractal
from scaleinv.analyses.scaling import scaling
from scaleinv.maths.synthetic import brownian
from scaleinv.sources import Source
from scaleinv.study import Study

SIDE = 512
SEED = 20_260_001
PEER_WAVELETS = {"structure_function": "Increments", "haar": "Haar", "mexican_hat": "Mexican hat", "morlet": "Morlet"}
PEER_LAGS = np.array([4, 8, 16, 32])  # the block sides of our own default fit
WAVELENGTHS = (2, 4, 8, 16, 32)  # the short end of each octave of the periodogram, in pixels


@dataclass(frozen=True)
class Case:
    name: str
    make: Callable[[np.random.Generator], np.ndarray]
    c1: float
    c2: float = 0.0

    def tau(self, order):
        return self.c1 * order + self.c2 * order**2 / 2


@dataclass(frozen=True, eq=False)
class Pixels:
    values: np.ndarray

    def luminance(self):
        return self.values


def frequencies(side):
    f = np.hypot(fft.fftfreq(side)[:, None], fft.rfftfreq(side))
    f[0, 0] = np.inf
    return f


def random_walk(hurst, c2, rng):
    """White noise times the exponential of a log-correlated field, integrated in Fourier space: c1 = H − c2."""
    f, shape = frequencies(2 * SIDE), (2 * SIDE, 2 * SIDE)
    logs = fft.irfft2(fft.rfft2(rng.standard_normal(shape)) * np.sqrt(-c2 / (2 * np.pi)) / f)
    return fft.irfft2(fft.rfft2(np.exp(logs) * rng.standard_normal(shape)) * f ** (-1 - hurst))[:SIDE, :SIDE]


def integrated_flux(hurst, c2, rng):
    """The peer's FIF with α = 2 and C1 = −c2/2: c1 = H + C1."""
    np.random.seed(rng.integers(2**31))
    return peer.FIF_ND((SIDE, SIDE), 2, -c2 / 2, hurst, periodic=False)


@cache
def embedding(hurst):
    axis = fft.fftfreq(3 * SIDE) * 2
    r = np.hypot(axis[:, None], axis).clip(max=1)
    return np.sqrt(fft.rfft2(1 - hurst - r ** (2 * hurst) + hurst * r**2).real.clip(0))


def point_samples(hurst, rng):
    """Exact samples of a continuous Brownian surface with H ≤ 0.75, by Stein's circulant embedding."""
    surface = fft.irfft2(fft.rfft2(rng.standard_normal((3 * SIDE, 3 * SIDE))) * embedding(hurst))[:SIDE, :SIDE]
    down, across = rng.standard_normal((2, 1)) * np.sqrt(2 * hurst) * np.arange(SIDE) / (1.5 * SIDE)
    return surface + down[:, None] + across


CASES = [
    *(Case(f"Brownian, H = {h}", partial(brownian, SIDE, h), h) for h in (0.2, 0.5, 0.8)),
    *(Case(f"Random walk, c2 = {c2}", partial(random_walk, 0.5, c2), 0.5 - c2, c2) for c2 in (-0.04, -0.08)),
    *(Case(f"FIF, c2 = {c2}", partial(integrated_flux, 0.5, c2), 0.5 - c2 / 2, c2) for c2 in (-0.04, -0.08)),
    Case("Point samples, H = 0.2", partial(point_samples, 0.2), 0.2),
]


def our_errors(case, image):
    study = Study([Source(case.name, shape=image.shape, made_from=Pixels(image))])
    leaders, coefficients = multifractal(study), scaling(study)
    c1, c2 = leaders.cumulants[0], leaders.cumulants[1]
    tau1, tau2 = (coefficients.tau[list(coefficients.orders).index(order)] for order in (1, 2))
    found = {
        "called": leaders.is_multifractal,
        "τ₁": tau1.value - case.tau(1),
        "c1 + c2/2": c1.value + c2.value / 2 - case.tau(1),
    }
    for name, estimate, truth in (("c1", c1, case.c1), ("c2", c2, case.c2), ("τ₂", tau2, case.tau(2))):
        found |= {name: estimate.value - truth, f"covers {name}": estimate.low <= truth <= estimate.high}
    return found | {"τ₂/2": found["τ₂"] / 2}


def peer_errors(case, image):
    """Its H is τ₁, or τ₂/2 from the spectrum, and its two-point C1 is τ₁ − τ₂/2."""
    found = {
        "H Default": peer.structure_function_hurst(image)[0] - case.tau(1),
        "c2 Default": -2 * peer.two_point_C1(image)[0] - case.c2,
        "Spectral": peer.spectral_hurst(image)[0] - case.tau(2) / 2,
    }
    for wavelet, name in PEER_WAVELETS.items():
        lags, moments = peer.wavelet_fluctuation(image, wavelet=wavelet, order=np.array([1, 2]), lags=PEER_LAGS)
        first, second = np.polyfit(np.log(lags), np.log(moments).T, 1)[0]
        found |= {f"H {name}": first - case.tau(1), f"c2 {name}": second - 2 * first - case.c2}
    return found


def steepness(case, image):
    """How far τ₂/2 lies above theory between adjacent octaves of the periodogram, with no wavelet involved."""
    f, taper = frequencies(SIDE), np.hanning(SIDE)
    power = np.abs(fft.rfft2((image - image.mean()) * taper * taper[:, None])) ** 2
    rings = [(f > 0.5 / length) & (f <= 1 / length) for length in WAVELENGTHS]
    excess = np.diff(np.log2([np.mean(power[ring] * f[ring] ** (2 + case.tau(2))) for ring in rings])) / 2
    return {f"{2 * length} px": value for length, value in zip(WAVELENGTHS, excess, strict=False)}


def measure(number, case, count):
    rows = []
    for index in trange(count, desc=case.name, disable=None):
        image = case.make(np.random.default_rng([SEED, number, index]))
        rows.append(our_errors(case, image) | peer_errors(case, image) | steepness(case, image))
    return {key: np.array([row[key] for row in rows], float) for key in rows[0]}


def marked(text, met):
    return text if met else f"**{text} miss**"


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def accuracy(case, found):
    mean = {key: values.mean() for key, values in found.items()}
    cells = {
        "Bias of c1": marked(f"{mean['c1']:+.4f}", abs(mean["c1"]) <= 0.01),
        "Bias of c2": marked(f"{mean['c2']:+.4f}", abs(mean["c2"]) <= (0.01 if case.c2 else 0.005)),
        "Bias of τ₂": f"{mean['τ₂']:+.4f}",
    }
    for name in ("c1", "c2", "τ₂"):
        share = mean[f"covers {name}"]
        cells[f"Covers {name}"] = marked(f"{share:.1%}", 0.9 <= share <= 0.98)
    return cells | {"Called multifractal": marked(f"{mean['called']:.1%}", case.c2 or mean["called"] <= 0.08)}


def beside(found, ours, theirs):
    best = min(rms(found[key]) for key in theirs.values())
    cells = {f"Our {key}": marked(f"{rms(found[key]):.4f}", rms(found[key]) <= best) for key in ours}
    return cells | {name: f"{rms(found[key]):.4f}" for name, key in theirs.items()}


def hurst_errors(case, found):
    names = ("Default", *PEER_WAVELETS.values())
    first_order = beside(found, ["τ₁", "c1 + c2/2"], {name: f"H {name}" for name in names})
    return first_order | beside(found, ["τ₂/2"], {"Spectral": "Spectral"})


def c2_errors(case, found):
    return beside(found, ["c2"], {name: f"c2 {name}" for name in ("Default", *PEER_WAVELETS.values())})


def spectra(case, found):
    return {key: f"{values.mean():+.3f}" for key, values in found.items() if key.endswith(" px")}


TABLES = {
    "Bias and coverage": accuracy,
    "RMS error of H": hurst_errors,
    "RMS error of c2": c2_errors,
    "The fields' own spectra": spectra,
}


def main(count=200):
    warnings.filterwarnings("ignore", "Array size")
    peer.set_num_threads(1)
    with threadpool_limits(1):
        results = [(case, measure(number, case, count)) for number, case in enumerate(CASES)]
    for title, cells_of in TABLES.items():
        rows = [{"Field": case.name, **cells_of(case, found)} for case, found in results]
        print(f"## {title}\n\n| {' | '.join(rows[0])} |\n{'|---' * len(rows[0])}|")
        for row in rows:
            print(f"| {' | '.join(row.values())} |".replace("-", "−"))
        print()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
