"""The unit that the user has picked in the current image: a level, an orientation and a block."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scaleinv.compute.passes import shown_field
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Study
from scaleinv.estimators.learning import block_family
from scaleinv.features.controls import level_option, level_with_parent, orientation_option
from scaleinv.figures.description import Outline, Response
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.contrast import Field
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.transform import project_field
from scaleinv.model.document import Controls, moving
from scaleinv.model.options import option
from scaleinv.model.preparation import Preparation
from scaleinv.model.sample import Sample


@dataclass(frozen=True)
class Unit(Controls):
    name: ClassVar = "unit"
    level: int = level_option()
    orientation: int = orientation_option()
    place: tuple[float, float] = option((0.5, 0.5), limits=(0, 1))  # (x, y) as shares of the width and height


@dataclass(frozen=True, eq=False)
class Pick:
    sample: Sample
    field: Field
    level: int  # at least 1, so that there is a parent
    side: int
    orientation: int
    x: int
    y: int
    alphas: dict[int, Array]  # for that orientation, by block side
    patterns: dict[int, Array]

    def alpha(self, side: int) -> float:
        """The coefficient over the picked pixel; NaN past the last complete block."""
        part = self.alphas[side][self.y // side :, self.x // side :]
        return float(part[0, 0]) if part.size else float("nan")

    def outline(self, side: int, series: int) -> Outline:
        return Outline.square(self.x // side * side, self.y // side * side, side, series, printed=False)

    def on_click(self, x: float, y: float) -> Response:
        return moving(Unit, place=(x / self.field.values.shape[1], y / self.field.values.shape[0]))


def picked(study: Study, shown: Unit) -> Pick:
    sample, field = shown_field(study)
    family = block_family(study)
    level, orientation = level_with_parent(study, shown.level), min(shown.orientation, family.orientations - 1)
    patterns = {side: stack[orientation] for side, stack in family.patterns(np.float32).items()}
    alphas = _alphas(sample, study.preparation, family, orientation)
    side = study.size >> level
    covered = (2 * side * count for count in alphas[2 * side].shape)
    y, x = (
        min(int(part * length), end - 1)
        for part, length, end in zip(shown.place[::-1], field.values.shape, covered, strict=True)
    )
    clear = ~np.isnan(alphas[2 * side])
    if clear.any() and not clear[y // side // 2, x // side // 2]:
        centres = (np.argwhere(clear) * 2 + 1) * side
        y, x = map(int, centres[np.hypot(*(centres - (y, x)).T).argmin()])
    return Pick(sample, field, level, side, orientation, x, y, alphas, patterns)


@remembered
def _alphas(sample: Sample, preparation: Preparation, family: Family, orientation: int) -> dict[int, Array]:
    field, patterns = preparation.field(sample), family.patterns(np.float32)
    return {side: project_field(field, stack[orientation, None])[0] for side, stack in patterns.items()}
