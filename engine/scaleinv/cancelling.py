"""Lets long work on one image be stopped, without the mathematics knowing who runs it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_check: ContextVar[Callable[[], object]] = ContextVar("check", default=lambda: None)


def checkpoint() -> None:
    """Raises `Cancelled` if this thread's work is no longer wanted. It takes under a microsecond."""
    _check.get()()


@contextmanager
def checked_by(check: Callable[[], object]) -> Iterator[None]:
    """Within this, each `checkpoint` of the calling thread calls `check`, which raises to stop the work."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)
