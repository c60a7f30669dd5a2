"""The default estimator gives what a reader of docs/exponents.md would compute."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

import by_the_manual
import plain
import scaleinv


def brownian(shape, hurst, blur=0):
    return ndimage.gaussian_filter(plain.brownian(shape, hurst, np.random.default_rng(1)), blur)


def intermittent(shape):
    """White noise with a log-normal, scale-free envelope, integrated to H near ½."""
    envelope = brownian(shape, 0)
    noise = np.random.default_rng(2).standard_normal(shape) * np.exp(0.6 * envelope / envelope.std())
    f = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]))
    f[0, 0] = np.inf
    return np.fft.irfft2(np.fft.rfft2(noise) * f**-1.5, shape)


CASES = {
    "square": (lambda: brownian((256, 256), 0.5), None),
    "odd and oblong": (lambda: brownian((151, 333), 0.2), None),
    "64 px": (lambda: brownian((64, 64), 0.7), None),
    "36 px, with the nearest three scales": (lambda: brownian((36, 36), 0.5), None),
    "no blur": (lambda: brownian((100, 130), 0.8), 0),
    "blur not given": (lambda: brownian((300, 200), 0.5, blur=1.2), None),
    "blur given": (lambda: brownian((300, 200), 0.5, blur=1.2), 1.2),
    "blur that moves the band": (lambda: brownian((320, 320), 0.5, blur=3), 3),
    "intermittent": (lambda: intermittent((320, 384)), None),
    "intermittent, blur given": (lambda: ndimage.gaussian_filter(intermittent((200, 200)), 1.5), 1.5),
}


@pytest.mark.parametrize("case", CASES)
def test_the_estimator_is_the_one_in_the_manual(case):
    make, blur = CASES[case]
    image = make()
    analysis, expected = scaleinv.Analysis(image, blur=blur), by_the_manual.Estimate(image, blur)
    reported = analysis.results("hurst")["hurst"]

    assert_allclose(reported["scales"], expected.scales[[0, -1]])
    assert_allclose([analysis.hurst().value, reported["value"]], expected.hurst, atol=1e-4)
    assert_allclose(reported["recorded"]["value"], expected.recorded, atol=1e-4)
    assert_allclose(analysis.exponents().tau.value, [expected.tau(p) for p in plain.ORDERS], atol=1e-3)
    assert_allclose(analysis.intermittency().intermittency.value, expected.intermittency, atol=1e-4)

    # The manual does not say which lattice the leaders lie on, so the plain version takes them all.
    c1, c2 = analysis.multifractal().cumulants.value[:2]
    assert_allclose(c1, expected.c1, atol=0.02 if min(image.shape) < 100 else 0.005)
    assert_allclose(c2, expected.c2, atol=0.004)
    assert (max(expected.intermittency, expected.c2) < -0.03) == case.startswith("intermittent")
