"""Maps of H and c2 over one image."""
from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scaleinv.compute.runner import remembered, report, tick
from scaleinv.compute.study import Study
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.maths.arrays import Array, strips
from scaleinv.maths.exponents.cells import Cells, cell_sums
from scaleinv.maths.exponents.patches import PatchEstimator
from scaleinv.maths.images.squaring import squared
from scaleinv.maths.images.two_valued import TWO_VALUED, is_two_valued
from scaleinv.model.options import refuse_unknown, require_within
from scaleinv.model.preparation import Preparation
from scaleinv.model.sample import Sample

MAP_MEASURES = {"hurst": "H", "c2": "c₂"}
USUAL_PATCHES = {"hurst": 64, "c2": 128}
PATCH_LIMITS = (32, 1024)


@dataclass(frozen=True, eq=False)
class Summed:
    cells: Cells
    shape: tuple[int, ...]  # of the image as it is stored
    mask: Array | None  # the same, in packed bits


@dataclass(frozen=True, eq=False)
class Map:
    summed: Summed
    estimator: PatchEstimator
    values: Array  # by cell
    margins: Array  # half the 95% interval


def exponent_map(study: Study, sample: Sample, measure: str, patch: int | None) -> Map:
    """Of the whole image, within any plain mask."""
    refuse_unknown("measure", [measure], MAP_MEASURES)
    require_within("patch", patch := USUAL_PATCHES[measure] if patch is None else patch, *PATCH_LIMITS)
    whole, preparation = Sample(sample.image) if sample.cut else sample, replace(study.preparation, window="tiles")
    return _map(whole, preparation, known_instrument(study.settings), measure, patch)


def full_size(found: Map, values: Array) -> Array:
    """Values by cell, interpolated to every pixel."""
    summed, mixes = found.summed, []
    for stored, length, count in zip(summed.shape, summed.cells.shape, values.shape, strict=True):
        offset = found.estimator.count % 2 / 2
        places = np.clip((np.arange(stored) + 0.5) * length / stored / summed.cells.side - offset, 0, count - 1)
        before = places.astype(np.intp)
        mixes.append((before, np.minimum(before + 1, count - 1), (places - before).astype(np.float32)))
    (above, below, down), (left, right, across) = mixes
    wide = (values[:, left] * (1 - across) + values[:, right] * across).astype(np.float32)
    whole = np.empty(summed.shape, np.float32)
    for rows in strips(whole, 1 << 18):
        tick()
        whole[rows] = wide[above[rows]] * (1 - down[rows, None]) + wide[below[rows]] * down[rows, None]
        if summed.mask is not None:
            whole[rows][np.unpackbits(summed.mask[rows], axis=1, count=whole.shape[1]).view(bool)] = np.nan
    return whole


@remembered
def _map(sample: Sample, preparation: Preparation, known: Known, measure: str, patch: int) -> Map:
    summed = _summed(sample, preparation, known)
    estimator = PatchEstimator(summed.cells, patch)
    values, errors = getattr(estimator.everywhere(), measure)
    if np.isnan(values).all():
        raise ScaleinvError(f"{sample.name} has too little clear scene for patches of {patch} pixels")
    return Map(summed, estimator, values.astype(np.float32), (1.96 * errors).astype(np.float32))


@remembered
def _summed(sample: Sample, preparation: Preparation, known: Known) -> Summed:
    try:
        field = preparation.field(sample)
        if is_two_valued(field.values, field.mask):
            raise ImageError(TWO_VALUED)
    except ImageError as error:
        raise ScaleinvError(f"{sample.name}: {error}") from error
    mask = None if field.mask is None else np.packbits(field.mask, axis=1)
    return Summed(cell_sums(squared(field), known, partial(report, "Mapping")), field.values.shape, mask)
