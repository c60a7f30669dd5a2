"""Ranges of scale, in pixels, in the user's unit and as levels j."""

import numpy as np

from scaleinv.figure import tick_text
from scaleinv.maths.arrays import floor_power_of_two
from scaleinv.study import Study

Scales = tuple[float, float]  # the finest and the coarsest, in pixels


def scale_unit(study: Study) -> tuple[float, str]:
    """The side of one analysed pixel, and its unit."""
    settings = study.settings
    shrunk = {1.0}
    if settings.window == "centre":
        shrunk = {max(floor_power_of_two(min(source.shape)) / study.size, 1) for source in study.sources}
    if settings.pixel_size is None or len(shrunk) != 1:
        return 1.0, "pixels"
    return settings.pixel_size * shrunk.pop(), settings.unit


def chosen_scales(study: Study) -> Scales | None:
    levels, scales = study.settings.levels, study.settings.scales
    if scales:
        pixel, _ = scale_unit(study)
        return scales[0] / pixel, scales[1] / pixel
    return (study.size / 2.0 ** levels[1], study.size / 2.0 ** levels[0]) if levels else None


def levels_of(study: Study, scales: Scales) -> tuple[int, int]:
    """The three or more levels that are nearest to these scales."""
    fine, coarse = np.log2(study.size / np.array(scales))
    return min(int(np.ceil(coarse - 0.2)), round(fine) - 2), round(fine)


def scales_text(study: Study, *scales: float) -> str:
    pixel, unit = scale_unit(study)
    rounded = (float(f"{pixel * scale:.{2 + (np.log2(scale) % 1 == 0) * 2}g}") for scale in scales)
    return f"{'–'.join(map(tick_text, rounded))} {unit}"
