"""The current image, on which the region to analyse is drawn."""

from dataclasses import replace

import numpy as np

from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.figure import Changes, Figure, Outline, Picture, display_limits
from scaleinv.maths.contrast import take_contrast
from scaleinv.region import Region
from scaleinv.study import Study
from scaleinv.views.view import Focus, Show, View

SMALLEST_SIDE = 16


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    source = focus.image or next((one for one in study.sources if not one.problem), study.sources[0])
    settings, (rows, columns) = study.settings, source.shape
    try:
        values = study.memo.remember(
            (replace(source, region=None).identity, settings.channel, settings.srgb),
            lambda: take_contrast(source.luminance(settings.channel, settings.srgb)).with_nan(),
            study.tick,
        )
        inside = source.region.inside(values.shape) if source.region else None
    except ImageError as error:
        raise ScaleinvError(f"{source.name}: {error}") from error
    low, high = display_limits(values)
    note = f"All of {source.name} is analysed."
    if inside is not None:
        values = np.where(inside, values, low + 0.3 * (np.minimum(values, high) - low))
        note = f"{inside.mean():.0%} of {source.name} is analysed; N = {study.size}."
        if source.region and source.region.square < study.size:
            note += " No window fits in it, so Ψ and the spectrum leave it out: choose a smaller N."

    def on_box(x0: float, y0: float, x1: float, y1: float) -> Changes:
        (x0, x1), (y0, y1) = np.clip([x0, x1], 0, columns), np.clip([y0, y1], 0, rows)
        region = Region.rectangle(x0, y0, x1, y1)
        return {"image": source, "region": region, "corners": ()} if region.square >= SMALLEST_SIDE else {}

    def on_click(x: float, y: float) -> Changes:
        return {"image": source, "corner_at": (x, y)}

    corners = focus.corners or (source.region.corners if source.region else ())
    outlines = [Outline(corners)] if corners else []
    mark = max(rows, columns) / 100
    outlines += [Outline.square(x - mark / 2, y - mark / 2, mark) for x, y in focus.corners]
    picture = Picture("", values, (low, high), "contrast", outlines=outlines, on_click=on_click, on_box=on_box)
    return Figure([picture], note)


VIEW = View("Region", "Drag a rectangle, or click the corners of a polygon.", draw, ("image", "corners"))
