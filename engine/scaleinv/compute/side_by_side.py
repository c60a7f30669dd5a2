"""Several results at once, so that the cores are not idle while one of them merges its summaries."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import replace
from typing import TypeVar

from scaleinv.compute.runner import current
from scaleinv.errors import Cancelled

T = TypeVar("T")


@contextmanager
def side_by_side(works: Sequence[Callable[[], T]], threads: int) -> Iterator[Sequence[Callable[[], T]]]:
    """For each piece of work, a call that gives its result or raises its error. Leaving cancels any that is left."""
    if threads == 1:
        yield works
        return
    runner, left = current(), False

    def progress(what: str, done: int, total: int) -> None:
        if left:
            raise Cancelled
        runner.progress(what, done, total)

    def run(work: Callable[[], T]) -> T:
        with replace(runner, progress=progress, check=None).running():
            return work()

    pool = ThreadPoolExecutor(threads, "results")
    try:
        yield [pool.submit(copy_context().run, run, work).result for work in works]
    finally:
        left = True
        pool.shutdown(cancel_futures=True)
