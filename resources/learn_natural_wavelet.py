"""Learns the wavelet of natural scenes that Scaleinv ships: python resources/learn_natural_wavelet.py FOLDER

FOLDER holds the linear images (.iml) numbered below, from J. H. van Hateren and A. van der Schaaf, "Independent
component filters of natural images compared with simple cells in primary visual cortex", Proc. R. Soc. Lond. B 265,
359–366 (1998). Only their mean wavelet is kept, and no image can be recovered from it.
"""

import sys
from pathlib import Path

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.learning import learn
from scaleinv.maths.arrays import shrink
from scaleinv.model.opening import open_paths
from scaleinv.model.settings import Settings

NUMBERS = [31, 34, 47, 53, 60, 61, 71, 74, 84, 122, 135, 146, 148, 149, 159, 161, 163, 165, 179, 190, 377, 405, 657]
NUMBERS += [1151, 1192, 1769, 2265, 2281, 2999, 3093, 3447, 3584]
WINDOW_SIDE, KEPT_SIDE = 256, 64


def natural_wavelet(folder):
    entries = open_paths([Path(folder) / f"imk{number:05}.iml" for number in NUMBERS])
    learnt = learn(Study(entries, Settings(size=WINDOW_SIDE)))
    if learnt.mean.images < len(NUMBERS) or not learnt.stands_out:
        sys.exit(f"Not every image could be used, or they give no wavelet. {learnt.verdict}")
    return shrink(learnt.psi.values, KEPT_SIDE).astype(np.float32)


if __name__ == "__main__":
    np.save(Path(__file__).with_name("scaleinv_resources") / "natural_wavelet.npy", natural_wavelet(sys.argv[1]))
