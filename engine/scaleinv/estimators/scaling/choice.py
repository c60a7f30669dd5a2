"""The estimators of exponents, what each declares, and which one the settings ask for."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from scaleinv.compute.study import Batch, Study
from scaleinv.compute.summaries import Summaries, summaries
from scaleinv.compute.worker import Task
from scaleinv.estimators.learning import STANDARD_FILTER, analysing_wavelet, is_filter_wavelet
from scaleinv.estimators.scaling.pools import with_pools
from scaleinv.estimators.tasks import leader_norm, pyramid_task
from scaleinv.figures.parts import wavelet_label
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents import dyadic, lines, pyramid
from scaleinv.maths.exponents.scaling_function import COEFFICIENTS, LEADERS, Measurement, Statistic
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.maths.wavelets.dwt import vanishing_moments
from scaleinv.model.sample import Sample
from scaleinv.model.settings import Settings

MEXICAN_HAT = "Mexican hat"  # the pyramid's name in results.json: its L has the power of that wavelet


@dataclass(frozen=True)
class Grid:
    """The scales at which an estimator measures, and how a line is fitted through them."""

    name: str
    scales: Array = field(compare=False)  # in pixels
    per_octave: int
    finest: float  # of the default band, in pixels
    coarsest: float
    covariance: Callable[[Array, Array], Array]  # from scales and counts; it weights the fit
    chance: Callable[[Array, Array], Array] | None  # the least covariance that an image can have, if that is known
    tolerance: float  # how far a power law's slope over one octave may be from H, beyond chance


# Under 7 pixels, lenses, sensors and compression shape an image. Past 100, its few large objects do.
# What the instrument term leaves of a blur of 1 pixel, and of noise, moves the local slope by under 0.03.
PYRAMID = Grid("pyramid", pyramid.SCALES, 2, 7, 100, lines.scene_covariance, lines.chance_covariance, 0.03)
# A named wavelet allows for no blur, and its slopes depend on where its blocks fall.
BLOCKS = Grid("blocks", dyadic.BLOCK_SIDES, 1, 4, np.inf, dyadic.even_covariance, None, 0.25)
BLOCK_LEADERS = Grid("block leaders", dyadic.BLOCK_SIDES, 1, 8, np.inf, dyadic.leader_covariance, None, 0.25)


@dataclass(frozen=True)
class Instrument:
    """What the user knows of it."""

    blur: float | None  # in pixels
    noise: float  # as a share of the image's deviation

    def blur_of(self, sample: Sample) -> float | None:
        """Our own synthetic images have none."""
        return 0.0 if self.blur is None and isinstance(sample.image.made_from, Recipe) else self.blur


@dataclass(frozen=True)
class Estimator:
    wavelet: str
    statistic: Statistic
    task: Task  # gives an image's Measurement
    grid: Grid
    pooled: bool  # whether a set's moments are averaged before their logarithm is taken
    smoothest: float  # the highest exponent that it can measure
    instrument: Instrument | None = None  # None if it allows for none
    label: str = ""  # none for the default
    method: str = ""  # for the methods paragraph

    def summaries(self, batch: Batch) -> Summaries:
        if self.grid is PYRAMID and self.statistic is COEFFICIENTS:
            return with_pools(batch, self.task)
        return summaries(batch, "Exponents", self.task)

    def measurements(self, batch: Batch) -> dict[Sample, Measurement]:
        found = self.summaries(batch)
        return dict(zip(found.samples, found.values, strict=True))


def known_instrument(settings: Settings) -> Instrument:
    blur = 0.0 if settings.as_recorded and settings.blur is None else settings.blur
    return Instrument(blur, settings.sensor_noise or 0.0)


def pyramid_estimator(settings: Settings, statistic: Statistic = COEFFICIENTS) -> Estimator:
    task, pooled = pyramid_task(settings), settings.average == "pooled"
    method = (
        "After removing tilt and bow, the norm L of the Hessian was taken in a Gaussian scale space at two scales an "
        "octave. τₚ is the slope of ln⟨Lᵖ⟩ against ln scale, by generalised least squares with weights that depend "
        "on size alone, and H = τ₂/2."
    )
    if statistic is LEADERS:
        method = "each the mean of L at the corners of a square of side 3.8σ, without those under 5% of the RMS"
    return Estimator(MEXICAN_HAT, statistic, task, PYRAMID, pooled, 2, known_instrument(settings), method=method)


def coefficient_estimator(study: Study, wavelet: str | None = None) -> Estimator:
    """With the named wavelet, or the study's. Block wavelets are the paper's way, which pools moments."""
    name, average = wavelet or study.settings.wavelet, study.settings.average
    if name is None:
        return pyramid_estimator(study.settings)
    task, filtered = (dyadic.coefficients, analysing_wavelet(study, name)), is_filter_wavelet(name)
    pooled = average == "pooled" if average else not filtered
    smoothest, label = vanishing_moments(name) if filtered else 1, f"{wavelet_label(name)} coefficients"
    method = "τₚ is the least-squares slope of ln⟨|α|ᵖ⟩ against ln scale, for the wavelet coefficients α."
    return Estimator(name, COEFFICIENTS, task, BLOCKS, pooled, smoothest, None, label, method)


def leader_estimator(study: Study) -> Estimator:
    """Leaders on a grid need an orthogonal wavelet, which a learnt one is not."""
    settings, name = study.settings, study.settings.wavelet
    if name is None:
        return pyramid_estimator(settings, LEADERS)
    name = name if name == "haar" or is_filter_wavelet(name) else STANDARD_FILTER
    task, pooled = (dyadic.leaders, name, leader_norm(settings), settings.integration), settings.average == "pooled"
    label, method = f"{wavelet_label(name)} leaders", "after fractional integration, and without flat areas"
    return Estimator(name, LEADERS, task, BLOCK_LEADERS, pooled, vanishing_moments(name), None, label, method)
