"""The power spectrum of a region of any shape, in rings a quarter of an octave wide.

It is taken from the gradient, whose spectrum is nearly flat, so that an outline leaks little between rings.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from scaleinv.maths.arrays import Array, blocks

PER_OCTAVE = 4
RINGS = 12 * PER_OCTAVE
FEWEST_CYCLES = 2.5
# The taper's width, as a share of area over perimeter: a tenth of a square's side or a disc's diameter.
TAPER = 0.4


@dataclass(frozen=True, eq=False)
class Rings:
    """From the highest frequency down. White noise of variance 1 has power 1."""

    frequencies: Array  # cycles per pixel
    power: Array
    modes: Array  # how many independent complex values each mean rests on


def breadth(shape: tuple[int, ...], mask: Array | None) -> float:
    """Four times area over perimeter: the side of a square, or the diameter of a disc along its axes."""
    if mask is None:
        return 2 * shape[0] * shape[1] / (shape[0] + shape[1])
    inside = np.pad(~mask, 1)
    perimeter = np.count_nonzero(inside[1:] != inside[:-1]) + np.count_nonzero(inside[:, 1:] != inside[:, :-1])
    return 4 * int(np.count_nonzero(inside)) / max(int(perimeter), 1)


def ring_spectrum(values: Array, mask: Array | None, levelled: tuple[bool, bool] = (False, False)) -> Rings:
    """`levelled` says whether the rows, and the columns, have lost their means, whose power is then restored."""
    from scipy import fft

    taper = _taper(values.shape, mask)
    shape = (fft.next_fast_len(len(values), real=True), fft.next_fast_len(values.shape[1], real=True))
    ring, scale, counts, frequencies = _layout(shape)
    power, energy = np.zeros(scale.shape, np.float32), []
    for later, earlier in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        weights = np.minimum(taper[later], taper[earlier])
        if not (total := weights.sum(dtype=np.float64)):
            return Rings(*np.zeros((3, 0)))
        slopes = values[later] - values[earlier]
        slopes -= np.vecdot(slopes, weights).sum(dtype=np.float64) / total
        slopes *= weights
        power += np.abs(fft.rfft2(slopes, shape)) ** 2 / np.vecdot(weights, weights).sum()
        energy.append(_even_share(slopes) * slopes.size)
    sums = np.bincount(ring, (power * scale).ravel(), RINGS + 1)[:RINGS]
    area = float(taper.sum(dtype=np.float64))
    used = (counts > 0) & (frequencies * min(np.sqrt(area) / 0.9, *values.shape) >= FEWEST_CYCLES)
    f = frequencies[used]
    lines = (np.mean(np.square(taper.sum(axis=axis))) / np.mean(taper.sum(axis=axis)) for axis in (1, 0))
    lost = sum(1 / (np.pi * f * length) for length, done in zip(lines, levelled, strict=True) if done)
    modes = counts[used] / 2 * np.mean(energy) / (shape[0] * shape[1])
    return Rings(f, sums[used] / counts[used] / f**2 / (1 - lost), modes)


def merged(parts: list[Rings], areas: list[int]) -> Rings:
    """The spectrum of an image from those of its tiles."""
    frequencies = np.concatenate([part.frequencies for part in parts])
    weights = np.concatenate([np.full(len(part.power), area) for part, area in zip(parts, areas, strict=True)])
    power, modes = (np.concatenate([getattr(part, name) for part in parts]) for name in ("power", "modes"))
    ring = np.unique(ring_of(frequencies), return_inverse=True)[1]
    total, summed = np.bincount(ring, weights), np.bincount(ring, weights * power)
    variance = np.bincount(ring, (weights * power) ** 2 / modes)
    return Rings(np.bincount(ring, weights * frequencies) / total, summed / total, summed**2 / (variance + 1e-300))


def before_filling(rings: Rings, share: float) -> Rings:
    """Filling that share of scattered pixels weakens the finest rings, and adds its errors as white noise."""
    from scipy.special import j0

    f = rings.frequencies
    # A pixel less the mean of its four neighbours keeps this much of a ring.
    missed, areas = 1 - j0(2 * np.pi * f), 2 * np.pi * f**2 * np.log(2) / PER_OCTAVE
    noise = share * (1 - share) * (areas @ (missed**2 * rings.power) + (1 - np.pi / 4) * 2 * rings.power[0])
    return replace(rings, power=np.maximum(rings.power - noise, rings.power / 2) / (1 - share * missed) ** 2)


def _even_share(slopes: Array) -> float:
    """The share of the area that the energy would fill if it were even. Only so much of it counts as data."""
    side = int(np.clip(min(slopes.shape) // 8, 1, 16))
    top, left = (length % side // 2 for length in slopes.shape)
    parts = blocks(slopes[top:, left:], side)
    energy = np.einsum("iyjx,iyjx->ij", parts, parts).astype(np.float64)
    return float(energy.mean() ** 2 / max(np.mean(energy**2), 1e-300))


def _taper(shape: tuple[int, ...], mask: Array | None) -> Array:
    width = max(TAPER * breadth(shape, mask) / 4, 2)
    if mask is None:
        ends = (np.minimum(np.arange(length), np.arange(length)[::-1]) + 0.5 for length in shape)
        down, across = (_eased(np.minimum(end / width, 1).astype(np.float32)) for end in ends)
        return np.outer(down, across)
    from scipy import ndimage

    size = int(width) | 1
    core = ndimage.minimum_filter(~mask, size, mode="constant")
    return _eased(ndimage.uniform_filter(core.astype(np.float32), size, mode="constant")) * ~mask


def _eased(ramp: Array) -> Array:
    return ramp * ramp * (3 - 2 * ramp)


def ring_of(frequencies: Array) -> Array:
    return np.floor(-PER_OCTAVE * np.log2(2 * frequencies) + 1e-6).astype(np.intp)


@lru_cache(maxsize=2)
def _layout(shape: tuple[int, int]) -> tuple[Array, Array, Array, Array]:
    """Each mode's ring, and the factor from its gradient's power to f² S; each ring's modes and frequency."""
    down, across = np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])
    squares = down**2 + across**2
    squares[0, 0] = 1
    ring = ring_of(np.sqrt(squares))
    ring = np.where((ring >= 0) & (ring < RINGS), ring, RINGS).ravel()
    # Columns with no mirror image in the other half of the plane count once.
    twins = np.broadcast_to(np.where((across > 0) & (across < 0.5), 2.0, 1.0), squares.shape)
    response = np.maximum(4 * (np.sin(np.pi * down) ** 2 + np.sin(np.pi * across) ** 2), 1e-30)
    counts = np.bincount(ring, twins.ravel(), RINGS + 1)[:RINGS]
    logs = np.bincount(ring, (twins * np.log(squares) / 2).ravel(), RINGS + 1)[:RINGS]
    scale = twins * squares / response
    scale[0, 0] = 0
    return ring, scale.astype(np.float32), counts, np.exp(logs / np.maximum(counts, 1))
