"""Who is in a coefficient's pool, and in what order their weights are kept.

First come the decoded neighbours in its own band, row by row. Then the 3×3 neighbourhood in each band that is
decoded before it. Then its parent's 3×3 neighbourhood in each band, its own first, mirrored so that the child
always lies towards the bottom right. Last is a constant.
"""

import numpy as np

from scaleinv.maths.arrays import Array

BANDS = 3  # two edges and the corner
REACH = 3
OWN = (2 * REACH + 1) ** 2 // 2
OTHER = OWN + 4
PARENT = OWN + 9 * (BANDS - 1) + 4
MEMBERS = OWN + 9 * (2 * BANDS - 1) + 1
FLOOR = 1e-5

# The non-linearity has BINS pieces, whose slopes follow CUES cues, each through a table of KNOTS knots.
BINS, CUES, KNOTS = 16, 5, 8


def weight_maps(weights: Array) -> tuple[Array, Array, Array]:
    """One band's weights as pictures: its own band (NaN if not yet decoded), the first band, and the parents."""
    own = np.full((2 * REACH + 1) ** 2, np.nan)
    own[:OWN] = weights[:OWN]
    parents = weights[PARENT - 4 : -1].reshape(BANDS, 3, 3)
    return own.reshape(2 * REACH + 1, -1), weights[OWN : OWN + 9].reshape(3, 3), np.hstack(list(parents))
