"""The sums of a pyramid's coefficients and leaders, tile by tile."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product, zip_longest

import numpy as np

from scaleinv.maths.arrays import Array, floor_power_of_two
from scaleinv.maths.contrast import ROUNDING, Field
from scaleinv.maths.exponents import pyramid
from scaleinv.maths.exponents.ladder import LEADER_SUMS, ORDERS, RUNGS
from scaleinv.maths.exponents.levelling import Tile
from scaleinv.maths.exponents.pyramid import STEPS, Layer
from scaleinv.maths.exponents.tone import NO_TONE, Tone
from scaleinv.maths.leaders import flat_areas

# Leaders overlap their neighbours, so a large tile loses little when they are thinned to about this many.
MOST_LEADERS, WIDEST_STRIDE = 100_000, 4


@dataclass(frozen=True, eq=False)
class _Leaders:
    number: int
    places: tuple[Array, Array]  # of the rows and the columns, in the tile's pixels
    stride: int
    sizes: Array
    logs: Array
    brightness: Array

    def covers(self, places: tuple[Array, Array]) -> Array:
        """Whether there is a leader nearest to each of these places."""
        present = np.pad(~np.isnan(self.logs), 1)
        for axis, (theirs, ours) in enumerate(zip(places, self.places, strict=True)):
            present = present.take((theirs - ours[0] + self.stride // 2) // self.stride + 1, axis, mode="clip")
        return present


class LocalSums:
    """Summed apart over each of cells×cells parts of the scene's bounding box, which a bootstrap can resample."""

    def __init__(self, shape: tuple[int, ...], cells: int, blur: float, norm: float, grey_step: float) -> None:
        self.edges = [np.linspace(0, length, cells + 1) for length in shape]
        self.spacings, self.norm = pyramid.spacings(blur), norm
        # Where rounding has flattened a patch, its curvature is unknown, and not zero.
        self.floors = np.maximum(0.05 * grey_step * STEPS**2 / pyramid.sigmas(0) ** 3, ROUNDING) ** 2
        self.coefficients = np.zeros((cells * cells, RUNGS, len(ORDERS)))
        self.leaders = np.zeros((cells * cells, RUNGS, 2, LEADER_SUMS))
        self.largest = np.zeros(RUNGS)
        self.areas = np.zeros(RUNGS)  # that have leaders, in pixels
        self.flat_area = 0
        self.tone = NO_TONE  # of the tile with the widest range of brightness

    def add(self, tile: Tile, first: int, clear: int) -> None:
        """From layer `first` up. The tone curve is read at layer `clear`."""
        found: list[_Leaders] = []
        tone, flat = NO_TONE, flat_areas(Field(tile.values, tile.mask))
        self.flat_area += 0 if flat is None else int(np.count_nonzero(flat))
        for layer in pyramid.layers(tile.levelled, tile.mask, flat):
            if layer.number >= first:
                self._add_coefficients(tile, layer)
                if (leaders := self._leaders(tile, layer)) is not None:
                    found.append(leaders)
                    if layer.number == clear:
                        tone = Tone.fitted(leaders.brightness, leaders.logs)
            del layer
        for leaders, coarser in zip_longest(found, found[1:]):
            self._add_leaders(tile, leaders, coarser, tone)
        self.tone = max(self.tone, tone, key=lambda one: one.high - one.low if one.logs.any() else 0)

    def _add_coefficients(self, tile: Tile, layer: Layer) -> None:
        from scaleinv.maths import kernels

        number = layer.number
        down, across = (layer.origin + STEPS[number] * np.arange(length) for length in layer.laplacian.shape)
        for cell, box in self._cells(tile, (down, across)):
            part = layer.laplacian[box]
            sums, largest = kernels.power_sums(part.ravel() if tile.mask is None else part[~np.isnan(part)])
            self.coefficients[cell, number] += sums
            self.largest[number] = max(self.largest[number], largest)

    def _leaders(self, tile: Tile, layer: Layer) -> _Leaders | None:
        """The norm of the curvatures at the corners of a square, on a lattice that all layers share."""
        step, norm = int(STEPS[layer.number]), self.norm
        stride = max(min(floor_power_of_two(2 * np.sqrt(tile.levelled.size / MOST_LEADERS)), WIDEST_STRIDE), step)
        spacing, skip = self.spacings[layer.number] // step, stride // step
        centre = layer.origin + spacing // 2 * step
        start = -centre % stride // step
        if min(layer.energy.shape) <= start + spacing + skip:
            return None
        ends = np.s_[start:-spacing:skip], np.s_[start + spacing :: skip]
        corners = list(product(ends, ends))
        energies = np.maximum([layer.energy[corner] for corner in corners], np.float32(self.floors[layer.number]))
        sizes = np.sqrt(energies.max(axis=0)) if np.isinf(norm) else np.sum(energies ** (norm / 2), 0) ** (1 / norm)
        sizes[sizes < 5 * ROUNDING] = np.nan
        down, across = (centre + start * step + stride * np.arange(length) for length in sizes.shape)
        box = np.s_[down[0] : down[-1] + 1 : stride, across[0] : across[-1] + 1 : stride]
        brightness = sum(layer.smooth[corner] for corner in corners) / 4 + (tile.values[box] - tile.levelled[box])
        return _Leaders(layer.number, (down, across), stride, sizes, np.log(sizes), brightness)

    def _add_leaders(self, tile: Tile, leaders: _Leaders, coarser: _Leaders | None, tone: Tone) -> None:
        from scaleinv.maths import kernels

        present = ~np.isnan(leaders.logs)
        shared = present & coarser.covers(leaders.places) if coarser else present
        rim, toneless = present & ~shared, leaders.logs - tone.at(leaders.brightness)
        self.areas[leaders.number] += np.count_nonzero(present) * leaders.stride**2
        for cell, box in self._cells(tile, leaders.places):
            sums = np.zeros((2, LEADER_SUMS))
            for area, chosen in enumerate((rim[box], shared[box])):
                sizes, logs, others = (part[box][chosen] for part in (leaders.sizes, leaders.logs, toneless))
                kernels.leader_sums(sizes, logs, others, sums[area])
            sums[0] += sums[1]
            self.leaders[cell, leaders.number] += sums * leaders.stride**2

    def _cells(self, tile: Tile, places: tuple[Array, Array]) -> Iterator[tuple[int, tuple[slice, ...]]]:
        cuts = (
            np.searchsorted(at + start, edges) for at, start, edges in zip(places, tile.corner, self.edges, strict=True)
        )
        return enumerate(product(*([slice(*ends) for ends in pairwise(axis)] for axis in cuts)))
