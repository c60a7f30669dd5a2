"""The wavelet of natural scenes, which is only ever shown. resources/learn_natural_wavelet.py makes it."""

from functools import cache
from importlib.resources import files

import numpy as np

from scaleinv.maths.wavelets.family import Mother

CREDIT = "32 photographs by van Hateren and van der Schaaf (1998), with N = 256"


@cache
def natural_wavelet() -> Mother:
    with (files("scaleinv_resources") / "natural_wavelet.npy").open("rb") as file:
        return Mother(np.load(file))
