"""The current image, on which the region to analyse is drawn."""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from scaleinv.compute.passes import skipped
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Study
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.features.contract import Action, Panel
from scaleinv.features.exponents.instrument import left_out_text
from scaleinv.figures.description import Figure, Outline, Picture, Response, display_limits
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.model.document import Controls, Document, Edit, moving
from scaleinv.model.image import Image
from scaleinv.model.options import option
from scaleinv.model.preparation import Reading
from scaleinv.model.region import Region
from scaleinv.model.sample import Entry, Sample
from scaleinv.model.scene import Scene

SMALLEST_BOX = 16


@dataclass(frozen=True)
class Outlining(Controls):
    name: ClassVar = "drawing"
    region_for_all: bool = option(False, "For all", "What you draw, load or clear next applies to every image.")
    corners: tuple[tuple[float, float], ...] = option(())
    drawn_on: str = option("")


def draw(study: Study, shown: Outlining) -> Figure:
    usable = (one for one in study.samples if not skipped(study.of([Entry(Sample(one.image))]).batch))
    sample = study.selected or next(usable, study.samples[0])
    rows, columns = sample.shape
    try:
        scene, values = _scene(sample.image, study.preparation.reading)
        inside = sample.region.inside(values.shape) if sample.region else None
    except ImageError as error:
        raise ScaleinvError(f"{sample.name}: {error}") from error
    low, high = display_limits(values)
    left_out = left_out_text(scene.shares(inside))
    note = f"{left_out[:-1]} in {sample.name}, shown in pink." if left_out else f"All of {sample.name} is analysed."
    if inside is not None:
        values = np.where(inside, values, low + 0.3 * (np.minimum(values, high) - low))
        note = f"The region is {inside.mean():.0%} of {sample.name}; N = {study.size}. {left_out}".strip()
        if sample.region and sample.region.square < study.size:
            note += " No window fits in it, so Ψ leaves it out: choose a smaller N."

    def on_box(x0: float, y0: float, x1: float, y1: float) -> Response:
        (x0, x1), (y0, y1) = np.clip([x0, x1], 0, columns), np.clip([y0, y1], 0, rows)
        region = Region.rectangle(x0, y0, x1, y1)
        return lambda document: (
            _with_region(document, region, sample.image) if region.square >= SMALLEST_BOX else document
        )

    def on_click(x: float, y: float) -> Response:
        return lambda document: _with_corner(document, (x, y), sample.image)

    corners, begun = sample.region.corners if sample.region else (), _begun(shown, sample)
    corners = begun or corners
    outlines = [Outline(corners)] if corners else []
    mark = max(rows, columns) / 100
    outlines += [Outline.square(x - mark / 2, y - mark / 2, mark) for x, y in begun]
    picture = Picture("", values, (low, high), "contrast", outlines=outlines, on_click=on_click, on_box=on_box)
    return Figure([picture], note, answer=note)


@remembered
def _scene(image: Image, reading: Reading) -> tuple[Scene, Array]:
    scene = reading.scene(image)
    values = scene.values if scene.clutter is None else np.where(scene.clutter, np.float32("nan"), scene.values)
    return scene, take_contrast(values).with_nan()


def _begun(drawing: Outlining, sample: Sample) -> tuple[tuple[float, float], ...]:
    """The corners of the polygon that is being drawn on this sample."""
    return drawing.corners if drawing.drawn_on == sample.name else ()


def _target(document: Document, image: Image | None) -> int | None:
    places = (k for k, entry in enumerate(document.entries) if k not in document.unticked)
    images = {k: document.entries[k].image for k in places}
    usable = (k for k, one in images.items() if (one == image if image else not one.problem))
    return next(usable, None) if document.selected is None else document.selected


def _with_region(document: Document, region: Region | None, image: Image | None = None) -> Document:
    drawing, target = document.controls_of(Outlining), _target(document, image)
    entries = tuple(
        replace(entry, sample=Sample(entry.image, region)) if drawing.region_for_all or place == target else entry
        for place, entry in enumerate(document.entries)
    )
    return replace(document, entries=entries, selected=target).with_controls(replace(drawing, corners=()))


def _with_corner(document: Document, corner: tuple[float, float], image: Image) -> Document:
    corners = (*_begun(document.controls_of(Outlining), Sample(image)), corner)
    if len(corners) >= 3:
        document = _with_region(document, Region.polygon(corners), image)
    return moving(Outlining, corners=corners, drawn_on=image.name)(document)


def _masked(path: str) -> Edit:
    return partial(_with_region, region=Region.mask(path))


ACTIONS = [
    Action("load_mask", "Mask…", "An image of the same size: white is analysed, black is not.", _masked, opens=True),
    Action("clear_region", "Clear", "Analyse the whole image.", lambda _: partial(_with_region, region=None)),
]
PANEL = Panel(
    "region",
    "Region",
    "Drag a rectangle, or click the corners of a polygon.",
    draw,
    ("Measure", 0, 0),
    Outlining,
    settings=("keep_clutter",),
    actions=ACTIONS,
    selects=True,
    learns=False,
    whole_set=False,
)
