"""The current image, on which the region to analyse is drawn."""

from dataclasses import replace

import numpy as np

from scaleinv.analyses.instrument import left_out_text
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.figure import Changes, Figure, Outline, Picture, display_limits
from scaleinv.maths.arrays import Array
from scaleinv.maths.contrast import take_contrast
from scaleinv.region import Region
from scaleinv.scene import Scene
from scaleinv.sources import Source
from scaleinv.study import Study
from scaleinv.views.view import Focus, Show, View

SMALLEST_SIDE = 16


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    source = focus.image or next((one for one in study.sources if not one.problem), study.sources[0])
    rows, columns = source.shape
    try:
        key = (replace(source, region=None).identity, replace(study.preparation, size=0), "scene")
        scene, values = study.memo.remember(key, lambda: _scene(study, source), study.tick)
        inside = source.region.inside(values.shape) if source.region else None
    except ImageError as error:
        raise ScaleinvError(f"{source.name}: {error}") from error
    low, high = display_limits(values)
    left_out = left_out_text(scene.shares(inside))
    note = f"{left_out[:-1]} in {source.name}, shown in pink." if left_out else f"All of {source.name} is analysed."
    if inside is not None:
        values = np.where(inside, values, low + 0.3 * (np.minimum(values, high) - low))
        note = f"The region is {inside.mean():.0%} of {source.name}; N = {study.size}. {left_out}".strip()
        if source.region and source.region.square < study.size:
            note += " No window fits in it, so Ψ leaves it out: choose a smaller N."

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


def _scene(study: Study, source: Source) -> tuple[Scene, Array]:
    scene = study.preparation.scene(source)
    values = scene.values if scene.clutter is None else np.where(scene.clutter, np.float32("nan"), scene.values)
    return scene, take_contrast(values).with_nan()


VIEW = View("Region", "Drag a rectangle, or click the corners of a polygon.", draw, ("image", "corners"))
