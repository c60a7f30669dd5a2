"""Eq. 2: the wavelet projection at any scale and every position."""

from scaleinv.analyses.wavelet import block_family
from scaleinv.figure import Figure, Outline
from scaleinv.maths.transform import project_everywhere
from scaleinv.study import Study
from scaleinv.views.parts import block_label, contrast_picture, signed_picture
from scaleinv.views.view import Focus, Show, View, current_image


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    source, field = current_image(study, focus)
    family = block_family(study)
    side, orientation = min(focus.scale, study.size), min(focus.orientation, family.orientations - 1)
    projection = project_everywhere(field, family.patterns()[study.size][orientation], side)
    panes = [
        contrast_picture("Image", field, outlines=[Outline.square(0, 0, side)]),
        signed_picture(f"Projection at {side} pixels", projection, "T", link="image"),
    ]
    note = f"{source.name}, {block_label(study)}, r = {orientation}. The square shows the wavelet's size."
    return Figure(panes, note, arrays={"projection": projection})


VIEW = View(
    "Continuous projection",
    "The wavelet slid over every position. As the scale shrinks, the response gathers on the edges.",
    draw,
    ("image", "scale", "orientation"),
)
