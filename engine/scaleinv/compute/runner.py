"""How work is run: on which executor, and who hears of its progress. Results never depend on it."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from scaleinv.cancelling import checked_by
from scaleinv.errors import Progress
from scaleinv.memory import MEMORY, key_of

T = TypeVar("T")
Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Runner:
    executor: Executor | None = None
    progress: Progress = lambda what, done, total: None
    listeners: dict[type, Callable[[Any], object]] = field(default_factory=dict)  # for previews, by their type
    working_on: tuple[str, ...] = ()  # the keys of the remembered results that are being computed
    # The first `progress`, which only cancels. Those that replace it draw previews, which work on an image must not.
    check: Callable[[], None] | None = field(default=None, compare=False)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Within this, the calling thread's work runs here."""
        check = self.check or partial(self.progress, "", 0, 0)
        token = _current.set(self if self.check else replace(self, check=check))
        try:
            with checked_by(check):
                yield
        finally:
            _current.reset(token)


_current = ContextVar("runner", default=Runner())  # noqa: B039 (it is frozen)
# The newest preview of each result in progress, for any other thread that waits for it.
_previews: dict[str, object] = {}


def current() -> Runner:
    return _current.get()


def report(what: str, done: int, total: int) -> None:
    current().progress(what, done, total)


def tick() -> None:
    """A place at which the work may be cancelled."""
    report("", 0, 0)


def preview(unfinished: object) -> None:
    runner = current()
    _previews.update(dict.fromkeys(runner.working_on, unfinished))
    if listener := runner.listeners.get(type(unfinished)):
        # What the listener previews in turn belongs to its own work.
        with replace(runner, working_on=()).running():
            listener(unfinished)


def watching(kind: type[T], listener: Callable[[T], object]) -> AbstractContextManager[None]:
    """Within this, previews of that type reach `listener`, whichever thread happens to do the work."""
    return replace(current(), listeners={**current().listeners, kind: listener}).running()


def remembered(function: Callable[Arguments, T]) -> Callable[Arguments, T]:
    """Computed once for the same arguments, so they must hold all that the result depends on."""

    @wraps(function)
    def recall(*arguments: Arguments.args, **named: Arguments.kwargs) -> T:
        key, runner, seen = key_of(function, arguments, tuple(named.items())), current(), None

        def compute() -> T:
            try:
                with replace(runner, working_on=(*runner.working_on, key)).running():
                    return function(*arguments, **named)
            finally:
                _previews.pop(key, None)

        def waiting() -> None:
            nonlocal seen
            report("Waiting", 0, 0)
            if (newest := _previews.get(key, seen)) is not seen:
                preview(seen := newest)

        return MEMORY.remember(key, compute, waiting)

    return recall
