"""Rebuilding an image from its coarsest levels (Eq. 5–7, Fig. 5)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array, any_within, blocks, box_sums, energy, octave_of, strips
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.images.spectra import middle_window
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.transform import add_blocks, project

# A direction with less amplitude than this, out of 1, is rounding error and not a new dimension.
RANK_TOLERANCE = 1e-7
BAND_PIXELS = 1 << 22
LOSSLESS_DB = 100.0
SSIM_SIDE, SSIM_PIXELS = 7, 1 << 15


def rebuild(image: Array, patterns: dict[int, Array], size: int, finest: int) -> Array:
    """The image as its window means plus its wavelets on blocks of side `finest` and larger.

    A family's own patterns give the projection, and its orthonormal ones the least-squares fit. Any shape comes
    back whole: it is mirrored out to whole windows and cropped again.
    """
    checkpoint()
    padded = mirrored(image, size)
    checkpoint()
    rebuilt = window_means(padded, size)
    for side, level in patterns.items():
        if side >= finest:
            for rows in _bands(padded, size):
                add_blocks(rebuilt[rows], level, project(padded[rows], level))
    return rebuilt[: image.shape[0], : image.shape[1]]


def _bands(padded: Array, size: int) -> Iterator[slice]:
    """Whole rows of windows, so that a large image can be cancelled between them."""
    row = size * padded.shape[1]
    return strips(padded, row * max(BAND_PIXELS // row, 1))


def mirrored(image: Array, size: int) -> Array:
    padding = [(0, -length % size) for length in image.shape]
    return np.pad(image, padding, mode="symmetric") if np.any(padding) else image


def window_means(padded: Array, size: int) -> Array:
    means = np.empty(padded.shape, padded.dtype)
    for rows in _bands(padded, size):
        windows = blocks(padded[rows], size)
        blocks(means[rows], size)[:] = windows.mean(axis=1, keepdims=True).mean(axis=3, keepdims=True)
    return means


def orthonormal_patterns(family: Family, finest: int, dtype: DTypeLike = np.float64) -> dict[int, Array]:
    """An orthonormal block basis with the same span as the family's levels down to side `finest`.

    Every block of a level holds the same tree of finer wavelets. So Gram–Schmidt from fine to
    coarse needs one block per level, and projecting on the result is the exact least-squares
    fit, the dual basis of Eq. 7, with no iteration.
    """
    basis: dict[int, Array] = {}
    for side, patterns in sorted(family.patterns().items()):
        if side < finest:
            continue
        rows, places = np.empty((len(patterns), side * side)), _z_order(side)
        for row, pattern in zip(rows, patterns, strict=True):
            row[places] = pattern
        rows, weakest = _orthonormalised(_less_finer_levels(rows, basis))
        if weakest < 1e-3:  # normalising a nearly dependent direction has magnified the rounding
            rows, _ = _orthonormalised(_less_finer_levels(rows, basis))
        if len(rows):
            basis[side] = rows
    return {side: rows.astype(dtype).take(_z_order(side), axis=1) for side, rows in basis.items()}


def _z_order(side: int) -> Array:
    """Each pixel's place in Morton's order, in which every block of every level is one run."""
    bits = np.arange(octave_of(side))
    spread = (np.arange(side)[:, None] >> bits & 1) @ 4**bits
    return 2 * spread[:, None] + spread


def _less_finer_levels(rows: Array, basis: dict[int, Array]) -> Array:
    """One step of Gram–Schmidt: each row less its mean, and less its projection on every finer pattern."""
    rest = rows - rows.mean(axis=1, keepdims=True)
    for side, finer in basis.items():
        runs = rest.reshape(-1, side * side)
        for part in strips(runs):
            runs[part] -= (runs[part] @ finer.T / side**2) @ finer
    return rest


def _orthonormalised(rows: Array) -> tuple[Array, float]:
    """The new patterns, and the energy that the weakest of them had."""
    energies, directions = np.linalg.eigh(rows @ rows.T / rows.shape[1])
    kept = energies > RANK_TOLERANCE**2
    mixing = (directions[:, kept] / np.sqrt(energies[kept])).T
    return mixing @ rows, energies[kept].min(initial=1)


def projection_snrs(field: Field, families: tuple[Family, ...]) -> dict[str, Array] | None:
    """The SNR of one window, rebuilt by projection from all levels, with each family."""
    window = middle_window(field, families[0].mother.size)
    if window is None:
        return None
    window = window - window.mean()
    if window.std() < ROUNDING:
        return {"snr": np.full(len(families), np.nan)}
    residuals = (window - rebuild(window, family.patterns(window.dtype), len(window), 2) for family in families)
    return {"snr": np.array([snr(Field(window), residual) for residual in residuals])}


def rebuild_with_filters(image: Array, name: str, size: int, finest: int, bands: list[bool]) -> Array:
    """The same for an orthogonal filter wavelet; `bands` keeps horizontal, vertical and diagonal details."""
    import pywt

    # A level at a time, since `wavedec2` would warn that every one touches a border.
    smooth, levels = image, list[Any]()
    for _ in range(size.bit_length() - 1):
        smooth, details = pywt.dwt2(smooth, name)
        levels.insert(0, details)
    kept = [
        tuple(band * (keep and size >> j >= finest) for band, keep in zip(level, bands, strict=True))
        for j, level in enumerate(levels)
    ]
    return pywt.waverec2([smooth, *kept], name)[: image.shape[0], : image.shape[1]]


def snr(field: Field, residual: Array) -> float:
    """10·log10(Σc² / Σ(c − ĉ)²) in dB, over the pixels that are not masked."""
    checkpoint()
    error = residual if field.mask is None else np.where(field.mask, 0, residual)
    signal, noise = field.energy, energy(error)
    return float(10 * np.log10(signal / max(noise, 1e-30 * signal)))


def ssim(field: Field, rebuilt: Array) -> float:
    """Structural similarity (Wang et al. 2004) on 7×7 patches, with the original's range L as the data range.

    The mean of (2μₓμᵧ + c₁)(2σₓᵧ + c₂) / ((μₓ² + μᵧ² + c₁)(σₓ² + σᵧ² + c₂)), where c₁ = (0.01 L)² and c₂ = (0.03 L)².
    """
    span, total, count = float(np.ptp(field.values)), 0.0, 0
    n, margin = SSIM_SIDE**2, SSIM_SIDE - 1
    # Scaled to be added to sums instead of means.
    c1, c2 = (0.01 * span * n) ** 2, (0.03 * span) ** 2 * n * (n - 1)
    for strip in strips(rebuilt[margin:], max(SSIM_PIXELS, 24 * rebuilt.shape[1])):
        rows = slice(strip.start, strip.stop + margin)
        x, y = field.values[rows], rebuilt[rows]
        sx, sy, sxy, squares = (box_sums(one, SSIM_SIDE, SSIM_SIDE) for one in (x, y, x * y, x * x + y * y))
        product, levels = 2 * sx * sy, sx * sx + sy * sy
        covariance, variances = 2 * n * sxy - product, n * squares - levels
        similar = (product + c1) * (covariance + c2) / ((levels + c1) * (variances + c2))
        if field.mask is not None:
            similar = similar[~any_within(field.mask[rows], SSIM_SIDE)]
        total, count = total + float(similar.sum()), count + similar.size
    return total / count if count else float("nan")
