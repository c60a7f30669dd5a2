"""A direct search for the wavelet whose ratios η share least information with their parents."""

from collections.abc import Iterator

import numpy as np

from scaleinv.maths.arrays import Array, shrink, unit
from scaleinv.maths.coding.information import rank_bins, shared_bits
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.images.surrogates import image_rng
from scaleinv.maths.wavelets.inverse import haar_parts

SIDE = 16
PARENT_SIDES = (4, 8, 16)
STEPS = 240
FREQUENCIES = 6
# A candidate must keep this much of an edge, or it could no longer rebuild an image.
LEAST_EDGE = 0.5


def patches(field: Field, count: int, seed: int) -> Array:
    """Squares on the block grid that touch no mask and are not flat. Each is turned by some quarter turns."""
    rng = image_rng(field, seed)
    tops, lefts = (
        rng.integers(start // SIDE, max(end // SIDE, start // SIDE + 1), count) * SIDE for start, end in field.extent
    )
    squares = []
    for turns, (top, left) in enumerate(set(zip(tops.tolist(), lefts.tolist(), strict=True))):
        place = np.s_[top : top + SIDE, left : left + SIDE]
        square = field.values[place]
        if square.shape == (SIDE, SIDE) and (field.mask is None or not field.mask[place].any()) and np.ptp(square):
            squares.append(np.rot90(square - square.mean(), turns))
    return np.array(squares, np.float32).reshape(-1, SIDE, SIDE)


def search(psi: Array, squares: Array, seed: int) -> Iterator[tuple[Array, float]]:
    """Random smooth changes to Ψ, kept when they help. Yields the best 16×16 wavelet and its bits at each step."""
    rng = np.random.default_rng(seed)
    waves = np.cos(np.pi * np.outer(np.arange(FREQUENCIES), np.arange(SIDE) + 0.5) / SIDE)
    blocks = {side: squares[:, :side, :side].reshape(len(squares), -1).copy() for side in (2, *PARENT_SIDES)}
    best = unit(shrink(psi, SIDE))
    least, reach = _information(best, blocks), 0.2
    for _ in range(STEPS):
        yield best, least
        candidate = unit(best + reach * unit(waves.T @ rng.normal(size=(FREQUENCIES, FREQUENCIES)) @ waves))
        bits = _information(candidate, blocks) if _keeps_an_edge(candidate) else np.inf
        # Steps grow after a success and shrink after a failure, balancing at one success in five.
        reach = float(np.clip(reach * (1.3 if bits < least else 0.94), 0.03, 0.5))
        if bits < least:
            best, least = candidate, bits
    yield best, least


def _keeps_an_edge(pattern: Array) -> bool:
    return float(np.linalg.norm(haar_parts(pattern[None])[0, :2])) >= LEAST_EDGE


def _information(pattern: Array, blocks: dict[int, Array]) -> float:
    """The bits that η shares with its parent under this wavelet, as the mean over levels."""
    alphas = {
        side: rows @ unit(shrink(pattern, side)).ravel().astype(np.float32) / side**2 for side, rows in blocks.items()
    }
    rng, total = np.random.default_rng(0), 0.0
    for side in PARENT_SIDES:
        live = np.abs(alphas[side]) >= ROUNDING
        if live.sum() < len(live) / 4:
            return np.inf
        parents = alphas[side][live]
        total += shared_bits(rank_bins(alphas[side // 2][live] / parents, rng), rank_bins(parents, rng))
    return total / len(PARENT_SIDES)
