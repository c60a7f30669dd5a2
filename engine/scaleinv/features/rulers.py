"""Giving pictures of images the size of their pixels, for scale bars and true proportions."""

from dataclasses import replace

from scaleinv.compute.passes import shown_field
from scaleinv.compute.ruler import pixel_sides
from scaleinv.compute.study import Study
from scaleinv.figures.description import Figure, Picture, Ruler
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
