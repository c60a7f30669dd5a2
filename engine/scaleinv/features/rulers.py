"""Giving pictures of images their units: the size of their pixels, and the heights of a scan."""

from dataclasses import replace

import numpy as np

from scaleinv.compute.passes import shown_field
from scaleinv.compute.ruler import pixel_sides
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Study
from scaleinv.figures.description import Figure, Picture, Ruler
from scaleinv.io.lengths import LENGTHS, unit_for
from scaleinv.maths.arrays import Array
from scaleinv.maths.heights.form import levelled
from scaleinv.model.heights import HeightPreparation, height_unit
from scaleinv.model.image import Image
from scaleinv.model.preparation import Reading
from scaleinv.model.sample import Entry, Sample


def _has_ruler(study: Study, sample: Sample) -> bool:
    return bool(study.settings.pixel_size or sample.image.pixel or sample.image.aspect != 1)


def ruler_of(study: Study, sample: Sample, stored: bool = False) -> Ruler | None:
    """Of a pixel as it is analysed, or else as it is `stored`: a central window is shrunk."""
    if not _has_ruler(study, sample):
        return None
    alone = replace(study.varied(size=study.size, **({"window": "tiles"} if stored else {})), entries=[Entry(sample)])
    return Ruler(*pixel_sides(alone))


def with_rulers(figure: Figure, study: Study) -> Figure:
    """Pictures that zoom with the shown image have its scale."""
    linked = [pane for pane in figure.panes if isinstance(pane, Picture) and pane.link == "image"]
    if not linked or not any(_has_ruler(study, sample) for sample in study.samples):
        return figure
    ruler = ruler_of(study, shown_field(study)[0])
    panes = [replace(one, ruler=ruler) if isinstance(one, Picture) and one in linked else one for one in figure.panes]
    return replace(figure, panes=panes)


def shown_heights(study: Study, image: Image) -> tuple[Array, str] | None:
    """The whole of a scan, levelled, and the label of its colour bar; None if it is not heights."""
    settings = study.settings
    unit, reading = height_unit(image, settings.heights), HeightPreparation.for_heights(settings).reading
    return _shown_heights(image, reading, unit, settings.levelling) if unit else None


@remembered
def _shown_heights(image: Image, reading: Reading, unit: float, levelling: str) -> tuple[Array, str] | None:
    scene = reading.shared_scene(image)
    values = scene.values if scene.clutter is None else np.where(scene.clutter, np.nan, scene.values)
    if scene.colour_map or np.isnan(values).all():
        return None
    heights = levelled(values, levelling) * unit
    name = unit_for(float(np.nanstd(heights)))
    return (heights / LENGTHS[name]).astype(np.float32), f"height ({name})"
