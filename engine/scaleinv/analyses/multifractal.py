"""Multifractal analysis by wavelet leaders: τ_p for any sign of p, log-cumulants, D(h) and cascade models."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from scaleinv.analyses import fitting
from scaleinv.analyses.fitting import Scaling
from scaleinv.analyses.scaling import SECOND_ORDER, critical_order, default_octaves, scaling, set_moments
from scaleinv.analyses.wavelet import DEFAULT_TAU_WAVELET, is_filter_wavelet
from scaleinv.errors import ScaleinvError
from scaleinv.maths import models
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.contrast import ROUNDING, Field
from scaleinv.maths.dwt import vanishing_moments
from scaleinv.maths.leaders import LEADER_ORDERS, leader_sums, scale_curves
from scaleinv.maths.resampling import Estimate, bootstrapped, draws, percentiles
from scaleinv.sources import Source
from scaleinv.study import Study

CUMULANTS = slice(0, 3)
MOMENTS = slice(3, 3 + len(LEADER_ORDERS))
EXPONENTS = slice(MOMENTS.stop, None)
# About the bias of c2 on Brownian surfaces, which a large set would otherwise call significant.
C2_FLOOR = 0.001
SIGNIFICANCE = 0.025
MOST_INTEGRATION = 8


@dataclass(frozen=True)
class Regularity:
    minimal: float  # h_min, the slope of the largest coefficient
    integration: float  # γ


@dataclass(frozen=True, eq=False)
class SingularitySpectrum:
    orders: Array
    h: Estimate
    dimension: Estimate


@dataclass(frozen=True, eq=False)
class Multifractal:
    scaling: Scaling
    regularity: Regularity
    norm: float
    slopes: Array  # of every curve of `scale_curves`, for each bootstrap draw
    cumulant_curves: Estimate  # [cumulant, octave]
    by_image: Array  # c1, c2, c3 as [image, cumulant]
    flat_shares: Array

    @cached_property
    def cumulants(self) -> Estimate:
        return self._estimate(self.slopes[:, CUMULANTS])

    @property
    def probability(self) -> float:
        """Of so negative a c2, were the images a single fractal."""
        from scipy.special import stdtr

        c2 = self.cumulants[1]
        return float(stdtr(max(c2.units - 1, 1), (c2.value + C2_FLOOR) / c2.error)) if c2.error > 0 else float("nan")

    @property
    def is_multifractal(self) -> bool:
        return not self.scaling.warning and self.probability < SIGNIFICANCE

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
        return bootstrapped(replicates, self.scaling.tau.units)


def exponents(study: Study) -> Scaling:
    """τ_p by the study's estimator."""
    return multifractal(study).scaling if study.settings.estimator == "leaders" else scaling(study)


def leader_wavelet(study: Study) -> str:
    """Leaders need an orthogonal wavelet, which a learnt one is not."""
    name = study.settings.wavelet
    return name if name is not None and (name == "haar" or is_filter_wavelet(name)) else DEFAULT_TAU_WAVELET


def regularity(study: Study) -> Regularity:
    """h_min, and the least γ in half steps from 1 that makes leaders valid and quick to converge."""
    moments = set_moments(study, leader_wavelet(study))
    available = moments.depth
    first, last = fitting.fit_octaves(
        study.varied(levels=None), available, default_octaves(available, moments.short_side)
    )
    rows, octaves = slice(first - 1, last), np.arange(first, last + 1)
    usable = (moments.largest[:, rows] >= ROUNDING).all(axis=1)
    if not usable.any():
        raise ScaleinvError("the coefficients vanish at a fitted level, so there is no power law")
    minimal = float(slope(octaves, np.log2(moments.largest[usable, rows])).mean())
    by_image = slope(octaves, np.log2(moments.means[usable, rows, SECOND_ORDER])) / 2
    # γ must suit the roughest image too, but one grating should not take a set further than white noise would.
    typical = min(by_image.mean(), max(by_image.min(), -1))
    # Each finer level adds 2^−p(h + γ) as much to a p-leader, so 1-leaders need a wider margin.
    margin = 3.0 if study.settings.leaders == "1" else 0.9
    least = max(np.floor(-2 * minimal) / 2 + 0.5, np.ceil(2 * (margin - typical)) / 2)
    return Regularity(minimal, float(np.clip(least, study.settings.integration, MOST_INTEGRATION)))


def multifractal(study: Study) -> Multifractal:
    """A set's exponents are the mean of its images'."""
    settings = study.settings
    key = (
        "multifractal",
        leader_wavelet(study),
        settings.leaders,
        settings.integration,
        settings.levels,
        settings.orders,
    )
    return study.remember((key, settings.seed), lambda: _multifractal(study))


def _set_curves(study: Study, arguments: tuple[str, float, float]) -> tuple[list[Source], Array, Array, float]:
    def gather() -> tuple[list[Source], Array, Array, float]:
        stream = study.each("Leaders", _image_curves, *arguments)
        sources, curves, flat, sides = zip(*((source, *part) for source, part in stream), strict=True)
        return list(sources), np.array(curves), np.array(flat), float(np.quantile(sides, 0.25, method="lower"))

    return study.remember(("leaders", arguments), gather)


def _image_curves(field: Field, *arguments: Any) -> tuple[Array, float, float]:
    summary = leader_sums(field, *arguments)
    return scale_curves(summary.sums[0]), summary.flat_share, summary.side


def _multifractal(study: Study) -> Multifractal:
    name, regular = leader_wavelet(study), regularity(study)
    arguments = (
        name,
        float("inf") if study.settings.leaders == "plain" else float(study.settings.leaders),
        regular.integration,
    )
    everything, curves, flat, short_side = _set_curves(study, arguments)
    moments = set_moments(study, name)
    depths = np.isfinite(curves[:, 0]).sum(axis=1)
    # A leader also holds the levels beneath it, so rounding reaches one level higher.
    clear = moments.clear_octave + (moments.clear_octave > 1)
    first, last = _fit_octaves(study, int(np.median(depths)), short_side, float(flat.mean()), clear)
    rows, usable = slice(first - 1, last), depths >= last
    sources = [source for source, used in zip(everything, usable, strict=True) if used]
    octaves = np.arange(1, depths[usable].min() + 1)
    curves = curves[usable][..., : len(octaves)]

    if len(sources) == 1:
        [(_, summary)] = study.of(sources).each("Leaders", leader_sums, *arguments, fitting.CELLS)
        parts = summary.sums[summary.sums[:, first - 1 : last - 1, 1, 0].any(axis=1), : len(octaves)]
        units = fitting.effective_units(parts[:, last - 1, 0, 0])
        resampled = scale_curves(np.tensordot(draws(len(parts), study.settings.seed), parts, 1))
    else:
        units = len(sources)
        resampled = np.tensordot(draws(len(sources), study.settings.seed), curves, 1) / units
    # Coarse levels have few leaders, so each counts a quarter as much as the one before.
    weights = 0.25 ** octaves[rows]
    slopes = slope(octaves[rows], resampled[..., rows], weights) / np.log(2)
    by_image = slope(octaves[rows], curves[..., rows], weights) / np.log(2)
    chosen = fitting.chosen_orders(study, LEADER_ORDERS)
    shares = moments.largest_shares(usable, rows) / moments.means[usable, rows]
    result = Scaling(
        wavelet=name,
        estimator="leaders",
        orders=LEADER_ORDERS[chosen],
        tau=bootstrapped(slopes[:, MOMENTS][:, chosen], units),
        replicates=slopes[:, MOMENTS][:, chosen],
        octaves=octaves,
        log_moments=bootstrapped(resampled[:, MOMENTS][:, chosen] / np.log(2), units),
        fitted=(octaves >= first) & (octaves <= last),
        levels=fitting.levels_of(study, first, last),
        critical_order=critical_order(np.median(shares.max(axis=1), axis=0)),
        bend=fitting.bend(resampled[:, 0, rows] / np.log(2), units),
        too_smooth=bool(slopes[0, 0] > vanishing_moments(name) - 0.1),
        rounded=first < clear,
        sources=sources,
        by_image=by_image[:, MOMENTS][:, chosen],
        left_out=[source for source, used in zip(everything, usable, strict=True) if not used],
    )
    cumulant_curves = bootstrapped(resampled[:, CUMULANTS], units)
    return Multifractal(result, regular, arguments[1], slopes, cumulant_curves, by_image[:, CUMULANTS], flat[usable])


def _fit_octaves(study: Study, available: int, short_side: float, flat_share: float, clear: int) -> tuple[int, int]:
    """From 8 pixels, or 4 in a small image, to 1/16 of the shorter side. Leaders of side 2 are always biased."""
    last = min(max(fitting.sixteenth(short_side), 4), available)
    if study.settings.levels is None and last < 4:
        flat = f", once flat areas ({flat_share:.0%}) are left out" if flat_share else ""
        raise ScaleinvError(f"too few scales: leaders need about 128×128 pixels with none masked or NaN{flat}")
    return fitting.fit_octaves(study, available, fitting.raised((min(3, last - 2), last), clear, available))
