"""Straight lines through scaling functions. Their weights depend on counts alone, so a slope cannot jump."""

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.pyramid import SCALE_PER_SIGMA

# A real scene's contrast lies in patches, so it has about this many times fewer independent values than its area holds.
PATCHINESS = 10
# How far a real scene's ½ ln⟨L²⟩ strays from any line. It keeps the finest scales from ruling the fit.
DISCREPANCY = 0.03
# The share of each scale's variance that its neighbours do not share, from sampling it on a grid.
OWN_SHARE = 0.01
SHORT_BAND = 4.5  # two octaves, and the leeway of their ends


def chance_covariance(scales: Array, counts: Array) -> Array:
    """Of ½ ln⟨L²⟩ on a Brownian surface, as [..., scale, scale], for counts as [..., scale].

    The overlap of two Gaussian filters' powers gives the correlation cosh(ln s/s′)⁻³.
    """
    correlations = np.cosh(np.log(scales[:, None] / scales)) ** -3 + OWN_SHARE * np.eye(len(scales))
    return correlations / np.sqrt(counts[..., :, None] * counts[..., None, :])


def scene_covariance(scales: Array, counts: Array) -> Array:
    """The same on a real scene. It weights the default estimator's fit."""
    return PATCHINESS * chance_covariance(scales, counts) + DISCREPANCY**2 * np.eye(len(scales))


def least_squares(covariance: Array, *terms: Array) -> Array:
    """W = (XᵀC⁻¹X)⁻¹XᵀC⁻¹ for X = (1, terms…), as [..., term, scale]: W·y are the terms' coefficients (Aitken 1935)."""
    shape = np.broadcast_shapes(covariance.shape[:-1], *map(np.shape, terms))
    design = np.stack([np.broadcast_to(term, shape) for term in (np.ones(1), *terms)], axis=-1)
    weighted = np.linalg.solve(covariance, design).swapaxes(-1, -2)
    return np.linalg.solve(weighted @ design, weighted)[..., 1:, :]


def instrument_term(scales: Array, span: float) -> Array:
    """1/σ²: to first order, blur lowers ½ ln⟨L²⟩ by a multiple of this, and sharpening or noise raises it so.

    `span` is the band's coarsest scale over its finest. In a short band H rests on the term's exact shape, so there it
    is ln(1 + 1/σ²), that of the usual blur of one pixel. A long one keeps 1/σ², which binning does not change.
    """
    return 2 * blur_term(scales, 1.0) if span < SHORT_BAND else (SCALE_PER_SIGMA / scales) ** 2


def blur_term(scales: Array, blur: Array | float) -> Array:
    """½ ln(1 + b²/σ²). Under a Gaussian blur b, ⟨L²⟩ = Aσ⁴(σ² + b²)^(H − 2), so ½ ln⟨L²⟩ gains H − 2 times this."""
    return np.log1p((blur * SCALE_PER_SIGMA / scales) ** 2) / 2


def behind_blur(curves: Array, degrees: Array, line: Array, term: Array, shift: float = 2) -> Array:
    """Curves [..., curve, scale] without a known blur's `term`, given the weights [..., scale] of their slope.

    A curve of slope τ and degree p gains (τ − 2p)·term, so its recorded slope is τ + (τ − 2p)·slope(term).
    Errors, which have no mean, take a `shift` of 0.
    """
    recorded = np.vecdot(np.nan_to_num(curves), line[..., None, :])
    gains = (recorded - shift * degrees) / (1 + np.vecdot(term, line))[..., None]
    return curves - gains[..., None] * term[..., None, :]
