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
    """The width and height of a stored pixel, and their unit; in pixels, unless all the images agree."""
    (side, unit), sizes = scale_unit(study), {one.image.pixel for one in study.samples if not one.image.problem}
    if unit == "pixels" or (len(sizes) > 1 and not study.settings.pixel_size):
        return 1.0, 1.0, "pixels"
    pixel = sizes.pop() if len(sizes) == 1 else None
    return (side * pixel.width / pixel.side, side * pixel.height / pixel.side, unit) if pixel else (side, side, unit)
