"""The learnt normalisation: each coefficient over a weighted pool, then through a monotone non-linearity."""

from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array, enlarged
from scaleinv.maths.coding.by_parent import pooled, with_parents
from scaleinv.maths.coding.pool import BANDS, BINS, CUES, FLOOR, KNOTS, MEMBERS, REACH
from scaleinv.maths.images.contrast import ROUNDING

# How fast the non-linearity follows the coefficients that have been decoded in this image.
RATE = 0.04
LARGEST_DITHER = 0.1
FIT_STEPS = 100
# The finest three levels have their own starting tables; all coarser ones share a fourth.
TABLE_SHAPE = (4, BANDS, CUES, KNOTS, BINS)
# Equal shares, were |α|/pool exponentially distributed; held as |α| / (|α| + pool), which ends at 1.
_RATIOS = -np.log1p(-np.arange(BINS) / BINS)
EDGES = np.r_[_RATIOS / (_RATIOS + 1), 1.0]


@dataclass(frozen=True, eq=False)
class Normalisation:
    weights: Array  # [band, member], shared by all levels
    tables: Array


@dataclass(frozen=True, eq=False)
class Swept:
    alpha: Array  # as the decoder has it
    code: Array  # from −1 to 1, and uniform if the model is right
    pools: Array
    tables: Array


def sweep_level(model: Normalisation, side: int, values: Array, parents: Array, decoding: bool = False) -> Swept:
    """`values` are a level's first few bands, or their code when `decoding`."""
    from scaleinv.maths.coding import sweep

    alpha, code, pools = (np.array(with_parents(values, parents), np.float64, order="C") for _ in range(3))
    tables = model.tables[table_row(side)].copy()
    sweep.sweep(alpha, code, pools, *_surroundings(parents), model.weights, EDGES, tables, RATE, decoding)
    return Swept(alpha, code, pools, tables)


def dither(shape: tuple[int, ...], step: float, seed: int) -> Array:
    """Noise one grey level wide. Without it, rounding ties the finest coefficients to each other.

    The decoder makes the same noise from the step and the seed, and takes it off again.
    """
    return (np.random.default_rng(seed).random(shape, np.float32) - 0.5) * min(step, LARGEST_DITHER)


def table_row(side: int) -> int:
    return min(side.bit_length() - 2, TABLE_SHAPE[0] - 1)


def encode(coefficients: dict[int, Array], model: Normalisation) -> dict[int, Array]:
    """The code by block side; the top level is kept as it is."""
    top, *finer = sorted(coefficients, reverse=True)
    encoded, parents = {top: coefficients[top]}, coefficients[top]
    for side in finer:
        swept = sweep_level(model, side, coefficients[side], parents)
        encoded[side], parents = swept.code, swept.alpha
    return encoded


def decode(encoded: dict[int, Array], model: Normalisation) -> dict[int, Array]:
    top, *finer = sorted(encoded, reverse=True)
    coefficients = {top: encoded[top]}
    for side in finer:
        coefficients[side] = sweep_level(model, side, encoded[side], coefficients[2 * side], decoding=True).alpha
    return coefficients


def pool_sample(children: Array, parents: Array, count: int, rng: np.random.Generator) -> list[Array]:
    """For each band, rows of a coefficient's magnitude followed by its pool's members."""
    from scaleinv.maths.coding import sweep

    children = np.abs(with_parents(children, parents))
    sizes, above = _surroundings(parents)
    np.copyto(sizes[:, REACH:-REACH, REACH:-REACH], children, where=~np.isnan(children))
    usable = np.flatnonzero(np.abs(enlarged(parents[0])) >= ROUNDING)
    rows, columns = np.divmod(rng.permutation(usable)[:count], children.shape[2])
    return [
        np.column_stack([children[band, rows, columns], sweep.pool_members(sizes, above, band, rows, columns)]).astype(
            np.float32
        )
        for band in range(BANDS)
    ]


def fit_weights(sample: Array) -> Array:
    """Maximum likelihood for a Laplace coefficient whose scale is the pool. The steps keep weights positive."""
    sizes, members = sample[:, 0], np.ascontiguousarray(sample[:, 1:])
    weights = np.full(MEMBERS, 1 / MEMBERS, np.float32)
    for _ in range(FIT_STEPS):
        inverse = 1 / (members @ weights + FLOOR)
        weights *= (sizes * inverse * inverse) @ members / (inverse @ members + 1e-20)
        weights[weights < 1e-12] = 0  # denormal numbers are very slow
    return weights.astype(np.float64)


def _surroundings(parents: Array) -> tuple[Array, Array]:
    """Padded magnitudes for the children and the parents. Until a child is known, its parents' mean stands in."""
    mean = pooled(np.asarray(parents, np.float64))
    sizes = np.pad(enlarged(mean), [(0, 0), (REACH, REACH), (REACH, REACH)], "edge")
    return sizes, np.pad(np.where(np.isnan(parents), mean, np.abs(parents)), [(0, 0), (1, 1), (1, 1)], "edge")
