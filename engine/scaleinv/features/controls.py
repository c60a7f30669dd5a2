"""Controls that several panels have."""

from math import inf

from scaleinv.compute.study import Study
from scaleinv.model.options import option


def level_option() -> int:
    help = "Level j has 2^j blocks along a window's side: higher is finer."
    return option(6, "Level j", help, limits=(0, inf), steps=lambda study: range(study.finest_level + 1))


def orientation_option() -> int:
    help = "Which of the n rotated copies of the wavelet to look at."
    return option(0, "Orientation r", help, limits=(0, inf), steps=lambda study: range(study.settings.orientations))


def level_with_parent(study: Study, level: int) -> int:
    """That level, or the nearest one that has a parent."""
    return min(max(level, 1), study.finest_level)
