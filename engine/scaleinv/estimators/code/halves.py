"""A set split in two, so that what is fitted on one half is judged on the other."""

from dataclasses import replace

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.compute.units import unit_numbers
from scaleinv.errors import ScaleinvError

MOST_IMAGES = 64


def usable(study: Study) -> Study:
    """The images that hold a window and are not copies, thinned if they are many."""
    numbers = unit_numbers(study.windowed)
    return study.of([one for one in study.entries if one.sample in numbers]).subset(MOST_IMAGES)


def halves(study: Study) -> tuple[Study, Study]:
    """Every other unit for fitting, and the rest for measuring. A lone unit is split by its images."""
    numbers, chosen = unit_numbers(study.windowed), usable(study).entries
    if len(chosen) < 2:
        raise ScaleinvError("this needs at least two images that differ: half are fitted, and the other half measured")
    places = np.unique([numbers[one.sample] for one in chosen], return_inverse=True)[1]
    places = places if places.any() else np.arange(len(chosen))
    first, second = ([one for one, at in zip(chosen, places, strict=True) if at % 2 == half] for half in (0, 1))
    return replace(study.of(first), held=None), study.of(second)
