"""Rebuilding one image by scale j and orientations n."""

from dataclasses import dataclass

import numpy as np

from scaleinv.analyses.wavelet import block_family, is_filter_wavelet
from scaleinv.errors import ScaleinvError
from scaleinv.maths import codes, dwt, manifold, rebuild
from scaleinv.maths.arrays import Array
from scaleinv.maths.contrast import FOURIER_SIDE, Field, fourier_crop, take_contrast
from scaleinv.maths.inverse import restore
from scaleinv.maths.surrogates import filled
from scaleinv.maths.transform import analyse
from scaleinv.settings import METHODS
from scaleinv.sources import Source
from scaleinv.study import Study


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
        rebuilt = rebuild.rebuild(field.values, family, finest, method == "least-squares")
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


def singular_manifold(study: Study, source: Source, share: float) -> Manifold:
    """The image from its gradient on about that share of pixels, those with the lowest local exponents."""
    field = study.field_of(source)
    if field.mask is not None or field.values.size > FOURIER_SIDE**2:
        box = tuple(slice(*span) for span in field.extent)
        mask = None if field.mask is None else fourier_crop(field.mask[box])
        field = Field(fourier_crop(field.values[box]).copy(), mask if mask is not None and mask.any() else None)
    slopes = study.remember_for(source, "gradient", lambda: manifold.gradient(field))
    exponents = study.remember_for(source, "exponents", lambda: field.with_nan(manifold.local_exponents(slopes)))
    threshold = float(np.nanquantile(exponents, share))
    kept = exponents <= threshold
    # A masked pixel follows the one that filled it; otherwise each hole would tear the gradient.
    rebuilt = manifold.integrate(slopes * filled(Field(kept, field.mask)))
    rebuilt -= np.nanmean(field.with_nan(rebuilt))
    kept_share = float(kept.sum() / np.isfinite(exponents).sum())
    return Manifold(field, exponents, kept, threshold, kept_share, rebuilt, rebuild.snr(field, field.values - rebuilt))


def round_trip(study: Study, field: Field, code: str) -> tuple[dict[int, Array], dict[int, Array], Array]:
    """The coefficients in a complete basis, their code, and the image decoded from that code alone."""
    family = block_family(study, orientations=2, corner=True)
    padded = rebuild.mirrored(field.values.astype(np.float64), study.size)
    coefficients = analyse(padded, family.patterns())
    encoded = codes.encode(coefficients, code)
    decoded = restore(codes.decode(encoded, code), family) + rebuild.window_means(padded, study.size)
    return coefficients, encoded, decoded[: field.values.shape[0], : field.values.shape[1]]


def whole_field(study: Study, source: Source) -> Field:
    """The whole image in double precision, so that a complete basis returns it to rounding."""
    luminance = source.luminance(study.settings.channel, study.settings.srgb)
    return take_contrast(luminance, study.settings.contrast, np.float64)
