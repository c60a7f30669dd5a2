"""What rounding to grey levels adds to an image's curvature. On a smooth surface it makes terraces, not white noise."""

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.pyramid import SIGMAS

LAGS = 2 ** np.arange(8)
SAMPLED_PIXELS = 20_000
# The edges of rings around a pixel, from the disc of its own area out to where the widest filter ends.
RADII = np.geomspace(np.pi**-0.5, 8 * SIGMAS[-1], 160)
HARMONICS = np.arange(1, 100)[:, None]


def _ring_weights() -> Array:
    """[scale, ring]: the autocorrelation of σ²∇²G, which is 2(1 − 2u + u²/2)e⁻ᵘ du with u = r²/4σ², over each ring."""
    u = np.r_[0, RADII] ** 2 / (4 * SIGMAS[:, None] ** 2)
    return np.diff((2 * u - u**2) * np.exp(-u), axis=1)


RING_WEIGHTS = _ring_weights()


def rounding_energies(values: Array, mask: Array | None, step: float) -> Array:
    """⟨L²⟩ of the rounding error alone, at each scale.

    Where the true values at a distance r differ normally, with variance v steps², their errors have the covariance
    C(r) = step² Σ exp(−2π²k²v)/(2π²k²) over k ≥ 1 (Bennett 1948). Rounding leaves the mean absolute difference m as
    it is, so v = πm²/2 can be read from the rounded image.
    """
    lags = LAGS[min(values.shape) > 2 * LAGS]
    differences = np.array([_mean_difference(values, mask, lag) for lag in lags]) / step
    if not (known := differences > 0).any():
        return np.zeros(len(SIGMAS))
    middles = np.log(RADII[:-1] * RADII[1:]) / 2
    variances = np.pi / 2 * np.exp(2 * np.interp(middles, np.log(lags[known]), np.log(differences[known])))
    rates = 2 * np.pi**2 * HARMONICS**2
    covariances = np.sum(np.exp(-np.minimum(rates * variances, 50)) / rates, axis=0)
    return np.maximum(step**2 * RING_WEIGHTS @ np.r_[1 / 12, covariances], 0)


def _mean_difference(values: Array, mask: Array | None, lag: int) -> float:
    """Down and across, from pixels spread over the image."""
    apart = int(np.sqrt(values.size / SAMPLED_PIXELS)) | 1
    here = np.s_[:-lag:apart, :-lag:apart]
    total, count = 0.0, 0
    for there in (np.s_[lag::apart, :-lag:apart], np.s_[:-lag:apart, lag::apart]):
        differences = np.abs(values[there] - values[here])
        if mask is not None:
            differences = differences[~(mask[here] | mask[there])]
        total, count = total + float(differences.sum()), count + differences.size
    return total / max(count, 1)
