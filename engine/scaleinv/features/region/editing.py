"""What the Region panel's gestures and buttons do to the document."""

from collections.abc import Callable
from dataclasses import replace

from scaleinv.compute.runner import tick
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.features.contract import Action
from scaleinv.features.shared.looks import whole_contrast
from scaleinv.features.shared.regions import Outlining, edited_images, shown_sample
from scaleinv.features.shared.scaling_plots import Scope
from scaleinv.maths.scene.ground import kind_of_outliers
from scaleinv.model.document import Document, Edit, moving
from scaleinv.model.objects import is_found
from scaleinv.model.options import require
from scaleinv.model.preparation import SMALLEST_MEASURED
from scaleinv.model.region import Region
from scaleinv.model.region_files import loading_mask, loading_regions
from scaleinv.model.region_rows import named, tiles, with_regions, with_rows_changed, without_regions
from scaleinv.model.sample import Entry, Sample

MOST_TILES = 100_000


def shifting(sample: Sample, across: float, down: float) -> Edit:
    """By whole pixels, so that it keeps its shape exactly, and no further out of the image than it is."""
    assert sample.region and sample.region.bounds
    (left, top, right, bottom), (rows, columns) = sample.region.bounds, sample.image.shape
    across = min(max(round(across), min(-left, 0)), max(columns - right, 0))
    moved = sample.region.moved(across, min(max(round(down), min(-top, 0)), max(rows - bottom, 0)))

    def edit(document: Document) -> Document:
        images = edited_images(document, sample.image)
        return with_rows_changed(
            document,
            lambda entry: entry.sample.region == sample.region and entry.image in images,
            lambda entry: replace(entry, sample=Sample(entry.image, moved)),
        ).with_selected(Sample(sample.image, moved))

    return edit


def finding_objects(kind: str) -> Edit:
    """The panels turn to the whole set, since one object is seldom large enough to measure alone."""
    return lambda document: moving(Scope, only_selected=False)(document.with_settings(objects=kind))


def _shown(document: Document) -> Entry:
    if document.selected is not None:
        return document.entries[document.selected]
    require(bool(document.ticked), "tick some images first")
    sample = shown_sample(Study.from_document(document))
    return next(entry for entry in document.ticked if entry.sample == sample)


def _chosen(document: Document) -> Callable[[Entry], bool]:
    """The selected region, and with For all those of the same name in the other images."""
    shown = _shown(document)
    require(shown.sample.region is not None, f"{shown.image.name} has no region")
    others = edited_images(document, shown.image) - {shown.image}
    return lambda entry: (
        entry == shown
        or (entry.labels.region == shown.labels.region and entry.image in others and bool(entry.sample.region))
    )


def _name(document: Document) -> str:
    return "" if document.selected is None else document.entries[document.selected].labels.region


def _renaming(document: Document, name: str) -> Edit:
    chosen, name = _chosen(document), name.strip()
    images = {entry.image for entry in document.entries if chosen(entry)}
    others = (entry for entry in document.entries if entry.image in images and not chosen(entry))
    if twin := next((entry for entry in others if entry.labels.region == name), None):
        raise ScaleinvError(f"{twin.image.name} already has a region named {name!r}")
    return lambda now: with_rows_changed(now, chosen, lambda one: replace(one, labels=replace(one.labels, region=name)))


def _deleting(document: Document, _: str) -> Edit:
    shown = _shown(document)
    if is_found(shown):  # the rule would find it again, and its number means nothing in another image
        return lambda now: _unticked(now, shown)
    chosen = _chosen(document)
    return lambda now: without_regions(now, lambda entry: chosen(entry) and not is_found(entry))


def _unticked(document: Document, wrong: Entry) -> Document:
    """The selection stays on its image."""
    own = [place for place, entry in enumerate(document.entries) if entry.image == wrong.image]
    unticked = document.unticked | {place for place in own if document.entries[place] == wrong}
    return replace(document, unticked=unticked, selected=next((place for place in own if place not in unticked), None))


def _finding(document: Document, _: str) -> Edit:
    if document.settings.objects:
        return lambda now: now
    values = whole_contrast(_shown(document).image, Study.from_document(document).preparation.reading).values
    return finding_objects(kind_of_outliers(values))


def _unless_finding(edit: Callable[[Document, str], Edit]) -> Callable[[Document, str], Edit]:
    def guarded(document: Document, answer: str) -> Edit:
        require(not document.settings.objects, "objects are being found in every image; set Objects to None first")
        return edit(document, answer)

    return guarded


def _clearing(document: Document, _: str) -> Edit:
    images = edited_images(document, _shown(document).image)
    whole = {image: named(image, [("", None)]) for image in images}
    return lambda now: with_regions(now, whole)


def _tiling(document: Document, text: str) -> Edit:
    side = int(text) if text.strip().isdecimal() else 0
    require(side >= SMALLEST_MEASURED, f"a tile's side is a whole number of pixels, at least {SMALLEST_MEASURED}")
    images = edited_images(document, _shown(document).image)
    count = sum((image.shape[0] // side) * (image.shape[1] // side) for image in images)
    require(count > 0, f"no tile of {side} pixels fits")
    require(count <= MOST_TILES, f"that would make {count:,} tiles; choose larger ones, to make at most {MOST_TILES:,}")
    found, unfit = {}, [("", Region(problem=f"no tile of {side} pixels fits in it"))]
    for image in images:
        tick()
        found[image] = named(image, tiles(image.shape, side) or unfit)
    return lambda now: with_regions(now, found)


def _loading_file(document: Document, path: str) -> Edit:
    only = None if document.controls_of(Outlining).region_for_all else _shown(document).image
    return loading_regions(path, [entry.image for entry in document.entries], tick, only)


def _loading_folder(document: Document, path: str) -> Edit:
    return loading_regions(path, [entry.image for entry in document.entries], tick)


def _masking(document: Document, path: str) -> Edit:
    return loading_mask(path, edited_images(document, _shown(document).image))


ACTIONS = [
    Action("find_objects", "Find objects", "Make a region of each cell, grain or particle, in every image.", _finding),
    Action("rename_region", "Rename…", "The selected region's name:", _renaming, "text", _name),
    Action("delete_region", "Delete", "Remove the selected region, or untick a found object.", _deleting),
    Action(
        "clear_region", "Clear all", "Remove every region, and analyse the whole image.", _unless_finding(_clearing)
    ),
    Action(
        "tile_image",
        "Tile…",
        "The side of each tile, in pixels:",
        _unless_finding(_tiling),
        "text",
        lambda document: "128",
    ),
    Action(
        "load_regions",
        "Load a file…",
        "A label image, an ImageJ .roi or .zip, or an overlay",
        _unless_finding(_loading_file),
        "file",
    ),
    Action(
        "load_region_folder",
        "Load a folder…",
        "Files of regions, named after the images",
        _unless_finding(_loading_folder),
        "folder",
    ),
    Action(
        "load_mask",
        "Load a mask…",
        "An image of the same size: white is analysed, black is not",
        _unless_finding(_masking),
        "file",
    ),
]
