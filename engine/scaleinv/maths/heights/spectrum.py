"""The isotropic power spectrum of heights, in rings that are the same for scans of every size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array
from scaleinv.maths.scene.gaps import fill_gaps

RINGS_PER_DECADE = 10
FEWEST_CYCLES = 3  # across the scan; the taper and the levelling spoil longer waves
SWEEPS = 12


@dataclass(frozen=True, eq=False)
class HeightSpectrum:
    rings: Array  # ring k starts at q = 10^(k / RINGS_PER_DECADE)
    q: Array  # the mean in each
    power: Array
    modes: Array  # how many independent values each is the mean of
    trusted: Array  # whether it is clear of the ends, where the window and the pixels distort it

    def __getitem__(self, kept: Array) -> "HeightSpectrum":
        return HeightSpectrum(self.rings[kept], self.q[kept], self.power[kept], self.modes[kept], self.trusted[kept])


def height_spectrum(heights: Array, width: float, height: float) -> HeightSpectrum:
    """C(q) = |∫ w h e^(−iq·x) d²x|² / ∫ w² d²x, so that Sq² = ∫ C q dq / 2π (Jacobs, Junge and Pastewka 2017).

    w is a radial Hann window on the largest circle that fits, and the pixels have this width and height. NaN is a gap.
    """
    from scipy import fft

    rows, columns = heights.shape
    side = min(rows * height, columns * width)
    radius = (
        np.hypot((np.arange(rows)[:, None] - rows // 2) * height, (np.arange(columns) - columns // 2) * width) / side
    )
    window = np.cos(np.pi * np.minimum(radius, 0.5)) ** 2
    heights = heights.copy()
    fill_gaps(heights, np.s_[:, :])
    weights = np.where(np.isfinite(heights), window**2, 0)
    if not weights.any():  # as in a ring-shaped region
        window, weights = np.ones_like(window), np.isfinite(heights).astype(float)
    checkpoint()
    power = np.abs(fft.rfft2(window * _bridged(heights))) ** 2 * width * height / weights.sum()
    q = 2 * np.pi * np.hypot(fft.fftfreq(rows, height)[:, None], fft.rfftfreq(columns, width))
    checkpoint()
    # The first column holds each of its waves twice.
    shares = np.broadcast_to(np.where(np.arange(q.shape[1]), 1, 0.5), q.shape)
    nyquist, longest = np.pi / max(width, height), 2 * np.pi / side
    first_ring = np.floor(RINGS_PER_DECADE * np.log10(longest))
    used = (q >= 10 ** (first_ring / RINGS_PER_DECADE)) & (q <= nyquist)
    q, power, shares = q[used], power[used], shares[used]
    rings, members = np.unique(np.floor(RINGS_PER_DECADE * np.log10(q)).astype(int), return_inverse=True)
    counts = np.bincount(members, shares)
    q, power = (np.bincount(members, shares * one) / counts for one in (q, power))
    independent = weights.sum() ** 2 / np.sum(weights**2) / weights.size
    return HeightSpectrum(rings, q, power, counts * independent, q >= FEWEST_CYCLES * longest)


def _bridged(heights: Array) -> Array:
    """With a membrane over each gap, found from coarse to fine. A step at its rim would add power at every q."""
    from scipy import ndimage

    gaps = np.isnan(heights)
    if not gaps.any() or gaps.all():
        return np.nan_to_num(heights)
    rows, columns = heights.shape
    even = np.pad(heights, ((0, rows % 2), (0, columns % 2)), mode="edge")
    quads = even.reshape(len(even) // 2, 2, -1, 2)
    counts = np.isfinite(quads).sum(axis=(1, 3))
    coarse = _bridged(np.nansum(quads, axis=(1, 3)) / np.where(counts, counts, np.nan))
    bridged = np.where(gaps, coarse.repeat(2, 0).repeat(2, 1)[:rows, :columns], heights)
    for _ in range(SWEEPS):
        checkpoint()
        np.copyto(bridged, ndimage.uniform_filter(bridged, 3), where=gaps)
    return bridged


def handed_over(magnifications: Sequence[HeightSpectrum]) -> list[HeightSpectrum]:
    """Given the finest first. The others' last octaves, which their pixels alias or smooth, are not trusted."""
    finest, *others = magnifications
    return [finest, *(replace(one, trusted=one.trusted & (one.q <= one.q[-1] / 2)) for one in others)]


def merged(spectra: Sequence[HeightSpectrum]) -> HeightSpectrum:
    """Their mean, weighted by their modes. A ring that any can be trusted in is taken only from those that can."""
    covered = np.concatenate([one.rings[one.trusted] for one in spectra])
    parts = [one[one.trusted | ~np.isin(one.rings, covered)] for one in spectra]
    rings, members = np.unique(np.concatenate([one.rings for one in parts]), return_inverse=True)
    q, power, modes = (np.concatenate([getattr(one, name) for one in parts]) for name in ("q", "power", "modes"))
    total = np.bincount(members, modes)
    q, power = (np.bincount(members, modes * one) / total for one in (q, power))
    return HeightSpectrum(rings, q, power, total, np.isin(rings, covered))
