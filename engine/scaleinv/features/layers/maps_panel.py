"""Maps of α and η, and one place's chain of parents and children."""

from typing import Any

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.learning import block_label
from scaleinv.features.contract import Panel
from scaleinv.features.layers.unit import Unit, picked
from scaleinv.features.shared.looks import image_picture
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Plot, Span, tick_text
from scaleinv.figures.parts import level_axis, signed_picture
from scaleinv.maths.coding.by_parent import responses, without_zeros
from scaleinv.model.document import moving


def draw(study: Study, shown: Unit) -> Figure:
    pick = picked(study, shown)
    side, sides = pick.side, sorted(pick.alphas, reverse=True)
    alpha = pick.alphas[side]
    eta = responses(alpha, pick.alphas[2 * side], "ratio")
    outlines = [pick.outline(other, 4) for other in sides if other != side] + [pick.outline(side, 2)]
    shared: dict[str, Any] = {"pixel": side, "link": "image", "outlines": outlines[-1:], "on_click": pick.on_click}
    levels, chain = np.arange(len(sides)), np.array([pick.alpha(other) for other in sides])
    ratios = np.r_[np.nan, chain[1:] / without_zeros(chain[:-1])]
    curves = [
        Curve(levels, np.abs(without_zeros(chain)), "|α|", 0, "joined"),
        Curve(levels, np.abs(ratios), "|η|", 1, "joined"),
    ]
    panes: list[Pane] = [
        image_picture(study, pick.sample, pick.field, "Image", outlines=outlines, on_click=pick.on_click),
        signed_picture(f"α at j = {pick.level}", alpha, "α", **shared),
        signed_picture(f"η at j = {pick.level}", eta, "η", 4, **shared),
        Plot(
            "Chain",
            level_axis(levels),
            Axis("magnitude", log=True),
            curves,
            [Span(pick.level - 0.5, pick.level + 0.5, printed=False)],
            lambda curve, point: moving(Unit, level=point),
        ),
    ]
    note = (
        f"At x = {pick.x}, y = {pick.y}: α = {tick_text(chain[pick.level])}, its parent "
        f"{tick_text(chain[pick.level - 1])}, η = {tick_text(ratios[pick.level])} "
        f"({pick.sample.name}, {block_label(study)}, r = {pick.orientation})."
    )
    answer = f"The marked coefficient is {tick_text(ratios[pick.level])} times its parent ({block_label(study)})."
    arrays = {f"alpha_{level}": pick.alphas[other] for level, other in enumerate(sides)}
    for level, other in enumerate(sides[1:], 1):
        arrays[f"eta_{level}"] = responses(pick.alphas[other], pick.alphas[2 * other], "ratio")
    return Figure(panes, note, arrays=arrays, answer=answer)


PANEL = Panel(
    "coefficients",
    "Coefficients",
    "Each coefficient α, and its ratio η to its parent. Click a place to follow it across scales.",
    draw,
    ("Code", 0, 0),
    Unit,
    selects=True,
)
