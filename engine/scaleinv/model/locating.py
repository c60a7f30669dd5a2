"""Finding the images of a project that have moved."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from scaleinv import io
from scaleinv.model.image import Image, open_file
from scaleinv.model.sample import Entry, Sample

MISSING_FILE = "the file is missing; use File → Locate missing images"


def missing(entries: Sequence[Entry]) -> list[Sample]:
    return [entry.sample for entry in entries if entry.image.problem == MISSING_FILE]


def locate(entries: Sequence[Entry], folder: str, tick: Callable[[], None] = lambda: None) -> dict[Sample, Sample]:
    """Each missing image that one file under `folder` matches best, by name, size and the folders above it.

    A file never stands in for two: folders of the same experiment often repeat names and sizes.
    """
    in_use = {os.path.realpath(entry.image.path) for entry in entries if entry.image.problem != MISSING_FILE}
    candidates = defaultdict(list)
    for path in io.find_images([folder], tick):
        candidates[path.name].append((path, io.stamp(str(path))[0]))

    @cache
    def best(old: str, size: int) -> str | None:
        tick()
        lost = Path(old)
        return _leader({str(new): _common_ending(new, lost) for new, has in candidates[lost.name] if size in (0, has)})

    claims: dict[str, dict[str, int]] = defaultdict(dict)
    for image in (sample.image for sample in missing(entries)):
        if (new := best(image.path, image.stamp[0])) and os.path.realpath(new) not in in_use:
            claims[new][image.path] = _common_ending(Path(new), Path(image.path))
    moves = {_leader(scores): new for new, scores in claims.items()}

    opened: dict[str, list[Image]] = {}
    found = {}
    for sample in missing(entries):
        tick()
        if new := moves.get(sample.image.path):
            region = sample.region
            lost_mask = region.mask_path if region and not io.stamp(region.mask_path)[0] else ""
            if region and lost_mask and (mask := best(lost_mask, 0)):
                region = replace(region, mask_path=mask, stamp=io.stamp(mask))
            found[sample] = carried(Sample(sample.image, region), reopened(sample.image, new, opened))
    return found


def _leader(scores: dict[str, int]) -> str | None:
    highest = max(scores.values(), default=0)
    leaders = [name for name, score in scores.items() if score == highest]
    return leaders[0] if len(leaders) == 1 else None


def _common_ending(first: Path, second: Path) -> int:
    pairs = enumerate(zip(reversed(first.parts), reversed(second.parts), strict=False))
    return next((count for count, (a, b) in pairs if a != b), len(first.parts))


def reopened(wanted: Image, path: str, opened: dict[str, list[Image]]) -> Image:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises when access is denied)
        return wanted.unusable(MISSING_FILE, wanted.path, wanted.stamp)
    if path not in opened:
        opened[path] = open_file(path)
    pages = opened[path]
    if 0 <= wanted.page < len(pages) and not pages[0].problem:
        return pages[wanted.page]
    return wanted.unusable(pages[0].problem or f"the file no longer has a page {wanted.page}", path, pages[0].stamp)


def carried(sample: Sample, image: Image) -> Sample:
    """The same region on another reading of its image."""
    if image.problem and sample.region:  # the shape must outlast a file that is half written
        return Sample(replace(image, shape=sample.image.shape), sample.region)
    return Sample(image, sample.region and sample.region.carried(sample.image.shape, image.shape))
