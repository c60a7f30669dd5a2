"""Positive controls: images that are built to obey a claim, to be measured as the real ones are."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import median_low

import numpy as np

from scaleinv.compute.runner import tick
from scaleinv.compute.study import Study
from scaleinv.estimators.learning import block_wavelet_name, family_of, mother
from scaleinv.features.claims.controls import CONTROL_SIDE, FEWEST_SCRAMBLED, MOST_SCRAMBLED, SCRAMBLED_PIXELS
from scaleinv.io.in_memory import ArrayImage
from scaleinv.maths.arrays import Array, floor_power_of_two
from scaleinv.maths.images.synthetic import SIDES, Recipe
from scaleinv.maths.wavelets.family import Family, Mother
from scaleinv.maths.wavelets.inverse import restore
from scaleinv.model.image import Image
from scaleinv.model.opening import entry_of, synthetic_entries
from scaleinv.model.sample import Entry
from scaleinv.model.settings import Settings

# The surfaces are about as rough as photographs.
SURFACES = {
    "Brownian surfaces": Recipe("brownian", hurst=0.2),
    "multifractal surfaces": Recipe("multifractal", hurst=0),
}
BROWNIAN, MULTIFRACTAL = SURFACES
CASCADES = {"cascades with ⟨|η|⟩ = 1": 1.0, "cascades with ⟨|η|⟩ = ½": 0.5, "cascades with ⟨|η|⟩ = ¼": 0.25}
LEVEL_CASCADES, HALVING_CASCADES, QUARTERING_CASCADES = CASCADES
ROOT_SIDE = 64  # many small trees vary less than one large one, and keep their finest coefficients above rounding
HORIZONS = "sharp horizons"
# Enough to stand out from chance. Their noise only tells them apart: more would flatten the spectrum of Ψ.
HORIZON_COUNT, HORIZON_NOISE = 10, 1e-3


@dataclass(frozen=True)
class Design:
    """All that a positive control depends on, so that other sets of the same size share it."""

    kind: str
    side: int
    count: int
    settings: Settings
    wavelet: Mother | None = None

    def study(self) -> Study:
        rng, side = np.random.default_rng(self.settings.seed), self.side
        if self.kind in SURFACES:
            recipe = replace(SURFACES[self.kind], side=side, seed=int(rng.integers(2**30)))
            entries = synthetic_entries(recipe, self.count)
        elif self.wavelet is None:
            sky = np.arange(side)[:, None] < side // 2
            entries = _entries(sky + HORIZON_NOISE * rng.random((side, side), np.float32) for _ in range(self.count))
        else:
            family = family_of(self.wavelet, 2, True)
            entries = _entries(exact_cascade(side, family, CASCADES[self.kind], rng) for _ in range(self.count))
        return Study(entries, self.settings, saved=self.wavelet, held=self.wavelet)


def design(kind: str, study: Study) -> Design:
    """As large as the set's own images, up to the side of the other controls, and with its N, n and wavelet."""
    own, size = study.settings, study.size
    settings = Settings(size=size, seed=own.seed, keep_clutter=True)
    if kind == HORIZONS:  # one window each
        return Design(kind, size, HORIZON_COUNT, replace(settings, wavelet="haar", align=own.align, eta=own.eta))
    sides = [min(sample.shape) for sample in study.samples] if own.window == "tiles" else []
    side = floor_power_of_two(max(min(median_low(sides or [size]), CONTROL_SIDE), size, SIDES[0]))
    count = np.clip(np.ceil(SCRAMBLED_PIXELS / side**2), FEWEST_SCRAMBLED, max(MOST_SCRAMBLED, len(study.samples)))
    if kind in (HALVING_CASCADES, QUARTERING_CASCADES):  # only a mean is wanted of them
        count = FEWEST_SCRAMBLED
    settings = replace(settings, wavelet=own.wavelet, orientations=own.orientations, average=own.average)
    return Design(kind, side, int(count), settings, mother(study, block_wavelet_name(study)))


def _entries(images: Iterable[Array]) -> list[Entry]:
    entries: list[Entry] = []
    for image in images:
        tick()
        entries.append(entry_of(Image(f"control {len(entries)}", shape=image.shape, made_from=ArrayImage(image))))
    return entries


def exact_cascade(side: int, family: Family, mean: float, rng: np.random.Generator) -> Array:
    """An image whose projections on the two edges of a complete family obey Eq. 9 exactly, and have no corner band.

    η is uniform, with ⟨|η|⟩ = `mean`, so ln|η| is exponential and infinitely divisible. The image is built on the dual
    basis (Eq. 7): a sum of the wavelets themselves would leak between levels unless they were orthogonal.
    """
    coefficients: dict[int, Array] = {}
    for block in sorted(family.patterns(np.float32), reverse=True):
        shape = (2, side // block, side // block)
        edges = rng.choice(np.array([-1, 1], np.float32), shape)
        if block <= ROOT_SIDE:
            edges *= 2 * mean * rng.random(shape, np.float32)
        if 2 * block in coefficients:
            edges *= coefficients[2 * block][:2].repeat(2, axis=1).repeat(2, axis=2)
        coefficients[block] = np.concatenate([edges, np.zeros_like(edges[:1])])
    return restore(coefficients, family)
