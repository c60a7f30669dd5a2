"""The default estimator: H from the spectrum behind the instrument, and the bend of τ_p from a Gaussian pyramid."""

from dataclasses import replace

import numpy as np

from scaleinv.maths.arrays import Array, energy, slope
from scaleinv.maths.exponents import pyramid
from scaleinv.maths.exponents.instrument import Known
from scaleinv.maths.exponents.ladder import (
    BEYOND_TONE,
    CELLS,
    COEFFICIENTS,
    CUMULANTS,
    LEADER_ORDERS,
    LEADERS,
    POWERS,
    RUNGS,
    Ladder,
    Measurement,
    Statistic,
    largest_shares,
)
from scaleinv.maths.exponents.levelling import Tiles
from scaleinv.maths.exponents.local_sums import LocalSums
from scaleinv.maths.exponents.power_law import PowerLaw, power_law
from scaleinv.maths.exponents.pyramid import NUMBERS, SAMPLE_STEPS
from scaleinv.maths.exponents.rings import before_filling, merged, ring_spectrum
from scaleinv.maths.exponents.sectors import by_angle
from scaleinv.maths.images.contrast import ROUNDING, Field, rounding_step
from scaleinv.maths.images.squaring import squared
from scaleinv.maths.images.two_valued import TWO_VALUED, is_two_valued

FEWEST_RINGS = 10
# In independent values: a rung needs the first to exist, and the second to be fitted by default.
FEWEST_VALUES, ENOUGH_VALUES = 4, 150
# With fewer, a cascade could pass for a tone curve.
VALUES_FOR_A_TONE = 2000
# Noise makes a layer Gaussian, which no correction of its size undoes.
LEAST_SIGNAL = 0.9
# A scene whose spectrum wanders has moments that wander, by about this much of it.
WANDER_SHARE = 0.1
# On a Gaussian surface: the variance of ln L, and the error of c2 times the root of the number of values.
GAUSSIAN_VARIANCE, C2_ERROR = 0.06, 0.18
FEW_VALUES_BIAS = 0.11  # that variance reads low by this, over the number of values
# What each of the leaders' curves gains with the variance of ln L.
BY_VARIANCE = np.r_[LEADER_ORDERS**2 / 2, LEADER_ORDERS, 0, 1, 0, 1]


def measure(field: Field, known: Known, norm: float, cells: int = 1) -> Measurement:
    if is_two_valued(field.values, field.mask):
        return Measurement({}, field.origin, problem=TWO_VALUED)
    field = squared(field)
    tiles = Tiles(field, offsets=not known.as_recorded)
    spectra, areas, roughness, offsets = [], [], [], False
    for tile in tiles:
        spectra.append(ring_spectrum(tile.levelled, tile.mask, tile.offsets))
        areas.append(tile.area)
        roughness.append(np.sqrt(energy(tile.levelled) / tile.area))
        offsets |= any(tile.offsets)
    rings = merged(spectra, areas)
    deviation = 1.0 if field.log_floor is None else np.sqrt(field.energy / sum(areas))
    if len(rings.power) < FEWEST_RINGS:
        return Measurement({}, field.origin)
    if max(roughness) < ROUNDING or not (rings.power > 0).all():
        problem = "nothing is left once its tilt and bow are taken off, so there is no power law"
        return Measurement({}, field.origin, problem=problem)
    if (known.noise or 0) > 1.3 * (most := np.sqrt(rings.power.min()) / deviation):
        return Measurement(
            {}, field.origin, problem=f"it cannot hold noise of {known.noise:.0%}, but {most:.1%} at most"
        )
    rings = before_filling(replace(rings, power=rings.power / deviation**2), field.origin.filled)
    law = power_law(rings, known)
    angles = by_angle(rings, law, law.fitted[0], np.inf)
    blur, scales = law.instrument.blur, pyramid.SCALE_PER_SIGMA * pyramid.sigmas(law.instrument.blur)
    # Layers much finer than the blur would only repeat each other.
    distinct = blur**2 <= 2 * pyramid.VARIANCES
    signal, noise = _shares(law)
    trusted = distinct & (signal >= LEAST_SIGNAL) & (scales >= law.instrument.spoilt_below)
    allowed = ["scan-line offsets"] if offsets else []

    step = rounding_step(field)

    def summed(tiles: Tiles) -> tuple[LocalSums, Ladder, Ladder]:
        sums = LocalSums(tiles.shape, max(cells, CELLS), blur, norm, step)
        for tile in tiles:
            sums.add(tile, int(distinct.argmax()), int(trusted.argmax()))
        return sums, *_ladders(sums, law, scales, trusted & (scales <= law.fitted[1]), noise)

    sums, coefficients, leaders = summed(tiles)
    flat_share = sums.flat_area / sum(areas)
    if not known.as_recorded and _only_tone(leaders):
        sums, coefficients, leaders = summed(Tiles(replace(field, values=sums.tone.undone(field.values)), True))
        allowed.append("a tone curve")
    if cells == 1:
        coefficients, leaders = coefficients.merged(COEFFICIENTS), leaders.merged(LEADERS)
    return Measurement(
        {COEFFICIENTS.name: coefficients, LEADERS.name: leaders},
        field.origin,
        law,
        tuple(allowed),
        rings=rings,
        isotropy=angles.isotropy if angles else None,
        grey_step=step / deviation,
        flat_share=flat_share,
        minimal=_minimal(coefficients, sums.largest, law.hurst[0]),
    )


def _shares(law: PowerLaw) -> tuple[Array, Array]:
    """Of each layer's power, that are the scene's and the noise's."""
    points = law.points
    responses = pyramid.responses(1 / points.scales) / points.scales**2
    power = responses @ np.exp(points.recorded)
    return responses @ (np.exp(points.recorded) * points.shares) / power, responses.sum(
        axis=1
    ) * law.instrument.noise**2 / power


def _only_tone(leaders: Ladder) -> bool:
    """Whether brightness surely explains most of c2. In a cascade of positive flux it explains about half."""
    if leaders.default.sum() < 3 or leaders.values[leaders.default].max() < VALUES_FOR_A_TONE:
        return False
    slopes, error = leaders.slopes(), C2_ERROR / np.sqrt(leaders.values[leaders.default].max())
    return bool(abs(slopes[BEYOND_TONE]) + 2 * error < -slopes[CUMULANTS][1] / 4)


def _ladders(sums: LocalSums, law: PowerLaw, scales: Array, wanted: Array, noise: Array) -> tuple[Ladder, Ladder]:
    totals, amplitudes = sums.coefficients.sum(axis=0), _amplitudes(law, scales)
    # Each peak spans several samples.
    shares = largest_shares(sums.largest, totals) * np.maximum((sums.spacings / SAMPLE_STEPS / 2) ** 2, 1)[:, None]
    wanted = wanted & ~_floored(sums, noise, law.wander)

    def ladder(statistic: Statistic, summed: Array, areas: Array, bias: Array | float = 0.0) -> Ladder:
        values = areas / sums.spacings**2
        plain = Ladder(summed, scales, values, values, wanted, shares, bias)
        recorded = plain.curves[statistic.row(2)] / 2
        present = (values >= FEWEST_VALUES) & ~np.isnan(recorded)
        weights = present / (1 / np.maximum(values, 1) + (WANDER_SHARE * law.wander) ** 2)
        correction = bias + statistic.degrees[:, None] * np.nan_to_num(amplitudes - recorded)
        default = _default_rungs(wanted, present & (values >= ENOUGH_VALUES), present)
        return replace(plain, weights=weights, default=default, correction=correction)

    return (
        ladder(COEFFICIENTS, sums.coefficients, totals[:, 0] * SAMPLE_STEPS**2),
        ladder(LEADERS, sums.leaders, sums.areas, -BY_VARIANCE[:, None] * _gaussian_drift(sums, scales)),
    )


def _default_rungs(wanted: Array, ample: Array, present: Array) -> Array:
    """The wanted ones that have ample data or lie within two octaves of the first, and at least three."""
    start = min(wanted.argmax() if wanted.any() else RUNGS, NUMBERS[ample].max(initial=0) - 1)
    nearest = np.argsort(np.where(present, np.abs(NUMBERS - start - 1.1), np.inf))[:3]
    return (wanted & (ample | (max(start, 0) + 4 >= NUMBERS)) | np.isin(NUMBERS, nearest)) & present


def _floored(sums: LocalSums, noise: Array, wander: float) -> Array:
    """The rungs at which noise fills an intermittent scene's quiet places enough to move c2 by more than chance."""
    own = sums.leaders[:, :, 0].sum(axis=0)
    means = own / np.maximum(own[:, :1], 1)
    energy, inverse = (means[:, POWERS][:, LEADERS.row(order)] for order in (2, -2))
    variance = np.maximum(means[:, 2] - means[:, 1] ** 2 - GAUSSIAN_VARIANCE, 0)
    moved = 2 * variance * np.minimum(noise * energy * inverse, 1)
    chance = (C2_ERROR + 2 * variance) / np.sqrt(np.maximum(sums.areas, 1)) * sums.spacings
    return np.argmax((moved < chance + 2 * wander * variance) & (sums.areas > 0)) > NUMBERS


def _gaussian_drift(sums: LocalSums, scales: Array) -> Array:
    """How the variance of ln L changes from rung to rung on a Gaussian surface, where in theory it is constant.

    The three factors are measured on Brownian surfaces.
    """
    widths = scales / pyramid.SCALE_PER_SIGMA
    rounded_spacing = -0.0075 * (sums.spacings / widths - pyramid.SPACING_PER_SIGMA)
    coarse_stencil = 0.0008 / widths**6
    few_values = -FEW_VALUES_BIAS * np.cumsum(
        np.diff(sums.spacings**2, prepend=0) * (sums.areas > 0) / np.maximum(sums.areas, 1)
    )
    return rounded_spacing + coarse_stencil + few_values


def _amplitudes(law: PowerLaw, scales: Array) -> Array:
    """ln of the scene's own root mean square at these scales, from the corrected spectrum."""
    points, hurst = law.points, law.hurst[0]
    used = ~np.isnan(points.corrected)
    logs = np.log(points.scales[used])
    departures = points.corrected[used] / 2 - (1 + hurst) * logs
    near = points.weights[used] * (np.exp(-2 * np.minimum((np.log2(scales)[:, None] - logs / np.log(2)) ** 2, 50)))
    return near @ departures / near.sum(axis=1) + hurst * np.log(scales)


def _minimal(ladder: Ladder, largest: Array, hurst: float) -> float:
    if (fitted := ladder.default).sum() < 3:
        return np.nan
    sums = ladder.sums.sum(axis=0)[fitted]
    peaks = np.log(largest[fitted] ** 2 * sums[:, 0] / sums[:, COEFFICIENTS.row(2)]) / 2
    return hurst + float(slope(np.log(ladder.scales[fitted]), peaks))
