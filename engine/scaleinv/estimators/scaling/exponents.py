"""The multiscaling exponents τ_p of a set, ⟨|α|^p⟩ ∝ l^τp (Eq. 2–4, 8), and the checks on them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.band import levels_of, scales_text
from scaleinv.estimators.scaling.choice import Estimator, coefficient_estimator, leader_estimator
from scaleinv.estimators.scaling.fitting import Fit, fit
from scaleinv.estimators.scaling.local_slopes import Turn, corrected_slopes, is_power_law, turn
from scaleinv.estimators.scaling.shared_band import LEEWAY, finest_in_colour
from scaleinv.figures.description import number
from scaleinv.figures.parts import counted_units
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.scaling_function import COEFFICIENTS, ORDERS
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.maths.resampling import Estimate
from scaleinv.model.sample import Sample

# A moment is unsure once one coefficient carries this share of it.
DOMINANT_SHARE = 0.25
# The instrument's term is the first of a series, which holds while it is under this in ½ ln⟨L²⟩.
LARGEST_TERM = 0.5
MOST_JUDGED = 64  # images, from which the usual share is taken


@dataclass(frozen=True, eq=False)
class Scaling:
    """The multiscaling exponents of a set.

    Attributes
    ----------
    orders : ndarray
        The orders p.
    tau : Estimate
        τ_p for each of them.
    warning : str
        Why a single power law may not describe the images, or nothing.
    """

    fit: Fit
    rows: Array  # of the chosen orders, among the fit's curves
    levels: tuple[int, int]
    ruler: tuple[float, str]  # the side of a pixel, and its unit
    finest_stored: float = 0.0  # the finest scale at which files that keep less colour can be trusted

    @property
    def orders(self) -> Array:
        return self.fit.estimator.statistic.orders[self.rows]

    @property
    def replicates(self) -> Array:
        """τ_p for each bootstrap draw."""
        return self.fit.slopes[:, self.rows]

    @cached_property
    def tau(self) -> Estimate:
        return self.fit.estimate(self.replicates)

    @property
    def by_image(self) -> Array:
        return self.fit.by_image[:, self.rows]

    @property
    def samples(self) -> list[Sample]:
        return [one.sample for one in self.fit.images]

    @cached_property
    def images(self) -> int:
        left_out = self.fit.left_out
        return sum(sample not in left_out for sample in self.samples) if left_out else len(self.fit.places)

    @property
    def counted(self) -> str:
        return counted_units(self.images, self.fit.independent)

    @cached_property
    def critical_order(self) -> float | None:
        """Past it, one coefficient carries over a quarter of a moment at a scale that matters to the fit."""
        fit, images = self.fit, self.fit.counted_places
        if fit.estimator.pooled and fit.estimator.statistic is COEFFICIENTS:
            moments = np.exp(fit.fits.curves[images][..., fit.band])
            own = fit.fits.over_band(images, lambda function: function.shares)
            shares = (moments * own / moments.sum(axis=0)).max(axis=(0, 2))
        else:
            matter = fit.weights > fit.weights.max() / 20
            own = fit.fits.over_band(images[:: len(images) // MOST_JUDGED + 1], lambda function: function.shares)
            shares = np.median(own[..., matter].max(axis=2), axis=0)
        dominated = np.flatnonzero(shares[1:] > DOMINANT_SHARE)
        return float(ORDERS[dominated[0]]) if len(dominated) else None

    @cached_property
    def bend(self) -> Estimate:
        """The deviation of the slopes over single octaves, so its interval stops at 0."""
        estimate = self.fit.estimate(corrected_slopes(self.fit).std(axis=-1))
        return replace(estimate, ends=(np.maximum(estimate.low, 0), estimate.high))

    @cached_property
    def power_law(self) -> bool:
        return is_power_law(self.fit)

    @cached_property
    def turn(self) -> Turn | None:
        return None if self.power_law else turn(self.fit)

    @cached_property
    def warning(self) -> str:
        fit = self.fit
        rounded = [one for one in fit.counted if one.measurement.finest_clear]
        if 2 * sum(one.scales[0] < one.measurement.finest_clear for one in rounded) > len(fit.counted_places):
            return "Too few grey levels: rounding lowers the exponents at the finest fitted scale."
        if fit.fitted[0] * LEEWAY < self.finest_stored:
            return f"The files keep colour coarsely: start the fit at {scales_text(self.ruler, self.finest_stored)}."
        if self.turn:
            return _turn_text(self.turn, self.ruler)
        term = np.mean(fit.fits.term_sizes[fit.places] * fit.fits.terms[fit.places, fit.band.start])
        if abs(term) > LARGEST_TERM:
            cause, setting = ("blurred", "blur") if term < 0 else ("noisy", "noise")
            return f"Too {cause} for this band: give the {setting}, or choose coarser scales."
        if min(fit.slopes[0, fit.estimator.statistic.row(1)], fit.hurst.value) > fit.estimator.smoothest - 0.1:
            return "Too smooth for this wavelet, which caps the exponents: choose one with more vanishing moments."
        return ""

    @property
    def dimension(self) -> Estimate | None:
        """3 − H, of the image as a surface. Only a power law with H between 0 and 1 has one."""
        hurst = self.fit.hurst
        says_nothing = hurst.high - hurst.low > 1  # its interval is wider than all that a dimension can be
        if self.warning or says_nothing or not 0 < hurst.value < 1:
            return None
        return Estimate(3 - hurst.value, hurst.error, hurst.units)


def _turn_text(found: Turn, ruler: tuple[float, str]) -> str:
    fine, coarse = (number(end.value, 2) for end in (found.fine, found.coarse))
    way = "falls" if found.coarse.value < found.fine.value else "rises"
    return (
        f"No power law: the local slope {way} from {fine} at {scales_text(ruler, found.fine_scale)} to {coarse} at "
        f"{scales_text(ruler, found.coarse_scale)}, turning near {scales_text(ruler, found.scale)}."
    )


def scaling_by(study: Study, estimator: Estimator, without: tuple[Sample, ...] = ()) -> Scaling:
    low, high = study.settings.orders
    rows = np.flatnonzero((low <= estimator.statistic.orders) & (estimator.statistic.orders <= high))
    if not len(rows):
        raise ScaleinvError("negative orders need leaders (--estimator leaders): coefficients are often near zero")
    found = fit(study, estimator, without)
    finest = finest_in_colour(estimator, study.settings.channel, study.samples)
    return Scaling(found, rows, levels_of(study, found.fitted), scale_unit(study), finest)


def scaling(study: Study, wavelet: str | None = None) -> Scaling:
    """τ_p of the coefficients. Orders below 0 are left out."""
    return scaling_by(study, coefficient_estimator(study, wavelet))


def exponents(study: Study) -> Scaling:
    """τ_p by the study's estimator."""
    return scaling_by(study, leader_estimator(study)) if study.settings.estimator == "leaders" else scaling(study)


def hurst_scaling(study: Study) -> Scaling:
    """The orders that H and its checks need, whichever the study asks for."""
    return exponents(study.varied(orders=(1, 2)))


def exact_tau(study: Study, orders: Array) -> Array | None:
    """The known exponents, if the images are all synthetic, of one kind, and not altered."""
    settings, first = study.settings, study.samples[0].image.made_from
    if not isinstance(first, Recipe) or settings.contrast == "log" or settings.whiten or settings.scramble:
        return None
    recipes = (sample.image.made_from for sample in study.samples)
    alike = all(isinstance(recipe, Recipe) and replace(recipe, seed=first.seed) == first for recipe in recipes)
    return first.tau(orders) if alike else None
