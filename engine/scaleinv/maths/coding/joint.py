"""What all the coefficients decoded so far say, together, about the size of the next code.

The pool sees only magnitudes. With their signs, the same neighbours predict α itself, by least squares. The
prediction is a function of them, so its information with the code is a lower bound on theirs.
"""

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.coding.normalisation import Swept
from scaleinv.maths.coding.pool import MEMBERS, REACH

EDGE_BANDS = 2
PLACES = 4  # under a parent; each has a predictor of its own
# In units of the pool, so that a few sharp edges do not decide the fit.
LARGEST = 8
RIDGE = 10.0


def products(swept: Swept, parents: Array, rows: Array, columns: Array) -> Array:
    """The normal equations from these coefficients, as [band, place, member, member or α]. They add up."""
    sums = np.zeros((EDGE_BANDS, PLACES, MEMBERS, MEMBERS + 1), np.float32)
    for band, members in enumerate(_members(swept, parents, rows, columns)):
        alpha = np.clip(swept.alpha[band, rows, columns] / swept.pools[band, rows, columns], -LARGEST, LARGEST)
        both = np.column_stack([members, alpha.astype(np.float32)])
        for place in range(PLACES):
            part = both[_places(rows, columns) == place]
            sums[band, place] = (part.T @ part)[:-1]
    return sums


def fit_predictor(sums: Array) -> Array:
    """Weights […, band, place, member] from summed `products`."""
    return np.linalg.solve(sums[..., :-1] + RIDGE * np.eye(MEMBERS), sums[..., -1:])[..., 0].astype(np.float32)


def predicted(weights: Array, swept: Swept, parents: Array, rows: Array, columns: Array) -> Array:
    """α over its pool, as [band, coefficient]."""
    at = np.arange(len(rows)), _places(rows, columns)
    return np.array([(one @ weights[band].T)[at] for band, one in enumerate(_members(swept, parents, rows, columns))])


def _members(swept: Swept, parents: Array, rows: Array, columns: Array) -> list[Array]:
    from scaleinv.maths.coding import sweep

    signed, above = (
        np.pad(np.where(np.isnan(values), 0, values).astype(np.float64), [(0, 0), (reach, reach), (reach, reach)])
        for values, reach in ((swept.alpha[:EDGE_BANDS], REACH), (parents, 1))
    )
    bands = [sweep.pool_members(signed, above, band, rows, columns) for band in range(EDGE_BANDS)]
    for band, members in enumerate(bands):
        members /= swept.pools[band, rows, columns, None].astype(np.float32)
        np.clip(members, -LARGEST, LARGEST, out=members)
    return bands


def _places(rows: Array, columns: Array) -> Array:
    return rows % 2 * 2 + columns % 2
