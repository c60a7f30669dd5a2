"""The cascade of a set: the ratios η between levels, sparseness, and dependence within a level."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from scaleinv.compute.ensemble import Ensemble, ensemble
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import block_family
from scaleinv.maths.arrays import Array, octave_of
from scaleinv.maths.coding import ratios
from scaleinv.maths.resampling import Estimate

SHORT_DISTANCE = 4
# Two distributions this near are alike, and a correlation this small is none.
CLOSE = 0.05
SPARSE_KURTOSIS = 4
NO_RATIOS = "the fine levels have no coefficients but zeros and masked ones, so there are no ratios"


@dataclass(frozen=True, eq=False)
class Cascade:
    """Rows of the ensemble are octaves, from block side 2 upwards."""

    merged: Ensemble
    depth: int

    @property
    def central(self) -> slice:
        return ratios.central_rows(self.depth)

    @property
    def levels(self) -> Array:
        """The level j of each row."""
        return np.arange(self.depth)[::-1]

    @property
    def orientation_shares(self) -> Array:
        """p_r², each orientation's share of the energy."""
        energies = self.merged.mean("mean_square")[self.central].sum(axis=0)
        return energies / energies.sum()

    @property
    def zero_parents(self) -> float:
        """Their share at the finest level."""
        return float(self.merged.mean("zero_parents")[0])

    def eta_moments(self, order: int) -> Estimate:
        """⟨|η|^p⟩ for p = 1 or 2, for each row but the top one, as the ratio of two levels' moments."""
        return self.merged.estimate(_level_ratios, _MOMENTS[order], at_once=True)

    def eta_moment(self, order: int) -> Estimate:
        return self.merged.estimate(
            lambda m: np.cbrt(_level_ratios(m)[:, self.central].prod(axis=1)), _MOMENTS[order], at_once=True
        )

    def level_distance(self) -> Estimate:
        """How far a central level's distribution of η is from the mean of the three, at most."""

        def largest(shares: Array) -> Array:
            by_level = shares[:, self.central].mean(axis=2).cumsum(axis=-1)
            return np.abs(by_level - by_level.mean(axis=1, keepdims=True)).max(axis=(1, 2))

        return self.merged.estimate(largest, "eta_shares", at_once=True)

    def two_octaves(self) -> tuple[Array, Array]:
        """The measured distribution of η over two octaves, and that of a product of independent ones."""
        row = self.central.start
        return self.merged.mean("two_octave_shares")[row], _product(self.merged.mean("eta_shares"), row)

    def divisibility_distance(self) -> Estimate:
        at = self.central.start
        return self.merged.estimate(
            lambda one, two: ratios.distance(two[at], _product(one, at)), "eta_shares", "two_octave_shares"
        )

    def moment_divisibility(self) -> Estimate:
        """⟨|η|^p⟩ over two octaves, divided by the square of that over one, to the power 1/p.

        It is 1 if Eq. 9 holds only in distribution. Of p = 1 and 2, it is the one that is further from 1.
        """
        at = self.central.start

        def quotient(moments: Array, order: int) -> Array:
            steps = _level_ratios(moments)
            return (steps[:, at] / steps[:, at + 1]) ** (1 / order)

        by_order = [
            self.merged.estimate(partial(quotient, order=p), name, at_once=True) for p, name in _MOMENTS.items()
        ]
        return max(by_order, key=lambda estimate: abs(estimate.value - 1))

    def kurtosis(self) -> Estimate:
        """Of α within an image, as a geometric mean over images and central levels; 3 for a Gaussian."""
        return self.merged.estimate(lambda logs: np.exp(logs[self.central].mean()), "log_kurtosis")

    def eta_correlation(self) -> Estimate:
        """Of log|η| between blocks four apart, at the finest central level."""
        at = (self.central.start, ratios.DISTANCES.index(SHORT_DISTANCE))
        return self.merged.estimate(lambda correlations: correlations[at], "eta_correlation")


_MOMENTS = {1: "mean_size", 2: "mean_square"}


def _level_ratios(moments: Array) -> Array:
    by_level = moments.mean(axis=2)
    return by_level[:, :-1] / by_level[:, 1:]


def _product(shares: Array, row: int) -> Array:
    return np.mean([ratios.product_shares(*pair) for pair in zip(shares[row], shares[row + 1], strict=True)], axis=0)


def cascade(study: Study) -> Cascade:
    batch, family, seed = study.windowed, block_family(study), study.settings.seed
    result = Cascade(ensemble(batch, seed, "Ratios", ratios.ratio_statistics, family), octave_of(batch.size))
    sizes = result.merged.mean("mean_size")[: result.central.stop + 1].mean(axis=1)
    if not (sizes > 1e-6).all():
        raise ScaleinvError(NO_RATIOS)
    return result
