"""Which estimator the settings ask for, and what it makes of each image."""

from collections.abc import Iterator
from dataclasses import dataclass

from scaleinv.compute.passes import each
from scaleinv.compute.study import Batch
from scaleinv.compute.worker import Task
from scaleinv.maths.exponents import dyadic, grid_free
from scaleinv.maths.exponents.instrument import Known
from scaleinv.maths.exponents.ladder import CELLS, COEFFICIENTS, Measurement, Statistic
from scaleinv.model.sample import Sample, Samples
from scaleinv.model.settings import Settings

MEXICAN_HAT = "Mexican hat"


@dataclass(frozen=True)
class Estimator:
    wavelet: str
    statistic: Statistic
    task: Task  # gives an image's Measurement; its last argument, the number of cells, is still to be added
    pooled: bool  # whether a set's moments are averaged before their logarithm is taken
    smoothest: float  # the highest exponent that it can measure

    @property
    def grid_free(self) -> bool:
        return self.wavelet == MEXICAN_HAT

    def measurements(self, batch: Batch, cells: int) -> Iterator[tuple[Sample, Measurement]]:
        return each(batch, "Exponents", *self.task, cells, bulky=cells > 1 and len(batch.samples) > 1)


def known_instrument(settings: Settings) -> Known:
    absent = 0.0 if settings.as_recorded else None
    blur, noise = (absent if given is None else given for given in (settings.blur, settings.sensor_noise))
    return Known(blur, noise, settings.as_recorded)


def grid_free_estimator(settings: Settings, statistic: Statistic = COEFFICIENTS) -> Estimator:
    task = (grid_free.measure, known_instrument(settings), _norm(settings))
    return Estimator(MEXICAN_HAT, statistic, task, settings.average == "pooled", 2)


def dyadic_leaders(settings: Settings, name: str) -> Task:
    return dyadic.leaders, name, _norm(settings), settings.integration


def cells_for(samples: Samples) -> int:
    return CELLS if len(samples) == 1 else 1


def _norm(settings: Settings) -> float:
    return float("inf") if settings.leaders == "plain" else float(settings.leaders)
