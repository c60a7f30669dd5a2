"""The current image encoded and decoded again."""

from dataclasses import replace

import numpy as np

from scaleinv.compute.passes import shown_field
from scaleinv.compute.study import Study
from scaleinv.estimators.code.information import round_trip
from scaleinv.estimators.learning import block_label
from scaleinv.features.contract import Panel
from scaleinv.features.controls import level_with_parent
from scaleinv.features.information.panel import Coding
from scaleinv.features.shared.looks import image_picture
from scaleinv.figures.description import Figure, tick_text
from scaleinv.figures.parts import signed_picture
from scaleinv.maths.coding.by_parent import CODES, divisors


def draw(study: Study, shown: Coding) -> Figure:
    sample, field = shown_field(study)
    coefficients, encoded, decoded = round_trip(study, field, shown.code)
    level = level_with_parent(study, shown.level)
    side = study.size >> level
    code = encoded[side][0].real[: field.values.shape[0] // side, : field.values.shape[1] // side]
    zeros = sum(np.isnan(divisors(parents, shown.code)).sum() for block, parents in coefficients.items() if block > 2)
    original = image_picture(study, sample, field)
    panes = [
        original,
        signed_picture(f"Code at j = {level}", np.clip(code, -50, 50), CODES[shown.code], 4, pixel=side, link="image"),
        replace(original, title="Decoded", values=field.with_nan(decoded)),
    ]
    error = float(f"{np.abs(decoded - field.values).max():.1g}")
    note = (
        f"The largest error is {tick_text(error)}. {zeros:,} coefficients have a zero divisor and are kept as they "
        f"are ({sample.name}, {block_label(study)}, n = 2 with the corner wavelet)."
    )
    outcome = "exactly, so the code loses nothing" if error < 1e-5 else f"with errors of up to {tick_text(error)}"
    return Figure(panes, note, arrays={"decoded": decoded}, answer=f"Decoding gives the image back {outcome}.")


PANEL = Panel(
    "codec",
    "Encode and decode",
    "The code loses nothing: multiplying back down the tree returns the image.",
    draw,
    ("Cascade", 1, 0),
    Coding,
    selects=True,
)
