"""The optimal wavelet (Eq. 9–11): the mean contrast C, Ψ from C, and whether C is more than chance."""

from dataclasses import dataclass

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array, box_sums, halve, shrink
from scaleinv.maths.images.contrast import Field
from scaleinv.maths.resampling import JACKKNIFE_FOLDS

BAND_PIXELS = 8_000_000
SUMMARY_SIDE = 16
SIGN_FLIPS = 9999
CHANCE_LEVEL = 0.01
# K images allow p no lower than 2/2^K.
FEWEST_IMAGES = 8


def optimal_wavelet(mean_contrast: Array, eta: float = 0.5) -> Array:
    """Eq. 11 in real space, not yet normalised: C less ⟨|η|⟩ times four half-size copies of C."""
    return mean_contrast - eta * np.tile(halve(mean_contrast), (2, 2))


def mean_window(field: Field, size: int, align: bool = False) -> Array | None:
    """The mean over every position of the size×size window, each with its own mean removed.

    Windows that touch a masked pixel are left out, and None is returned if that is all of them.
    With `align`, each window is first multiplied by the sign of ∫cH.
    """
    values = field.values
    positions = (values.shape[0] - size + 1, values.shape[1] - size + 1)
    if field.mask is None and not align:
        mean = box_sums(values, *positions)
        mean -= mean.mean()
        mean /= np.prod(positions)
        return mean

    total, count = np.zeros((size, size)), 0
    # In bands, so that a very large image needs no transform of its own size.
    step = max(size, BAND_PIXELS // values.shape[1])
    for top in range(0, positions[0], step):
        checkpoint()
        rows = slice(top, top + step + size - 1)
        band = values[rows]
        weights = np.ones((len(band) - size + 1, positions[1]), np.float32)
        if field.mask is not None:
            weights *= box_sums(field.mask[rows], size, size) < 0.5
        checkpoint()
        count += int(np.count_nonzero(weights))
        if align:
            halves = box_sums(band, size // 2, size)
            weights *= np.sign(halves[: len(weights)] - halves[size // 2 :])
        checkpoint()
        total += _correlate(band, weights)[:size, :size]
    return (total - total.mean()) / count if count else None


def _correlate(values: Array, weights: Array) -> Array:
    from scipy import fft

    shape = [fft.next_fast_len(length, real=True) for length in values.shape]
    spectrum = fft.rfft2(values, shape) * fft.rfft2(weights.astype(values.dtype), shape).conj()
    checkpoint()
    return fft.irfft2(spectrum, shape)


@dataclass(frozen=True, eq=False)
class Contribution:
    """What one image adds to C, and a small unaligned copy of it for the test against chance."""

    window: Array
    summary: Array


def contribution(field: Field, size: int, align: bool) -> Contribution | None:
    plain = mean_window(field, size)
    window = mean_window(field, size, align=True) if align else plain
    if plain is None or window is None:
        return None
    return Contribution(window.astype(np.float32), shrink(plain, SUMMARY_SIDE).astype(np.float32).ravel())


def chance_probability(summaries: Array, seed: int = 0) -> float:
    """How often random signs on the units' contributions give a sum with as much energy as theirs."""
    rng = np.random.default_rng(seed)
    summaries = summaries.astype(np.float64)
    # The margin counts the all-plus and all-minus draws as ties whatever the rounding.
    observed = np.sum(summaries.sum(axis=0) ** 2) * (1 - 1e-9)
    flips = SIGN_FLIPS if len(summaries) <= 200 else 999
    as_large = 0
    for start in range(0, flips, 100):
        signs = rng.integers(0, 2, (min(100, flips - start), len(summaries)), np.int8) * 2.0 - 1
        as_large += int(np.count_nonzero(np.sum((signs @ summaries) ** 2, axis=1) >= observed))
    return (as_large + 1) / (flips + 1)


class Contributions:
    """Their sums: over all, over a few folds of whole units, and of each unit's summaries."""

    def __init__(self, size: int) -> None:
        self.total, self.images = np.zeros((size, size)), 0
        self.folds: list[Array] = []
        self._places: dict[int, int] = {}
        self._summaries: dict[int, Array] = {}

    @property
    def units(self) -> int:
        return len(self._places)

    def add(self, unit: int, part: Contribution) -> None:
        fold = self._places.setdefault(unit, self.units) % JACKKNIFE_FOLDS
        if fold == len(self.folds):
            self.folds.append(np.zeros_like(part.window))
        self.folds[fold] += part.window
        self.total += part.window
        self._summaries[unit] = self._summaries.get(unit, 0) + part.summary
        self.images += 1

    def chance(self, seed: int) -> float:
        return chance_probability(np.array(list(self._summaries.values())), seed)
