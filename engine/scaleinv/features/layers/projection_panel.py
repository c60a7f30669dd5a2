"""Eq. 2: the wavelet projection at any scale and every position."""

from dataclasses import dataclass
from math import inf
from typing import ClassVar

from scaleinv.compute.passes import shown_field
from scaleinv.compute.study import Study
from scaleinv.estimators.learning import block_family, block_label
from scaleinv.features.contract import Panel
from scaleinv.features.controls import orientation_option
from scaleinv.features.shared.looks import image_picture
from scaleinv.figures.description import Figure, Outline
from scaleinv.figures.parts import signed_picture
from scaleinv.maths.wavelets.transform import project_everywhere
from scaleinv.model.document import Controls
from scaleinv.model.options import option


def _scales(study: Study) -> list[int]:
    return sorted({round(2 ** (step / 6)) for step in range(6, 6 * study.finest_level + 7)})


@dataclass(frozen=True)
class Sliding(Controls):
    name: ClassVar = "projection"
    scale: int = option(12, "Scale", "The side of the wavelet.", limits=(2, inf), steps=_scales, text="{:g} px")
    orientation: int = orientation_option()


def draw(study: Study, shown: Sliding) -> Figure:
    sample, field = shown_field(study)
    family = block_family(study)
    side, orientation = min(shown.scale, study.size), min(shown.orientation, family.orientations - 1)
    projection = project_everywhere(field, family.patterns()[study.size][orientation], side)
    panes = [
        image_picture(study, sample, field, "Image", outlines=[Outline.square(0, 0, side, printed=False)]),
        signed_picture(f"Projection at {side} pixels", projection, "T", link="image"),
    ]
    answer = f"A detector of {side} pixels answers mostly on edges ({block_label(study)})."
    note = f"{sample.name}, {block_label(study)}, r = {orientation}. The square shows the wavelet's size."
    return Figure(panes, note, arrays={"projection": projection}, answer=answer)


PANEL = Panel(
    "projection",
    "Continuous projection",
    "The wavelet slid over every position. As the scale shrinks, the response gathers on the edges.",
    draw,
    ("Code", 0, 0),
    Sliding,
    selects=True,
)
