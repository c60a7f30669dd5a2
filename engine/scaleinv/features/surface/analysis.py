"""Each scan's roughness, and that of a set, whose magnifications are merged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scaleinv.compute.passes import each, skipped
from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.units import unit_numbers
from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array
from scaleinv.maths.heights.form import levelled
from scaleinv.maths.heights.roll_off import RollOff, fit_roll_off
from scaleinv.maths.heights.roughness import BLOCKS, LAGS, parameters, squared_differences
from scaleinv.maths.heights.spectrum import HeightSpectrum, handed_over, height_spectrum, merged
from scaleinv.maths.resampling import JACKKNIFE_FOLDS, Estimate, jackknife_error, mean_over_units
from scaleinv.model.heights import NO_UNIT, HeightField, HeightPreparation, height_unit
from scaleinv.model.sample import Sample

SAME_PIXEL = 1.05  # pixels within this factor are of one magnification


@dataclass(frozen=True, eq=False)
class Scan:
    """In metres. Where the pixel size is unknown, lengths along the surface are in pixels and the slope is NaN."""

    values: Array  # Sq, Sa and the RMS slope
    errors: Array
    spectrum: HeightSpectrum
    differences: Array  # mean squares at `LAGS`, along x and along y
    sides: tuple[float, float]  # of a pixel
    sized: bool
    left_out: Mapping[str, float]


def measure_scan(field: HeightField, levelling: str) -> Scan:
    pixel, aspect = field.pixel, field.origin.aspect
    sides = (pixel.width, pixel.height) if pixel else (min(aspect, 1.0), 1 / max(aspect, 1.0))
    heights = levelled(field.with_nan(), levelling)
    values, errors = parameters(heights, *sides)
    if not pixel:
        values[2] = errors[2] = np.nan
    differences = np.array([squared_differences(heights), squared_differences(heights.T)])
    spectrum = height_spectrum(heights, *sides)
    return Scan(values, errors, spectrum, differences, sides, bool(pixel), field.origin.left_out)


@dataclass(frozen=True, eq=False)
class Scans:
    """Some scans, each with the number of its independent unit. The scans of a unit share its weight."""

    scans: Sequence[Scan]
    units: Array

    def chosen(self, kept: Array) -> "Scans":
        return Scans([self.scans[place] for place in np.flatnonzero(kept).tolist()], self.units[kept])

    @property
    def unit_count(self) -> int:
        return len(np.unique(self.units))

    @property
    def sized(self) -> bool:
        return any(one.sized for one in self.scans)

    @property
    def pixel(self) -> float:
        return float(np.mean([max(one.sides) for one in self.scans]))

    @property
    def left_out(self) -> dict[str, float]:
        causes = dict.fromkeys(cause for one in self.scans for cause in one.left_out)
        return {cause: float(np.mean([one.left_out.get(cause, 0) for one in self.scans])) for cause in causes}

    @property
    def parameters(self) -> list[Estimate]:
        """Sq, Sa and the RMS slope, each from the scans that have it."""
        found = []
        for k in range(3):
            part = self.chosen(np.isfinite([one.values[k] for one in self.scans]))
            own = [Estimate(one.values[k], one.errors[k], BLOCKS**2) for one in part.scans]
            found.append(mean_over_units(own, part.units) if own else Estimate(np.nan, np.nan, 0))
        return found

    @cached_property
    def magnifications(self) -> list["Scans"]:
        """From the finest. Scans of unknown size cannot share an axis with the others, and are then not in any."""
        sized = self.sized
        sides = np.array([one.sides if one.sized == sized else (np.nan, np.nan) for one in self.scans])
        waiting, found = np.isfinite(sides[:, 0]), []
        while waiting.any():
            finest = sides[np.argmin(np.where(waiting, sides.max(axis=1), np.inf))]
            alike = waiting & (np.abs(np.log(sides / finest)) < np.log(SAME_PIXEL)).all(axis=1)
            found.append(self.chosen(alike))
            waiting &= ~alike
        return found

    @property
    def _weights(self) -> Array:
        return 1 / np.bincount(self.units)[self.units]

    @cached_property
    def mean_spectrum(self) -> HeightSpectrum:
        """Of one magnification. The scans of a unit may show the same place, so they add no precision."""
        spectra, weights = [one.spectrum for one in self.scans], self._weights
        shared = [replace(one, modes=one.modes * weight) for one, weight in zip(spectra, weights, strict=True)]
        return merged(shared)

    @property
    def _spectra(self) -> list[HeightSpectrum]:
        return handed_over([one.mean_spectrum for one in self.magnifications])

    @property
    def spectrum(self) -> HeightSpectrum:
        return merged(self._spectra)

    def differences(self, axis: int) -> tuple[Array, Array]:
        """Of one magnification: distances along x (0) or y (1), and the RMS difference of height over each."""
        squares = np.array([one.differences[axis] for one in self.scans])
        weights = self._weights @ np.isfinite(squares)
        kept, step = weights > 0, np.mean([one.sides[axis] for one in self.scans])
        return step * LAGS[kept], np.sqrt((self._weights @ np.nan_to_num(squares))[kept] / weights[kept])

    def _fitted(self) -> RollOff | None:
        tick()
        return fit_roll_off(self._spectra)

    @cached_property
    def fit(self) -> RollOff | None:
        """Where every magnification has several units, their scatter widens its intervals."""
        found = self._fitted()
        if not found or found.refusal or min(one.unit_count for one in self.magnifications) < 2:
            return found
        folds = np.unique(self.units, return_inverse=True)[1] % JACKKNIFE_FOLDS
        others = [one for fold in np.unique(folds) if (one := self.chosen(folds != fold)._fitted())]
        if len(others) < 2:
            return found
        hurst = _widened(found.hurst, [one.hurst.value for one in others])
        log_length = _widened(found.log_length, [one.log_length.value for one in others])
        return replace(found, hurst=hurst, log_length=log_length)

    @property
    def refusal(self) -> str:
        return self.fit.refusal if self.fit else "the scans are too small"

    @property
    def model(self) -> RollOff | None:
        """The fit, only where it describes the spectrum."""
        return None if self.refusal else self.fit


def _widened(estimate: Estimate, left_out: list[float]) -> Estimate:
    between = Estimate(estimate.value, float(jackknife_error(np.array(left_out))), len(left_out))
    return max(estimate, between, key=lambda one: one.margin)


@dataclass(frozen=True, eq=False)
class Surface:
    whole: Scans
    groups: dict[str, Scans]
    left_out: dict[Sample, str]  # and why


def has_heights(study: Study) -> bool:
    return any(height_unit(sample.image, study.settings.heights) for sample in study.samples)


def _batch(study: Study) -> Batch:
    if not has_heights(study):
        raise ScaleinvError(f"no image can be used: {NO_UNIT}")
    if study.settings.whiten or study.settings.scramble:
        raise ScaleinvError("whitened or scrambled images have no heights")
    return replace(study.batch, preparation=HeightPreparation.for_heights(study.settings))


def scans(study: Study) -> tuple[dict[Sample, Scan], dict[Sample, str]]:
    """Those that can be measured, and why the others cannot."""
    batch = _batch(study)
    return dict(each(batch, "Heights", measure_scan, study.settings.levelling)), skipped(batch)


@remembered
def surface(study: Study) -> Surface:
    measured, left_out = scans(study)
    units = unit_numbers(_batch(study))
    whole = Scans([measured[sample] for sample in units], np.array(list(units.values())))
    group_of = {entry.sample: entry.labels.group for entry in reversed(study.entries)}
    names = np.array([group_of[sample] for sample in units])
    groups = {str(name): whole.chosen(names == name) for name in np.unique(names)}
    return Surface(whole, groups if len(groups) > 1 else dict.fromkeys(groups, whole), left_out)
