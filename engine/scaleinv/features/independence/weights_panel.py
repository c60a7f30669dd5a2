"""The learnt pool's weights, and the current image through that code and back."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scaleinv.compute.passes import shown_field
from scaleinv.compute.study import Study
from scaleinv.estimators.code.independence import fitted, learnt_round_trip
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.controls import level_option, level_with_parent
from scaleinv.figures.description import Figure, Outline, Picture, tick_text
from scaleinv.figures.parts import contrast_picture, signed_picture
from scaleinv.maths.arrays import Array
from scaleinv.maths.coding.pool import REACH, weight_maps
from scaleinv.maths.images.contrast import Field, take_contrast
from scaleinv.maths.images.spectra import middle_window
from scaleinv.model.document import Controls


@dataclass(frozen=True)
class PoolLevel(Controls):
    name: ClassVar = "pool"
    level: int = level_option()


def draw(study: Study, shown: PoolLevel) -> Figure:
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
    arrays, answer = {"weights": weights}, _answer(weights[1])
    sample, field = shown_field(study)
    window = middle_window(field, study.size)
    if window is None or not np.ptp(window):
        return Figure(panes, note, arrays=arrays, answer=answer)
    field = take_contrast(window, dtype=np.float64)
    encoded, decoded = learnt_round_trip(field.values, fitted(study), study.settings.seed)
    level = level_with_parent(study, shown.level)
    side = study.size >> level
    panes.append(signed_picture(f"Code at j = {level}", encoded[side][0], "code", 1, pixel=side, link="image"))
    panes.append(contrast_picture("Decoded", Field(decoded)))
    error = tick_text(float(f"{np.abs(decoded - field.values).max():.1g}"))
    note = f"{note} The middle of {sample.name} decodes to within {error}."
    return Figure(panes, note, ["aabbcccddee"], arrays, answer)


def _answer(weights: Array) -> str:
    names = ("its neighbours at the same scale", "the other orientation", "the coarser scale above it")
    totals = dict(zip(names, map(np.nansum, weight_maps(weights)), strict=True))
    best = max(totals, key=totals.__getitem__)
    share = totals[best] / (sum(totals.values()) or 1)
    return f"To guess a coefficient's size, the code gives most weight ({share:.0%}) to {best}."


PANEL = Panel(
    "weights",
    "Learnt pool",
    "Which coefficients predict a coefficient's size. Dividing by them evens out the contrast.",
    draw,
    ("Independence", 0, 0),
    PoolLevel,
    selects=True,
    in_report=InReport(13),
)
