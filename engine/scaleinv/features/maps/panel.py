"""A map over its image, and a lens whose patch's own plot follows the pointer."""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.band import scales_text
from scaleinv.estimators.scaling.choice import Instrument
from scaleinv.features.contract import Action, InReport, Panel
from scaleinv.features.maps.analysis import MAP_MEASURES, PATCH_LIMITS, Map, exponent_map
from scaleinv.features.rulers import ruler_of
from scaleinv.features.shared.looks import whole_picture
from scaleinv.features.shared.regions import adding, shown_sample
from scaleinv.features.shared.scaling_plots import measured_quantity
from scaleinv.figures.description import Axis, Curve, Figure, Outline, Picture, Plot, Response, display_limits, number
from scaleinv.figures.parts import interval, listed
from scaleinv.maths.exponents.patches import Patches
from scaleinv.maths.resampling import Estimate
from scaleinv.maths.scene.regions import outlined_parts
from scaleinv.model.document import Controls, Document, Edit, moving
from scaleinv.model.label_numbers import typed_number
from scaleinv.model.options import option, require
from scaleinv.model.preparation import SMALLEST_MEASURED
from scaleinv.model.region import Region
from scaleinv.model.region_rows import named, with_regions

LENS_SERIES = 1


@dataclass(frozen=True)
class Mapped(Controls):
    name: ClassVar = "map"
    patch: int = option(
        64,
        "Patch",
        "The side of the square that each value is measured in. A larger one is surer, and shows less detail.",
        limits=PATCH_LIMITS,
        steps=(32, 48, 64, 96, 128, 192, 256, 384, 512),
    )
    opacity: float = option(
        0.6, "Opacity", "Of the map over the image.", limits=(0, 1), steps=[k / 10 for k in range(11)], text="{:.0%}"
    )
    measure: str = option("hurst", "Measure", "c₂ needs patches of 128 pixels or more.", choices=MAP_MEASURES)
    uncertainty: bool = option(False, "Uncertainty", "Map half the 95% interval instead of the value.")
    lens: tuple[float, float] = option((0.5, 0.5), limits=(0, 1))


def draw(study: Study, shown: Mapped) -> Figure:
    sample = shown_sample(study)
    found, symbol = exponent_map(study, sample, shown.measure, shown.patch), MAP_MEASURES[shown.measure]
    # In grey, since the colours here are the map's.
    base = replace(whole_picture(study, sample.image), tint=None)
    (rows, columns), cells = base.values.shape, found.summed.cells
    half = found.patches.side / 2 * np.divide((columns, rows), cells.shape[::-1])

    def lens_at(x: float, y: float) -> Region:
        corners = np.clip(np.add((x, y), [-half, half]), 0, (columns, rows))
        return Region.rectangle(*corners.ravel())

    def on_hover(x: float, y: float) -> Response:
        return moving(Mapped, lens=(round(x / columns, 4), round(y / rows, 4)))

    values, quantity = (found.margins, f"± of {symbol}") if shown.uncertainty else (found.values, symbol)
    place = np.multiply(shown.lens, (columns, rows))
    picture = replace(
        base,
        outlines=[Outline(lens_at(*place).corners, LENS_SERIES, printed=False)],
        ruler=ruler_of(study, sample, stored=True),
        on_hover=on_hover,
        on_click=lambda x, y: adding(lens_at(x, y), sample.image),
        over=Picture("", values, display_limits(values), quantity, "amount", opacity=shown.opacity),
    )
    row, column = np.rint(np.multiply(shown.lens[::-1], cells.shape) / cells.side).astype(int)
    plot = _lens_plot(study, found.patches, *np.minimum((row, column), np.subtract(values.shape, 1)))
    band = scales_text(scale_unit(study), *found.patches.scales[[0, -1]])
    answer = _answer(found, f"Over {band}, {symbol}")
    note = (
        f"{answer} Patches of {found.patches.side} pixels in {sample.image.name}, "
        f"{_allowed(found.instrument)}. The arrays have one value for each {cells.side}×{cells.side} pixels."
    )
    return Figure(
        [picture, plot], note, ["aaabb"], {"map": found.values, "margin": found.margins}, answer, screen_only=[1]
    )


def _allowed(instrument: Instrument) -> str:
    allowed = ["the instrument (one term that all share)"] if instrument.blur is None else []
    allowed += [f"a blur of {instrument.blur:.2g} px"] if instrument.blur else []
    allowed += [f"noise of {100 * instrument.noise:.2g}%"] if instrument.noise else []
    return f"allowing for {listed(allowed)}" if allowed else "as recorded"


def _lens_plot(study: Study, patches: Patches, row: int, column: int) -> Plot:
    (pixel, unit), scales = scale_unit(study), patches.scales
    hurst, c2 = (Estimate(one[0, row, column], one[1, row, column], np.inf) for one in (patches.hurst, patches.c2))
    title = f"In the lens: H = {interval(hurst, 2)}, c₂ = {interval(c2, 2)}"
    amplitudes, line = np.exp(patches.curves[:, row, column]), (scales / scales[0]) ** hurst.value
    level = np.exp(np.mean(np.log(amplitudes / line)))
    curves = [
        Curve(pixel * scales, amplitudes / level, "corrected", 0, "points"),
        Curve(pixel * scales, line, "fit", LENS_SERIES),
    ]
    reach = 0.9 * pixel * scales[0], 1.1 * pixel * scales[-1]
    # Limits that suit the whole map let the eye follow the slope as the lens moves.
    lowest, highest = (scales[-1] / scales[0]) ** np.clip(display_limits(patches.hurst[0]), -2, 3)
    limits = min(lowest, 1) / 1.3, max(highest, 1) * 1.3
    contrast = Axis(f"relative {measured_quantity(study)}", log=True, limits=limits)
    return Plot(title, Axis(f"scale ({unit})", log=True, limits=reach), contrast, curves)


def _answer(found: Map, symbol: str) -> str:
    step = int(np.sqrt(found.values.size / 5000)) | 1
    values, margins = (
        one[::step, ::step] if np.isfinite(one[::step, ::step]).any() else one for one in (found.values, found.margins)
    )
    (low, high), margin = np.nanquantile(values, [0.05, 0.95]), float(np.nanmedian(margins))
    # Nine tenths of an even image's values lie within 1.7 margins.
    verdict = "varies from place to place" if high - low > 2.4 * margin else "varies little more than chance"
    return f"{symbol} {verdict}: from {number(low, 2)} to {number(high, 2)}, each ± {margin:.2f}."


def _thresholding(sign: int, document: Document, text: str) -> Edit:
    try:
        limit = typed_number(text)
    except ValueError as error:
        raise ScaleinvError(str(error)) from None
    study, shown = Study.from_document(document), document.controls_of(Mapped)
    require(bool(study.samples), "tick some images first")
    sample = shown_sample(study)
    found = exponent_map(study, sample, shown.measure, shown.patch)
    sides = found.summed.cells.side * np.divide(found.summed.shape, found.summed.cells.shape)[::-1]
    parts = outlined_parts(sign * found.values > sign * limit, SMALLEST_MEASURED**2 / sides.prod())
    # Values belong to the top left corners of their cells.
    regions = [Region.polygon(*((ring - 0.5) * sides for ring in rings)) for rings in parts]
    way = "above" if sign > 0 else "below"
    require(bool(regions), f"no patch of the map is {way} {limit:g}")
    rows = {sample.image: named(sample.image, ((f"{way} {k}", one) for k, one in enumerate(regions, 1)))}
    return lambda now: with_regions(now, rows)


PANEL = Panel(
    "map",
    "Map",
    "Where the image is rough, and where smooth. Move the pointer to probe a patch, and click to make it a region.",
    draw,
    ("Measure", 1, 0),
    Mapped,
    actions=[
        Action(
            f"regions_{way}",
            f"Where it is {way}…",
            f"Make regions where the map is {way}:",
            partial(_thresholding, sign),
            "text",
        )
        for way, sign in (("above", 1), ("below", -1))
    ],
    menu="Regions",
    selects=True,
    in_report=InReport(22),
    fits=True,
    learns=False,
    whole_set=False,
)
