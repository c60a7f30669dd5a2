"""The work for one sample, as a worker does it: from the disk cache if possible, else from one reading."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scaleinv import io
from scaleinv.cancelling import checkpoint
from scaleinv.compute import disk
from scaleinv.errors import ImageError
from scaleinv.maths.images.contrast import Field
from scaleinv.memory import MISSING, key_of
from scaleinv.model.preparation import Preparation
from scaleinv.model.sample import Sample

# A function of a field, then its other arguments.
Task = tuple[Any, ...]


class Summariser:
    """The sample is read at most once, and only if a summary is not on disk."""

    def __init__(self, sample: Sample, preparation: Preparation) -> None:
        self._sample, self._preparation = sample, preparation
        self._content = _content(sample)
        self._field: Field | None = None
        self.problem = ""  # why the sample cannot be used, after which summaries are None

    def summary(self, task: Task) -> Any:
        checkpoint()
        key = key_of(self._content, self._preparation, task) if self._content else ""
        if key and (stored := disk.get(key)) is not MISSING:
            return stored
        if self._field is None and not self.problem:
            try:
                self._field = self._preparation.field(self._sample)
            except ImageError as error:
                self.problem = str(error)
        if self.problem:
            return None
        function, *arguments = task
        summary = function(self._field, *arguments)
        if key:
            disk.put(key, summary)
        return summary


def summarise(sample: Sample, preparation: Preparation, tasks: Sequence[Task]) -> list[Any] | str:
    """A summary for each task, or the reason why the sample cannot be used."""
    summariser = Summariser(sample, preparation)
    summaries = [summariser.summary(task) for task in tasks]
    return summariser.problem or summaries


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
