"""The power spectrum of a region of any shape, in rings a quarter of an octave wide.

It is taken from the gradient, whose spectrum is nearly flat, so that an outline leaks little between rings.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array, any_within
from scaleinv.maths.exponents.levelling import Tiles
from scaleinv.maths.images.contrast import Field
from scaleinv.maths.images.squaring import squared

PER_OCTAVE = 4
RINGS = 12 * PER_OCTAVE  # more octaves than the largest tile has
SECTORS = 24  # in a half turn, anticlockwise from the x axis
FEWEST_CYCLES = 2.5  # across the region; the taper and the levelling spoil longer waves
FEWEST_RINGS = 5  # an octave from first to last, and two more than the terms that are fitted
# The taper's width, as a share of area over perimeter: a tenth of a square's side or a disc's diameter.
TAPER = 0.4
SMALL_SIDE = 128
BLOCKS_IN_A_STRIP = 8  # few enough to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Rings:
    """From the highest frequency down. White noise of variance 1 has power 1."""

    frequencies: Array  # cycles per pixel
    power: Array
    modes: Array  # how many independent complex values each mean rests on, from the outline alone
    effective: Array  # as many as count, which is fewer where a few spots hold most of the contrast
    ratios: Array  # [ring, sector]: the sector's power over the ring's
    shares: Array  # [ring, sector]: of the ring's modes; 0 where the sector is not to be used

    @classmethod
    def none(cls) -> "Rings":
        return cls(*np.zeros((4, 0)), *np.zeros((2, 0, SECTORS)))

    def within(
        self, band: tuple[float, float], usable: Array | bool = True, fewest: int = FEWEST_RINGS
    ) -> Array | None:
        """Which of the usable rings have their wavelength in the band, or else are the `fewest` nearest to it."""
        outside = np.maximum(np.maximum(band[0] * self.frequencies, 1 / (band[1] * self.frequencies)), 1)
        outside = np.where(usable, outside, np.inf)
        if (present := int(np.isfinite(outside).sum())) < FEWEST_RINGS:
            return None
        return outside <= np.sort(outside)[min(fewest, present) - 1]


def image_rings(field: Field, offsets: bool) -> Rings:
    """Of the levelled scene, in units of its variance. `offsets` says whether to level its scan lines too."""
    field, parts, areas = squared(field), [], []
    for tile in Tiles(field, offsets=offsets):
        parts.append(ring_spectrum(tile.levelled, tile.mask, tile.offsets))
        areas.append(tile.area)
    rings = merged(parts, areas)
    if len(rings.power) < FEWEST_RINGS or not (rings.power > 0).all():
        return Rings.none()
    # Contrast already has variance 1, unless it is a logarithm.
    variance = 1.0 if field.log_floor is None else field.energy / sum(areas)
    return before_filling(replace(rings, power=rings.power / variance), field.origin.filled)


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

    from scaleinv.maths import kernels

    if min(values.shape) < 8:
        return Rings.none()
    taper = _Taper(values.shape, mask)
    shape = (fft.next_fast_len(len(values), real=True), fft.next_fast_len(values.shape[1], real=True))
    rings, sectors, gains, by_sector, frequencies = (_small_layout if max(shape) <= SMALL_SIDE else _large_layout)(
        shape
    )
    power, areas, counts = np.zeros((RINGS, SECTORS)), [], by_sector.sum(axis=1)
    for axis in (0, 1):
        found = _gradient_spectrum(values, taper, axis, shape)
        if found is None:
            return Rings.none()
        checkpoint()
        sums = np.zeros((RINGS + 1, SECTORS // 2 + 1, 2))
        kernels.add_rings(found[0], rings, sectors, gains, sums)
        power += _unfolded(sums) / found[1]
        areas.append((found[1], found[2] * values.size))
        del found
    used = (counts > 0) & (frequencies * min(np.sqrt(taper.lines[0].sum()) / 0.9, *values.shape) >= FEWEST_CYCLES)
    f, lengths = frequencies[used], (np.mean(sums**2) / np.mean(sums) for sums in taper.lines)
    lost = sum(1 / (np.pi * f * length) for length, done in zip(lengths, levelled, strict=True) if done)
    modes, effective = np.outer(np.mean(areas, axis=0) / (shape[0] * shape[1]), counts[used] / 2)
    means, shares = power[used].sum(axis=1) / counts[used], by_sector[used] / counts[used, None]
    ratios = power[used] / np.maximum(by_sector[used] * means[:, None], 1e-300)
    for sector, done in zip((SECTORS // 2, 0), levelled, strict=True):
        shares[:, sector] *= not done
    return Rings(f, means / f**2 / (1 - lost), modes, effective, ratios.astype(np.float32), shares.astype(np.float32))


def _unfolded(halves: Array) -> Array:
    """[ring, sector] from [ring, angle to the x axis, half]. Rows run down, so the first half turns clockwise."""
    whole, angles = np.zeros((RINGS, SECTORS)), np.arange(SECTORS // 2 + 1)
    whole[:, -angles] = halves[:RINGS, :, 0]
    whole[:, angles] += halves[:RINGS, :, 1]
    return whole


def merged(parts: list[Rings], areas: list[int]) -> Rings:
    """The spectrum of an image from those of its tiles."""
    frequencies, power, modes, effective, ratios, shares = (
        np.concatenate([getattr(part, one.name) for part in parts]) for one in fields(Rings)
    )
    weights = np.repeat(areas, [len(part.power) for part in parts])
    ring = np.unique(ring_of(frequencies), return_inverse=True)[1]
    total, summed = np.bincount(ring, weights), np.bincount(ring, weights * power)
    variance = np.bincount(ring, (weights * power) ** 2 / np.maximum(effective, 1e-9))
    tiles = (np.arange(len(total))[:, None] == ring) * weights * power / np.maximum(summed, 1e-300)[:, None]
    return Rings(
        np.bincount(ring, weights * frequencies) / total,
        summed / total,
        np.bincount(ring, modes),
        summed**2 / (variance + 1e-300),
        (tiles @ (ratios * shares) / np.maximum(tiles @ shares, 1e-30)).astype(np.float32),
        (tiles @ shares).astype(np.float32),
    )


def before_filling(rings: Rings, share: float) -> Rings:
    """Filling a share s of scattered pixels weakens the finest rings, and adds its errors as white noise.

    The recorded power is (1 − s·m)²·S + s(1 − s)∫m²S d²f, where m = 1 − J₀(2πf).
    """
    from scipy.special import j0

    f = rings.frequencies
    # A pixel less the mean of its four neighbours keeps this much of a ring.
    missed = 1 - j0(2 * np.pi * f)
    areas = 2 * np.pi * f**2 * np.log(2) / PER_OCTAVE
    in_rings = areas @ (missed**2 * rings.power)
    in_corners = (1 - np.pi / 4) * 2 * rings.power[0]  # of the plane of frequencies, past the finest ring
    noise = share * (1 - share) * (in_rings + in_corners)
    weakened = np.maximum(rings.power - noise, rings.power / 2)
    return replace(rings, power=weakened / (1 - share * missed) ** 2)


class _Taper:
    """Weights that fall smoothly to 0 at the outline, given a few rows at a time."""

    def __init__(self, shape: tuple[int, ...], mask: Array | None) -> None:
        width, self._whole = max(TAPER * breadth(shape, mask) / 4, 2), None
        if mask is None:
            ends = (np.minimum(np.arange(length), np.arange(length)[::-1]) + 0.5 for length in shape)
            self._down, self._across = (_eased(np.minimum(end / width, 1).astype(np.float32)) for end in ends)
            self.lines = self._down * self._across.sum(), self._across * self._down.sum()
            return
        from scipy import ndimage

        size = int(width) | 1
        core = ~any_within(np.pad(mask, size // 2, constant_values=True), size)
        self._whole = _eased(ndimage.uniform_filter(core, size, np.float32, "constant")) * ~mask
        self.lines = self._whole.sum(axis=1), self._whole.sum(axis=0)

    def __getitem__(self, rows: slice) -> Array:
        return self._down[rows, None] * self._across if self._whole is None else self._whole[rows]


def _gradient_spectrum(
    values: Array, taper: _Taper, axis: int, shape: tuple[int, int]
) -> tuple[Array, float, float] | None:
    """Of the tapered steps along an axis; the sum of the taper's squares; and the share of the area that counts.

    That is the share that the energy would fill if it were even.
    """
    from scipy import fft

    from scaleinv.maths import kernels

    side = int(np.clip(min(values.shape) // 8, 1, 16))
    # An odd number of blocks has the same cuts from either end.
    lengths = (values.shape[0] - (axis == 0), values.shape[1] - (axis == 1))
    down, across = (np.linspace(0, length, (length // side - 1 | 1) + 1).round().astype(int) for length in lengths)

    def strips(mean: float) -> Iterator[tuple[Array, Array, tuple[float, ...]]]:
        for block in range(0, len(down) - 1, BLOCKS_IN_A_STRIP):
            checkpoint()
            cuts = down[block : block + BLOCKS_IN_A_STRIP + 1]
            rows, steps = slice(cuts[0], cuts[-1] + 1), np.empty((cuts[-1] - cuts[0], lengths[1]), np.float32)
            yield cuts, steps, kernels.tapered_steps(values[rows], taper[rows], 1 - axis, mean, steps)

    rise, weight, squares = np.sum([totals for *_, totals in strips(0.0)], axis=0)
    if not squares:
        return None
    spectrum, lines = np.empty((shape[0], shape[1] // 2 + 1), np.complex64), []
    spectrum[lengths[0] :] = 0
    for cuts, steps, _ in strips(rise / weight):
        spectrum[cuts[0] : cuts[-1]] = fft.rfft(steps, shape[1])
        np.square(steps, out=steps)
        lines += [steps[start:end].sum(axis=0) / (end - start) for start, end in pairwise(cuts - cuts[0])]
    energy = np.add.reduceat(lines, across[:-1], axis=1) / np.diff(across)
    even = energy.mean() ** 2 / max(np.mean(energy**2), 1e-300)
    return fft.fft(spectrum, axis=0, overwrite_x=True), float(squares), float(even)


def _eased(ramp: Array) -> Array:
    return ramp * ramp * (3 - 2 * ramp)


def ring_of(frequencies: Array) -> Array:
    """Rings are even in ln f, and count inwards from ½ cycle per pixel."""
    return np.floor(-PER_OCTAVE * np.log2(2 * frequencies) + 1e-6).astype(np.intp)


def _layout(shape: tuple[int, int]) -> tuple[Array, Array, Array, Array, Array]:
    """For a quarter plane, each mode's ring, its sector, and the factor from its gradient's power to f² S.

    Then the number of modes in each sector of each ring, and each ring's frequency.
    """
    down, across = np.fft.rfftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])
    squares = down**2 + across**2
    squares[0, 0] = 1
    rings = ring_of(np.sqrt(squares))
    rings = np.where((rings >= 0) & (rings < RINGS), rings, RINGS).astype(np.uint8)
    # Rows and columns with no mirror image count once.
    rows, columns = (np.where((f > 0) & (f < 0.5), 2.0, 1.0) for f in (down, across))
    response = np.maximum(4 * (np.sin(np.pi * down) ** 2 + np.sin(np.pi * across) ** 2), 1e-20)
    counts = np.bincount(rings.ravel(), (rows * columns).ravel(), RINGS + 1)[:RINGS]
    logs = np.bincount(rings.ravel(), (rows * columns * np.log(squares) / 2).ravel(), RINGS + 1)[:RINGS]
    sectors = np.rint(np.arctan2(down, across, dtype=np.float32) * (SECTORS / np.pi)).astype(np.uint8)
    places, size = (rings.astype(np.intp) * (SECTORS // 2 + 1) + sectors).ravel(), (RINGS + 1) * (SECTORS // 2 + 1)
    halves = [np.bincount(places, (half * columns).ravel(), size) for half in (np.ones_like(rows), rows - 1)]
    by_sector = _unfolded(np.stack(halves, axis=-1).reshape(RINGS + 1, -1, 2))
    gains = (columns * squares / response).astype(np.float32)
    return rings, sectors, gains, by_sector, np.exp(logs / np.maximum(counts, 1))


# Objects come in many shapes, whose layouts take little room.
_small_layout, _large_layout = lru_cache(maxsize=512)(_layout), lru_cache(maxsize=2)(_layout)
