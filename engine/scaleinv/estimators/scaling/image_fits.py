"""Each image's scaling function over the shared band, with the instrument allowed for, and its slopes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Batch
from scaleinv.compute.summaries import Summaries, summaries
from scaleinv.compute.units import recording_of
from scaleinv.compute.worker import Task
from scaleinv.estimators.scaling.choice import Estimator, Grid
from scaleinv.estimators.scaling.shared_band import FEWEST_SCALES, LEEWAY, Band
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.lines import behind_blur, blur_term, instrument_term, least_squares
from scaleinv.maths.exponents.pyramid import WHITE_GAINS
from scaleinv.maths.exponents.scaling_function import Measurement, ScalingFunction
from scaleinv.model.sample import Sample

# What is left of a scale once more than this share of its power is taken off is too unsure to fit.
MOST_NOISE = 0.98
IMAGES_AT_A_TIME = 32


@dataclass(frozen=True, eq=False)
class ImageFits:
    """Arrays run over the images first, and the band's own grid of scales last."""

    estimator: Estimator
    band: Band
    samples: list[Sample]
    measured: Summaries
    rows: Array  # of its images among those
    counts: Array
    recorded: Array  # ½ ln⟨L²⟩
    curves: Array  # corrected
    lines: Array  # what each scale adds to a slope; 0 outside the band
    noise_shares: Array  # of the recorded power, that were taken off
    blur_terms: Array  # of a known blur
    terms: Array  # the instrument's; 0 where it is known
    term_weights: Array  # what each scale of the image adds to the size of its term
    term_errors: Array  # of that size, from the other regions that share it
    term_sizes: Array

    @cached_property
    def measurements(self) -> list[Measurement]:
        everyone = self.measured.values
        return [everyone[row] for row in self.rows.tolist()]

    @cached_property
    def slopes(self) -> Array:
        slopes = np.empty(self.curves.shape[:2])
        for images in _few_at_a_time(self.curves):
            curves = self.curves[images]
            slopes[images] = np.vecdot(np.where(np.isfinite(curves), curves, 0), self.lines[images, None])
        return slopes

    @cached_property
    def misfits(self) -> Array:
        """The deviation of each corrected ½ ln⟨L²⟩ from its line."""
        statistic, places = self.estimator.statistic, self.band.places
        lines = np.outer(self.slopes[:, statistic.row(2)] / 2, np.log(self.estimator.grid.scales[places]))
        return np.std(statistic.amplitude(self.curves)[:, places] - lines, axis=1)

    def function(self, image: int) -> ScalingFunction:
        return self.measurements[image].functions[self.estimator.statistic.name]

    def onto_band(self, image: int, values: Array) -> Array:
        """From the image's own scales, along the last axis."""
        return _regridded(values, self.estimator.grid, self.band.factor(self.samples[image]))

    def over_band(self, images: Array, own: Callable[[ScalingFunction], Array]) -> Array:
        """One array of each of these images' functions, as [image, ..., scale of the band]."""
        name, measurements = self.estimator.statistic.name, self.measurements
        values = np.array([own(measurements[image].functions[name]) for image in images.tolist()])
        factors = np.array([self.band.factor(self.samples[image]) for image in images.tolist()])
        if (factors != 1).any():
            values = _each_regridded(values.astype(float), self.estimator.grid, factors)
        return values[..., self.band.places]

    def units(self, image: int) -> float:
        """How many independent parts its errors rest on."""
        return float(np.nan_to_num(self.onto_band(image, self.function(image).blocks)[self.band.last], nan=1))

    def fitted_errors(self, image: int) -> tuple[Array, Array]:
        """Of its slopes, as [part, curve], and of its corrected ½ ln⟨L²⟩ over the band, as [part, scale].

        The members of a pool have the same, and several columns of the table ask for them.
        """
        key = id(self.function(image))
        if key not in self._fitted_errors:
            errors = self.errors(image)[0]
            in_band = self.estimator.statistic.amplitude(errors[..., self.band.places])
            self._fitted_errors[key] = errors @ self.lines[image], in_band
        return self._fitted_errors[key]

    @cached_property
    def _fitted_errors(self) -> dict[int, tuple[Array, Array]]:
        return {}

    def errors(self, image: int) -> tuple[Array, Array]:
        """Of its corrected curves, as [part, curve, scale], and of its recorded one. Their squares add up.

        They are the jackknife's, topped up to those of a Brownian surface: blocks miss what they have in common.
        """
        statistic, line = self.estimator.statistic, self.lines[image]
        own = np.nan_to_num(self.onto_band(image, self.function(image).errors.astype(float)))
        if not (chance := self.estimator.grid.chance):
            return own, statistic.amplitude(own)
        places, degrees = self.band.places, statistic.degrees[:, None]
        least = np.zeros((places.stop - places.start, len(line)))
        least[:, places] = np.linalg.cholesky(chance(self.estimator.grid.scales[places], self.counts[image, places])).T
        recorded = _topped_up(statistic.amplitude(own), least, statistic.amplitude(own) @ line, least @ line)
        own, least = self._corrected(image, own), self._corrected(image, degrees * least[:, None])
        corrected = _topped_up(own, least, statistic.amplitude(own) @ line, statistic.amplitude(least) @ line)
        shared = degrees * self.terms[image] * self.term_errors[image]
        return np.concatenate([corrected, shared[None]]), recorded

    def _corrected(self, image: int, errors: Array) -> Array:
        """The steps of `image_fits`, for small changes of the curves."""
        statistic, noise = self.estimator.statistic, self.noise_shares[image]
        degrees = statistic.degrees[:, None]
        errors = errors + degrees * statistic.amplitude(errors)[:, None] * noise / (1 - noise)
        sizes = statistic.amplitude(errors) @ self.term_weights[image]
        errors = errors - degrees * self.terms[image] * sizes[:, None, None]
        if not self.blur_terms[image].any():
            return errors
        return behind_blur(errors, statistic.degrees, self.lines[image], self.blur_terms[image], shift=0)


def _topped_up(own: Array, least: Array, own_slopes: Array, least_slopes: Array) -> Array:
    """The errors `own`, with as much of `least` as makes the slope's variance the greater of the two."""
    lacking = max(1 - np.sum(own_slopes**2) / np.sum(least_slopes**2), 0)
    return np.concatenate([own, np.sqrt(lacking) * least])


@remembered
def image_fits(batch: Batch, estimator: Estimator, band: Band) -> ImageFits | None:
    """Of the images that have the whole band, if any do. Noise, a known blur and β·t come off in turn."""
    statistic, grid, places = estimator.statistic, estimator.grid, band.places
    source = estimator.summaries(batch)
    everyone = list(zip(source.samples, source.values, strict=True))
    rows = [
        row for row, (sample, one) in enumerate(everyone) if statistic.name in one.functions and band.admits(sample)
    ]
    if not rows or band.last - band.first < FEWEST_SCALES - 1:
        return None

    # Every curve is moved onto the band's own scales.
    measured = [everyone[row] for row in rows]
    factors = np.array([band.factor(sample) for sample, _ in measured])
    functions = [one.functions[statistic.name] for _, one in measured]
    curves = _each_regridded(np.array([one.curves for one in functions], float), grid, factors)
    log_counts = np.log(np.maximum([one.counts for one in functions], 1))
    counts = np.exp(_each_regridded(log_counts, grid, factors))
    recorded = statistic.amplitude(curves)

    # Noise that is a share ν of ⟨L²⟩ has raised the curve of order p by −(p/2) ln(1 − ν).
    given, rounding = (_each_regridded(one, grid, factors) for one in _noise_energies(estimator, measured))
    powers = np.exp(2 * recorded)
    kept = np.flatnonzero((given[:, places] <= MOST_NOISE * powers[:, places]).all(axis=1))
    if not len(kept):
        return None
    samples = [measured[image][0] for image in kept.tolist()]
    counts, recorded = counts[kept], recorded[kept]
    curves = curves if len(kept) == len(curves) else curves[kept]
    noise_shares = np.nan_to_num(np.minimum((given + rounding) / powers, MOST_NOISE)[kept])
    if noise_shares.any():
        _add_by_degree(curves, statistic.degrees, np.log1p(-noise_shares) / 2)

    # Where there is no power law the slope depends on the weights, so all take those of the median image.
    usual = grid.covariance(grid.scales[places], np.median(counts[:, places], axis=0))
    lines = np.zeros(recorded.shape)
    lines[:, places] = least_squares(usual, np.log(grid.scales[places]))[0]

    blurs = np.array([estimator.instrument.blur_of(one) if estimator.instrument else 0 for one in samples], float)
    unknown = np.isnan(blurs)
    own_scales = grid.scales / factors[kept, None]
    blur_terms = blur_term(own_scales, np.nan_to_num(blurs)[:, None])
    if blur_terms.any():
        curves = behind_blur(curves, statistic.degrees, lines, blur_terms)

    fits = ImageFits(
        estimator=estimator,
        band=band,
        samples=samples,
        measured=source,
        rows=np.array(rows)[kept],
        counts=counts,
        recorded=recorded,
        curves=curves,
        lines=lines,
        noise_shares=noise_shares,
        blur_terms=blur_terms,
        terms=np.zeros(lines.shape),
        term_weights=np.zeros(lines.shape),
        term_errors=np.zeros(len(kept)),
        term_sizes=np.zeros(len(kept)),
    )
    return _behind_instrument(batch, fits, own_scales, unknown, usual) if unknown.any() else fits


def _behind_instrument(batch: Batch, fits: ImageFits, own_scales: Array, unknown: Array, usual: Array) -> ImageFits:
    """½ ln⟨L²⟩ = a + H ln s + β/σ². Each image has its own a and H, and those of one recording share β.

    That β is the mean of their own, weighted by their precision. Every curve then loses its degree times β/σ²,
    in place.
    """
    statistic, grid, places = fits.estimator.statistic, fits.estimator.grid, fits.band.places
    span = grid.scales[fits.band.last] / grid.scales[fits.band.first]
    terms = instrument_term(own_scales, span)
    weights = np.zeros(fits.lines.shape)  # each image's own β is w·y
    weights[:, places] = least_squares(usual, np.log(grid.scales[places]), terms[:, places])[:, 1]
    sizes = np.vecdot(weights, np.nan_to_num(statistic.amplitude(fits.curves)))

    def variances(covariances: Array) -> Array:
        """Of each image's own β: wᵀCw."""
        return np.einsum("ij,ijk,ik->i", weights[:, places], covariances, weights[:, places])

    recordings, pages = (
        _from_zero(numbers[fits.rows]) for numbers in _recordings_and_pages(batch, fits.estimator.task)
    )
    # The members of a pool all have the same curve, which counts once.
    members = np.array([one.pooled_with for one in fits.measurements])
    precisions = 1 / variances(grid.covariance(grid.scales[places], fits.counts[:, places])) / members
    means = np.bincount(recordings, precisions * sizes) / np.bincount(recordings, precisions)
    shared = means[recordings] * unknown
    # The frames of a film may be nearly the same, so only a frame's other regions count towards the precision.
    parts = members * precisions / np.bincount(pages, precisions)[pages]
    assert grid.chance
    chances = parts**2 * variances(grid.chance(grid.scales[places], fits.counts[:, places]))
    of_pages = np.bincount(pages, chances / members)
    others = np.sqrt(np.maximum(of_pages[pages] - chances, 0))

    terms = terms * unknown[:, None]
    _add_by_degree(fits.curves, statistic.degrees, -shared[:, None] * terms)
    own_weights = parts[:, None] * weights
    return replace(fits, terms=terms, term_weights=own_weights, term_errors=others, term_sizes=shared)


def _few_at_a_time(curves: Array) -> list[slice]:
    """Temporary arrays for all the images at once would take longer to allocate than to fill."""
    return [slice(first, first + IMAGES_AT_A_TIME) for first in range(0, len(curves), IMAGES_AT_A_TIME)]


def _add_by_degree(curves: Array, degrees: Array, gains: Array) -> None:
    """To curves as [image, curve, scale], gains as [image, scale]."""
    for images in _few_at_a_time(curves):
        curves[images] += degrees[:, None] * gains[images, None]


def _noise_energies(estimator: Estimator, measured: list[tuple[Sample, Measurement]]) -> tuple[Array, Array]:
    """What the user's noise, and rounding, add to ⟨L²⟩. With a blur of 0 the slope is plain, rounding and all."""
    given, rounding = np.zeros((2, len(measured), len(estimator.grid.scales)))
    if instrument := estimator.instrument:
        if instrument.noise:
            given += np.outer([(instrument.noise * one.deviation) ** 2 for _, one in measured], WHITE_GAINS)
        for place, (sample, one) in enumerate(measured):
            if one.rounding is not None and instrument.blur_of(sample) != 0:
                rounding[place] = one.rounding
    return given, rounding


@remembered
def _recordings_and_pages(batch: Batch, task: Task) -> tuple[Array, Array]:
    """The numbers of each usable sample's."""
    samples = summaries(batch, "Exponents", task).samples
    recordings = _numbered([(recording_of(batch, one), one.image.pixel) for one in samples])
    return recordings, _numbered([(one.image.path, one.image.page) for one in samples])


def _from_zero(numbers: Array) -> Array:
    """Without the gaps that images which are left out have made."""
    return np.unique(numbers, return_inverse=True)[1]


def _numbered(keys: list[tuple[object, ...]]) -> Array:
    numbers: dict[tuple[object, ...], int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _each_regridded(values: Array, grid: Grid, factors: Array) -> Array:
    for factor in np.unique(factors[factors != 1]):
        values[factors == factor] = _regridded(values[factors == factor], grid, factor)
    return values


def _regridded(values: Array, grid: Grid, factor: float) -> Array:
    """Interpolated in ln s, from an image whose pixels are `factor` times the band's; NaN where it lacks one."""
    if factor == 1:
        return values
    below, above, shares = _neighbours(grid, factor)
    return values[..., below] * (1 - shares) + values[..., above] * shares


@lru_cache(maxsize=64)
def _neighbours(grid: Grid, factor: float) -> tuple[Array, Array, Array]:
    """The image's two scales around each of the band's, and the share of the coarser."""
    logs, wanted = np.log(grid.scales), np.log(grid.scales / factor)
    # One that it just misses is reached from the two below, so that the last scale of an image can be used.
    below = np.clip(np.searchsorted(logs, wanted - np.log(LEEWAY)) - 1, 0, len(logs) - 2)
    shares = (wanted - logs[below]) / (logs[below + 1] - logs[below])
    outside = (wanted < logs[0] - np.log(LEEWAY)) | (wanted > logs[-1] + np.log(LEEWAY))
    return below, below + 1, np.where(outside, np.nan, shares)
