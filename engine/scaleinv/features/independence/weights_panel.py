"""The predictive code's weights, and the current image through that code and back."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.code.independence import shown_round_trip
from scaleinv.estimators.code.predictive import fitted
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.controls import level_option, level_with_parent
from scaleinv.features.shared.code_wording import MORE_ON_INDEPENDENCE
from scaleinv.figures.description import Figure, Outline, Picture, display_limits
from scaleinv.figures.parts import signed_picture
from scaleinv.maths.arrays import Array
from scaleinv.maths.coding.context import BANDS, ERRORS, NEIGHBOURS, OWN, OWN_ERRORS, REACH
from scaleinv.maths.coding.predictive import FITTED_BLOCKS, predictor_from
from scaleinv.model.document import Controls

SPAN = 2 * REACH + 1


@dataclass(frozen=True)
class PoolLevel(Controls):
    name: ClassVar = "pool"
    level: int = level_option()


def draw(study: Study, shown: PoolLevel) -> Figure:
    model, here = fitted(study), [Outline.square(REACH, REACH, 1)]
    predictor = predictor_from(FITTED_BLOCKS * model.products[0])[0]
    pool, own = _earlier(model.pool[0, 0, ERRORS:OWN_ERRORS:BANDS]), _earlier(predictor[:NEIGHBOURS:BANDS])
    coarse = predictor[NEIGHBOURS:OWN]
    coarse = np.insert(coarse, len(coarse) // 2, -coarse.sum()).reshape(SPAN, SPAN)
    panes = [
        Picture("Pool of errors", pool / np.nanmax(pool), (0, 1), "relative weight", "amount", outlines=here),
        signed_picture("Earlier details", own, "weight", outlines=here),
        signed_picture("Coarser image", coarse, "weight", outlines=here),
    ]
    note = "Weights for r = 0 at the finest level. The outline is its own place, and pink is not yet decoded."
    sample, trip = shown_round_trip(study)
    if trip:
        height = min(study.finest_level - level_with_parent(study, shown.level), len(trip.code) - 1)
        title, code = f"Code at j = {study.finest_level - height}", 2 * trip.code[height][..., 0] - 1
        panes.append(signed_picture(title, code, "code", 1, pixel=2 << height, link="coded"))
        panes.append(Picture("Decoded", trip.decoded, display_limits(trip.decoded), "grey level", link="coded"))
        error = np.abs(trip.decoded.astype(int) - trip.pixels).max()
        note += f" The middle of {sample.name} decodes to within {error} grey levels."
    answer = "The code predicts each detail from its neighbours and the coarser image, and its error from theirs."
    return Figure(panes, note, arrays={"weights": model.pool[0]}, answer=answer)


def _earlier(weights: Array) -> Array:
    """The weights of the earlier blocks, in their places."""
    return np.r_[weights, np.full(SPAN**2 - len(weights), np.nan)].reshape(SPAN, SPAN)


PANEL = Panel(
    "weights",
    "Learnt weights",
    "Which coefficients predict a coefficient, and which the size of its error.",
    draw,
    MORE_ON_INDEPENDENCE,
    PoolLevel,
    selects=True,
    learns=False,
    in_report=InReport(13),
)
