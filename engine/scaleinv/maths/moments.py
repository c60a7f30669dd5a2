"""The moments ⟨|α|^p⟩ of one image at each scale (Eq. 8)."""

from collections.abc import Iterator

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.contrast import Field
from scaleinv.maths.dwt import decompose
from scaleinv.maths.family import Family
from scaleinv.maths.transform import project_field

ORDERS = np.array([0.5, *range(1, 13)])
# Block sides 2, 4, … 2^14 cover the largest image that can be opened.
OCTAVES = 14


def coefficients_by_scale(field: Field, wavelet: Family | str) -> Iterator[Array]:
    """α[r, row, column] from block side 2 upwards; a filter wavelet gives its two edge bands."""
    if isinstance(wavelet, str):
        for octave in decompose(field, wavelet):
            yield octave.details[:2]
    else:
        for _, patterns in sorted(wavelet.patterns().items()):
            yield project_field(field, patterns)


def absolute_moments(field: Field, wavelet: Family | str) -> Array:
    """⟨|α|^p⟩ as [octave − 1, order]; NaN at scales where the image has no coefficient."""
    from scaleinv.maths import kernels

    moments = np.full((OCTAVES, len(ORDERS)), np.nan)
    for row, coefficients in zip(moments, coefficients_by_scale(field, wavelet), strict=False):
        values = coefficients.ravel() if field.mask is None else coefficients[~np.isnan(coefficients)]
        if len(values):
            row[:] = np.array(kernels.power_sums(values)) / len(values)
    return moments
