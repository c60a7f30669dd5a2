"""Which estimator the settings ask for, and what it makes of each image."""

from collections.abc import Iterator
from dataclasses import dataclass

from scaleinv.maths.exponents import dyadic, grid_free
from scaleinv.maths.exponents.instrument import Known
from scaleinv.maths.exponents.ladder import COEFFICIENTS, Measurement, Statistic
from scaleinv.settings import Settings
from scaleinv.sources import Source
from scaleinv.study import Study
from scaleinv.summaries import Task

GRID_FREE = "Mexican hat"
# One image is resampled as this many blocks a side.
CELLS = 3


@dataclass(frozen=True)
class Estimator:
    wavelet: str
    statistic: Statistic
    task: Task  # gives an image's Measurement; its last argument, the number of cells, is still to be added
    pooled: bool  # whether a set's moments are averaged before their logarithm is taken
    smoothest: float  # the highest exponent that it can measure

    @property
    def grid_free(self) -> bool:
        return self.wavelet == GRID_FREE

    def measurements(self, study: Study, cells: int) -> Iterator[tuple[Source, Measurement]]:
        return study.each("Exponents", *self.task, cells, bulky=cells > 1 and len(study.sources) > 1, windowed=False)


def grid_free_estimator(settings: Settings, statistic: Statistic = COEFFICIENTS) -> Estimator:
    absent = 0.0 if settings.as_recorded else None
    known = Known(*(absent if given is None else given for given in (settings.blur, settings.sensor_noise)))
    task = (grid_free.measure, known, _norm(settings))
    return Estimator(GRID_FREE, statistic, task, settings.average == "pooled", 2)


def dyadic_leaders(settings: Settings, name: str) -> Task:
    return dyadic.leaders, name, _norm(settings), settings.integration


def cells_for(study: Study) -> int:
    return CELLS if len(study.sources) == 1 else 1


def _norm(settings: Settings) -> float:
    return float("inf") if settings.leaders == "plain" else float(settings.leaders)
