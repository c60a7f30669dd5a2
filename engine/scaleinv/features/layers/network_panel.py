"""Fig. 3: the three layers of the network, and the receptive field of one unit."""

from typing import Any

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.learning import block_label
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.layers.diagram import LOG_REACH
from scaleinv.features.layers.unit import Pick, Unit, picked
from scaleinv.features.shared.looks import image_picture
from scaleinv.figures.description import Figure, Outline, Picture, tick_text
from scaleinv.figures.parts import signed_picture
from scaleinv.maths.arrays import Array
from scaleinv.maths.coding.by_parent import responses


def draw(study: Study, shown: Unit) -> Figure:
    pick = picked(study, shown)
    side = pick.side
    alpha = pick.alphas[side]
    logs = responses(alpha, pick.alphas[2 * side], "log")
    outlines = [pick.outline(2 * side, 4), pick.outline(side, 2)]
    top, left = (pick.y // side % 2) * side, (pick.x // side % 2) * side
    receptive = np.zeros((2 * side, 2 * side))
    receptive[top : top + side, left : left + side] = pick.patterns[side]
    parent = pick.patterns[2 * side]
    reach = float(max(np.abs(parent).max(), np.abs(receptive).max())) or 1.0
    panes = [
        *layer_pictures(study, pick, logs, outlines=outlines, on_click=pick.on_click),
        signed_picture("Unit", receptive, "weight", reach, outlines=[Outline.square(left, top, side, 2)]),
        signed_picture("Parent", parent, "weight", reach, outlines=[Outline.square(0, 0, 2 * side, 4)]),
    ]
    answer = f"The chosen cell sees {side}×{side} pixels, and its parent inhibits it ({block_label(study)})."
    note = (
        f"The unit sees {side}×{side} pixels and responds with α = {tick_text(pick.alpha(side))}. Its parent's "
        f"{tick_text(pick.alpha(2 * side))} inhibits it, leaving {tick_text(logs[pick.y // side, pick.x // side])}."
    )
    return Figure(panes, note, ["aabbccd", "aabbcce"], {"alpha": alpha, "log_transfer": logs}, answer)


def layer_pictures(study: Study, pick: Pick, logs: Array, **marks: Any) -> list[Picture]:
    cells: dict[str, Any] = {"pixel": pick.side, "link": "image", **marks}
    return [
        image_picture(study, pick.sample, pick.field, "Photoreceptors", **marks),
        signed_picture(f"α layer, j = {pick.level}", pick.alphas[pick.side], "α", **cells),
        signed_picture("Log layer", logs, "ln|η|", LOG_REACH, **cells),
    ]


PANEL = Panel(
    "network",
    "Network",
    "Light feeds linear cells, and each one's logarithm is inhibited by its parent's. Click to pick a unit.",
    draw,
    ("Code", 1, 0),
    Unit,
    selects=True,
    in_report=InReport(4, "Fig. 3"),
)
