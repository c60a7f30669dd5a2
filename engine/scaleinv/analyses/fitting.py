"""What both estimators of τ_p share: the fit range, the result, and the checks on it."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array, floor_power_of_two, octave_of
from scaleinv.maths.resampling import Estimate, bootstrapped
from scaleinv.sources import Source
from scaleinv.study import Study

# One image is resampled as this many blocks a side.
CELLS = 3
# A power law's slope may wander by this much from one pair of levels to the next.
BEND_LIMIT = 0.2


@dataclass(frozen=True, eq=False)
class Scaling:
    wavelet: str
    estimator: str
    orders: Array
    tau: Estimate
    replicates: Array  # τ_p for each bootstrap draw
    octaves: Array  # log2 of the block side in pixels
    log_moments: Estimate  # log2 of the moments, as [order, octave]
    fitted: Array  # which octaves the fit uses
    levels: tuple[int, int]
    critical_order: float | None  # past it, one coefficient carries over a quarter of a moment
    bend: Estimate  # the root mean square difference between local slopes and their mean
    too_smooth: bool  # the exponent is as high as this wavelet can measure
    rounded: bool  # rounding to grey levels shapes a fitted level
    sources: list[Source]
    by_image: Array  # τ_p as [image, order]
    left_out: list[Source]  # readable, but with nothing to measure at a fitted level

    @property
    def images(self) -> int:
        return len(self.sources)

    @property
    def power_law(self) -> bool:
        # An image too small for an interval bends by chance, so it is allowed twice as much.
        return not (self.bend.low if np.isfinite(self.bend.low) else self.bend.value / 2) > BEND_LIMIT

    @property
    def warning(self) -> str:
        if self.rounded:
            return "Too few grey levels: rounding lowers the exponents at the finest fitted scale."
        if not self.power_law:
            return f"No power law: the slope varies by {self.bend.value:.2f} over the fitted levels."
        if self.too_smooth:
            return "Too smooth for this wavelet, which caps the exponents: choose one with more vanishing moments."
        return ""


def bend(curves: Array, units: float) -> Estimate:
    """From log2 amplitudes as [replicate, octave]. It is a deviation, so its interval stops at 0."""
    estimate = bootstrapped(np.diff(curves).std(axis=-1), units)
    return replace(estimate, ends=(np.maximum(estimate.low, 0), estimate.high))


def effective_units(counts: Array) -> float:
    """Blocks count for less when some hold more of the data than others."""
    return float(counts.sum() ** 2 / (counts @ counts))


def sixteenth(short_side: float) -> int:
    return octave_of(floor_power_of_two(short_side / 16))


def raised(default: tuple[int, int], clear: int, available: int) -> tuple[int, int]:
    """A default range moved up to start at octave `clear`, as far as the images have levels."""
    first = max(default[0], min(clear, available - 2))
    return first, max(default[1], first + 2)


def fit_octaves(study: Study, available: int, default: tuple[int, int]) -> tuple[int, int]:
    """The finest and coarsest octave to fit."""
    depth = octave_of(study.size)
    if available < 3:
        raise ScaleinvError(
            f"too few scales: a fit needs three levels, and these images have {available} clear of borders and NaN"
        )
    if study.settings.levels is None:
        return default
    coarse, fine = study.settings.levels
    if fine >= depth or depth - coarse > available:
        raise ScaleinvError(
            f"levels {coarse}:{fine} are out of range: with N = {study.size} and this estimator "
            f"the images have levels {depth - available}:{depth - 1}"
        )
    return depth - fine, depth - coarse


def levels_of(study: Study, first: int, last: int) -> tuple[int, int]:
    return octave_of(study.size) - last, octave_of(study.size) - first


def chosen_orders(study: Study, orders: Array) -> Array:
    low, high = study.settings.orders
    return (low <= orders) & (orders <= high)


def scale_unit(study: Study) -> tuple[float, str]:
    """The side of one analysed pixel, and its unit."""
    settings = study.settings
    shrunk = {1.0}
    if settings.window == "centre":
        sides = (floor_power_of_two(min(source.shape)) for source in study.sources)
        shrunk = {side / study.size for side in sides if side >= study.size}
    if settings.pixel_size is None or len(shrunk) != 1:
        return 1.0, "pixels"
    return settings.pixel_size * shrunk.pop(), settings.unit
