"""Regions from label images and ImageJ's files. An image that gets none has one row, which says why."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TypeAlias

from scaleinv import io
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.io.imagej_rois import ROI_SUFFIXES, Roi, pages_of, read_rois, stack_axes
from scaleinv.maths.scene.regions import largest_square
from scaleinv.model import region_matching as matching
from scaleinv.model.document import Document, Edit
from scaleinv.model.image import Image, printable
from scaleinv.model.label_image import label_image
from scaleinv.model.region import Region, other_shape
from scaleinv.model.region_rows import Named, named, with_regions

Regions: TypeAlias = list[tuple[str, Region]]
Tick: TypeAlias = Callable[[], None]


def loading_regions(
    path: str | os.PathLike[str], images: Collection[Image], tick: Tick = lambda: None, only: Image | None = None
) -> Edit:
    """Reads a file for all these images or `only` one, or a folder with a file for each. The edit itself is quick."""
    source, files = Path(os.path.realpath(path)), defaultdict(list)
    for image in dict.fromkeys(images):
        files[Path(image.path) if image.made_from else _located(image.path)].append(image)
    reader = cache(lambda file: _Source(file, tick))
    marks = _label_files(files, source, tick)
    measured = [file for file in files if file not in marks and (only is None or only in files[file])]
    if not measured:
        raise ScaleinvError(f"the regions of {path} need an image to measure, which a label image is not")
    if source.is_dir():
        matched = _matched(measured, source, tick)
    else:
        try:
            reader(source).check()
        except ImageError as error:
            raise ScaleinvError(f"the regions {path}: {error}") from error
        matched = dict.fromkeys(measured, source)
    found: dict[Image, list[Named]] = {}
    for file in measured:
        match = matched.get(file, f"no file in {source.name} has regions under its name")
        for image in [only] if only else files[file]:
            tick()
            found[image] = named(image, _none(match) if isinstance(match, str) else reader(match).regions(image))
    unwanted = {image for file in marks for image in files[file]}
    return lambda document: _unticking(with_regions(document, found), unwanted)


def loading_mask(path: str | os.PathLike[str], images: Collection[Image]) -> Edit:
    region, real = Region.mask(str(Path(path).absolute())), Path(path).resolve()
    itself = {image for image in images if Path(image.path).resolve() == real}
    found = {image: named(image, [("", region)]) for image in images}
    return lambda document: _unticking(with_regions(document, found), itself)


class _Source:
    """One file of regions."""

    def __init__(self, path: Path, tick: Tick) -> None:
        self.path, self._tick = str(path), tick
        self._labelled = cache(self._labelled_page)
        self._page_count = cache(lambda path: len(io.probe(path)))
        self._pages = cache(lambda path, count: pages_of(self._rois, stack_axes(path, count), count))

    def check(self) -> None:
        if not self._rois and self._page_count(self.path) == 1 and not self._labelled(0)[0]:
            raise ImageError("it is all 0, so it marks no region")
        if not self._rois:
            self._labelled(0)

    def regions(self, image: Image) -> Regions:
        if image.problem:
            return _none("it could not be read when the regions were loaded")
        name = Path(self.path).name
        try:
            count = self._page_count(image.path) if image.page_name and not image.made_from else 1
            found = self._outlined(image, count) if self._rois else self._from_labels(image, count)
        except ImageError as error:
            return _none(f"{name}: {error}")
        return found or _none(f"{name} marks no region in it")

    @cached_property
    def _rois(self) -> list[Roi]:
        rois = read_rois(self.path)
        areas = [roi for roi in rois if roi.rings]
        if rois and not areas and self.path.lower().endswith(ROI_SUFFIXES):
            raise ImageError("it holds only lines, points or text, which enclose no area")
        return areas

    @cached_property
    def _outlines(self) -> Regions:
        regions, seen = [], Counter[str]()
        for number, roi in enumerate(self._rois, 1):
            self._tick()
            name = printable(roi.name) or str(number)
            seen[name] += 1
            region = Region.oval(roi.rings[0]) if roi.oval else Region.polygon(*roi.rings)
            regions.append((name if seen[name] == 1 else f"{name} ({seen[name]})", region))
        return regions

    def _outlined(self, image: Image, count: int) -> Regions:
        if count == 1:  # as in ImageJ, a position means nothing without a stack
            return self._outlines
        placed = list(zip(self._outlines, self._pages(image.path, count), strict=True))
        lost = [name for (name, _), pages in placed if not pages and image.page == 0]
        beyond = [(name, Region(problem=f"the region {name} is on a page that the stack lacks")) for name in lost]
        return [one for one, pages in placed if image.page in pages] + beyond

    def _from_labels(self, image: Image, count: int) -> Regions:
        pages = self._page_count(self.path)
        if pages not in (1, count):
            raise ImageError(f"it has {pages} pages of labels, but the image has {count}")
        regions, shape = self._labelled(image.page if pages > 1 else 0)
        return regions if shape == image.shape else _none(other_shape(image.shape, "label image", shape))

    def _labelled_page(self, page: int) -> tuple[Regions, tuple[int, ...]]:
        stamp, labels, regions = io.stamp(self.path), label_image(self.path, page), []
        for label, box in labels.boxes.items():
            self._tick()
            square = largest_square(labels.inside(label))
            region = Region((), self.path, stamp, square, label=label, label_page=page, label_box=box)
            regions.append((labels.name(label), region))
        return regions, labels.values.shape


def _none(reason: str) -> Regions:
    return [("", Region(problem=printable(reason)))]


def _located(path: str) -> Path:
    """With its own name, even if it is a link."""
    return Path(os.path.realpath(Path(path).parent), Path(path).name)


def _matched(images: Sequence[Path], folder: Path, tick: Tick) -> dict[Path, Path | str]:
    own, files = set(images), matching.region_files(folder, tick)
    matched = matching.matches(images, [file for file in files if file not in own], folder)
    for file in (file for file in files if file in own and file not in matched):
        tick()
        if _has_overlay(file):
            matched[file] = file
    return matched


def _label_files(files: Collection[Path], source: Path, tick: Tick) -> set[Path]:
    """Those among the images that a name or a place suggests, and that their pixels confirm."""
    stems = Counter(file.with_suffix("") for file in files)
    apart = not all(file.is_relative_to(source) for file in files)

    def suspected(file: Path) -> bool:
        if not file.is_relative_to(source):
            return matching.is_named_as_marks(file) and len(files) > 1
        folders = file.relative_to(source).parents
        return apart or stems[file.with_suffix("")] > 1 or any(map(matching.is_named_as_marks, (file, *folders)))

    def confirmed(file: Path) -> bool:
        tick()
        try:
            return not _has_overlay(file) and bool(label_image(str(file)))
        except ImageError:
            return False

    return {file for file in files if (file.resolve() == source or suspected(file)) and confirmed(file)}


def _has_overlay(file: Path) -> bool:
    try:
        return any(roi.rings for roi in read_rois(str(file)))
    except ImageError:
        return False


def _unticking(document: Document, images: Collection[Image]) -> Document:
    places = {place for place, entry in enumerate(document.entries) if entry.image in images}
    selected = None if document.selected in places else document.selected
    return replace(document, unticked=document.unticked | places, selected=selected)
