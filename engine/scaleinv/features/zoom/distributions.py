"""The distribution of an image's contrast at each scale, rescaled as a single fractal's would be.

Contrast is w = −σ²∇²(G_σ ∗ I), centre less surround, in the scale space from which the exponents come.
A single fractal has w(s) = s^H w(1) in distribution, so one power of the scale s brings every curve together.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents import pyramid
from scaleinv.maths.exponents.curvature import AMPLE_VALUES, without_rim
from scaleinv.maths.exponents.levelling import Tiles
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.images.squaring import squared

MOST_VALUES = 300_000  # at one scale; more would only cost time
# In units of ⟨|w|⟩. The bins widen outwards, where values are few.
BINS, REACH = 41, 4.1
BIN_EDGES = 2 * np.sinh(np.linspace(-REACH, REACH, BINS + 1))
# A bin with fewer independent values than this is chance, and is not drawn.
FEWEST_IN_BIN = 1


@dataclass(frozen=True, eq=False)
class Distribution:
    scale: float  # in pixels
    width: float  # ⟨|w|⟩
    contrasts: Array  # the mean w in each bin
    densities: Array

    def rescaled(self, unit: float) -> tuple[Array, Array]:
        """The values of w/unit, and their probability densities."""
        return self.contrasts / unit, self.densities * unit


def distributions(field: Field, level_lines: bool) -> list[Distribution]:
    """At each scale that the image is large enough for, from the finest up."""
    if (inner := without_rim(squared(field))) is None:
        return []
    values: dict[int, list[Array]] = defaultdict(list)
    areas = np.zeros(len(pyramid.SCALES))
    for tile in Tiles(inner, level_lines):
        for layer in pyramid.layers(tile.levelled, tile.mask):
            step = pyramid.STEPS[layer.number]
            stride = int(np.sqrt(inner.values.size / MOST_VALUES) / step) + 1
            found = _centre_less_surround(layer, stride)
            values[layer.number].append(found)
            areas[layer.number] += found.size * (stride * step) ** 2
    independent = pyramid.independent_values(areas)
    ample = (number for number in values if independent[number] >= AMPLE_VALUES)
    made = (_distribution(pyramid.SCALES[k], np.concatenate(values[k]), independent[k]) for k in ample)
    return [one for one in made if one and one.densities.size]


def _centre_less_surround(layer: pyramid.Layer, stride: int) -> Array:
    """At every `stride`-th sample that the scene covers."""
    (rows, columns), margin = layer.smooth.shape, layer.margin

    def shifted(down: int, across: int) -> Array:
        top, left = margin + down, margin + across
        return layer.smooth[top : top + rows - 2 * margin : stride, left : left + columns - 2 * margin : stride]

    surround = shifted(-1, 0) + shifted(1, 0) + shifted(0, -1) + shifted(0, 1)
    contrast = pyramid.GAINS[layer.number] * (4 * shifted(0, 0) - surround)
    return contrast[np.isfinite(contrast)]


def _distribution(scale: float, values: Array, independent: float) -> Distribution | None:
    width = float(np.abs(values).mean())
    if width < ROUNDING:
        return None
    edges = width * BIN_EDGES
    # Inverting the edges' formula is far quicker than searching them. An extra bin at each end is dropped.
    places = (np.arcsinh(values / np.float32(2 * width)) + REACH) * (BINS / (2 * REACH)) + 1
    bins = places.clip(0, BINS + 1).astype(np.intp)
    counts = np.bincount(bins, minlength=BINS + 2)[1:-1]
    sums = np.bincount(bins, values, BINS + 2)[1:-1]
    shares = counts / len(values)
    kept = shares * independent >= FEWEST_IN_BIN
    return Distribution(float(scale), width, sums[kept] / counts[kept], (shares / np.diff(edges))[kept])


def power_law_widths(found: list[Distribution], fitted: list[Distribution]) -> Array:
    """For each of `found`, A·s^h: the least-squares line through ln⟨|w|⟩ against ln s, over those `fitted`."""
    line = np.polyfit(np.log([one.scale for one in fitted]), np.log([one.width for one in fitted]), 1)
    return np.exp(np.polyval(line, np.log([one.scale for one in found])))
