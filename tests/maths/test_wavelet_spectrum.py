import numpy as np
import pytest

from scaleinv.maths.arrays import haar_edge
from scaleinv.maths.images.spectra import amplitude_along_normal, normal_slope


@pytest.mark.parametrize("turns", [0, 1])
def test_an_edge_has_the_harmonics_of_a_square_wave_along_its_normal(turns):
    edge = np.rot90(haar_edge(256), turns)
    frequencies, amplitudes = amplitude_along_normal(edge)
    assert amplitudes == pytest.approx(2 / (256 * np.sin(np.pi * frequencies)))
    assert normal_slope(edge) == pytest.approx(-1, abs=0.03)


def test_a_triangle_wave_falls_twice_as_fast():
    triangle = np.roll(np.abs(np.arange(256.0) - 128), 64)[:, None] * np.ones(256)
    assert normal_slope(triangle) == pytest.approx(-2, abs=0.06)
