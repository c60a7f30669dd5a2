"""Multifractal analysis by wavelet leaders: τ_p for any sign of p, log-cumulants, D(h) and cascade models."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.exponents import Scaling, leader_estimator, scaling_by
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents import models
from scaleinv.maths.exponents.ladder import BEYOND_TONE, CUMULANTS, EXPONENTS, LEADER_ORDERS
from scaleinv.maths.resampling import Estimate, percentiles

MOMENTS = slice(len(LEADER_ORDERS))
# A single fractal's c2 is biased by up to the first, plus the second over the root of its number of values.
C2_FLOOR, C2_BIAS = 0.008, 0.3
SIGNIFICANCE = 0.025


@dataclass(frozen=True, eq=False)
class SingularitySpectrum:
    orders: Array
    h: Estimate
    dimension: Estimate


@dataclass(frozen=True, eq=False)
class Multifractal:
    """The multifractal analysis of a set, by leaders.

    Attributes
    ----------
    cumulants : Estimate
        c1, c2 and c3.
    is_multifractal : bool
    verdict : str
        The same in words, with any reason.
    scaling : Scaling
        τ_p of the leaders.
    """

    scaling: Scaling

    @property
    def slopes(self) -> Array:
        return self.scaling.fit.slopes

    @cached_property
    def cumulants(self) -> Estimate:
        return self._estimate(self.slopes[:, CUMULANTS])

    @property
    def minimal_regularity(self) -> float:
        return self._mean("minimal")

    @property
    def flat_share(self) -> float:
        return self._mean("flat_share")

    @property
    def integration(self) -> float:
        """The largest γ that an image needed; NaN for the leaders that need none."""
        return max(one.measurement.integration for one in self.scaling.fit.images)

    @cached_property
    def margin(self) -> float:
        """How far from 0 the estimator's bias may put c2, at these images' size, mask and blur."""
        values = [one.ladder.values[one.weights > 0].max() for one in self.scaling.fit.images]
        return C2_FLOOR + C2_BIAS * float(np.mean(np.power(values, -0.5)))

    @property
    def probability(self) -> float:
        """Of so negative a c2, were the images a single fractal behind any tone curve."""
        # Fitting the curve already costs the second test some of its power, so it has half the margin.
        toneless = _chance(self._estimate(self.slopes[:, BEYOND_TONE]), self.margin / 2)
        return float(np.maximum(_chance(self.cumulants[1], self.margin), toneless))

    @property
    def fault(self) -> str:
        if self.cumulants[1].low > self.margin:
            return "Scaling fails: c₂ is above 0, which no fractal allows."
        return self.scaling.fault

    @property
    def warning(self) -> str:
        return self.fault or self.scaling.warning

    @property
    def is_multifractal(self) -> bool:
        return not self.fault and self.probability < SIGNIFICANCE

    @property
    def verdict(self) -> str:
        if self.fault:
            return self.fault
        if np.isnan(self.probability):
            return "Too little data for an interval or a test."
        if self.is_multifractal:
            return "Multifractal: c₂ is below 0."
        if _chance(self.cumulants[1], self.margin) < SIGNIFICANCE:
            return "Not shown to be multifractal: contrast follows brightness, so a tone curve may explain c₂."
        return "Not shown to be multifractal: c₂ may be 0."

    @property
    def highest_order(self) -> float:
        """For D(h) and the models: the critical order, kept between 3 and 6."""
        critical = self.scaling.critical_order
        return 6 if critical is None else min(max(critical, 3), 6)

    @cached_property
    def spectrum(self) -> SingularitySpectrum:
        """The Legendre transform of τ_p, as far on each side of p = 0 as τ_p stays concave and D positive."""
        h = self.slopes[:, EXPONENTS]
        dimension = 2 + LEADER_ORDERS * h - self.slopes[:, MOMENTS]
        top = int(np.searchsorted(LEADER_ORDERS, 0))
        kept = [top]
        for step in (-1, 1):
            at = top
            while (
                0 <= (to := at + step) < len(LEADER_ORDERS)
                and LEADER_ORDERS[to] <= self.highest_order
                and (h[0, to] - h[0, at]) * step < 0
                and 0 <= dimension[0, to] <= dimension[0, at]
            ):
                kept.append(at := to)
        kept.sort()
        return SingularitySpectrum(LEADER_ORDERS[kept], self._estimate(h[:, kept]), self._estimate(dimension[:, kept]))

    @cached_property
    def log_normal(self) -> Estimate:
        """c1 and c2."""
        return self._estimate(models.fit_log_normal(*self._positive_orders()))

    @cached_property
    def log_poisson(self) -> Estimate | None:
        """γ, β and D∞, which mean nothing for a single fractal."""
        if not self.is_multifractal:
            return None
        return percentiles(models.fit_log_poisson(*self._positive_orders()), self.scaling.tau.units)

    def _positive_orders(self) -> tuple[Array, Array]:
        used = (LEADER_ORDERS > 0) & (self.highest_order >= LEADER_ORDERS)
        return LEADER_ORDERS[used], self.slopes[:, MOMENTS][:, used]

    def _estimate(self, replicates: Array) -> Estimate:
        return self.scaling.fit.estimate(replicates)

    def _mean(self, name: str) -> float:
        values = np.array([getattr(one.measurement, name) for one in self.scaling.fit.images])
        return float(values[~np.isnan(values)].mean()) if not np.isnan(values).all() else np.nan


def multifractal(study: Study) -> Multifractal:
    return Multifractal(scaling_by(study, leader_estimator(study)))


def _chance(c2: Estimate, margin: float) -> float:
    from scipy.special import stdtr

    return float(stdtr(max(c2.units - 1, 1), (c2.value + margin) / c2.error)) if c2.error > 0 else np.nan
