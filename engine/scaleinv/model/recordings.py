"""Separate files that belong to one recording: the slices of a DICOM series, or the numbered frames of a film."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scaleinv.model.image import Image


@dataclass(frozen=True)
class Member:
    """A file's part in a recording."""

    kind: str  # "series" or "film"
    recording: str
    places: dict[str, int]  # its frame or slice


def series_members(images: Iterable[Image]) -> dict[str, Member]:
    """By path. Slices are counted in order of position, and files at the same position are its frames."""
    members = {}
    for name, files in _by_series(images).items():
        at_place = defaultdict(list)
        for image in sorted(files, key=_series_order):
            at_place[image.place].append(image)
        is_repeated = len(at_place) < len(files)
        for slice_number, repeats in enumerate(at_place.values()):
            for frame, image in enumerate(repeats):
                places = {"frame": frame} if is_repeated else {}
                places |= {"slice": slice_number} if len(at_place) > 1 else {}
                members[image.path] = Member("series", name, places)
    return members


def in_series_order(files: Sequence[list[Image]]) -> list[list[Image]]:
    """The files of each series change places among themselves, to run by position."""
    by_path = {images[0].path: images for images in files}
    series = _by_series(images[0] for images in files)
    ordered = {name: iter(sorted(firsts, key=_series_order)) for name, firsts in series.items()}
    return [by_path[next(ordered[name]).path] if (name := images[0].series) in ordered else images for images in files]


def _by_series(images: Iterable[Image]) -> dict[str, list[Image]]:
    """One image of each file, for the series that have several files."""
    found: dict[str, dict[str, Image]] = defaultdict(dict)
    for image in images:
        if image.series:
            found[image.series].setdefault(image.path, image)
    return {name: list(files.values()) for name, files in found.items() if len(files) > 1}


def _series_order(image: Image) -> tuple[bool, float, int]:
    return image.place is None, image.place or 0, image.instance


def film_members(images: Iterable[Image]) -> dict[str, Member]:
    """By path. Among a folder's names that differ only in their numbers, the last number that varies is the frame."""
    alike: dict[tuple[str, ...], dict[str, list[float]]] = defaultdict(dict)
    for image in images:
        if not image.made_from:
            folder, name = os.path.split(image.path)
            parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", name)
            alike[(folder, *parts[::2])][image.path] = [
                float(digits) if "." in digits else int(digits) for digits in parts[1::2]
            ]
    members = {}
    for words, files in alike.items():
        if varying := [at for at, numbers in enumerate(zip(*files.values(), strict=True)) if len(set(numbers)) > 1]:
            last = varying[-1]
            counts = sorted({numbers[last] for numbers in files.values()})
            # Times such as 0.5 and 1.0 give only the order.
            frames = map(int, counts) if all(one % 1 == 0 for one in counts) else range(len(counts))
            frame_of = dict(zip(counts, frames, strict=True))
            for path, numbers in files.items():
                members[path] = Member("film", repr((words, numbers[:last])), {"frame": frame_of[numbers[last]]})
    return members
