"""Ladders from a named wavelet: one rung an octave, on its own grid, with nothing corrected."""

import numpy as np

from scaleinv.maths.arrays import Array, floor_power_of_two, octave_of, slope
from scaleinv.maths.exponents.ladder import COEFFICIENTS, LEADERS, RUNGS, Ladder, Measurement, largest_shares
from scaleinv.maths.exponents.leaders import leader_sums
from scaleinv.maths.exponents.moments import absolute_moments
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.wavelets.family import Family

OCTAVES = np.arange(1, RUNGS + 1)
BLOCK_SIDES = 2.0**OCTAVES
ROUNDING_SHARE = 0.03
MOST_INTEGRATION = 8


def coefficients(field: Field, wavelet: Family | str, cells: int = 1) -> Measurement:
    """By default from 4 pixels to 1/16 of the shorter side, widened to three levels."""
    moments = absolute_moments(field, wavelet, cells)
    sums = moments.sums.sum(axis=0)
    means = sums / np.maximum(sums[:, :1], 1)
    present, available = means[:, COEFFICIENTS.row(1)] >= ROUNDING, int(np.count_nonzero(sums[:, 0]))
    # Rounding is white noise of variance step²/12, and a coefficient averages side² pixels of it.
    noisy = moments.grey_step**2 / 12 / BLOCK_SIDES**2 > ROUNDING_SHARE * means[:, COEFFICIENTS.row(2)]
    clear, coarsest = 1 + int(np.sum(noisy & present)), _sixteenth(moments.side)
    last = min(max(coarsest, min(coarsest + 1, 4), 3), available)
    first = min(2, last - 2)
    plain, default = _between(first, last), _raised(first, last, clear, available)
    shares = largest_shares(moments.largest, sums)
    ladder = Ladder(moments.sums, BLOCK_SIDES, sums[:, 0], 1.0 * present, default, shares)
    minimal = slope(OCTAVES[plain], np.log2(moments.largest[plain])) if first > 0 and present[plain].all() else np.nan
    return Measurement({COEFFICIENTS.name: ladder}, field.origin, finest_clear=2.0**clear, minimal=float(minimal))


def leaders(field: Field, wavelet: str, norm: float, least_integration: float, cells: int = 1) -> Measurement:
    """By default from 8 pixels, or 4 in a small image. Leaders of side 2 are always biased."""
    plain = coefficients(field, wavelet)
    integration = _integration(plain, norm, least_integration)
    found = leader_sums(field, wavelet, norm, integration, cells)
    counts = found.sums[:, :, 0, 0].sum(axis=0)
    present = counts >= 4
    available = int(present.sum())
    # A leader also holds the levels beneath it, so rounding reaches one level higher.
    clear = octave_of(int(plain.finest_clear)) + (plain.finest_clear > 2)
    last = min(max(_sixteenth(found.side), 4), available)
    default = _raised(min(3, last - 2), last, clear, available) & (last >= 4)
    # Coarse levels have few leaders, so each counts a quarter as much as the one before.
    ladder = Ladder(
        found.sums, BLOCK_SIDES, counts / 4, present / BLOCK_SIDES**2, default, plain.ladders[COEFFICIENTS.name].shares
    )
    return Measurement(
        {LEADERS.name: ladder},
        field.origin,
        finest_clear=2.0**clear,
        flat_share=found.flat_share,
        minimal=plain.minimal,
        integration=integration,
    )


def _integration(plain: Measurement, norm: float, least: float) -> float:
    """The least γ in half steps that makes leaders valid and quick to converge."""
    if np.isnan(plain.minimal):
        return least
    hurst = plain.ladders[COEFFICIENTS.name].slopes()[COEFFICIENTS.row(2)] / 2
    # Each finer level adds 2^−p(h + γ) as much to a p-leader, so 1-leaders need a wider margin.
    margin = 3.0 if norm == 1 else 0.9
    needed = np.fmax(np.floor(-2 * plain.minimal) / 2 + 0.5, np.ceil(2 * (margin - hurst)) / 2)
    return float(np.clip(needed, least, MOST_INTEGRATION))


def _sixteenth(short_side: float) -> int:
    return octave_of(floor_power_of_two(short_side / 16))


def _between(first: int, last: int) -> Array:
    return (first <= OCTAVES) & (last >= OCTAVES)


def _raised(first: int, last: int, clear: int, available: int) -> Array:
    """A range moved up to start at octave `clear`, as far as the image has levels."""
    first = max(first, min(clear, available - 2))
    return _between(first, max(last, first + 2))
