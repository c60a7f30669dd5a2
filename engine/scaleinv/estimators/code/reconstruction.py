"""Rebuilding one image by scale j and orientations n."""

from dataclasses import dataclass

import numpy as np

from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import block_family, is_filter_wavelet
from scaleinv.maths.arrays import Array
from scaleinv.maths.images import manifold
from scaleinv.maths.images.contrast import FOURIER_SIDE, Field, fourier_crop
from scaleinv.maths.images.surrogates import filled
from scaleinv.maths.wavelets import dwt, rebuild
from scaleinv.model.preparation import Preparation
from scaleinv.model.sample import Sample

METHODS = {"projection": "Projection", "least-squares": "Least squares"}
orthonormal_patterns = remembered(rebuild.orthonormal_patterns)


@dataclass(frozen=True, eq=False)
class Reconstruction:
    field: Field
    rebuilt: Array
    residual: Array
    snr: float

    @property
    def luminance(self) -> Array:
        """The reconstruction in the image's own units."""
        return self.field.to_luminance(self.rebuilt)


def reconstruct(
    study: Study, field: Field, level: int | None = None, method: str = "least-squares", corner: bool = False
) -> Reconstruction:
    """Keep levels 0 … `level` (all by default) and the study's n orientations."""
    level = study.finest_level if level is None else level
    if not 0 <= level <= study.finest_level:
        raise ScaleinvError(f"with N = {study.size} the level must be from 0 to {study.finest_level}")
    if method not in METHODS:
        raise ScaleinvError(f"method must be projection or least-squares, not {method!r}")
    name, orientations, finest = study.settings.wavelet, study.settings.orientations, study.size >> level
    if name is not None and is_filter_wavelet(name):
        dwt.filters(name)
        if orientations > 2:
            raise ScaleinvError(f"{name} has two orientations and a corner band, not {orientations}")
        bands = [True, orientations == 2, corner]
        rebuilt = rebuild.rebuild_with_filters(field.values, name, study.size, finest, bands)
    else:
        family = block_family(study, corner=corner)
        dtype = field.values.dtype
        patterns = family.patterns(dtype) if method == "projection" else orthonormal_patterns(family, finest, dtype)
        rebuilt = rebuild.rebuild(field.values, patterns, study.size, finest)
    tick()
    residual = field.values - rebuilt
    return Reconstruction(field, rebuilt, residual, rebuild.snr(field, residual))


@dataclass(frozen=True, eq=False)
class Manifold:
    field: Field
    exponents: Array
    kept: Array
    threshold: float
    share: float
    rebuilt: Array
    snr: float


@remembered
def _singularities(sample: Sample, preparation: Preparation) -> tuple[Field, Array, Array]:
    field = preparation.field(sample)
    if field.mask is not None or field.values.size > FOURIER_SIDE**2:
        box = tuple(slice(*span) for span in field.extent)
        mask = None if field.mask is None else fourier_crop(field.mask[box])
        field = Field(fourier_crop(field.values[box]).copy(), mask if mask is not None and mask.any() else None)
    slopes = manifold.gradient(field)
    return field, slopes, field.with_nan(manifold.local_exponents(slopes))


def singular_manifold(study: Study, sample: Sample, share: float) -> Manifold:
    """The image from its gradient on about that share of pixels, those with the lowest local exponents."""
    field, slopes, exponents = _singularities(sample, study.preparation)
    threshold = float(np.nanquantile(exponents, share))
    kept = exponents <= threshold
    # A masked pixel follows the one that filled it; otherwise each hole would tear the gradient.
    rebuilt = manifold.integrate(slopes * filled(Field(kept, field.mask)))
    rebuilt -= np.nanmean(field.with_nan(rebuilt))
    kept_share = float(kept.sum() / np.isfinite(exponents).sum())
    return Manifold(field, exponents, kept, threshold, kept_share, rebuilt, rebuild.snr(field, field.values - rebuilt))
