"""H and c2 of the patch around each cell, by the whole image's fit. Gain cancels in the slopes."""

from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents import lines
from scaleinv.maths.exponents.cells import LAYERS, LEADER_AREA, CellSums
from scaleinv.maths.exponents.corner_leaders import GAUSSIAN_VARIANCE
from scaleinv.maths.exponents.curvature import AMPLE_VALUES, FEWEST_VALUES
from scaleinv.maths.exponents.pyramid import MARGIN, SCALES, SIGMAS, independent_values
from scaleinv.maths.images.contrast import ROUNDING

# Of a patch, that must be scene. A corner of the image has a quarter, less its border.
LEAST_COVER = 0.15
# Of a scale's power. What is left beyond this is within a small patch's own scatter.
MOST_NOISE = 0.9
# A variance v of ln ℓ, from n independent values of L, has the deviation of this times v/√n on a Brownian surface.
VARIANCE_SCATTER = 4
# Of ln ℓ beyond a Gaussian surface's. More than this is an outline, for which the log-normal law does not hold.
MOST_EXCESS = 0.6


@dataclass(frozen=True, eq=False)
class Patches:
    """By cell, for the patch centred on its top left corner. NaN where too little of that is scene."""

    side: int  # in pixels
    scales: Array  # of the band
    curves: Array  # ½ ln⟨L²⟩ behind the instrument, as [scale, row, column]
    hurst: Array  # the values, then their standard errors
    c2: Array


def patch_band(side: int, finest: float) -> slice:
    """From the scale `finest` to the last that an image of this side holds amply, and at least three scales."""
    counts = independent_values(np.maximum(side - 2 * MARGIN * SIGMAS[:LAYERS], 0) ** 2)
    first = min(int(np.searchsorted(SCALES, finest)), LAYERS - 3)
    return slice(first, max(np.count_nonzero(counts >= AMPLE_VALUES), first + 3))


def fit_patches(cells: CellSums, patch: int, finest: float, blur: float | None, noise: Array) -> Patches:
    """H is the slope of ½ ln⟨L²⟩ against ln s, and c2 that of the variance of ln ℓ (Wendt, Abry and Jaffard 2007).

    `noise` is what is known to add to ⟨L²⟩ at each scale. If the blur is not known, all patches share one term β/σ².
    """
    side = max(round(patch / cells.side), 2) * cells.side
    held = min(side, *cells.shape)
    band = patch_band(held, finest)
    scales, values_per_pixel = SCALES[band], _by_scale(independent_values(np.ones(LAYERS))[band])
    # Every patch takes the weights of a whole one, so that the map does not change its meaning at a border.
    covariance = lines.scene_covariance(scales, held**2 * values_per_pixel.ravel())
    line = lines.least_squares(covariance, np.log(scales))[0]

    areas, energies, leader_areas, logs, squares = _patch_sums(cells, band, side)
    areas[(areas * values_per_pixel < FEWEST_VALUES) | (areas[0] < LEAST_COVER * held**2)] = np.nan
    leader_areas[leader_areas < 1] = np.nan
    # A box of side w, smoothed by σ, averages as well as one of side w + 2σ/√π.
    counts = (np.sqrt(areas) + float(2 * SIGMAS[band][-1] / np.sqrt(np.pi))) ** 2 * values_per_pixel
    leader_counts = leader_areas * values_per_pixel

    powers = np.maximum(energies / areas, ROUNDING**2)
    signal_shares = 1 - _by_scale(noise[band]) / powers
    signal_shares[signal_shares < 1 - MOST_NOISE] = np.nan
    # The logarithm of a mean of few values reads low by 1/n. So does a variance, but never by more than itself.
    curves = np.log(powers * signal_shares) / 2 + 1 / counts
    variances = squares / leader_areas - (logs / leader_areas) ** 2 + 1 / (leader_counts + 1 / GAUSSIAN_VARIANCE)

    # Log-normal contrast, with the variance v in its logarithm, multiplies the variance of ⟨L²⟩ by exp(4v).
    excess = np.clip(np.nan_to_num(variances[0]) - GAUSSIAN_VARIANCE, 0, MOST_EXCESS)
    scatter = np.exp(2 * excess) / (signal_shares * np.sqrt(counts))
    errors = _deviations(line, scales, scatter)
    c2_errors = _deviations(line, scales, VARIANCE_SCATTER * variances / np.sqrt(leader_counts))

    term = lines.blur_term(scales, blur or 0)
    if blur is None:
        curves, errors = _behind_instrument(curves, errors, scatter, counts, scales, covariance, side / cells.side)
    elif blur:
        curves = np.moveaxis(lines.behind_blur(np.moveaxis(curves, 0, -1), np.ones(1), line, term), -1, 0)
    stretch = 1 + line @ term  # of every slope, by a known blur
    hurst = np.stack([_combined(line, curves), errors / stretch], dtype=np.float32)
    c2 = np.stack([_combined(line, variances), c2_errors], dtype=np.float32) / np.float32(stretch)
    missing = np.isnan(hurst[0])
    hurst[:, missing] = c2[:, missing] = np.nan
    return Patches(side, scales, curves.astype(np.float32, copy=False), hurst, c2)


def _patch_sums(cells: CellSums, band: slice, side: int) -> Array:
    """Coarse scales see an edge from further off, so the finer ones are spread as far. Otherwise it has a halo.

    ‖∇∇G_σ‖² has the variance σ² along each axis, and variances add.
    """
    from scipy import ndimage

    sums, sigmas, count = cells.sums[:, band].copy(), SIGMAS[band], side // cells.side
    for place, spread in enumerate(np.sqrt(sigmas[-1] ** 2 - sigmas[:-1] ** 2) / cells.side):
        moments = sums[:LEADER_AREA, place]
        ndimage.gaussian_filter(moments, spread, output=moments, mode="constant", axes=(1, 2))
    ndimage.uniform_filter(sums, count, output=sums, mode="constant", axes=(2, 3))
    sums *= count**2
    return sums


def _behind_instrument(
    curves: Array, errors: Array, scatter: Array, counts: Array, scales: Array, covariance: Array, across: float
) -> tuple[Array, Array]:
    """½ ln⟨L²⟩ = a + H ln s + β/σ², where β is the mean of the patches' own, weighted by their precision.

    Each patch keeps its own a and H, so a patchwork does not pass for blur or noise. A patch is `across` cells wide.
    """
    term = lines.instrument_term(scales, scales[-1] / scales[0])
    weights = lines.least_squares(covariance, np.log(scales), term)[1]
    line = lines.least_squares(covariance, np.log(scales))[0]
    sizes = _combined(weights, curves)
    if not (known := np.isfinite(sizes)).any():
        return curves, errors
    chances = _deviations(weights, scales, 1 / np.sqrt(counts[:, known]))
    precisions = 1 / (lines.PATCHINESS * chances**2 + lines.DISCREPANCY**2 * float(weights @ weights))
    size = np.average(sizes[known], weights=precisions)
    # Neighbours overlap, so there is one independent patch for each patch's area.
    independent = max(np.count_nonzero(known) / across**2, 1)
    variance = np.average(_deviations(weights, scales, scatter[:, known]) ** 2, weights=precisions) / independent
    return curves - _by_scale(size * term), np.sqrt(errors**2 + float(variance * (line @ term) ** 2))


def _deviations(weights: Array, scales: Array, scatter: Array) -> Array:
    """Of a weighted sum over the scales, whose own deviations are `scatter`."""
    covariance = np.outer(weights, weights) * lines.chance_covariance(scales, np.ones(len(scales)))
    return np.sqrt(np.sum(scatter * _combined(covariance, scatter), axis=0))


def _combined(weights: Array, values: Array) -> Array:
    return np.tensordot(weights.astype(np.float32), values, 1)


def _by_scale(values: Array) -> Array:
    return values.astype(np.float32)[:, None, None]
