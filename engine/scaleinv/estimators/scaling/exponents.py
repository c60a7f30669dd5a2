"""The multiscaling exponents τ_p of a set, ⟨|α|^p⟩ ∝ l^τp (Eq. 2–4, 8), and the checks on them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import STANDARD_FILTER, analysing_wavelet, is_filter_wavelet
from scaleinv.estimators.scaling.allowance import Break, usual_break
from scaleinv.estimators.scaling.band import levels_of, scales_text
from scaleinv.estimators.scaling.choice import Estimator, dyadic_leaders, pyramid_estimator
from scaleinv.estimators.scaling.fitting import Fit, fit
from scaleinv.figures.description import number
from scaleinv.figures.parts import counted_units
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents import dyadic
from scaleinv.maths.exponents.ladder import COEFFICIENTS, CUMULANTS, LEADERS, ORDERS
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.maths.resampling import Estimate
from scaleinv.maths.wavelets.dwt import vanishing_moments
from scaleinv.model.sample import Sample

DOMINANT_SHARE = 0.25
# A power law's slope may wander by this much from one octave to the next.
BEND_LIMIT = 0.2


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
    broken: Break | None
    break_text: str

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
        return sum(sample not in self.fit.left_out for sample in self.samples)

    @property
    def counted(self) -> str:
        return counted_units(self.images, self.fit.independent)

    @cached_property
    def critical_order(self) -> float | None:
        """Past it, one coefficient carries over a quarter of a moment at a rung that matters to the fit."""
        fit = self.fit
        if fit.estimator.pooled and fit.estimator.statistic is COEFFICIENTS:
            used = [one.ladder for one in fit.images if one.sample not in fit.left_out]
            moments = np.exp([ladder.curves.T[fit.weights > 0] for ladder in used])
            shares = (moments * [ladder.shares[fit.weights > 0] for ladder in used] / moments.sum(axis=0)).max((0, 1))
        else:
            own = [one.ladder.shares[one.weights > one.weights.max() / 20].max(axis=0) for one in fit.images]
            shares = np.median(own, axis=0)
        dominated = np.flatnonzero(shares[1:] > DOMINANT_SHARE)
        return float(ORDERS[dominated[0]]) if len(dominated) else None

    @cached_property
    def bend(self) -> Estimate:
        """The deviation of the slopes over single octaves, so its interval stops at 0."""
        fit = self.fit
        curves, logs = fit.curves[:, self._first_order, fit.weights > 0], np.log(fit.scales[fit.weights > 0])
        lag = 2 if fit.estimator.grid_free else 1
        estimate = fit.estimate(((curves[:, lag:] - curves[:, :-lag]) / (logs[lag:] - logs[:-lag])).std(axis=-1))
        return replace(estimate, ends=(np.maximum(estimate.low, 0), estimate.high))

    @property
    def bent(self) -> bool:
        # An image too small for an interval bends by chance, so it is allowed twice as much.
        return bool((self.bend.low if np.isfinite(self.bend.low) else self.bend.value / 2) > BEND_LIMIT)

    @property
    def power_law(self) -> bool:
        return not (self.bent or self.broken)

    @cached_property
    def fault(self) -> str:
        """What puts the exponents themselves in doubt."""
        fit = self.fit
        if np.mean([one.rounded for one in fit.images if one.sample not in fit.left_out]) > 0.5:
            return "Too few grey levels: rounding lowers the exponents at the finest fitted scale."
        if self.broken and (self.broken.hump or self.broken.scale < 0.9 * fit.fitted[1]):
            return self.break_text
        if self.bent:
            return f"No power law: the slope varies by {self.bend.value:.2f} over the fitted scales."
        if min(fit.slopes[0, self._first_order], fit.hurst.value) > fit.estimator.smoothest - 0.1:
            return "Too smooth for this wavelet, which caps the exponents: choose one with more vanishing moments."
        return ""

    @property
    def warning(self) -> str:
        return self.fault or self.break_text

    @property
    def _first_order(self) -> int:
        return CUMULANTS.start if self.fit.estimator.statistic is LEADERS else COEFFICIENTS.row(1)


def coefficient_estimator(study: Study, wavelet: str | None = None) -> Estimator:
    """With the named wavelet, or the study's. Block wavelets are the paper's way, which pools moments."""
    name, average = wavelet or study.settings.wavelet, study.settings.average
    if name is None:
        return pyramid_estimator(study.settings)
    task, filtered = (dyadic.coefficients, analysing_wavelet(study, name)), is_filter_wavelet(name)
    pooled = average == "pooled" if average else not filtered
    return Estimator(name, COEFFICIENTS, task, pooled, vanishing_moments(name) if filtered else 1)


def leader_estimator(study: Study) -> Estimator:
    """Leaders on a grid need an orthogonal wavelet, which a learnt one is not."""
    settings, name = study.settings, study.settings.wavelet
    if name is None:
        return pyramid_estimator(settings, LEADERS)
    name = name if name == "haar" or is_filter_wavelet(name) else STANDARD_FILTER
    return Estimator(
        name, LEADERS, dyadic_leaders(settings, name), settings.average == "pooled", vanishing_moments(name)
    )


def scaling_by(study: Study, estimator: Estimator) -> Scaling:
    low, high = study.settings.orders
    rows = np.flatnonzero((low <= estimator.statistic.orders) & (estimator.statistic.orders <= high))
    if not len(rows):
        raise ScaleinvError("negative orders need leaders (--estimator leaders): coefficients are often near zero")
    found = fit(study, estimator)
    broken = usual_break(found, anywhere=not (study.settings.levels or study.settings.scales))
    return Scaling(found, rows, levels_of(study, found.fitted), broken, _break_text(study, broken) if broken else "")


def scaling(study: Study, wavelet: str | None = None) -> Scaling:
    """τ_p of the coefficients. Orders below 0 are left out."""
    return scaling_by(study, coefficient_estimator(study, wavelet))


def exponents(study: Study) -> Scaling:
    """τ_p by the study's estimator."""
    return scaling_by(study, leader_estimator(study)) if study.settings.estimator == "leaders" else scaling(study)


def hurst_scaling(study: Study) -> Scaling:
    """The orders that H and its checks need, whichever the study asks for."""
    return exponents(study.varied(orders=(1, 2)))


def fractal_dimension(hurst: Estimate) -> Estimate | None:
    """Of the image as a surface."""
    return Estimate(3 - hurst.value, hurst.error, hurst.units) if 0 < hurst.value < 1 else None


def _break_text(study: Study, broken: Break) -> str:
    sides = {"below": broken.fine.value, "above": broken.coarse.value}
    slopes = " and ".join(f"{number(value, 2)} {side} it" for side, value in sides.items() if np.isfinite(value))
    kind = "No power law: there is a hump" if broken.hump else "The slope breaks"
    return f"{kind} at {scales_text(scale_unit(study), broken.scale)}{f'; H is {slopes}' if slopes else ''}."


def exact_tau(study: Study, orders: Array) -> Array | None:
    """The known exponents, if the images are all synthetic, of one kind, and not altered."""
    settings, first = study.settings, study.samples[0].image.made_from
    if not isinstance(first, Recipe) or settings.contrast == "log" or settings.whiten or settings.scramble:
        return None
    recipes = (sample.image.made_from for sample in study.samples)
    alike = all(isinstance(recipe, Recipe) and replace(recipe, seed=first.seed) == first for recipe in recipes)
    return first.tau(orders) if alike else None
