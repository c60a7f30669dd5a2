"""The work for one sample, as a worker does it: from the disk cache if possible, else from one reading."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scaleinv import io
from scaleinv.compute import disk
from scaleinv.errors import ImageError
from scaleinv.memory import MISSING, key_of
from scaleinv.model.preparation import Preparation
from scaleinv.model.sample import Sample

# A function of a field, then its other arguments.
Task = tuple[Any, ...]


def summarise(sample: Sample, preparation: Preparation, tasks: Sequence[Task]) -> list[Any] | str:
    """A summary for each task, or the reason why the sample cannot be used."""
    content = _content(sample)
    keys = [key_of(content, preparation, task) if content else "" for task in tasks]
    summaries = [disk.get(key) if key else MISSING for key in keys]
    if lacking := [place for place, summary in enumerate(summaries) if summary is MISSING]:
        try:
            field = preparation.field(sample)
        except ImageError as error:
            return str(error)
        for place in lacking:
            function, *arguments = tasks[place]
            summaries[place] = function(field, *arguments)
            if keys[place]:
                disk.put(keys[place], summaries[place])
    return summaries


def _content(sample: Sample) -> tuple[Any, ...] | None:
    """What decides its pixels, wherever its file is; None if it is not to be kept on disk."""
    image, region = sample.image, sample.region
    if image.made_from or image.problem or not disk.megabytes() or io.stamp(image.path) != image.stamp:
        return None
    if region and (region.problem or (region.mask_path and io.stamp(region.mask_path) != region.stamp)):
        return None
    try:
        shape = region and (region.geometry, region.mask_path and disk.content_digest(region.mask_path))
        digests = tuple(map(disk.content_digest, [image.path, *io.sidecars(image.path)]))
        return digests, Path(image.path).suffix.lower(), image.page, image.pixel, image.aspect, shape
    except OSError:
        return None
