"""From the images, files and settings that a script gives, to a document."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from scaleinv.compute.study import Study
from scaleinv.errors import Progress, ScaleinvError
from scaleinv.estimators.scaling.band import carried_scales
from scaleinv.io.in_memory import array_images
from scaleinv.maths.arrays import Array
from scaleinv.model.design import with_design
from scaleinv.model.document import Document
from scaleinv.model.image import Image
from scaleinv.model.objects import with_objects
from scaleinv.model.opening import entry_of, open_paths
from scaleinv.model.options import checked, require
from scaleinv.model.project import is_project
from scaleinv.model.region_files import loading_mask, loading_regions
from scaleinv.model.sample import Entry, Labels, Sample
from scaleinv.model.settings import with_implied

PathLike: TypeAlias = str | os.PathLike[str]
Images: TypeAlias = PathLike | Array | Image | Iterable["Images"] | Mapping[str, "Images"]


def entries_of(images: Images) -> tuple[Entry, ...]:
    """Arrays are named by their places."""
    return tuple(
        entry if entry.image.path else replace(entry, sample=Sample(replace(entry.image, path=f"array {place}")))
        for place, entry in enumerate(_entries(images))
    )


def with_files(
    document: Document, mask: PathLike | None, regions: PathLike | None, design: PathLike | None
) -> Document:
    if mask is not None:
        if not isinstance(mask, str | os.PathLike):
            raise ScaleinvError("mask must be an image file; to mask an array, set its unwanted pixels to NaN")
        document = loading_mask(mask, {entry.image for entry in document.entries})(document)
    if regions is not None:
        if mask is not None or not isinstance(regions, str | os.PathLike):
            raise ScaleinvError("regions must be a file or a folder, and cannot be combined with a mask")
        document = loading_regions(regions, [entry.image for entry in document.entries])(document)
    if design is not None:
        document = _designed(document, Path(design).absolute())
    return document


def with_settings(document: Document, settings: dict[str, Any], has_regions: bool, progress: Progress) -> Document:
    changed = replace(document, settings=checked(document.settings, **with_implied(settings)))
    if changed.settings.objects:
        require(not has_regions, "objects cannot be combined with a mask or with regions")
    elif rule := [name for name, value in settings.items() if name.startswith("objects_") and value]:
        raise ScaleinvError(f"{rule[0]} needs objects, which is bright or dark")
    changed = with_objects(changed, progress)
    if document.settings.scales and "scales" not in settings:  # a project's band outlasts a change of unit
        scales = carried_scales(Study.from_document(document), Study.from_document(changed))
        return changed.with_settings(scales=scales)
    return changed


def _entries(images: Any) -> list[Entry]:
    if isinstance(images, Image):
        return [entry_of(images)]
    if isinstance(images, Mapping):
        return [entry for name, part in images.items() for entry in _in_group(str(name), part)]
    if hasattr(images, "__array__"):
        arrays = array_images(images)
        return [entry_of(Image("", shape=one.header.shape, kind=one.header.kind, made_from=one)) for one in arrays]
    if not isinstance(images, str | os.PathLike | Iterable):
        raise ScaleinvError(f"images must be paths or arrays, not {type(images).__name__}")
    items = [images] if isinstance(images, str | os.PathLike) else list(images)
    if not all(isinstance(item, str | os.PathLike) for item in items):
        return [entry for item in items for entry in _entries(item)]
    if any(map(is_project, items)):
        raise ScaleinvError("a project must be given on its own")
    if entries := open_paths(items):
        return entries
    raise ScaleinvError(f"no images found in {', '.join(map(str, items)) or 'an empty list'}")


def _in_group(name: str, images: Any) -> list[Entry]:
    """The keys of an inner dict, or a folder's sub-folders, name the subjects."""
    entries = _entries(images)
    is_folder = isinstance(images, str | os.PathLike) and len({entry.labels.group for entry in entries}) > 1
    named = is_folder or isinstance(images, Mapping)
    return [Entry(entry.sample, Labels(name, entry.labels.group if named else "")) for entry in entries]


def _designed(document: Document, path: Path) -> Document:
    """The file of labels may lie among the images."""
    kept = [k for k, one in enumerate(document.entries) if Path(one.image.path).resolve() != path.resolve()]
    unticked = frozenset(place for place, old in enumerate(kept) if old in document.unticked)
    selected = next((place for place, old in enumerate(kept) if old == document.selected), None)
    entries = with_design([document.entries[k] for k in kept], path, unticked)
    return replace(document, entries=entries, unticked=unticked, selected=selected)
