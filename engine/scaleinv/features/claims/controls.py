"""Altered copies of each image, made from the reading that measures the image itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.units import by_unit
from scaleinv.compute.worker import Task
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import STANDARD_FILTER, block_family, learn
from scaleinv.estimators.scaling.choice import Estimator
from scaleinv.estimators.scaling.exponents import coefficient_estimator
from scaleinv.maths.arrays import Array, unit
from scaleinv.maths.coding.ratios import log_kurtoses
from scaleinv.maths.exponents import dyadic
from scaleinv.maths.exponents.scaling_function import Measurement
from scaleinv.maths.images.contrast import Field, fourier_crop
from scaleinv.maths.images.surrogates import scramble_keeping_histogram, whiten, without_lighting
from scaleinv.maths.resampling import Estimate, jackknifed
from scaleinv.maths.wavelets import learning
from scaleinv.maths.wavelets.family import Family

# Noise is made from this much of the middle of an image, or from N if that is more.
CONTROL_SIDE = 512
# Scrambled copies are made of as many images as hold this many pixels, within these limits.
SCRAMBLED_PIXELS, FEWEST_SCRAMBLED, MOST_SCRAMBLED = 2_000_000, 8, 32
# Two measures share each copy, for as long as its image is in memory.
_histogram_copies: WeakKeyDictionary[Field, dict[tuple[int, int], Field]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Relearnt:
    """Ψ before it is normalised: from all the images, and then without each fold of them."""

    wavelets: list[Array]
    stands_out: bool

    def estimate(self, statistic: Callable[[Array], float]) -> Estimate:
        values = []
        for psi in self.wavelets:
            tick()
            values.append(statistic(unit(psi.astype(np.float64))))
        return jackknifed(values[0], values[1:])


def scrambled(study: Study) -> Study:
    """Analysed with the real set's wavelet."""
    pixels = max((sample.shape[0] * sample.shape[1] for sample in study.samples), default=0)
    count = int(np.clip(np.ceil(SCRAMBLED_PIXELS / max(pixels, 1)), FEWEST_SCRAMBLED, MOST_SCRAMBLED))
    copies = study.varied(scramble=True, size=study.size).subset(count)
    return replace(copies, held=block_family(study).mother, crop=max(study.size, CONTROL_SIDE))


@remembered
def own_wavelets(study: Study) -> Relearnt:
    learnt = learn(study)
    return Relearnt(_wavelets(list(learnt.mean.folds), study.settings.eta), learnt.stands_out)


def unlit_wavelets(study: Study, also: tuple[Task, ...] = ()) -> Relearnt:
    """The same from the images less their lighting gradients."""
    settings = study.settings
    return _unlit_wavelets(replace(study.windowed, also=also), settings.align, settings.seed, settings.eta)


def _wavelets(folds: list[Array], eta: float) -> list[Array]:
    # Eq. 11 is linear, so each fold's part can be taken off the whole.
    parts = [learning.optimal_wavelet(fold, eta) for fold in folds]
    whole = sum(parts, np.zeros(parts[0].shape))
    return [psi.astype(np.float32) for psi in (whole, *(whole - part for part in parts if len(parts) > 1))]


@remembered
def _unlit_wavelets(batch: Batch, align: bool, seed: int, eta: float) -> Relearnt:
    sums = learning.Contributions(batch.size)
    for _, member, part in by_unit(batch, "Claims", _unlit_contribution, batch.size, align, bulky=True):
        if part is not None:
            sums.add(member, part)
    if not sums.images:
        raise ScaleinvError("no window is free of masked pixels")
    return Relearnt(_wavelets(sums.folds, eta), sums.chance(seed) < learning.CHANCE_LEVEL)


def _unlit_contribution(field: Field, size: int, align: bool) -> learning.Contribution | None:
    return learning.contribution(without_lighting(field), size, align)


def whitened_estimator(study: Study) -> Estimator:
    return replace(coefficient_estimator(study, STANDARD_FILTER), task=(_whitened_coefficients,))


def _whitened_coefficients(field: Field) -> Measurement:
    part = Field(fourier_crop(field.values), None if field.mask is None else fourier_crop(field.mask))
    return dyadic.coefficients(whiten(part), STANDARD_FILTER)


def histogram_estimator(study: Study) -> Estimator:
    own = coefficient_estimator(study)
    return replace(own, task=(_of_same_histogram, study.size, study.settings.seed, *own.task), pooled=False)


def _of_same_histogram(
    field: Field, size: int, seed: int, measure: Callable[..., Measurement], *arguments: object
) -> Measurement:
    return measure(_same_histogram(field, size, seed), *arguments)


def histogram_kurtoses(field: Field, family: Family, seed: int) -> dict[str, Array]:
    return log_kurtoses(_same_histogram(field, family.mother.size, seed), family)


def _same_histogram(field: Field, size: int, seed: int) -> Field:
    copies = _histogram_copies.setdefault(field, {})
    if (size, seed) not in copies:
        copies[size, seed] = scramble_keeping_histogram(_middle(field, max(size, CONTROL_SIDE)), seed)
    return copies[size, seed]


def _middle(field: Field, side: int) -> Field:
    """Or the whole, if the middle is mostly masked."""
    top, left = (max((start + end - side) // 2, 0) for start, end in field.extent)
    middle = np.s_[top : top + side, left : left + side]
    mask = None if field.mask is None else field.mask[middle]
    return field if mask is not None and mask.mean() > 0.5 else Field(field.values[middle], mask)
