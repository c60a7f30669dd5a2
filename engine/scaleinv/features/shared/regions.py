"""Showing an image, and drawing a region on it."""

from dataclasses import dataclass
from typing import ClassVar

from scaleinv.compute.passes import skipped
from scaleinv.compute.study import Study
from scaleinv.model.document import Controls, Document, Edit
from scaleinv.model.image import Image
from scaleinv.model.options import option
from scaleinv.model.region import Region
from scaleinv.model.region_rows import with_region_added
from scaleinv.model.sample import Entry, Sample

SMALLEST_DRAWN = 8  # a window smaller than this is a slip of the hand


TOOLS = {"rectangle": "Rectangle", "ellipse": "Ellipse", "polygon": "Polygon", "move": "Move"}


@dataclass(frozen=True)
class Outlining(Controls):
    name: ClassVar = "drawing"
    tool: str = option(
        "rectangle",
        "Tool",
        "Drag out a rectangle or an ellipse, or drag a region to move it. "
        "For a polygon, click its corners and then the first again; a right click gives it up.",
        choices=TOOLS,
    )
    region_for_all: bool = option(False, "For all", "What you do next to regions applies to every image.")


def shown_sample(study: Study) -> Sample:
    """The selected one, or else the first that has a region or can be used."""
    usable = (one for one in study.samples if one.cut or not skipped(study.of([Entry(Sample(one.image))]).batch))
    return study.selected or next(usable, study.samples[0])


def adding(region: Region, image: Image) -> Edit:
    def edit(document: Document) -> Document:
        too_small = region.square < SMALLEST_DRAWN
        return document if too_small else with_region_added(document, region, image, edited_images(document, image))

    return edit


def edited_images(document: Document, shown: Image) -> set[Image]:
    for_all = document.controls_of(Outlining).region_for_all
    return {shown, *(entry.image for entry in document.entries if for_all)}
