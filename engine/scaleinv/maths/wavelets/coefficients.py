"""An image's coefficients, from a block wavelet or a filter."""

from collections.abc import Iterator

from scaleinv.maths.arrays import Array
from scaleinv.maths.images.contrast import Field
from scaleinv.maths.wavelets.dwt import decompose
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.transform import project_field


def coefficients_by_scale(field: Field, wavelet: Family | str) -> Iterator[Array]:
    """α[r, row, column] from block side 2 upwards; a filter wavelet gives its two edge bands."""
    return (alpha for alpha, _ in with_first_centres(field, wavelet))


def with_first_centres(field: Field, wavelet: Family | str) -> Iterator[tuple[Array, float]]:
    if isinstance(wavelet, str):
        for octave in decompose(field, wavelet):
            yield octave.details[:2], octave.centre
    else:
        for side, patterns in sorted(wavelet.patterns(field.values.dtype).items()):
            yield project_field(field, patterns), side / 2
