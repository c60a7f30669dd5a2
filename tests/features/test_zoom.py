import numpy as np
import pytest
from scipy import ndimage, stats

import plain
from scaleinv import Analysis
from scaleinv.errors import ScaleinvError
from scaleinv.features.zoom.distributions import distributions, power_law_widths
from scaleinv.maths.exponents.pyramid import SCALE_PER_SIGMA
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.maths.images.synthetic import Recipe

SHAPE = (512, 512)


def brownian(hurst=0.5, seed=0):
    return plain.brownian(SHAPE, hurst, np.random.default_rng(seed))


def wall():
    rows, columns = np.indices(SHAPE)
    mortar = (rows % 16 < 2) | ((columns + 20 * (rows // 16)) % 40 < 2)
    return ndimage.gaussian_filter(1.0 * mortar, 0.7) + 0.05 * np.random.default_rng(0).normal(size=SHAPE)


def within(found, finest, coarsest):
    return [one for one in found if finest < one.scale < coarsest]


@pytest.mark.parametrize("hurst", [0.2, 0.8])
def test_a_brownian_surface_gives_one_gaussian_at_every_scale(hurst):
    found = within(distributions(take_contrast(brownian(hurst)), False), 7, 30)
    units = power_law_widths(found, found)
    assert np.log(units[-1] / units[0]) / np.log(found[-1].scale / found[0].scale) == pytest.approx(hurst, abs=0.05)
    for one, unit in zip(found, units, strict=True):
        contrasts, densities = one.rescaled(unit)
        body = np.abs(contrasts) < 2
        # A Gaussian whose mean size is 1 has the deviation √(π/2).
        assert densities[body] == pytest.approx(stats.norm.pdf(contrasts[body], scale=np.sqrt(np.pi / 2)), rel=0.12)


def test_contrast_is_the_negative_laplacian_of_a_gaussian():
    field = take_contrast(np.exp(brownian(0.3) / brownian(0.3).std()))
    for one in within(distributions(field, False), 10, 30):
        sigma = one.scale / SCALE_PER_SIGMA
        rim = 3 + round(2.3 * sigma)
        expected = -(sigma**2) * ndimage.gaussian_laplace(field.values, sigma, truncate=6)[rim:-rim, rim:-rim]
        assert one.width == pytest.approx(np.abs(expected).mean(), rel=0.05)
        # Bright spots make the positive tail the longer.
        assert one.contrasts.max() > -one.contrasts.min() and expected.max() > -expected.min()


def test_masked_pixels_add_no_tails():
    holed = brownian()
    holed[200:300, 100:300] = np.nan
    for one in within(distributions(take_contrast(holed), False), 7, 30):
        assert np.abs(one.contrasts).max() < 6 * one.width


def spread(curve):
    """⟨w²⟩/⟨|w|⟩², from the curve as it is drawn. It is π/2 for a Gaussian."""
    x, y = curve.x, curve.y
    return np.trapezoid(x**2 * y, x) * np.trapezoid(y, x) / np.trapezoid(np.abs(x) * y, x) ** 2


def test_a_cascade_grows_tails_at_the_rate_that_its_c2_sets():
    growths = []
    for seed in range(4):
        figure = Analysis(Recipe("multifractal", 512, seed, c2=-0.08).luminance(), blur=0).figure("zoom")
        curves = figure.panes[-1].curves
        growths.append(np.log(spread(curves[0]) / spread(curves[4])))  # two octaves apart
    assert np.mean(growths) == pytest.approx(0.08 * np.log(4), abs=0.04)


CASES = {
    "fall together": brownian,
    "tails grow": lambda: Recipe("multifractal", 512, 1, c2=-0.12).luminance(),
    "no power law": wall,
}


@pytest.mark.parametrize("words", CASES)
def test_the_sentence_names_each_case_and_agrees_with_the_verdict(words):
    analysis = Analysis(CASES[words]())
    figure, verdict = analysis.figure("zoom"), analysis.intermittency()
    assert words in figure.answer
    assert bool(analysis.exponents().power_law) == (words != "no power law")
    assert words == "no power law" or verdict.multiscaling == (words == "tails grow")


def test_magnifying_narrows_the_view_and_the_scale_alike_and_moves_no_axis():
    analysis = Analysis(brownian())
    wide, close = (analysis.figure("zoom", magnification=times, zoom_x=1, zoom_y=0) for times in (1, 4))
    assert np.array_equal(close.panes[1].values, wide.panes[0].values[:128, -128:])
    assert [one.panes[-1].curves[-1].label for one in (wide, close)] == ["the ring: 82 pixels", "the ring: 20 pixels"]
    assert (wide.panes[-1].x, wide.panes[-1].y) == (close.panes[-1].x, close.panes[-1].y)


def test_a_colour_photograph_keeps_its_colours_when_magnified():
    colours = np.dstack([brownian(seed=seed) for seed in range(3)])
    colours = np.interp(colours, (colours.min(), colours.max()), (0, 255)).astype(np.uint8)
    close = Analysis(colours).figure("zoom", magnification=4, zoom_x=1, zoom_y=0).panes[1]
    assert np.abs(close.in_colour(close.values).astype(int) - colours[:128, -128:]).max() <= 1


def test_an_image_with_no_scales_to_compare_is_refused():
    with pytest.raises(ScaleinvError):
        Analysis(brownian()[:16, :16]).figure("zoom")
