"""Whether whitening leaves the cascade as it was."""

import numpy as np

from scaleinv.compute.passes import field_of, shown_field
from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.exponents import scaling
from scaleinv.features.contract import Panel
from scaleinv.features.shared.looks import image_picture
from scaleinv.features.shared.wording import alterations
from scaleinv.figures.description import Axis, Figure, Pane, Plot
from scaleinv.figures.parts import banded
from scaleinv.maths.resampling import Estimate
from scaleinv.model.document import Controls


def draw(study: Study, shown: Controls) -> Figure:
    plain, white = (study.varied(whiten=whiten, average="pooled") for whiten in (False, True))
    before, after = scaling(plain, "db3"), scaling(white, "db3")
    shifted = Estimate(after.tau.value + after.orders, after.tau.error, after.tau.units)
    curves = [
        banded(before.orders, before.tau, alterations(plain.settings) or "original"),
        banded(after.orders, shifted, "whitened, plus p", 1),
    ]
    sample, field = shown_field(plain)
    panes: list[Pane] = [
        image_picture(plain, sample, field),
        image_picture(white, sample, field_of(white, sample)),
        Plot("Pooled, as recorded", Axis("order p"), Axis("τₚ of the coefficients"), curves),
    ]
    gap = np.abs((shifted.value - before.tau.value) / np.maximum(before.orders, 0.5)).max()
    answer = f"The curves coincide if whitening keeps the cascade; in τₚ/p they part by up to {gap:.2f}."
    return Figure(
        panes,
        "Whitening lowers τₚ by p. These are the pooled moments of db3 coefficients, with no allowance.",
        answer=answer,
    )


PANEL = Panel(
    "whitening",
    "Whitening",
    "Multiplying the spectrum by f removes the correlations, but leaves the edges.",
    draw,
    ("Spectrum", 1, 0),
    selects=True,
    fits=True,
    learns=False,
)
