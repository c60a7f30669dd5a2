"""Whether whitening leaves the cascade as it was."""

from scaleinv.analyses.scaling import scaling
from scaleinv.figure import Axis, Figure, Pane, Plot
from scaleinv.maths.resampling import Estimate
from scaleinv.study import Study
from scaleinv.views.parts import banded, contrast_picture
from scaleinv.views.view import Focus, Show, View, current_image


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    plain, white = (study.varied(whiten=whiten, average="pooled") for whiten in (False, True))
    before, after = scaling(plain, "db3"), scaling(white, "db3")
    shifted = Estimate(after.tau.value + after.orders, after.tau.error, after.tau.units)
    curves = [banded(before.orders, before.tau, "original"), banded(after.orders, shifted, "whitened, plus p", 1)]
    source, field = current_image(plain, focus)
    panes: list[Pane] = [
        contrast_picture("Original", field),
        contrast_picture("Whitened", white.field_of(source)),
        Plot("", Axis("order p"), Axis("τₚ of the coefficients"), curves),
    ]
    return Figure(panes, "Whitening lowers τₚ by p. If it keeps the cascade, the two curves coincide (db3).")


VIEW = View(
    "Whitening", "Multiplying the spectrum by f removes the correlations, but leaves the edges.", draw, ("image",)
)
