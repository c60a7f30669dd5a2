"""Which estimator the settings ask for, and what it makes of each image."""

from collections.abc import Iterator
from dataclasses import dataclass

from scaleinv.compute.passes import each
from scaleinv.compute.study import Batch
from scaleinv.compute.worker import Task
from scaleinv.estimators.tasks import leader_norm, pyramid_task
from scaleinv.maths.exponents import dyadic
from scaleinv.maths.exponents.ladder import COEFFICIENTS, Measurement, Statistic
from scaleinv.model.sample import Sample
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


def pyramid_estimator(settings: Settings, statistic: Statistic = COEFFICIENTS) -> Estimator:
    return Estimator(MEXICAN_HAT, statistic, pyramid_task(settings), settings.average == "pooled", 2)


def dyadic_leaders(settings: Settings, name: str) -> Task:
    return dyadic.leaders, name, leader_norm(settings), settings.integration
