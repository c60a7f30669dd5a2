"""2-D wavelet leaders and p-leaders (Wendt, Roux, Jaffard and Abry 2009; Leonarduzzi et al. 2016)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scaleinv.maths.arrays import Array, blocks, enlarged, halve
from scaleinv.maths.exponents.moments import cell_slices
from scaleinv.maths.exponents.scaling_function import LEADER_SUMS, SCALE_COUNT
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.wavelets.dwt import decompose, under

FLAT_SIDE = 16


@dataclass(frozen=True, eq=False)
class Leaders:
    side: int
    centre: float  # of the first one, in pixels along both axes
    values: Array  # NaN where a masked pixel is touched


@dataclass(frozen=True, eq=False)
class LeaderSums:
    sums: Array  # [cell, octave − 1, own area | the next level's area, sum]
    flat_share: float
    side: float  # the shorter side of the part that is neither masked nor flat


def flat_areas(field: Field) -> Array | None:
    """The unmasked pixels that lie in an exactly constant 16×16 square; None if there are none."""
    values = field.values
    # Every such square holds one of these aligned runs, and most images have none.
    runs = values[:: FLAT_SIDE // 2, : values.shape[1] // 8 * 8].reshape(-1, 8)
    if not (runs == runs[:, :1]).all(axis=1).any():
        return None
    from scipy import ndimage

    corner = values[:-1, :-1]
    level = (corner == values[1:, :-1]) & (corner == values[:-1, 1:]) & (corner == values[1:, 1:])
    if field.mask is not None:
        level &= ~field.mask[:-1, :-1]
    centres = np.pad(ndimage.minimum_filter(level, FLAT_SIDE - 1, mode="constant"), (0, 1))
    flat = ndimage.maximum_filter(centres, FLAT_SIDE, mode="constant")
    return flat if flat.any() else None


def leaders(field: Field, wavelet: str, norm: float, integration: float) -> Iterator[Leaders]:
    """From the finest scale up: the `norm`-norm of the coefficients in a 3×3 neighbourhood, at this and all
    finer scales, each first multiplied by side^integration. The result is divided by that factor again.
    """
    plain = np.isinf(norm)
    combine, power = (np.maximum, 1.0) if plain else (np.add, norm)
    below, below_centre = None, 0.0
    for octave in decompose(field, wavelet):
        tree = np.abs(octave.details[0]) ** power
        for band in octave.details[1:]:
            combine(tree, np.abs(band) ** power, out=tree)
        if min(tree.shape) < 3:
            return
        if below is not None:
            children = below[under(octave.centre, octave.side, tree.shape, below_centre)]
            merged = blocks(children, 2).max(axis=(1, 3)) if plain else halve(children)
            combine(tree, merged * 2.0 ** (-integration * power), out=tree)
        below, below_centre = tree, octave.centre
        rows = combine(combine(tree[:-2], tree[1:-1]), tree[2:])
        values = combine(combine(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:]) ** (1 / power)
        values[values < ROUNDING] = np.nan
        yield Leaders(octave.side, octave.centre + octave.side, values)


def leader_sums(field: Field, wavelet: str, norm: float, integration: float, cells: int = 1) -> LeaderSums:
    """The sums of a named wavelet's leaders, over each level's own area and over that which the next coarser covers."""
    from scaleinv.maths.exponents import loops

    flat_share, flat = 0.0, flat_areas(field)
    if flat is not None:
        flat_share = float(flat.sum() / (flat.size if field.mask is None else np.sum(~field.mask)))
        field = Field(field.values, flat if field.mask is None else flat | field.mask)
    sums = np.zeros((cells * cells, SCALE_COUNT, 2, LEADER_SUMS))

    def add(row: int, area: int, values: Array, grid: Leaders, factor: int = 1) -> None:
        for cell, spans in enumerate(cell_slices(field, cells, grid.centre, grid.side)):
            part = values[tuple(slice(s.start and s.start * factor, s.stop and s.stop * factor) for s in spans)]
            part = part[~np.isnan(part)]
            for piece in np.array_split(part, len(part) // 8192 + 1):  # that stays in the processor's cache
                logs = np.log(piece)
                loops.leader_sums(piece, logs, logs, sums[cell, row, area])

    levels = pairwise(leaders(field, wavelet, norm, integration))
    for row, (fine, coarse) in zip(range(SCALE_COUNT - 1), levels, strict=False):
        shared = fine.values[under(coarse.centre, coarse.side, coarse.values.shape, fine.centre)]
        if field.mask is not None:
            shared = np.where(enlarged(np.isnan(coarse.values)), np.nan, shared)
        add(row, 1, shared, coarse, 2)
        add(row + 1, 0, coarse.values, coarse)
    sums[:, 0, 0] = sums[:, 0, 1]
    return LeaderSums(sums, flat_share, field.short_side)
