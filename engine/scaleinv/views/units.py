"""The unit that the user has picked in the current image: a level, an orientation and a block."""

from dataclasses import dataclass

import numpy as np

from scaleinv.analyses.wavelet import block_family
from scaleinv.figure import Changes, Outline
from scaleinv.maths.arrays import Array
from scaleinv.maths.contrast import Field
from scaleinv.maths.transform import project_field
from scaleinv.sources import Source
from scaleinv.study import Study
from scaleinv.views.view import Focus, current_image, level_with_parent


@dataclass(frozen=True, eq=False)
class Pick:
    source: Source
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
        return Outline.square(self.x // side * side, self.y // side * side, side, series)

    def on_click(self, x: float, y: float) -> Changes:
        return {"place": (x / self.field.values.shape[1], y / self.field.values.shape[0])}


def picked(study: Study, focus: Focus) -> Pick:
    source, field = current_image(study, focus)
    family = block_family(study)
    level, orientation = level_with_parent(study, focus), min(focus.orientation, family.orientations - 1)
    patterns = {side: stack[orientation] for side, stack in family.patterns(np.float32).items()}
    alphas = study.remember_for(
        source,
        ("alphas", family, orientation),
        lambda: {side: project_field(field, pattern[None])[0] for side, pattern in patterns.items()},
    )
    side = study.size >> level
    covered = (2 * side * count for count in alphas[2 * side].shape)
    y, x = (
        min(int(part * length), end - 1)
        for part, length, end in zip(focus.place[::-1], field.values.shape, covered, strict=True)
    )
    clear = ~np.isnan(alphas[2 * side])
    if clear.any() and not clear[y // side // 2, x // side // 2]:
        centres = (np.argwhere(clear) * 2 + 1) * side
        y, x = map(int, centres[np.hypot(*(centres - (y, x)).T).argmin()])
    return Pick(source, field, level, side, orientation, x, y, alphas, patterns)
