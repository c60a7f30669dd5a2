"""Scaling functions from a named wavelet: one scale an octave, on its own grid, with nothing corrected."""

from dataclasses import replace

import numpy as np

from scaleinv.maths.arrays import Array, floor_power_of_two, octave_of, slope
from scaleinv.maths.exponents.leaders import leader_sums
from scaleinv.maths.exponents.moments import absolute_moments
from scaleinv.maths.exponents.scaling_function import (
    CELLS,
    COEFFICIENTS,
    LEADERS,
    SCALE_COUNT,
    Measurement,
    ScalingFunction,
    jackknifed_curves,
    largest_shares,
    leader_curves,
    moment_curves,
)
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.wavelets.family import Family

BLOCK_SIDES = 2.0 ** np.arange(1, SCALE_COUNT + 1)
# Rounding shapes a scale at which it holds more than this share of the power.
ROUNDING_SHARE = 0.03
MOST_INTEGRATION = 8


def even_covariance(scales: Array, counts: Array) -> Array:
    """The paper fits every level alike."""
    return np.eye(len(scales)) * np.ones_like(counts)[..., None]


def leader_covariance(scales: Array, counts: Array) -> Array:
    """Coarse levels have few leaders, so each counts a quarter as much as the one before."""
    return even_covariance(scales, counts) * (scales / scales[0]) ** 2


def coefficients(field: Field, wavelet: Family | str) -> Measurement:
    """They are ample up to 1/16 of the shorter side, or an octave more in a small image."""
    moments = absolute_moments(field, wavelet, CELLS)
    cells = moments.sums[moments.sums.any(axis=(1, 2))]
    sums = cells.sum(axis=0)
    means = sums / np.maximum(sums[:, :1], 1)
    present, available = means[:, COEFFICIENTS.row(1)] >= ROUNDING, int(np.count_nonzero(sums[:, 0]))
    # Rounding is white noise of variance step²/12, and a coefficient averages side² pixels of it.
    noisy = moments.grey_step**2 / 12 / BLOCK_SIDES**2 > ROUNDING_SHARE * means[:, COEFFICIENTS.row(2)]
    coarsest = _sixteenth(moments.side)
    last = min(max(coarsest, min(coarsest + 1, 4), 3), available)
    curves, errors = jackknifed_curves(cells, moment_curves)
    curves[:, ~present] = np.nan
    shares, largest = largest_shares(moments.largest, sums), np.log(np.maximum(moments.largest, ROUNDING))
    blocks, flat_shares = _blocks(cells[..., 0]), np.full(SCALE_COUNT, np.nan)
    function = ScalingFunction(curves, errors, sums[:, 0], blocks, last - 1, shares, largest, flat_shares)
    return Measurement({COEFFICIENTS.name: function}, field.origin, finest_clear=2.0 ** (1 + np.sum(noisy & present)))


def leaders(field: Field, wavelet: str, norm: float, least_integration: float) -> Measurement:
    """They need four levels, since those of side 2 are always biased."""
    plain = coefficients(field, wavelet)
    beneath = plain.functions[COEFFICIENTS.name]
    integration = _integration(beneath, norm, least_integration)
    found = leader_sums(field, wavelet, norm, integration, CELLS)
    cells = found.sums[found.sums.any(axis=(1, 2, 3))]
    curves, errors = jackknifed_curves(cells, leader_curves)
    counts = cells[:, :, 0, 0]
    last = min(max(_sixteenth(found.side), 4), int(np.count_nonzero(counts.sum(axis=0) >= 4)))
    if last < 4:
        curves[:] = np.nan
    function = replace(
        beneath,
        curves=curves,
        errors=errors,
        counts=counts.sum(axis=0) / 4,
        blocks=_blocks(counts),
        ample=last - 1,
        flat_shares=np.full(SCALE_COUNT, found.flat_share),
    )
    # A leader also holds the levels beneath it, so rounding reaches one level higher.
    clear = plain.finest_clear * (2 if plain.finest_clear > 2 else 1)
    return Measurement({LEADERS.name: function}, field.origin, finest_clear=clear, integration=integration)


def _blocks(counts: Array) -> Array:
    """How many cells each level has. They count for less when some hold more of it than others (Kish 1965)."""
    return counts.sum(axis=0) ** 2 / np.maximum(np.sum(counts**2, axis=0), 1)


def _integration(plain: ScalingFunction, norm: float, least: float) -> float:
    """The least γ in half steps that makes leaders valid and quick to converge."""
    fitted = slice(min(1, plain.ample - 2), plain.ample + 1)
    amplitudes = COEFFICIENTS.amplitude(plain.curves)[fitted]
    if plain.ample < 2 or np.isnan(amplitudes).any():
        return least
    hurst, minimal = (slope(np.log(BLOCK_SIDES[fitted]), one) for one in (amplitudes, plain.largest[fitted]))
    # Each finer level adds 2^−p(h + γ) as much to a p-leader, so 1-leaders need a wider margin.
    margin = 3.0 if norm == 1 else 0.9
    needed = max(np.floor(-2 * minimal) / 2 + 0.5, np.ceil(2 * (margin - hurst)) / 2)
    return float(np.clip(needed, least, MOST_INTEGRATION))


def _sixteenth(short_side: float) -> int:
    return octave_of(floor_power_of_two(short_side / 16))
