"""What is counted, the counts and their fit, D_q, f(α) and lacunarity."""

from dataclasses import replace

import numpy as np

from scaleinv.compute.passes import shown_field
from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.runner import preview
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.boxes import MIXED, MassDimensions, counted_preparation, is_counted, mass_dimensions, weighing
from scaleinv.estimators.scaling.band import scales_text
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.rulers import ruler_of
from scaleinv.features.shared.scaling_plots import Scope, analysed, of_image
from scaleinv.features.shared.wording import sentences
from scaleinv.figures.description import Axis, Curve, Figure, Picture, Plot, display_limits, number
from scaleinv.figures.parts import banded, counted_units, interval
from scaleinv.maths.exponents.mass import DENSITY
from scaleinv.maths.exponents.masses import Weighing, mass_of
from scaleinv.maths.images.contrast import Field
from scaleinv.maths.resampling import Estimate
from scaleinv.model.sample import Sample

LAYOUT = ["aaaabbbbcccdddeee"]
SUBSCRIPTS = {0: "₀", 1: "₁", 2: "₂", 4: "₄"}


def draw(study: Study, shown: Scope) -> Figure:
    sample, field = shown_field(study, windowed=False)
    if study.settings.shape:
        field = counted_preparation(study).field(sample)
    study, name = analysed(study, shown)
    picture = replace(_picture(sample, field, weighing(study)), ruler=ruler_of(study, sample))
    if study.settings.count == "threshold":  # the picture follows the slider before the counts do
        preview(Figure([picture], layout=[LAYOUT[0][:4].ljust(len(LAYOUT[0]), ".")], answer="Counting…"))
    found, (pixel, unit) = mass_dimensions(study), scale_unit(study)
    first, side = found.images[0], Axis(f"box side ({unit})", log=True)
    counts = []
    for series, order in enumerate((1, 4) if found.kind == DENSITY else (0, 2)):
        row, x = int(np.searchsorted(first.boxes.orders, order)), pixel * first.boxes.sides
        counts.append(Curve(x, np.exp(first.fit.curves[row]), f"q = {order}", series, "points"))
        counts.append(Curve(x, np.exp(first.fit.model[row]), "", series, name=f"fit, q = {order}"))
    possible = np.where(found.f.value <= found.dimension(0).value + 0.01, found.f.value, np.nan)
    f = Curve(found.alpha.value, possible, "", 0, "joined", x_margin=found.alpha.margin, name="f")
    panes = [
        Plot("Counts" if len(found.images) == 1 else "Counts of the first", side, Axis("boxes", log=True), counts),
        Plot("Dimensions", Axis("order q"), _wide("D", found.dimensions), [banded(found.orders, found.dimensions, "")]),
        Plot("Spectrum", _wide("α", found.alpha), _wide("f(α)", found.f), [f]),
        Plot("Lacunarity", side, Axis("Λ", log=True), [banded(pixel * found.sides, found.lacunarity, "")]),
    ]
    answer = _answer(found, study.settings.shape)
    quoted = ", ".join(f"D{low} = {interval(found.dimension(q))}" for q, low in SUBSCRIPTS.items())
    sides = scales_text((pixel, unit), *first.boxes.sides[first.fit.used][[0, -1]])
    measured = name or counted_units(len(found.images), found.units)
    note = sentences(found.warning, answer, f"{quoted} (95%; boxes of {sides}, {measured}).")
    if len(found.images) == 1 and first.boxes.bends and not np.isclose(first.fit.plain[0], found.dimension(0).value):
        note += (
            f" With no allowance for its pixels and its outline, a straight line gives {number(first.fit.plain[0])}."
        )
    return Figure([picture, *panes], note, LAYOUT, answer=of_image(study, name, answer))


def _wide(label: str, found: Estimate) -> Axis:
    """So that a single fractal looks like one, and not like magnified noise."""
    ends = np.array([found.low, found.value, found.high])
    return Axis(label, limits=(float(np.nanmin(ends)) - 0.2, float(np.nanmax(ends)) + 0.2))


def _answer(found: MassDimensions, shape: str | None) -> str:
    if found.kind == DENSITY:
        finding = f"As a density, its correlation dimension is D₂ = {interval(found.dimension(2), 2)}"
    else:
        what = {None: f"{found.kind} set", "filled": "filled shape"}.get(shape, shape)
        finding = f"The box-counting dimension of the {what} is {interval(found.dimension(0), 2)}"
    if found.warning:
        fault = "the images' foregrounds differ" if MIXED in found.warning else "the counts follow no power law"
        return f"{finding}, but {fault}."
    return f"{finding}; an even one has 2." if found.kind == DENSITY else f"{finding}."


def _picture(sample: Sample, field: Field, how: Weighing) -> Picture:
    if isinstance(found := mass_of(field, how), str):
        raise ScaleinvError(f"{sample.name}: {found}")
    mass, mask, kind = found
    values = np.where(False if mask is None else mask, np.float32("nan"), mass.astype(np.float32))
    return Picture(
        "Counted" if kind != "black" else "Counted, in negative",
        values,
        display_limits(values) if kind == DENSITY else (0, 1),
        "mass" if kind == DENSITY else "",
    )


PANEL = Panel(
    "mass",
    "Box counting",
    "How the number of boxes that hold a set, or a density, falls as they grow. A line has D = 1, and an area 2.",
    draw,
    ("Measure", 1, 0),
    Scope,
    settings=("shape", "count", "threshold", "foreground"),
    selects=True,
    in_report=InReport(24, controls={"only_selected": False}, wanted=is_counted),
    fits=True,
    learns=False,
)
