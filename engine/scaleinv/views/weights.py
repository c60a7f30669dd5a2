"""The learnt pool's weights, and the current image through that code and back."""

import numpy as np

from scaleinv.analyses.independence import fitted, learnt_round_trip
from scaleinv.figure import Figure, Outline, Picture, tick_text
from scaleinv.maths.contrast import Field, take_contrast
from scaleinv.maths.pool import REACH, weight_maps
from scaleinv.maths.spectra import middle_window
from scaleinv.study import Study
from scaleinv.views.parts import contrast_picture, signed_picture
from scaleinv.views.view import Focus, Show, View, current_image, level_with_parent


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    weights = fitted(study).model.weights
    own, first_band, parents = weight_maps(weights[1])
    limits = (0.0, float(weights[1, :-1].max()) or 1.0)
    panes = [
        Picture("Own band", own, limits, "weight", "amount", outlines=[Outline.square(REACH, REACH, 1)]),
        Picture("Other orientation", first_band, limits, "weight", "amount", outlines=[Outline.square(1, 1, 1)]),
        Picture(
            "Parents: own band, corner, other", parents, limits, "weight", "amount", outlines=[Outline.square(1, 1, 1)]
        ),
    ]
    note = "The weights for r = 1; the outline is the coefficient's own place, and pink is not yet decoded."
    arrays = {"weights": weights}
    source, field = current_image(study, focus)
    window = middle_window(field, study.size)
    if window is None or not np.ptp(window):
        return Figure(panes, note, arrays=arrays)
    field = take_contrast(window, dtype=np.float64)
    encoded, decoded = study.remember(
        (source, "learnt code", repr(fitted(study).model)), lambda: learnt_round_trip(study, field)
    )
    level = level_with_parent(study, focus)
    side = study.size >> level
    panes.append(signed_picture(f"Code at j = {level}", encoded[side][0], "code", 1, pixel=side, link="image"))
    panes.append(contrast_picture("Decoded", Field(decoded)))
    error = tick_text(float(f"{np.abs(decoded - field.values).max():.1g}"))
    return Figure(panes, f"{note} The middle of {source.name} decodes to within {error}.", ["aabbcccddee"], arrays)


VIEW = View(
    "Learnt pool",
    "Which coefficients predict a coefficient's size. What is left after dividing by them looks like plain noise.",
    draw,
    ("image", "level"),
)
