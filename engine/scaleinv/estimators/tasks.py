"""The default work on each image. It stands below `learning`, which has it done from the same reading."""

from scaleinv.compute.study import Study
from scaleinv.compute.worker import Task
from scaleinv.maths.exponents import curvature
from scaleinv.maths.spectra.rings import image_rings
from scaleinv.model.settings import Settings


def pyramid_task(settings: Settings) -> Task:
    return curvature.measure, not settings.as_recorded, leader_norm(settings)


def rings_task(settings: Settings) -> Task:
    return image_rings, not settings.as_recorded


def leader_norm(settings: Settings) -> float:
    return float("inf") if settings.leaders == "plain" else float(settings.leaders)


def usual_tasks(study: Study) -> list[Task]:
    """Worth doing when the images are first read."""
    return [] if study.settings.wavelet else [pyramid_task(study.settings)]
