"""The work for one image, as a worker does it: from the disk cache if possible, else from one reading."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scaleinv import cache, files
from scaleinv.errors import ImageError
from scaleinv.memo import MISSING
from scaleinv.sources import Preparation, Source

# A function of a field, then its other arguments.
Task = tuple[Any, ...]


@dataclass(frozen=True)
class Skipped:
    reason: str


def summarise_source(source: Source, preparation: Preparation, tasks: Sequence[Task]) -> list[Any]:
    """A summary for each task, or `Skipped` for each."""
    content = _content(source)
    names = [content and cache.key(content, preparation, task) for task in tasks]
    summaries = [cache.get(name) if name else MISSING for name in names]
    lacking = [place for place, summary in enumerate(summaries) if summary is MISSING]
    if lacking:
        try:
            field = preparation.field(source)
        except ImageError as error:
            return [Skipped(str(error))] * len(tasks)
        for place in lacking:
            summarise, *arguments = tasks[place]
            summaries[place] = summarise(field, *arguments)
            if name := names[place]:
                cache.put(name, summaries[place])
    return summaries


def _content(source: Source) -> tuple[Any, ...] | None:
    """What decides the image's pixels, wherever its file is; None if it is not to be cached."""
    if source.made_from or source.problem or not cache.megabytes() or files.stamp(source.path) != source.stamp:
        return None
    region = source.region
    if region and region.mask_path and files.stamp(region.mask_path) != region.stamp:
        return None
    try:
        shape = region and (region.corners or cache.content_digest(region.mask_path))
        return cache.content_digest(source.path), Path(source.path).suffix.lower(), source.page, shape
    except OSError:
        return None
