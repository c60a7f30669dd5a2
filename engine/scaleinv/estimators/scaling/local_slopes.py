"""The slope over each octave of a band: whether it keeps to H, and if not, how it runs and where it turns."""

from dataclasses import dataclass

import numpy as np

from scaleinv.estimators.scaling.fitting import Fit, ImageFit
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate


@dataclass(frozen=True)
class Turn:
    """Of the slope as recorded, since the instrument term of a curve that is no power law means nothing."""

    scale: float  # in pixels: where it passes halfway between its extremes
    fine: Estimate  # the extreme on each side of that
    coarse: Estimate
    fine_scale: float
    coarse_scale: float

    @property
    def hump(self) -> bool:
        """Whether contrast rises and then falls, as it does at the size of objects."""
        return bool(self.fine.value > 0 > self.coarse.value)


def local_slopes(scales: Array, amplitudes: Array, per_octave: int) -> tuple[Array, Array]:
    """The middle of each octave, and the slope of ½ ln⟨L²⟩ over it along the last axis."""
    logs = np.log(scales)
    widths = logs[per_octave:] - logs[:-per_octave]
    rises = amplitudes[..., per_octave:] - amplitudes[..., :-per_octave]
    return np.exp(logs[:-per_octave] + widths / 2), rises / widths


def corrected_slopes(fit: Fit) -> Array:
    """[draw, octave] within the band."""
    amplitudes = fit.estimator.statistic.amplitude(fit.curves)[:, fit.band]
    return local_slopes(fit.scales[fit.band], amplitudes, fit.estimator.grid.per_octave)[1]


def is_power_law(fit: Fit) -> bool:
    """Unless some octave's slope is further from the band's than the estimator's tolerance, with 95% confidence."""
    hurst = fit.slopes[:, fit.estimator.statistic.row(2), None] / 2
    return _are_tolerable(fit.estimate(corrected_slopes(fit) - hurst), fit.estimator.grid.tolerance)


def is_own_power_law(one: ImageFit) -> bool:
    """The same test, for one image of a set."""
    fits, place = one.fits, one.place
    grid, band = fits.estimator.grid, fits.band.places

    def departures(amplitudes: Array) -> Array:
        hurst = amplitudes @ fits.lines[place, band]
        return local_slopes(grid.scales[band], amplitudes, grid.per_octave)[1] - hurst[..., None]

    own = fits.estimator.statistic.amplitude(fits.curves[place])[band]
    _, errors = fits.fitted_errors(place)
    return _are_tolerable(one.estimate(departures(own), departures(errors)), grid.tolerance)


def _are_tolerable(departures: Estimate, tolerance: float) -> bool:
    # An image too small for an interval bends by chance, so it is allowed twice as much.
    margins = np.where(np.isfinite(departures.margin), departures.margin, tolerance)
    return bool((np.abs(departures.value) - margins <= tolerance).all())


def turn(fit: Fit) -> Turn:
    """The two extremes of the local slope, and the scale at which it first passes halfway between them."""
    middles, slopes = local_slopes(fit.scales[fit.band], fit.recorded[:, fit.band], fit.estimator.grid.per_octave)
    own = slopes[0]
    fine, coarse = sorted((int(own.argmax()), int(own.argmin())))
    between = slice(fine, coarse + 1)
    rising = own[between] * np.sign(own[coarse] - own[fine])
    halfway = (rising[0] + rising[-1]) / 2
    log_scale = np.interp(halfway, np.maximum.accumulate(rising), np.log(middles[between]))
    ends = fit.estimate(slopes[:, fine]), fit.estimate(slopes[:, coarse])
    return Turn(float(np.exp(log_scale)), *ends, float(middles[fine]), float(middles[coarse]))
