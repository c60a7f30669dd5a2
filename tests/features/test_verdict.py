"""The one verdict on multiscaling, on fields whose nature is known."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.special import gamma

import plain
from scaleinv import Analysis
from scaleinv.maths.exponents import pyramid
from scaleinv.maths.images.synthetic import Recipe

SHAPE = (400, 400)
ROWS, COLUMNS = np.indices(SHAPE)


def surface(rng, hurst=0.5):
    z = plain.brownian(SHAPE, hurst, rng)
    return z / z.std()


def cascades(count, c2=-0.08):
    return [Recipe("multifractal", 256, seed, c2=c2).luminance() for seed in range(count)]


def discs(rng):
    centres = rng.uniform(30, 370, (15, 2))
    inside = np.any([np.hypot(ROWS - y, COLUMNS - x) < rng.uniform(10, 20) for y, x in centres], axis=0)
    return rng.poisson(20 + 2000 * ndimage.gaussian_filter(1.0 * inside, 1))


NO_CASCADES = {
    "objects on a plain ground": discs,
    "a few edges": lambda rng: surface(rng) + 5 * (rng.integers(150, 250) < COLUMNS),
    "patchwork": lambda rng: np.where(ROWS < 200, surface(rng, 0.7), surface(rng, 0.3)),
    "tone curve": lambda rng: np.exp(0.7 * surface(rng, 0.3)),
    "rounding": lambda rng: np.rint(5 * surface(rng, 0.8)),
}


@pytest.mark.parametrize("words", NO_CASCADES)
def test_a_bend_that_is_no_cascade_gets_its_own_words(words):
    rng = np.random.default_rng(1)
    found = Analysis([NO_CASCADES[words](rng) for _ in range(8)]).intermittency()
    assert found.multiscaling and not found.multifractal and words in found.text


def test_a_cascade_has_the_same_verdict_everywhere():
    analysis = Analysis(cascades(8))
    found = analysis.results("intermittency", "log_cumulants", "claims")
    verdict = found["intermittency"]["verdict"]
    assert found["intermittency"]["value"] == pytest.approx(-0.08, abs=0.02) and found["log_cumulants"]["multifractal"]
    assert found["log_cumulants"]["verdict"] == verdict and analysis.figure("tau").note.startswith(verdict)
    assert analysis.figure("tau").answer == analysis.figure("multifractal", only_selected=False).answer
    assert analysis.figure("multifractal", only_selected=False).note.startswith(verdict)
    assert analysis.figure("multifractal", only_selected=False).answer.startswith("Multifractal: ")
    assert found["claims"]["multifractal"]["value"] == pytest.approx(found["intermittency"]["value"])


@pytest.mark.parametrize("wild", ["objects on a plain ground", "a few edges"])
def test_one_wild_image_does_not_cancel_a_cascade(wild):
    image = NO_CASCADES[wild](np.random.default_rng(2))
    alone, joined = (Analysis(images).multifractal() for images in (cascades(10), [*cascades(10), image]))
    assert joined.cumulants.value[1] == pytest.approx(alone.cumulants.value[1])
    assert joined.is_multifractal and "leaves out 1 image" in joined.verdict


@pytest.mark.parametrize(("side", "settings"), [(64, {}), (128, {}), (128, {"blur": 0})])
def test_many_single_fractals_are_not_multiscaling(side, settings):
    rng = np.random.default_rng(3)
    found = Analysis([plain.brownian((side, side), 0.5, rng) for _ in range(100)], **settings).intermittency()
    assert not found.multiscaling and found.intermittency.value == pytest.approx(0, abs=0.012)


def test_each_layer_has_the_power_of_its_gaussian():
    """On the spectrum k⁻³, σ⁴‖∇∇G‖² has the power πΓ(3/2)σ. On white noise it has the sum of its squares."""
    waves = (np.arange(1024) + 0.5) * np.pi / 1024
    squares, passed, variance, step = waves**2 + waves[:, None] ** 2, 1, 0, 1
    for number in range(8):
        passed = passed * np.cos(step * waves / 2) ** (8 * (pyramid.VARIANCES[number] - variance) / step**2)
        variance, step = pyramid.VARIANCES[number], pyramid.STEPS[number]
        bends = (2 * np.sin(step * waves / 2)) ** 2
        response = np.outer(passed, passed) * (pyramid.GAINS[number] * (bends + bends[:, None])) ** 2
        power = (2 * np.pi) ** 2 * np.mean(response * squares**-1.5)
        assert power == pytest.approx(np.pi * gamma(1.5) * pyramid.SIGMAS[number], rel=0.005)
        assert response.mean() == pytest.approx(pyramid.WHITE_GAINS[number])
