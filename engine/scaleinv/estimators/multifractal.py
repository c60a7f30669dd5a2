"""Multifractal analysis by wavelet leaders: τ_p for any sign of p, log-cumulants, D(h) and cascade models."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.choice import leader_estimator
from scaleinv.estimators.scaling.exponents import Scaling, scaling_by
from scaleinv.estimators.verdict import Verdict, flat_share, verdict, wild_images
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.exponents import models
from scaleinv.maths.exponents.scaling_function import CUMULANTS, EXPONENTS, LEADER_ORDERS, MOMENTS
from scaleinv.maths.resampling import Estimate, percentiles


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
    judged: Verdict

    @property
    def slopes(self) -> Array:
        return self.scaling.fit.slopes

    @cached_property
    def cumulants(self) -> Estimate:
        return self._estimate(self.slopes[:, CUMULANTS])

    @property
    def minimal_regularity(self) -> float:
        """h_min, the slope of the largest coefficient, with what the instrument does to H taken off."""
        fit, images = self.scaling.fit, self.scaling.fit.counted
        largest = np.mean([one.in_band(one.function.largest) for one in images], axis=0)
        return float(slope(np.log(fit.scales[fit.band]), largest) + fit.hurst.value - fit.recorded_hurst.value)

    @property
    def flat_share(self) -> float:
        return flat_share(self.scaling.fit)

    @property
    def integration(self) -> float:
        """The largest γ that an image needed; NaN for the leaders that need none."""
        return max(one.measurement.integration for one in self.scaling.fit.images)

    @property
    def probability(self) -> float:
        return self.judged.probability

    @property
    def warning(self) -> str:
        return self.scaling.warning

    @property
    def is_multifractal(self) -> bool:
        return self.judged.multifractal

    @property
    def verdict(self) -> str:
        return self.judged.text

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


def multifractal(study: Study) -> Multifractal:
    return Multifractal(scaling_by(study, leader_estimator(study), wild_images(study)), verdict(study))
