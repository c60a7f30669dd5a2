"""The most singular manifold: local exponents, and an image rebuilt from its gradient on the lowest of them."""

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.images.contrast import Field
from scaleinv.maths.images.surrogates import filled, laplacian_spectrum

WIDTHS = (1, 3, 5)


def gradient(field: Field) -> Array:
    """Forward differences down and across. They wrap round, so the jump between opposite borders is an edge."""
    image = filled(field)
    return np.stack([np.roll(image, -1, axis) - image for axis in (0, 1)])


def local_exponents(slopes: Array) -> Array:
    """h in ⟨|∇c|⟩_r = ⟨|∇c|⟩ (r/L)^h, fitted over small squares of side r: −1 on a lone edge, 0 on a ramp."""
    from scipy import ndimage

    measure = np.hypot(*slopes)
    measure /= measure.mean()
    scales = np.log(np.array(WIDTHS) / np.sqrt(measure.size))
    weights = (scales / (scales @ scales)).tolist()
    exponents = np.zeros_like(measure)
    for weight, width in zip(weights, WIDTHS, strict=True):
        means = ndimage.uniform_filter(measure, width)
        exponents += weight * np.log(np.maximum(means, 1e-3, out=means), out=means)
    return exponents


def integrate(slopes: Array) -> Array:
    """The periodic image of mean 0 whose gradient is nearest to these slopes."""
    from scipy import fft

    divergence = slopes[0] - np.roll(slopes[0], 1, 0) + slopes[1] - np.roll(slopes[1], 1, 1)
    laplacian = laplacian_spectrum(divergence.shape).astype(slopes.dtype)
    return fft.irfft2(fft.rfft2(divergence) / laplacian, divergence.shape)
