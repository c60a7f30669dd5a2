"""The one place that reads samples, and spreads work over them."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import xxhash

from scaleinv.compute.runner import current, remembered, report, tick
from scaleinv.compute.sharing import Request, request
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.worker import Task
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.maths.images.contrast import Field
from scaleinv.memory import MEMORY, MISSING, key_of
from scaleinv.model.preparation import Preparation
from scaleinv.model.sample import Sample

T = TypeVar("T")
IN_FLIGHT = max(8, 2 * (os.cpu_count() or 1))
PIXELS_IN_FLIGHT = 40_000_000
SMALL_REGION = 128**2  # pixels
NO_IMAGES = "there are no images to analyse"


def each(
    batch: Batch, what: str, function: Callable[..., T], *arguments: Any, bulky: bool = False
) -> Iterator[tuple[Sample, T]]:
    """`function(field, *arguments)` for each usable sample, in order, so that sums do not depend on timing.

    Summaries are kept on disk, and in memory too unless `bulky`. `skipped` names the other samples.
    """
    return ((sample, summary) for sample, _, summary in identified(batch, what, function, *arguments, bulky=bulky))


def identified(
    batch: Batch, what: str, function: Callable[..., T], *arguments: Any, bulky: bool = False
) -> Iterator[tuple[Sample, int, T]]:
    """As `each`, with each sample's `fingerprint`."""
    failure, used = NO_IMAGES, False
    for sample, status, summary in _outcomes(batch, what, (function, *arguments), bulky):
        if not isinstance(status, str):
            used = True
            yield sample, status, summary
        elif failure == NO_IMAGES:
            failure = f"no image can be used ({sample.name}: {status})"
    if not used:
        raise ScaleinvError(failure)


@remembered
def skipped(batch: Batch) -> dict[Sample, str]:
    """The samples that no result can use, and why. After any other pass, this costs nothing."""
    outcomes = _outcomes(batch, "Reading", (fingerprint,), False)
    return {sample: status for sample, status, _ in outcomes if isinstance(status, str)}


def field_of(study: Study, sample: Sample, windowed: bool = True) -> Field:
    """For the work on one sample, which unless told otherwise needs a window to fit in it."""
    try:
        if windowed and (reason := study.preparation.too_small(sample)):
            raise ImageError(reason)
        return _field(sample, study.preparation)
    except ImageError as error:
        raise ScaleinvError(f"{sample.name}: {error}") from error


def shown_field(study: Study, windowed: bool = True) -> tuple[Sample, Field]:
    """Of the selected sample, or else of the first that can be used."""
    failure = ""  # the text, since an error that is kept here would keep this frame and its pixels
    for sample in [study.selected] if study.selected else study.samples:
        tick()
        try:
            return sample, field_of(study, sample, windowed)
        except ScaleinvError as error:
            failure = failure or str(error)
    raise ScaleinvError(failure or NO_IMAGES)


@remembered
def _field(sample: Sample, preparation: Preparation) -> Field:
    return preparation.field(sample)


def fingerprint(field: Field) -> int:
    """The same for identical pixels, in whatever file. Two objects of one shape are copies only in the same place."""
    left, top = field.origin.silhouette_at or (0, 0)
    return xxhash.xxh3_64_intdigest(np.ascontiguousarray(field.values).data, seed=left << 32 | top)


def _executor_for(sample: Sample, executor: Executor | None) -> Executor | None:
    """A small region's work is nearly all Python's own, which threads only slow by taking turns at it."""
    is_small = sample.cut and sample.shape[0] * sample.shape[1] <= SMALL_REGION
    return None if is_small and isinstance(executor, ThreadPoolExecutor) else executor


def _outcomes(batch: Batch, what: str, task: Task, bulky: bool) -> Iterator[tuple[Sample, str | int, Any]]:
    """Each sample with why it cannot be used, or else its fingerprint and summary."""
    executor, tasks = current().executor, [task, (fingerprint,), *batch.also]
    names = [key_of(batch.preparation, one) for one in tasks]
    queue: deque[tuple[Sample, list[Any], dict[str, Task], Request | None]] = deque()

    def finish_oldest() -> tuple[Sample, str | int, Any]:
        sample, known, lacking, work = queue[0]
        if work:
            outcome = work.outcome(lambda: report(what, 0, 0))
            found = {names[1]: outcome} if isinstance(outcome, str) else dict(zip(lacking, outcome, strict=True))
            for place, name in enumerate(names):
                if name in found:
                    known[place] = found[name]
                    if place or not bulky:
                        MEMORY.put((sample.identity, name), found[name])
            work.release()
        queue.popleft()
        return sample, known[1], known[0]

    def in_order() -> Iterator[tuple[Sample, str | int, Any]]:
        for sample in batch.samples:
            known, work = [MEMORY.get((sample.identity, name)) for name in names], None
            unusable = isinstance(known[1], str)
            lacking = {names[place]: tasks[place] for place, one in enumerate(known) if one is MISSING and not unusable}
            if lacking:
                tick()
                if sample.shape[0] * sample.shape[1] > PIXELS_IN_FLIGHT:  # it needs the room that another like it holds
                    MEMORY.drop_larger_than(4 * PIXELS_IN_FLIGHT)
                work = request(sample, batch.preparation, lacking, _executor_for(sample, executor))
            queue.append((sample, known, lacking, work))
            # Very large images are taken one at a time, so that memory holds only one.
            room = min(IN_FLIGHT, PIXELS_IN_FLIGHT // max(sample.shape[0] * sample.shape[1], 1))
            while len(queue) >= max(room if executor else 1, 1):
                yield finish_oldest()
        while queue:
            yield finish_oldest()

    try:
        for done, outcome in enumerate(in_order(), 1):
            yield outcome
            report(what, done, len(batch.samples))
    finally:
        for *_, work in queue:
            if work:
                work.release()


def require_an_image(study: Study) -> None:
    """For a result that the ideal edge would give even if nothing could be read."""
    shown_field(replace(study, selected=None), windowed=False)
