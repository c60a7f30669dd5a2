"""The sums of a pyramid's coefficients and leaders, tile by tile."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product, zip_longest

import numpy as np

from scaleinv.maths.arrays import Array, floor_power_of_two
from scaleinv.maths.exponents import pyramid
from scaleinv.maths.exponents.ladder import LEADER_SUMS, ORDERS, RUNGS
from scaleinv.maths.exponents.leaders import flat_areas
from scaleinv.maths.exponents.levelling import Tile
from scaleinv.maths.exponents.pyramid import SAMPLE_STEPS, Layer
from scaleinv.maths.exponents.tone import NO_TONE, Tone
from scaleinv.maths.images.contrast import ROUNDING, Field

# Leaders overlap their neighbours, so a large tile loses little when they are thinned to about this many.
MOST_LEADERS, WIDEST_STRIDE = 100_000, 4
STRIP = 256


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
        self.floors = np.maximum(0.05 * grey_step * SAMPLE_STEPS**2 / pyramid.sigmas(0) ** 3, ROUNDING) ** 2
        self.coefficients = np.zeros((cells * cells, RUNGS, len(ORDERS)))
        self.leaders = np.zeros((cells * cells, RUNGS, 2, LEADER_SUMS))
        self.largest = np.zeros(RUNGS)
        self.areas = np.zeros(RUNGS)  # that have leaders, in pixels
        self.flat_area = 0
        self.tone = NO_TONE  # of the tile with the widest range of brightness

    def add(self, tile: Tile, first: int, clear: int) -> None:
        """From layer `first` up. The tone curve is read at layer `clear`. The tile is used up."""
        found: list[_Leaders] = []
        tone, flat = NO_TONE, _flat_or_clipped(tile)
        self.flat_area += 0 if flat is None else int(np.count_nonzero(flat))
        thinning = min(floor_power_of_two(2 * np.sqrt(tile.values.size / MOST_LEADERS)), WIDEST_STRIDE)
        bow = tile.values[::thinning, ::thinning] - tile.levelled[::thinning, ::thinning]
        for layer in pyramid.layers(tile.levelled, tile.mask, flat):
            if layer.number >= first:
                self._add_coefficients(tile, layer)
                if (leaders := self._leaders(layer, thinning, bow)) is not None:
                    found.append(leaders)
                    if layer.number == clear:
                        tone = Tone.fitted(leaders.brightness, leaders.logs)
        for leaders, coarser in zip_longest(found, found[1:]):
            self._add_leaders(tile, leaders, coarser, tone)
        self.tone = max(self.tone, tone, key=lambda one: one.high - one.low if one.logs.any() else 0)

    def _add_coefficients(self, tile: Tile, layer: Layer) -> None:
        from scaleinv.maths import kernels

        number, margin = layer.number, layer.margin
        skip = 2 if number and layer.smooth.size > 4 * MOST_LEADERS else 1  # neighbouring rows are nearly alike
        down, across = (SAMPLE_STEPS[number] * np.arange(margin, length - margin) for length in layer.smooth.shape)
        for cell, (rows, columns) in self._cells(tile, (down, across)):
            top, bottom, left, right = (margin + end for span in (rows, columns) for end in (span.start, span.stop))
            for start in range(top, bottom, STRIP):
                values = kernels.laplacians(layer.smooth, start, min(start + STRIP, bottom), left, right, skip)
                sums, largest = kernels.power_sums(values)
                self.coefficients[cell, number] += skip * np.array(sums)
                self.largest[number] = max(self.largest[number], largest)

    def _leaders(self, layer: Layer, thinning: int, bow: Array) -> _Leaders | None:
        """The norm of the curvatures at the corners of a square, on a lattice that all layers share."""
        from scaleinv.maths import kernels

        step, norm = int(SAMPLE_STEPS[layer.number]), self.norm
        stride = max(thinning * min(step, 2), step * min(thinning, 2))
        spacing, skip = int(self.spacings[layer.number]) // step, stride // step
        start = layer.margin + -(layer.margin + spacing // 2) % skip
        down, across = (np.arange(start, length - layer.margin - spacing, skip) for length in layer.smooth.shape)
        if min(len(down), len(across)) < 2:
            return None

        def lattice(top: int, left: int, apart: int) -> tuple[slice, slice]:
            return np.s_[top : top + apart * len(down) : apart, left : left + apart * len(across) : apart]

        energies = np.empty((4, len(down), len(across)), np.float32)
        places = (step * (down + spacing // 2), step * (across + spacing // 2))
        brightness = bow[lattice(places[0][0] // thinning, places[1][0] // thinning, stride // thinning)].copy()
        for energy, (top, left) in zip(energies, product((start, start + spacing), repeat=2), strict=True):
            kernels.curvatures(layer.smooth, top, left, skip, energy)
            brightness += layer.smooth[lattice(top, left, skip)] / 4
            if layer.flat is not None:
                energy[layer.flat[lattice(top, left, skip)]] = np.nan
        np.maximum(energies, np.float32(self.floors[layer.number]), out=energies)
        if np.isinf(norm):
            sizes = np.sqrt(energies.max(axis=0))
        else:
            energies **= norm / 2
            sizes = energies.sum(axis=0) ** (1 / norm)
        sizes[sizes < 5 * ROUNDING] = np.nan
        return _Leaders(layer.number, places, stride, sizes, np.log(sizes), brightness)

    def _add_leaders(self, tile: Tile, leaders: _Leaders, coarser: _Leaders | None, tone: Tone) -> None:
        from scaleinv.maths import kernels

        present = ~np.isnan(leaders.logs)
        shared = present & coarser.covers(leaders.places) if coarser else present
        toneless = leaders.logs - tone.at(leaders.brightness)
        self.areas[leaders.number] += np.count_nonzero(present) * leaders.stride**2
        labels = np.empty(present.shape, np.uint8)
        for cell, box in self._cells(tile, leaders.places):
            labels[box] = 2 * cell
        sums = np.zeros((len(self.leaders), 2, LEADER_SUMS))
        kernels.grouped_leader_sums(
            leaders.sizes, leaders.logs, toneless, labels + shared, sums.reshape(-1, LEADER_SUMS)
        )
        sums[:, 0] += sums[:, 1]
        self.leaders[:, leaders.number] += sums * leaders.stride**2

    def _cells(self, tile: Tile, places: tuple[Array, Array]) -> Iterator[tuple[int, tuple[slice, ...]]]:
        cuts = (
            np.searchsorted(at + start, edges) for at, start, edges in zip(places, tile.corner, self.edges, strict=True)
        )
        return enumerate(product(*([slice(*ends) for ends in pairwise(axis)] for axis in cuts)))


def _flat_or_clipped(tile: Tile) -> Array | None:
    """A level at either end of the range is a clipping if it holds many more pixels than the next."""
    flat, step = flat_areas(Field(tile.values, tile.mask)), int(np.sqrt(tile.values.size / 8000)) | 1
    few = tile.values[::step, ::step]
    levels, counts = np.unique(few if tile.mask is None else few[~tile.mask[::step, ::step]], return_counts=True)
    for end, inner in ((0, 1), (-1, -2)) if len(levels) > 1 else ():
        if counts[end] > max(0.002 * counts.sum(), 4 * counts[inner], 8) or len(levels) == 2:
            clipped = (tile.values == levels[end]) & (True if tile.mask is None else ~tile.mask)
            flat = clipped if flat is None else flat | clipped
    return flat
