"""The work in flight on each sample. All passes that want it share one reading, and it stops when none is left."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, Protocol

from scaleinv.cancelling import checked_by
from scaleinv.compute.worker import Summariser, Task, summarise
from scaleinv.errors import Cancelled
from scaleinv.model.preparation import Preparation
from scaleinv.model.sample import Sample

POLL_SECONDS = 0.02
_changed = threading.Condition()  # guards all that is shared here
_in_flight: dict[tuple[str, Preparation], "_Work"] = {}


class Request(Protocol):
    def outcome(self, waiting: Callable[[], None]) -> list[Any] | str:
        """A summary for each task, or why the sample cannot be used. `waiting` may raise to give up."""

    def release(self) -> None:
        """It is no longer wanted."""


def request(sample: Sample, preparation: Preparation, tasks: Mapping[str, Task], executor: Executor | None) -> Request:
    """`tasks` are by their keys. With no executor, they are done when the outcome is asked for."""
    if executor is None or isinstance(executor, ThreadPoolExecutor):
        return _Shared(sample, preparation, tasks, executor)
    return _Sent(executor.submit(summarise, sample, preparation, [*tasks.values()]))


class _Sent:
    """Work in another process, which can be neither joined nor interrupted."""

    def __init__(self, future: Future[list[Any] | str]) -> None:
        self._future = future

    def outcome(self, waiting: Callable[[], None]) -> list[Any] | str:
        while not wait([self._future], POLL_SECONDS).done:
            waiting()
        return self._future.result()

    def release(self) -> None:
        self._future.cancel()


class _Work:
    def __init__(self, sample: Sample, preparation: Preparation) -> None:
        self.sample, self.preparation = sample, preparation
        self.wanted: list[Mapping[str, Task]] = []  # by each request
        self.done: dict[str, Any] = {}
        self.problem = ""
        self.running = False

    def run(self, own: Mapping[str, Task]) -> None:
        """Does all that is wanted, even if asked for meanwhile, unless another thread is doing so."""
        with _changed:
            if self.running:
                return
            self.running = True
        try:
            summariser = None
            while found := self._next(own):
                (name, task), summariser = found, summariser or Summariser(self.sample, self.preparation)
                try:
                    summary = summariser.summary(task)
                except Exception as error:
                    if name in own or isinstance(error, Cancelled):
                        raise
                    return self._stop()  # whoever wants that task will meet its error for themselves
                with _changed:
                    self.done[name], self.problem = summary, summariser.problem
                    _changed.notify_all()
        except BaseException:
            self._stop()
            raise

    def _next(self, own: Mapping[str, Task]) -> tuple[str, Task] | None:
        with _changed:
            for tasks in [one for one in self.wanted if one is own] + self.wanted:
                for name, task in tasks.items():
                    if name not in self.done and not self.problem:
                        return name, task
            self._stop()
            return None

    def _stop(self) -> None:
        with _changed:
            self.running = False
            _changed.notify_all()

    def run_while_wanted(self, own: Mapping[str, Task]) -> None:
        with suppress(Cancelled), checked_by(self._require_wanted):
            self.run(own)

    def _require_wanted(self) -> None:
        if not self.wanted:
            raise Cancelled


class _Shared:
    def __init__(
        self, sample: Sample, preparation: Preparation, tasks: Mapping[str, Task], executor: Executor | None
    ) -> None:
        self._key, self._tasks, self._executor = (sample.identity, preparation), tasks, executor
        with _changed:
            self._work = _in_flight.setdefault(self._key, _Work(sample, preparation))
            self._work.wanted.append(tasks)
        try:
            self._future = self._submitted()
        except BaseException:
            self.release()
            raise

    def _submitted(self) -> Future[None] | None:
        return self._executor.submit(self._work.run_while_wanted, self._tasks) if self._executor else None

    def outcome(self, waiting: Callable[[], None]) -> list[Any] | str:
        work = self._work

        def ready() -> bool:
            return bool(work.problem) or all(name in work.done for name in self._tasks)

        def unattended() -> bool:
            return not work.running and (self._future is None or self._future.done())

        while not ready():
            if not unattended():
                with _changed:
                    if _changed.wait_for(lambda: ready() or unattended(), POLL_SECONDS):
                        continue
                waiting()
            elif self._future is None:
                work.run(self._tasks)
            elif not ready():
                self._future.result()
                self._future = self._submitted()
        return work.problem or [work.done[name] for name in self._tasks]

    def release(self) -> None:
        with _changed:
            self._work.wanted = [one for one in self._work.wanted if one is not self._tasks]
            if not self._work.wanted and _in_flight.get(self._key) is self._work:
                del _in_flight[self._key]
