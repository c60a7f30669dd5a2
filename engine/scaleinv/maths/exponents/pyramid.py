"""A Gaussian scale space at two scales an octave, on grids fine enough that their placing does not matter."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.scaling_function import SCALE_COUNT

NUMBERS = np.arange(SCALE_COUNT)
VARIANCES = 2.0 ** (NUMBERS - 1)  # of each layer's binomial filter, in pixels²
STEPS = 2 ** np.maximum(NUMBERS // 2 - 1, 0)  # between its samples, in pixels
# Finite differences of a binomial filter act as exact derivatives of a Gaussian that is wider by this, in steps².
# The figures make the two equal in power on the spectrum f⁻³; a test derives them.
STENCILS = np.r_[0.19, 0.20, 0.20, 0.20, np.resize([0.14, 0.17], SCALE_COUNT - 4)]
SIGMAS = np.sqrt(VARIANCES + STENCILS * STEPS**2)
# The second derivatives of a Gaussian answer most to a wavelength of about 5σ.
SCALE_PER_SIGMA = 5.0
SCALES = SCALE_PER_SIGMA * SIGMAS
GAINS = (SIGMAS / STEPS) ** 2  # from second differences to L = σ²‖∇∇I‖
# A value is used if this share of its Gaussian lies on the scene, which is so at 2.3σ from a straight edge.
LEAST_COVER, MARGIN = 0.99, 2.3
MARGINS = np.ceil(MARGIN * np.sqrt(VARIANCES) / STEPS).astype(int).tolist()  # in samples
# Between the four points of a leader, in samples. At 3.8σ, two curvatures of a Gaussian surface are nearly independent.
SPACINGS = np.rint(3.8 * SIGMAS / STEPS).astype(int)


def _white_gains() -> Array:
    """What white noise of variance 1 adds to ⟨L²⟩ in each layer: about 1/2πσ², and exactly this on its grid."""
    waves = (np.arange(2048) + 0.5) * np.pi / 2048
    passes = 2 * np.diff(VARIANCES, prepend=0) / np.r_[1, STEPS[:-1]] ** 2
    passed = np.cumprod(np.cos(np.outer(np.r_[1, STEPS[:-1]], waves) / 2) ** (4 * passes[:, None]), axis=0)
    differences = (2 * np.sin(np.outer(STEPS, waves) / 2)) ** 2
    plain, first, second = (np.mean(passed * differences**order, axis=1) for order in range(3))
    return GAINS**2 * 2 * (plain * second + first**2)


WHITE_GAINS = _white_gains()


@dataclass(frozen=True, eq=False)
class Layer:
    """Its array lasts only until the next layer is made."""

    number: int
    margin: int  # how many samples at each border are not to be used
    smooth: Array  # NaN where the scene does not cover the filter

    def curvatures(self, room: Array) -> Array:
        """L within the margin, held in the first part of `room`."""
        from scaleinv.maths.exponents import loops

        rows, columns = (length - 2 * self.margin for length in self.smooth.shape)
        sizes = room[: rows * columns].reshape(rows, columns)
        loops.curvatures(self.smooth, self.margin, GAINS[self.number], sizes)
        return sizes


def independent_values(areas: Array) -> Array:
    """n = area/2σ² by scale. On a Brownian surface, ½ ln⟨L²⟩ has the variance 1/n."""
    return areas / (2 * SIGMAS[: len(areas)] ** 2)


def layers(values: Array, mask: Array | None) -> Iterator[Layer]:
    """From the finest up. `values` are 0 where masked, and are overwritten."""
    smoothed = _smoothed(np.ascontiguousarray(values, np.float32))
    covers = None if mask is None else _smoothed((~mask).astype(np.float32))
    for number, smooth in enumerate(smoothed):
        margin = MARGINS[number]
        if min(smooth.shape) < 2 * margin + 2:
            return
        if covers is not None:
            cover = next(covers)
            smooth = smooth / np.where(cover >= LEAST_COVER, cover, np.float32("nan"))
        yield Layer(number, margin, smooth)


def _smoothed(plane: Array) -> Iterator[Array]:
    """Each pass of (¼, ½, ¼) adds ½ step² to the variance, and m passes are one binomial filter of 2m + 1 taps."""
    from scaleinv.maths.exponents import loops

    variance, step, spare = 0.0, 1, np.empty(plane.size, np.float32)
    for wanted, next_step in zip(VARIANCES.tolist(), STEPS.tolist(), strict=True):
        checkpoint()
        passes, stride = round(2 * (wanted - variance) / step**2), int(next_step // step)
        reach = passes + passes % 2
        if min(plane.shape) <= reach:
            return
        taps = np.array([comb(2 * passes, passes + k) / 4**passes for k in range(reach + 1)], np.float32)
        rows, columns = (-(-length // stride) for length in plane.shape)
        out = spare[: rows * columns].reshape(rows, columns)
        loops.smooth(plane, taps, stride, out, np.empty((2, plane.shape[1] + 2 * reach), np.float32))
        plane, spare, variance, step = out, plane.ravel(), wanted, int(next_step)
        yield plane
