import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, stats

import plain
from scaleinv.compute.study import Study
from scaleinv.estimators.multifractal import multifractal
from scaleinv.maths.exponents.leaders import flat_areas, leaders
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.model.settings import Settings


def plain_leaders(contrast, wavelet, norm, integration, depth):
    """{side: {(y, x) of the centre: leader}}, straight from the definition. NaN marks borders and masks."""
    margin, taps = 8 << depth, pywt.Wavelet(wavelet).dec_len
    smooth, levels, found = np.pad(contrast, margin, constant_values=np.nan), [], {}
    for side in 2 ** np.arange(1, depth + 1):
        smooth, bands = pywt.dwt2(smooth, wavelet, "constant")
        y, x = (side * (np.arange(n) + 1) - ((taps - 1) * (side - 1) + 1) / 2 - margin for n in smooth.shape)
        levels.append((side, y, x, np.abs(bands) / side))
        found[side] = {}
        for row, column in np.argwhere(np.isfinite(smooth)):
            terms = []
            for finer, ys, xs, sizes in levels:
                near = sizes[:, np.abs(ys - y[row]) < 1.5 * side][..., np.abs(xs - x[column]) < 1.5 * side]
                terms.append(np.linalg.norm(near.ravel(), norm) * (finer / side) ** (integration + 2 / norm))
            if np.isfinite(terms).all():
                found[side][y[row], x[column]] = np.linalg.norm(terms, norm)
    return found


@pytest.mark.parametrize(
    ("wavelet", "norm", "integration", "hole"),
    [("db3", 2, 1, False), ("db3", np.inf, 1.5, True), ("haar", 1, 2, True), ("db2", 4, 1, True)],
)
def test_leaders_follow_their_definition(wavelet, norm, integration, hole):
    image = plain.brownian((75, 90), 0.3, np.random.default_rng(1))
    if hole:
        image[8:11, 70] = np.nan
    expected = plain_leaders(plain.contrast(image), wavelet, norm, integration, 3)
    levels = list(leaders(take_contrast(image), wavelet, norm, integration))[:3]
    assert [level.side for level in levels] == [2, 4, 8]
    for level in levels:
        places = np.argwhere(np.isfinite(level.values))
        found = {tuple(level.centre + level.side * place): level.values[tuple(place)] for place in places}
        assert found and found == pytest.approx(expected[level.side], rel=1e-4)


def test_exponents_are_weighted_slopes_of_steps_over_shared_areas(tmp_path):
    image = plain.brownian((128, 160), 0.5, np.random.default_rng(2))
    image[20:25, 28:33] = np.nan
    orders, levels = np.array([-2, -1, -0.5, 0, 0.5, 1, 2, 3]), plain_leaders(plain.contrast(image), "db2", 2, 1, 4)

    def statistics(values):
        logs = np.log(values)
        moments = np.log(np.mean(np.exp(orders[:, None] * logs), axis=1))
        return np.array([logs.mean(), logs.var(), stats.moment(logs, 3), *moments])

    curves = [np.zeros(3 + len(orders))]
    for side in (4, 8):
        steps, coarse = (-side / 2, side / 2), levels[2 * side]
        children = [levels[side][y + down, x + across] for y, x in coarse for down in steps for across in steps]
        curves.append(curves[-1] + statistics(list(coarse.values())) - statistics(children))
    expected = np.polyfit(np.log([4, 8, 16]), curves, 1, w=[4, 2, 1])[0]
    result = multifractal(Study(plain.entries(tmp_path, [image]), Settings(wavelet="db2", orders=(-2, 3))))
    assert_allclose([*result.cumulants.value, *result.scaling.tau.value], expected, atol=1e-4)


def test_flat_areas_are_the_union_of_constant_squares():
    image = np.random.default_rng(3).standard_normal((90, 101))
    image[3:19, 5:21], image[30:45, :60], image[60:, 83:], image[70:, 50:90] = 1, 2, 3, 3
    constant = [image == value for value in (1, 2, 3)]
    expected = np.any([ndimage.binary_opening(part, np.ones((16, 16))) for part in constant], axis=0)
    assert_array_equal(flat_areas(take_contrast(image)), expected)
    assert flat_areas(take_contrast(image[25:55])) is None
