"""The current image, on which its regions are shown and drawn."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Study
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.estimators.scaling.allowance import left_out_text
from scaleinv.features.contract import Offer, Panel
from scaleinv.features.region.editing import ACTIONS, finding_objects, shifting
from scaleinv.features.rulers import ruler_of, shown_heights
from scaleinv.features.shared.looks import whole_contrast, whole_picture
from scaleinv.features.shared.regions import Outlining, adding, shown_sample
from scaleinv.features.shared.wording import continued
from scaleinv.figures.description import Figure, Outline, Picture, Response, display_limits
from scaleinv.figures.parts import shortened
from scaleinv.io.channels import HEIGHTS
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.maths.scene.ground import objects_on_plain_ground
from scaleinv.maths.scene.regions import Corners
from scaleinv.model.document import selecting
from scaleinv.model.image import Image
from scaleinv.model.options import options_of
from scaleinv.model.preparation import Reading
from scaleinv.model.region import Region
from scaleinv.model.sample import Entry, Sample, Samples
from scaleinv.model.settings import Settings

OTHERS, SELECTED = 5, 4  # of the colours: sky blue and orange show on grey
DIMMED = 0.3


def draw(study: Study, shown: Outlining) -> Figure:
    sample = shown_sample(study)
    image = sample.image
    try:
        whole = _whole(study, image)
    except ImageError as error:
        raise ScaleinvError(f"{image.name}: {error}") from error
    entries = [entry for entry in study.entries if entry.sample.cut and entry.image == image]
    samples = Samples(entry.sample for entry in entries)
    outlines = {
        entry.sample: Outline(
            rings[0],
            SELECTED if entry.sample == sample else OTHERS,
            rings[1:],
            entry.labels.region,
            entry.sample == sample,
        )
        for entry, rings in zip(entries, _outlines(samples), strict=True)
        if rings
    }
    try:
        inside = sample.region.inside(image.shape) if sample.region else None
        answer, note = _words(study, sample, entries, inside)
        if inside is not None and not sample.cut:
            whole = _dimmed_outside(whole, inside)
    except ImageError as error:
        answer = note = f"{_title(sample, entries)} is skipped: {error}."
    if sample.region and sample.region.found_by and sample.region.problem:
        answer = note = f"{image.name} is left out: {sample.region.problem}."
    finder = _Finder(outlines)

    def on_click(x: float, y: float) -> Response:
        found = finder.at(x, y)
        return selecting(found) if found else lambda document: document

    def grab(x: float, y: float) -> Outline | None:
        found = finder.at(x, y)
        return outlines[found] if found and found.region and found.region.corners else None

    def on_box(x0: float, y0: float, x1: float, y1: float) -> Response:
        if shown.tool == "move":
            found = finder.at(x0, y0)
            return shifting(found, x1 - x0, y1 - y0) if found and grab(x0, y0) else lambda document: document
        (x0, x1), (y0, y1) = np.clip([x0, x1], 0, image.shape[1]), np.clip([y0, y1], 0, image.shape[0])
        box = Region.rectangle(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
        return adding(Region.oval(box.corners) if shown.tool == "ellipse" else box, image)

    def on_polygon(corners: Corners) -> Response:
        return adding(Region.polygon(np.round(corners, 2)), image)

    picture = replace(
        whole,
        outlines=list(outlines.values()),
        ruler=ruler_of(study, sample, stored=True),
        on_click=on_click,
        on_box=None if shown.tool == "polygon" else on_box,
        oval=shown.tool == "ellipse",
        grab=grab if shown.tool == "move" else None,
        on_polygon=on_polygon if shown.tool == "polygon" else None,
    )
    return Figure([picture], note, arrays=_corners(picture), answer=answer)


def _whole(study: Study, image: Image) -> Picture:
    if heights := shown_heights(study, image):
        values, quantity = heights
        return Picture("", values, display_limits(values), quantity)
    return whole_picture(study, image)


def _dimmed_outside(picture: Picture, inside: Array) -> Picture:
    values, (low, high) = picture.values, picture.limits
    dimmed = low + DIMMED ** (1 / picture.gamma) * (np.minimum(values, high) - low)
    tint = picture.tint and picture.tint.only(inside)
    return replace(picture, values=np.where(inside, values, dimmed), tint=tint)


def _offer(study: Study) -> Offer | None:
    sample = shown_sample(study)
    if study.settings.objects or study.settings.heights or sample.region or HEIGHTS in sample.image.kind:
        return None
    if isinstance(sample.image.made_from, Recipe):
        return None
    if not (kind := _kind_of_objects(sample.image, study.preparation.reading)):
        return None
    return Offer(f"These look like {kind} objects on a plain ground.", "Find objects", finding_objects(kind))


@remembered
def _kind_of_objects(image: Image, reading: Reading) -> str:
    return objects_on_plain_ground(whole_contrast(image, reading).values)


class _Finder:
    """The smallest region at a place. It reads no file, since the window's thread asks."""

    def __init__(self, outlines: dict[Sample, Outline]) -> None:
        self._outlines = outlines
        self._cuts = sorted(((one, one.cut) for one in outlines if one.cut), key=lambda pair: np.prod(pair[0].shape))

    def at(self, x: float, y: float) -> Sample | None:
        near = (one for one, (rows, cols) in self._cuts if rows.start <= y < rows.stop and cols.start <= x < cols.stop)
        return next((one for one in near if self._outlines[one].holds(x, y)), None)


def _title(sample: Sample, entries: list[Entry]) -> str:
    return next((entry.name for entry in entries if entry.sample == sample), sample.image.name)


def _words(study: Study, sample: Sample, entries: list[Entry], inside: Array | None) -> tuple[str, str]:
    name, scene = sample.image.name, study.preparation.reading.shared_scene(sample.image)
    short = shortened(name, 32)
    shares = (scene.part(sample.cut) if sample.cut else scene).shares(inside)
    left_out = left_out_text(shares)
    if inside is None or not sample.region:
        if left_out:
            return left_out_text({f"the pink part of {short}": sum(shares.values())}), f"{left_out[:-1]} in {name}."
        return f"All of {short} is analysed.", f"All of {name} is analysed."
    area = np.count_nonzero(inside)
    share = area / scene.values.size
    answer = f"The region is {f'{share:.0%}' if share >= 0.01 else 'under 1%'} of {short}."
    if len(entries) > 1:
        own = next((entry.labels.region for entry in entries if entry.sample == sample), "")
        kind = "objects" if study.settings.objects else "regions"
        answer = f"{short} has {len(entries):,} {kind}{f'; “{own}” is selected' if own else ''}."
    note = f"{answer} It holds {area:,} pixels; N = {study.size}. {left_out}".strip()
    if sample.region.square < study.size:
        note += " No window fits in it, so Ψ leaves it out: choose a smaller N."
    return continued(answer, ", and what is pink is left out") if left_out else answer, note


def _corners(picture: Picture) -> dict[str, Array]:
    """A row for each corner: the number of its region and of its ring, both from 1, then x and y."""
    rows = [
        np.column_stack([np.full((len(ring), 2), (region, number)), ring])
        for region, outline in enumerate(picture.outlines, 1)
        for number, ring in enumerate(outline.rings, 1)
    ]
    return {"outlines": np.concatenate(rows)} if rows else {}


@remembered
def _outlines(samples: Samples) -> list[list[Array]]:
    found: list[list[Array]] = []
    for sample in samples:
        tick()
        found.append([])
        with suppress(ImageError):
            found[-1] += sample.region.outlines(sample.image.shape) if sample.region else ()
    return found


PANEL = Panel(
    "region",
    "Region",
    "Each region is measured as a sample of its own. Draw one with the tool, and click one to select it.",
    draw,
    ("Measure", 0, 0),
    Outlining,
    settings=("keep_clutter",),
    actions=ACTIONS,
    menu="Regions",
    form=tuple(name for name in options_of(Settings) if name.startswith("objects")),
    offer=_offer,
    selects=True,
    learns=False,
    whole_set=False,
)
