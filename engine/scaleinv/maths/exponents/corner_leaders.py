"""The default estimator's leaders: each joins the curvatures L at the corners of a square of side 3.8σ.

One value of L is too often near 0 for its logarithm or its negative moments to be of use. Four are not.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product, zip_longest

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array, blocks, slope
from scaleinv.maths.exponents.pyramid import NUMBERS, SPACINGS, STEPS, Layer
from scaleinv.maths.exponents.scaling_function import CELLS, LEADER_SUMS, SCALE_COUNT
from scaleinv.maths.images.contrast import ROUNDING

# Leaders overlap their neighbours, so a lattice of about this many holds nearly all that a layer has to tell.
MOST_LEADERS = 40_000
# A leader under this share of the RMS is flat or clipped, and is left out, or such areas would rule ln L.
FLAT = 0.05
FINE_LAYER = 2  # the first that is clear of the pixels' own grain
# In leaders' sides: a block that holds over an octave of any cascade, yet seldom straddles two patches of a scene.
LOCAL_BLOCK = 10
# Of ln L on a Gaussian surface, where L² has about 10 degrees of freedom: ψ′(5)/4.
GAUSSIAN_VARIANCE = 0.055
LEFT_OUT = 255  # the label of a leader that is flat, or off the scene


@dataclass(frozen=True)
class Cells:
    """The CELLS×CELLS parts of a scene of this shape, as seen from a tile of it."""

    shape: tuple[int, ...]
    corner: tuple[int, ...]

    def boxes(self, *places: range) -> Iterator[tuple[int, tuple[slice, ...]]]:
        """Which of these rows and columns, in the tile's pixels, lie in each."""
        axes = zip(places, self.corner, self.shape, strict=True)
        return enumerate(product(*(_thirds(*axis) for axis in axes)))


@lru_cache(maxsize=4096)
def _thirds(places: range, start: int, length: int) -> list[slice]:
    cuts = [bisect_left(places, cell * length / CELLS - start) for cell in range(CELLS + 1)]
    return [slice(*ends) for ends in pairwise(cuts)]


@dataclass(frozen=True, eq=False)
class Lattice:
    number: int  # of its layer
    sizes: Array  # NaN where a leader is not on the scene
    first: int  # the place of the first one's middle along each axis, in pixels
    apart: int

    @property
    def places(self) -> list[range]:
        return [range(self.first, self.first + self.apart * length, self.apart) for length in self.sizes.shape]

    def covers(self, places: list[range]) -> Array:
        """Whether there is a leader nearest to each of these."""
        present = np.zeros((len(self.sizes) + 2, self.sizes.shape[1] + 2), bool)
        present[1:-1, 1:-1] = ~np.isnan(self.sizes)
        for axis, theirs in enumerate(places):
            offsets = np.arange(theirs.start, theirs.stop, theirs.step) - (self.first - self.apart // 2)
            present = present.take(offsets // self.apart + 1, axis, mode="clip")
        return present


def leader_sizes(curvatures: Array, spacing: int, stride: int, norm: float) -> Array:
    """The `norm`-mean of L at the corners of every `stride`-th square of that side."""
    ends = slice(None, -spacing, stride), slice(spacing, None, stride)
    a, b, c, d = (curvatures[corner] for corner in product(ends, repeat=2))
    if np.isinf(norm):
        return np.maximum(np.maximum(a, b), np.maximum(c, d))
    return ((a**norm + b**norm + c**norm + d**norm) / 4) ** (1 / norm)


class CornerLeaders:
    """They are gathered tile by tile, and summed once it is known which are flat."""

    def __init__(self, shape: tuple[int, ...], norm: float) -> None:
        self._norm = norm
        self._strides = np.ceil(np.sqrt(shape[0] * shape[1] / MOST_LEADERS) / STEPS).astype(int)
        # By scale: sizes, brightnesses, and labels that are 2 × cell, plus 1 within the next scale's area.
        self._parts: list[list[tuple[Array, Array, Array]]] = [[] for _ in NUMBERS]
        self._block_variances = [np.zeros(0)]
        self.counts = np.zeros(SCALE_COUNT, int)

    def lattice(self, layer: Layer, curvatures: Array) -> Lattice | None:
        number, margin = layer.number, layer.margin
        spacing, stride, step = int(SPACINGS[number]), int(self._strides[number]), int(STEPS[number])
        if min(curvatures.shape) <= spacing:
            return None
        sizes = leader_sizes(curvatures, spacing, stride, self._norm)
        return Lattice(number, sizes, step * margin + step * spacing // 2, step * stride)

    def add(self, lattices: list[Lattice], values: Array, cells: Cells) -> None:
        """Those of one tile, from fine to coarse."""
        for lattice, coarser in zip_longest(lattices, lattices[1:]):
            places, missing = lattice.places, np.isnan(lattice.sizes)
            labels = (coarser.covers(places) if coarser else ~missing).astype(np.uint8)
            for cell, box in cells.boxes(*places):
                labels[box] += 2 * cell
            labels[missing] = LEFT_OUT
            brightness = values[lattice.first :: lattice.apart, lattice.first :: lattice.apart]
            brightness = brightness[: len(labels), : labels.shape[1]].astype(np.float32)
            self._parts[lattice.number].append((lattice.sizes.ravel(), brightness.ravel(), labels.ravel()))
            self.counts[lattice.number] += missing.size - np.count_nonzero(missing)
            side = max(round(LOCAL_BLOCK * int(SPACINGS[FINE_LAYER]) / lattice.apart), LOCAL_BLOCK)
            if lattice.number == FINE_LAYER and min(labels.shape) >= side:
                variances = blocks(np.log(lattice.sizes + np.float32(ROUNDING)), side).var(axis=(1, 3))
                self._block_variances.append(variances[~np.isnan(variances)])

    @property
    def local_variance(self) -> float:
        variances = np.concatenate(self._block_variances)
        return float(np.median(variances)) - GAUSSIAN_VARIANCE if len(variances) else np.nan

    def sums(self, amplitudes: Array) -> tuple[Array, Array]:
        """For `leader_curves`, by cell, given each scale's RMS of L; and the share of each scale that is flat."""
        from scaleinv.maths.exponents import loops

        sums, flat_shares = np.zeros((SCALE_COUNT, CELLS**2, 2, LEADER_SUMS)), np.zeros(SCALE_COUNT)
        kept = {}
        for number in np.flatnonzero(np.isfinite(amplitudes) & (self.counts > 0)).tolist():
            checkpoint()
            sizes, brightness, labels = map(np.concatenate, zip(*self._parts[number], strict=True))
            least = np.float32(FLAT * amplitudes[number])
            flat = sizes < least
            flat_shares[number], labels[flat] = np.count_nonzero(flat) / self.counts[number], LEFT_OUT
            kept[number] = sizes, np.log(np.maximum(sizes, least)), brightness, labels
        tone = _tone(*kept[FINE_LAYER][1:]) if FINE_LAYER in kept else np.float32(0)
        for number, (sizes, logs, brightness, labels) in kept.items():
            by_label = sums[number].reshape(-1, LEADER_SUMS)
            loops.leader_sums(sizes, logs, logs - tone * brightness, by_label, labels)
        sums[:, :, 0] += sums[:, :, 1]
        return sums.swapaxes(0, 1), flat_shares


def _tone(logs: Array, brightness: Array, labels: Array) -> np.float32:
    """The slope of ln L against brightness, which a tone curve makes and a cascade does not."""
    logs, brightness = logs[labels != LEFT_OUT], brightness[labels != LEFT_OUT]
    return np.float32(slope(brightness, logs) if len(logs) and np.ptp(brightness) > 0 else 0)
