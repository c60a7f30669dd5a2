"""An image's curvature at two scales an octave, on grids fine enough that their placing does not matter."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.ladder import RUNGS

# A Mexican hat of deviation σ answers most to a wavelength of about 5σ.
SCALE_PER_SIGMA = 5.0
# So far apart, two curvatures of a Gaussian surface are nearly independent, whatever its spectrum.
SPACING_PER_SIGMA = 3.8
# A coefficient is used if this share of its Gaussian lies on the scene, which is so at 2.3σ from a straight edge.
LEAST_COVER, MARGIN = 0.99, 2.3
NUMBERS = np.arange(RUNGS)
VARIANCES = 2.0 ** (NUMBERS - 1)  # of each layer's Gaussian, in pixels²
SAMPLE_STEPS = 2 ** (np.maximum(NUMBERS - 1, 0) // 2)  # between its samples, in pixels


@dataclass(frozen=True, eq=False)
class Layer:
    """Its arrays last only until the next layer is made."""

    number: int
    margin: int  # how many samples at each border are not to be used
    smooth: Array  # NaN where the scene does not cover the filter
    flat: Array | None  # where it takes in a flat area


def sigmas(blur: float) -> Array:
    """Each layer's width in pixels, with that of its stencil and of the instrument's blur."""
    return np.sqrt(VARIANCES + SAMPLE_STEPS**2 / 6 + blur**2)


def spacings(blur: float) -> Array:
    """Between the points of a leader, in pixels."""
    return SAMPLE_STEPS * np.rint(SPACING_PER_SIGMA * sigmas(blur) / SAMPLE_STEPS).astype(int)


def responses(frequencies: Array) -> Array:
    """The share of each layer's power, [layer, ring], that log-spaced rings give when S ∝ 1/f²."""
    passed = frequencies**4 * np.exp(-np.minimum((2 * np.pi * frequencies * sigmas(0)[:, None]) ** 2, 600))
    return passed / passed.sum(axis=1, keepdims=True)


def layers(values: Array, mask: Array | None, flat: Array | None) -> Iterator[Layer]:
    """From the finest up. `values` are 0 where masked, and are smoothed in place."""
    from scaleinv.maths import kernels

    given = {"values": values, "cover": None if mask is None else ~mask, "flat": flat}
    planes: dict[str, Array] = {
        name: np.ascontiguousarray(plane, np.float32) for name, plane in given.items() if plane is not None
    }
    variance, step = 0.0, 1
    for number in range(RUNGS):
        for _ in range(round(2 * (VARIANCES[number] - variance) / step**2)):
            for plane in planes.values():
                kernels.smooth(plane)
        if SAMPLE_STEPS[number] > step:
            planes = {name: np.ascontiguousarray(plane[::2, ::2]) for name, plane in planes.items()}
        variance, step, smooth = VARIANCES[number], int(SAMPLE_STEPS[number]), planes["values"]
        margin = int(np.ceil(MARGIN * np.sqrt(variance) / step))
        if min(smooth.shape) < 2 * margin + 4:
            return
        if mask is not None:
            smooth = smooth / np.where(planes["cover"] >= LEAST_COVER, planes["cover"], np.float32("nan"))
        yield Layer(number, margin, smooth, None if flat is None else planes["flat"] > 1 - LEAST_COVER)
