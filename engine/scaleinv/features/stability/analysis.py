"""How far each code moves when an image is given noise or shifted, and the reconstruction averaged over shifts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scaleinv.compute.passes import field_of
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.code.predictive import fitted
from scaleinv.estimators.code.reconstruction import orthonormal_patterns
from scaleinv.estimators.learning import block_family, family_of
from scaleinv.maths.arrays import Array, octave_of, shrink
from scaleinv.maths.coding import by_parent
from scaleinv.maths.coding.eight_bits import GreyScale
from scaleinv.maths.coding.predictive import Model, encode
from scaleinv.maths.images.contrast import ROUNDING, Field
from scaleinv.maths.images.spectra import middle_window
from scaleinv.maths.wavelets.family import Family, Mother
from scaleinv.maths.wavelets.rebuild import rebuild, snr
from scaleinv.maths.wavelets.transform import project
from scaleinv.model.sample import Sample

NOISES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5)
SHIFTS = (0, 1, 2, 3, 4, 6, 8, 12, 16)
LARGEST_WINDOW = 256
AVERAGED_SHIFTS = 32


@dataclass(frozen=True, eq=False)
class Probe:
    """The middle window of one image, and one level of its codes."""

    window: Array
    family: Family
    side: int
    models: Mapping[str, Model]  # of the learnt codes, if the set has two halves
    seed: int

    def disturbed(self, noise: float, shift: int) -> Array:
        """Moved right and down, with noise in units of the window's standard deviation."""
        grain = np.random.default_rng(self.seed).standard_normal(self.window.shape, np.float32)
        return _shifted(self.window, shift, shift) + noise * float(self.window.std()) * grain

    def movement(self, noise: float, shift: int) -> dict[str, float]:
        """For each code, 1 less the rank correlation of its values before and after: 0 is still, 1 unrelated.

        The shifted code is first moved back by the nearest whole number of blocks.
        """
        before, after = self._still, self._codes(self.disturbed(noise, shift))
        blocks = round(shift / self.side)
        end = max(len(self.window) // self.side - blocks, 0)
        return {name: _rank_distance(before[name][:end, :end], after[name][blocks:, blocks:]) for name in before}

    def rebuilt(self, image: Array, averaged: bool) -> Array:
        """From two edges, down to this level; `averaged` over shifts of the grid is the overcomplete version."""
        edges, size = orthonormal_patterns(Family(self.family.mother, 2), self.side, image.dtype), len(image)
        if not averaged:
            return rebuild(image, edges, size, self.side)
        total, wide = np.zeros_like(image), np.pad(image, size, "symmetric")
        # Odd strides visit every offset from the block grid equally often, along both axes.
        for down, across in (np.arange(AVERAGED_SHIFTS)[:, None] * (37, 107) % size).tolist():
            moved = wide[size - down : 3 * size - down, size - across : 3 * size - across]
            total += rebuild(moved, edges, size, self.side)[down : down + size, across : across + size]
        return total / AVERAGED_SHIFTS

    def picture_movement(self, noise: float, shift: int, averaged: bool) -> float:
        """How much the rebuilt picture changes once it is moved back, as a share of its contrast."""
        before, after = (self.rebuilt(image, averaged) for image in (self.window, self.disturbed(noise, shift)))
        end = len(before) - shift
        if end < 2 or before.std() < ROUNDING:
            return float("nan")
        return float(np.std(after[-end:, -end:] - before[:end, :end]) / before.std())

    def blockiness(self, image: Array) -> float:
        """The mean step across block borders over the mean step anywhere: 1 if borders are not special."""
        steps = np.abs(np.diff(image, axis=0)).mean(axis=1) + np.abs(np.diff(image, axis=1)).mean(axis=0)
        return float(steps[self.side - 1 :: self.side].mean() / steps.mean()) if steps.any() else float("nan")

    def quality(self, image: Array, rebuilt: Array) -> float:
        return snr(Field(image - image.mean()), image - rebuilt)

    @cached_property
    def _still(self) -> dict[str, Array]:
        return self._codes(self.window)

    def _codes(self, image: Array) -> dict[str, Array]:
        patterns = self.family.patterns(image.dtype)
        alpha, parents = (project(image, patterns[side]) for side in (self.side, 2 * self.side))
        coded = {
            "alpha": alpha[0],
            **{code: by_parent.responses(alpha[0], parents[0], code) for code in ("ratio", "divisive")},
        }
        pixels = GreyScale.of(self.window).pixels(image)
        for name, model in self.models.items():
            coded[name] = encode(pixels, model, self.seed, finest=octave_of(self.side) - 1).codes[0][..., 0]
        return coded


def probe(study: Study, sample: Sample, level: int) -> Probe:
    size = min(study.size, LARGEST_WINDOW)
    window = middle_window(field_of(study, sample), size)
    if window is None or window.std() < ROUNDING:
        raise ScaleinvError(f"{sample.name} has no clear {size}×{size} window with any contrast in its middle")
    try:
        models = {"pool": fitted(study, "pool"), "normalised": fitted(study)}
    except ScaleinvError:
        models = {}
    mother = block_family(study).mother
    side = int(np.clip(study.size >> min(level, study.finest_level), 2, size // 8))
    return Probe(window, family_of(Mother(shrink(mother.values, size)), 2, True), side, models, study.settings.seed)


def _shifted(image: Array, down: int, across: int) -> Array:
    return np.pad(image, [(down, 0), (across, 0)], "symmetric")[: len(image), : image.shape[1]]


def _ranks(values: Array) -> Array:
    """Ties share their mean rank. SciPy's statistics take longer to import than all of this takes to run."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[places]


def _rank_distance(first: Array, second: Array) -> float:
    both = np.isfinite(first + second)
    # Values that differ only by rounding are ties, as the zeros of a flat area are.
    ranks = [_ranks(np.rint(values[both] / ROUNDING)) for values in (first, second)]
    if both.sum() < 4 or not all(map(np.ptp, ranks)):
        return float("nan")
    return float(1 - np.corrcoef(ranks)[0, 1])
