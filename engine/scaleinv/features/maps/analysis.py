"""Maps of H and c2 over one image."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scaleinv.compute.runner import remembered, report, tick
from scaleinv.compute.study import Study
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.estimators.scaling.choice import PYRAMID, Instrument, known_instrument
from scaleinv.estimators.scaling.shared_band import LEAST_SIGMA_PER_BLUR, LEEWAY
from scaleinv.estimators.tasks import leader_norm
from scaleinv.maths.arrays import Array, strips
from scaleinv.maths.exponents.cells import CellSums, cell_sums
from scaleinv.maths.exponents.patches import Patches, fit_patches
from scaleinv.maths.exponents.pyramid import SCALE_PER_SIGMA, WHITE_GAINS
from scaleinv.maths.exponents.rounding import rounding_energies
from scaleinv.maths.images.contrast import rounding_step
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
    cells: CellSums
    shape: tuple[int, ...]  # of the image as it is stored
    mask: Array | None  # the same, in packed bits
    deviation: float  # of the contrast
    rounding: Array  # what rounding to grey levels adds to ⟨L²⟩, by scale


@dataclass(frozen=True, eq=False)
class Map:
    summed: Summed
    patches: Patches
    instrument: Instrument  # with the blur of this image
    values: Array  # by cell
    margins: Array  # half the 95% interval


def exponent_map(study: Study, sample: Sample, measure: str, patch: int | None) -> Map:
    """Of the whole image, within any plain mask."""
    refuse_unknown("measure", [measure], MAP_MEASURES)
    require_within("patch", patch := USUAL_PATCHES[measure] if patch is None else patch, *PATCH_LIMITS)
    whole, preparation = Sample(sample.image) if sample.cut else sample, replace(study.preparation, window="tiles")
    known, norm = known_instrument(study.settings), leader_norm(study.settings)
    instrument = replace(known, blur=known.blur_of(whole))
    patches = _patches(whole, preparation, norm, instrument, patch)
    values, errors = getattr(patches, measure)
    if np.isnan(values).all():
        raise ScaleinvError(f"{whole.name} has too little clear scene for patches of {patch} pixels")
    return Map(_summed(whole, preparation, norm), patches, instrument, values, 1.96 * errors)


def full_size(found: Map, values: Array) -> Array:
    """Values by cell, interpolated to every pixel."""
    summed, mixes = found.summed, []
    for stored, length, count in zip(summed.shape, summed.cells.shape, values.shape, strict=True):
        offset = found.patches.side // summed.cells.side % 2 / 2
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
def _patches(sample: Sample, preparation: Preparation, norm: float, instrument: Instrument, patch: int) -> Patches:
    """The band starts, and noise and rounding are taken off, as for a whole image."""
    summed, blur = _summed(sample, preparation, norm), instrument.blur
    noise = (instrument.noise * summed.deviation) ** 2 * WHITE_GAINS + (0 if blur == 0 else summed.rounding)
    finest = max(PYRAMID.finest, SCALE_PER_SIGMA * LEAST_SIGMA_PER_BLUR * (blur or 0)) / LEEWAY
    return fit_patches(summed.cells, patch, finest if blur != 0 or instrument.noise else 0, blur, noise)


@remembered
def _summed(sample: Sample, preparation: Preparation, norm: float) -> Summed:
    try:
        field = preparation.field(sample)
        if is_two_valued(field.values, field.mask):
            raise ImageError(TWO_VALUED)
    except ImageError as error:
        raise ScaleinvError(f"{sample.name}: {error}") from error
    step, square = rounding_step(field), squared(field)
    rounding = rounding_energies(field.values, field.mask, step) if step and square is field else 0 * WHITE_GAINS
    mask = None if field.mask is None else np.packbits(field.mask, axis=1)
    cells = cell_sums(square, norm, partial(report, "Mapping"))
    return Summed(cells, field.values.shape, mask, field.deviation, rounding)
