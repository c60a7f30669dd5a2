"""The current image encoded and decoded again."""

from dataclasses import replace

import numpy as np

from scaleinv.analyses.reconstruction import round_trip
from scaleinv.figure import Figure, tick_text
from scaleinv.maths.codes import CODES, divisors
from scaleinv.study import Study
from scaleinv.views.parts import block_label, contrast_picture, signed_picture
from scaleinv.views.view import Focus, Show, View, current_image, level_with_parent


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    source, field = current_image(study, focus)
    coefficients, encoded, decoded = round_trip(study, field, focus.code)
    level = level_with_parent(study, focus)
    side = study.size >> level
    shown = encoded[side][0].real[: field.values.shape[0] // side, : field.values.shape[1] // side]
    zeros = sum(np.isnan(divisors(parents, focus.code)).sum() for block, parents in coefficients.items() if block > 2)
    original = contrast_picture("Original", field)
    panes = [
        original,
        signed_picture(f"Code at j = {level}", np.clip(shown, -50, 50), CODES[focus.code], 4, pixel=side, link="image"),
        replace(original, title="Decoded", values=field.with_nan(decoded)),
    ]
    error = float(f"{np.abs(decoded - field.values).max():.1g}")
    note = (
        f"The largest error is {tick_text(error)}. {zeros:,} coefficients have a zero divisor and are kept as they "
        f"are ({source.name}, {block_label(study)}, n = 2 with the corner wavelet)."
    )
    return Figure(panes, note, arrays={"decoded": decoded})


VIEW = View(
    "Encode and decode",
    "The code loses nothing: multiplying back down the tree returns the image.",
    draw,
    ("image", "level", "code"),
)
