"""The lengths that a study's pixels stand for."""

from scaleinv.compute.study import Study
from scaleinv.io.lengths import LENGTHS
from scaleinv.maths.arrays import floor_power_of_two


def scale_unit(study: Study) -> tuple[float, str]:
    """The side of one analysed pixel, and its unit. Where the files' own sizes differ, it is their geometric mean."""
    settings = study.settings
    shrunk = {1.0}
    if settings.window == "centre":
        shrunk = {max(floor_power_of_two(min(sample.shape)) / study.size, 1) for sample in study.samples}
    if len(shrunk) == 1 and settings.pixel_size:
        return settings.pixel_size * shrunk.pop(), settings.unit
    if len(shrunk) == 1 and (side := study.pixel_side) and study.length_unit:
        return side / LENGTHS[study.length_unit] * shrunk.pop(), study.length_unit
    return 1.0, "pixels"


def pixel_sides(study: Study) -> tuple[float, float, str]:
    """The width and height of a stored pixel, and their unit. Unless the images agree, the longer side is 1 pixel."""
    images = [one.image for one in study.samples if not one.image.problem]
    side, unit = scale_unit(study)
    if len({image.pixel for image in images}) > 1 and not study.settings.pixel_size:
        side, unit = 1.0, "pixels"
    aspects = {image.pixel_aspect for image in images}
    aspect = aspects.pop() if len(aspects) == 1 else 1.0
    return side * min(aspect, 1), side / max(aspect, 1), unit
