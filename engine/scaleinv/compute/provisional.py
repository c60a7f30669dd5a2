"""Results from a few of the images, offered while the work on all of them goes on."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from time import monotonic

from scaleinv.compute.runner import current
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError

PATIENCE_SECONDS = 0.03
GROWTH = 3
FIRST_SIDE = 512  # the first attempt sees only the middle of one image


def sharpening(study: Study, attempt: Callable[[Study], object]) -> AbstractContextManager[None]:
    """Whenever the work within is kept waiting for images, `attempt` is made on a larger part of them.

    Attempts take at most about a quarter of the time.
    """
    runner, count, due = current(), 1, monotonic() + PATIENCE_SECONDS

    def only_cancel(what: str, done: int, total: int) -> None:
        runner.progress("", 0, 0)

    def progress(what: str, done: int, total: int) -> None:
        nonlocal count, due
        runner.progress(what, done, total)
        if what and 2 * count <= len(study.entries) and (started := monotonic()) > due:
            part = study.subset(count)
            part, count = replace(part, crop=max(part.size, FIRST_SIDE)) if count == 1 else part, GROWTH * count
            with suppress(ScaleinvError), replace(runner, executor=None, progress=only_cancel).running():
                attempt(part)
                due = monotonic() + 3 * (monotonic() - started)

    return replace(runner, progress=progress).running()
