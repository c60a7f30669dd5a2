"""H and c2 of patches, from their sums. Only ratios between scales enter, so gain and lighting cancel."""
from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scaleinv.maths.arrays import Array, slope_weights
from scaleinv.maths.exponents import pyramid
from scaleinv.maths.exponents.cells import AREA, ENERGY, LAYERS, LEADERS, LOGS, SQUARES, Cells

HURSTS = np.linspace(-1.2, 1.9, 32)
FREQUENCIES = (np.arange(96) + 0.5) / 192
LEAST_COVER, LEAST_SHARE = 0.2, 0.4  # of a patch that is clear, and of its middle scale that is not noise
FOOTPRINT = 0.9  # of a layer's energy, over its filter's width
# The coarsest scale, as a share of the patch; and how far a real scene's layers stray, in ln of their energy.
COARSEST_SHARE, WANDER = 1 / 3, 0.03


@dataclass(frozen=True, eq=False)
class Patches:
    """Each is NaN where too little of a patch is scene. `hurst` and `c2` have values, then standard errors."""

    hurst: Array
    c2: Array
    scales: Array  # that were fitted, in pixels
    amplitudes: Array  # at those, behind the instrument, for a single patch


class PatchEstimator:
    """For one image and one size of patch."""

    def __init__(self, cells: Cells, patch: int) -> None:
        self._cells, self.count = cells, max(round(patch / cells.side), 2)
        self.patch, (recorded, self._sharp, noise) = self.count * cells.side, _responses(round(cells.blur, 3))
        self._energies, self._noise = recorded.mean(axis=-1), cells.noise * noise.mean(axis=-1)
        totals = cells.sums[:2].sum(axis=(2, 3), dtype=np.float64)
        signal = np.clip(1 - self._noise * totals[AREA] / np.maximum(totals[ENERGY], 1e-30), 0.05, 1)
        self._scales = pyramid.SCALE_PER_SIGMA * pyramid.sigmas(cells.blur)[:LAYERS]
        distinct = cells.blur**2 <= 4 * pyramid.VARIANCES[:LAYERS]
        self._for_h, self._for_c2 = (self._layers(distinct & (signal > least)) for least in (0.3, LEAST_SIGNAL))
        used, half = self._for_h, len(HURSTS) // 2
        # Each layer's share of its power at each frequency gives the covariance of ln of their energies.
        spectra = (
            recorded[half] / self._energies[half, :, None] + noise / noise.mean(-1)[:, None] * (1 / signal - 1)[:, None]
        )
        self._covariance = (2 * spectra @ spectra.T / spectra.shape[1])[np.ix_(used, used)]
        terms = np.column_stack([np.ones(used.sum()), np.log(self._energies[half + 1] / self._energies[half])[used]])
        weighted = np.linalg.solve(self._covariance / self.patch**2 + WANDER**2 * np.eye(len(terms)), terms)
        self._line = np.linalg.solve(terms.T @ weighted, weighted.T)[1]
        self._sums = _same_footprints(cells, used)
        self._table = np.log(self._energies[:, used]) @ self._line

    def everywhere(self) -> Patches:
        """For the patch centred on the top left corner of each cell."""
        from scipy import ndimage

        sums = ndimage.uniform_filter(self._sums, self.count, mode="constant", axes=(2, 3))
        return self._of(sums * self.count**2)

    def at(self, row: int, column: int) -> Patches:
        box = (slice(max(at - self.count // 2, 0), at + (self.count + 1) // 2) for at in (row, column))
        return self._of(self._sums[:, :, *box].sum(axis=(2, 3), keepdims=True))

    def _layers(self, wanted: Array) -> Array:
        """At least three."""
        last = max(int(np.searchsorted(self._scales, COARSEST_SHARE * self.patch, "right")), 3)
        first = min(int(wanted.argmax()) if wanted.any() else LAYERS, LAYERS - 3)
        return np.isin(np.arange(LAYERS), range(first, max(last, first + 3)))

    def _of(self, sums: Array) -> Patches:
        used, least = self._for_h, LEAST_COVER * self.patch**2
        areas = np.where(sums[AREA, used] > least / 2, sums[AREA, used], np.nan)
        recorded = np.maximum(sums[ENERGY, used] / areas, 1e-30)
        scene = np.maximum(recorded - self._noise[used, None, None], recorded / 10)
        # The logarithm of a mean of few values reads low.
        logs = np.log(scene) + np.diag(self._covariance)[:, None, None] / 2 / areas
        hurst = np.interp(np.tensordot(self._line, logs, 1), self._table, HURSTS)
        hurst[~(areas[0] > least) | (scene[len(scene) // 2] < LEAST_SHARE * recorded[len(scene) // 2])] = np.nan
        c2, unevenness = self._c2(sums[:, self._for_c2], least)
        steepness = np.interp(hurst, HURSTS, np.gradient(self._table, HURSTS))
        error = np.sqrt(self._line @ self._covariance @ self._line * unevenness / areas.mean(axis=0)) / steepness
        ideal = np.array(
            [np.interp(np.nan_to_num(hurst[0, 0]), HURSTS, one) for one in np.log(self._energies[:, used].T)]
        )
        level = np.mean(np.interp(np.nan_to_num(hurst[0, 0]), HURSTS, np.log(self._sharp)))
        scales = self._scales[used]
        amplitudes = np.exp((logs[:, 0, 0] - ideal + level) / 2) * (scales / scales[0]) ** hurst[0, 0]
        return Patches(np.stack([hurst, error]), c2, scales, amplitudes)

    def _c2(self, sums: Array, least: float) -> tuple[Array, Array]:
        """And by what factor uneven contrast leaves fewer independent values."""
        spacings = pyramid.spacings(self._cells.blur)[:LAYERS][self._for_c2]
        areas = np.where(sums[LEADERS] > least / 3, sums[LEADERS], np.nan).astype(np.float64)
        values = np.maximum(areas / spacings[:, None, None] ** 2, 2)
        variances = sums[SQUARES] / areas - (sums[LOGS] / areas) ** 2
        # A variance about its own mean reads low, by the factor that the whole image's estimate also uses.
        line = slope_weights(np.log(self._scales[self._for_c2]), 1 / spacings**2)
        c2, excess = (
            np.tensordot(line, variances + FEW_VALUES_BIAS / values, 1),
            np.maximum(variances[0] - GAUSSIAN_VARIANCE, 0),
        )
        error = (C2_ERROR + 2 * excess) / np.sqrt(values[0])
        return np.stack([c2, error]), np.exp(4 * np.minimum(np.nan_to_num(excess), 0.6))


def _same_footprints(cells: Cells, used: Array) -> Array:
    """Coarse layers see an edge from further off. The finer ones are spread as far, or it would have a halo."""
    from scipy import ndimage

    sums, widths = cells.sums.copy(), pyramid.sigmas(0)[:LAYERS]
    for layer in np.flatnonzero(used)[:-1]:
        spread = FOOTPRINT * np.sqrt(widths[used][-1] ** 2 - widths[layer] ** 2) / cells.side
        sums[:2, layer] = ndimage.gaussian_filter(sums[:2, layer], spread, mode="constant", truncate=6, axes=(1, 2))
    return sums


@lru_cache(maxsize=2)
def _responses(blur: float) -> tuple[Array, Array, Array]:
    """Each layer's power by frequency, [H, layer, frequency]; the finest one's energy unblurred; and white noise's."""
    y, x = (part.ravel() for part in np.meshgrid(FREQUENCIES, FREQUENCIES))
    passed, variance, step, layers = np.ones_like(x), 0.0, 1, []
    for wanted, sample_step in zip(pyramid.VARIANCES[:LAYERS], pyramid.SAMPLE_STEPS, strict=False):
        times = round(2 * (wanted - variance) / step**2)
        passed = passed * (np.cos(np.pi * step * x) * np.cos(np.pi * step * y)) ** (4 * times)
        variance, step = wanted, sample_step
        layers.append(passed * (4 * np.sin(np.pi * step * x) ** 2 + 4 * np.sin(np.pi * step * y) ** 2) ** 2)
    squares = x**2 + y**2
    sharp = np.array(layers) * squares ** -(1 + HURSTS[:, None, None])
    return sharp * np.exp(-((2 * np.pi * blur) ** 2) * squares), sharp[:, 0].mean(axis=-1), np.array(layers)
