"""An image's curvature at two scales an octave, on grids fine enough that their placing does not matter."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from scaleinv.maths.arrays import Array

# A Mexican hat of deviation σ answers most to a wavelength of about 5σ.
SCALE_PER_SIGMA = 5.0
CELL_PER_SIGMA = 3.8
# A coefficient is used if this share of its Gaussian lies on the scene, which is so at 2.3σ from a straight edge.
LEAST_COVER, MARGIN = 0.99, 2.3


@dataclass(frozen=True, eq=False)
class Layer:
    """The arrays share one grid, and are NaN where the scene does not cover the filter."""

    number: int  # its nominal scale is 4·2^(number/2) pixels
    sigma: float  # in pixels, with the instrument's blur
    step: int  # between samples, in pixels
    origin: int  # the first sample's place along both axes, in pixels
    laplacian: Array  # the coefficient α, up to a factor
    energy: Array  # the squared norm of the Hessian

    @property
    def cell(self) -> int:
        """The side, in samples, of a square about as wide as the filter."""
        return round(CELL_PER_SIGMA * self.sigma / self.step)


def layers(values: Array, mask: Array | None, blur: float = 0.0) -> Iterator[Layer]:
    """From the finest up. `values` are 0 where masked."""
    from scaleinv.maths import kernels

    planes = [np.ascontiguousarray(values, np.float32)] + ([] if mask is None else [(~mask).astype(np.float32)])
    variance, step = 0.0, 1
    for number in count():
        wanted = 2.0 ** (number - 1)
        for _ in range(round(2 * (wanted - variance) / step**2)):
            planes = [kernels.smoothed(plane) for plane in planes]
        variance = wanted
        if variance >= 4 * step**2:
            planes, step = [np.ascontiguousarray(plane[::2, ::2]) for plane in planes], 2 * step
        margin = int(np.ceil(MARGIN * np.sqrt(variance) / step))
        if min(planes[0].shape) < 2 * margin + 4:
            return
        smooth = planes[0]
        if mask is not None:
            smooth = smooth / np.where(planes[1] >= LEAST_COVER, planes[1], np.nan)
        sigma = float(np.sqrt(variance + step**2 / 6 + blur**2))
        # Layers much finer than the blur would only repeat each other.
        if 2 * variance >= blur**2:
            yield Layer(number, sigma, step, margin * step, *kernels.curvatures(smooth, margin))


def response(number: int, frequencies: Array) -> Array:
    """The power that a layer passes from each ring of log-spaced frequencies, up to a factor."""
    return frequencies**6 * np.exp(-((2 * np.pi * frequencies) ** 2) * (2.0 ** (number - 1) + 1 / 6))


def pooled(values: Array, side: int, largest: bool = False) -> Array:
    """The mean, or the largest, of each side×side cell."""
    combine = np.maximum if largest else np.add
    rows, columns = (length // side * side for length in values.shape)
    lines = combine.reduce(values[:rows, :columns].reshape(-1, side, columns), axis=1) if columns else values[:0, :0]
    cells = lines[:, 0::side].copy()
    for offset in range(1, side):
        combine(cells, lines[:, offset::side], out=cells)
    return cells if largest else cells / side**2
