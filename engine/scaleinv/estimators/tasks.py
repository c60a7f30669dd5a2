"""The default work on each image. It stands below `learning`, which has it done from the same reading."""

from scaleinv.compute.study import Study
from scaleinv.compute.worker import Task
from scaleinv.maths.exponents import grid_free
from scaleinv.maths.exponents.instrument import Known
from scaleinv.maths.exponents.ladder import CELLS
from scaleinv.model.sample import Samples
from scaleinv.model.settings import Settings


def known_instrument(settings: Settings) -> Known:
    absent = 0.0 if settings.as_recorded else None
    blur, noise = (absent if given is None else given for given in (settings.blur, settings.sensor_noise))
    return Known(blur, noise, settings.as_recorded)


def pyramid_task(settings: Settings) -> Task:
    return grid_free.measure, known_instrument(settings), leader_norm(settings)


def cells_for(samples: Samples) -> int:
    return CELLS if len(samples) == 1 else 1


def leader_norm(settings: Settings) -> float:
    return float("inf") if settings.leaders == "plain" else float(settings.leaders)


def usual_tasks(study: Study) -> list[Task]:
    """Worth doing when the images are first read."""
    return [] if study.settings.wavelet else [(*pyramid_task(study.settings), cells_for(study.samples))]
