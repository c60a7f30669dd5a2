"""Which file of a folder holds the regions of which image. Where names leave a doubt, nothing is guessed."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from scaleinv import io
from scaleinv.io.imagej_rois import ROI_SUFFIXES

WORD = r"(?:(?:cp_)?masks?|labels?|seg|segmentations?|roi_?sets?|rois?|regions?|overlays?)"
ENDING = re.compile(rf"(?:^|[-_. ]){WORD}$")


def region_files(folder: Path, tick: Callable[[], None]) -> list[Path]:
    found = [path for path in io.find_images([folder], tick) if path.suffix.lower() in io.SUFFIXES]
    for parent, folders, names in os.walk(folder):
        tick()
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        found += [Path(parent, name) for name in names if name.lower().endswith(ROI_SUFFIXES) and name[0] != "."]
    return found


def is_named_as_marks(path: Path) -> bool:
    return bool(ENDING.search(path.stem.casefold()))


def matches(images: Collection[Path], files: Sequence[Path], folder: Path) -> dict[Path, Path | str]:
    """For each image that some file is named after: that file, or why it is not clear which."""
    by_name, by_folder = defaultdict(list), defaultdict(list)
    for image in images:
        by_folder[image.parent].append(image)
        for name in {image.name.casefold(), image.stem.casefold()}:
            by_name[name].append(image)
    offers: dict[Path, list[tuple[tuple[int, bool], Path, list[Path]]]] = defaultdict(list)
    for file in files:
        stem, folders = file.stem.casefold(), [part.casefold() for part in file.parent.relative_to(folder).parts]
        name = stem if stem in by_name else ENDING.sub("", stem)
        namesakes = by_name.get(name, [])
        if not name:  # a/RoiSet.zip is for a.tif, or for the only image in a/
            namesakes, folders = by_name.get(file.parent.name.casefold(), []), folders[:-1]
            if not namesakes and len(by_folder.get(file.parent, ())) == 1:
                namesakes = by_folder[file.parent]
        folders = [part for part in folders if not re.fullmatch(WORD, part)]
        scores = {image: _closeness(image, file, folders) for image in namesakes if _lies_within(image, folders)}
        best = max(scores.values(), default=None)
        rivals = [image for image, score in scores.items() if score == best]
        for image in rivals:
            offers[image].append(((len(folders), image.parent == file.parent), file, rivals))
    # An image with a nearer file of its own is no rival for one further up.
    ranks = {image: max(rank for rank, _, _ in offered) for image, offered in offers.items()}
    found: dict[Path, Path | str] = {}
    for image, offered in offers.items():
        (_, file, rivals), *others = (offer for offer in offered if offer[0] == ranks[image])
        if others:
            found[image] = (
                f"both {file.relative_to(folder)} and {others[0][1].relative_to(folder)} match its name; name one"
            )
        elif sum(ranks[rival] == ranks[image] for rival in rivals) > 1:
            found[image] = f"{file.relative_to(folder)} matches several images of this name"
        else:
            found[image] = file
    return found


def _lies_within(image: Path, folders: Sequence[str]) -> bool:
    """Whether its path passes through these folders in order: control/a.zip is never for treated/a.tif."""
    parts = (part.casefold() for part in image.parent.parts)
    return all(name in parts for name in folders)


def _closeness(image: Path, file: Path, folders: Sequence[str]) -> tuple[bool, bool]:
    ending = [part.casefold() for part in image.parent.parts[-len(folders) :]]
    return image.parent == file.parent, ending == folders
