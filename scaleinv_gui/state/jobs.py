"""The job runner: it owns every thread, and on each channel the newest request wins."""

import builtins
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal, Slot

from scaleinv.compute.runner import Runner
from scaleinv.errors import Cancelled, ScaleinvError


def _give_way() -> None:
    """Lower this thread's priority, so that the UI thread gets a core whenever it wants one."""
    if sys.platform == "linux":  # elsewhere this would slow the whole process
        os.nice(5)


def _make_imports_safe_for_threads() -> None:
    """PySide inspects each new module for its `__feature__` switches, which we do not use.

    If two threads import at once, that makes pydantic import itself in a circle. There is no public way to stop it.
    """
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


@dataclass(eq=False)
class Job:
    """`work` runs on a worker thread; the `on_…` callbacks run on the UI thread."""

    work: Callable[["Job"], Any]
    on_result: Callable[[Any], None]
    on_error: Callable[[str], None]
    on_preview: Callable[[Any], None] = lambda preview: None
    on_cancel: Callable[[], object] = lambda: None
    quiet: bool = False  # neither shown in the progress bar nor stopped by Cancel
    writes: bool = False  # closing the window waits for it
    saving: str = ""  # the name of the file that it makes, if closing the window should ask first
    status: tuple[str, int, int] = ("", 0, 0)
    stopped: bool = False
    previews: list[Any] = field(default_factory=list)
    wake: Callable[[], None] = lambda: None

    def progress(self, what: str = "", done: int = 0, total: int = 0) -> None:
        if self.stopped:
            raise Cancelled
        if total:
            self.status = (what, done, total)

    def pause(self, seconds: float) -> None:
        """Let other work go first, but end at once if this job is replaced."""
        until = monotonic() + seconds
        while monotonic() < until:
            self.progress()
            sleep(0.004)

    def preview(self, value: Any) -> None:
        """Offer something unfinished. Only the latest is kept, so a busy window is never flooded."""
        self.previews[:] = [value]
        self.wake()
        self.progress()


class JobRunner(QObject):
    crashed = Signal(object)
    ended = Signal(object, bool)  # a job, and whether it gave its result
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        _make_imports_safe_for_threads()
        # Workers give way to the window, so they may have every core.
        self.executor = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "images", _give_way)
        self._running: dict[str, tuple[Job, threading.Thread]] = {}
        self._waiting: dict[str, Job] = {}
        self._closed = False
        self._posted.connect(self._on_posted, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._running

    @property
    def saving(self) -> list[Job]:
        jobs = [self._waiting.get(channel, job) for channel, (job, _) in self._running.items()]
        return [job for job in jobs if job.saving and not job.stopped]

    def statuses(self) -> list[tuple[str, int, int]]:
        jobs = [self._waiting.get(channel, job) for channel, (job, _) in self._running.items()]
        return [job.status for job in jobs if not job.quiet and not job.stopped]

    def submit(self, channel: str, job: Job) -> None:
        if self._closed:
            return
        if channel in self._running:
            self._running[channel][0].stopped = True
            self._waiting[channel] = job
        else:
            self._start(channel, job)

    def drop(self, channel: str) -> None:
        self._waiting.pop(channel, None)
        if channel in self._running:
            self._running[channel][0].stopped = True

    def cancel_all(self) -> None:
        for channel, (running, _) in list(self._running.items()):
            job = self._waiting.get(channel, running)
            if not job.quiet and not job.stopped:
                self.drop(channel)
                job.on_cancel()

    def shut_down(self) -> None:
        """Refuse new work, stop the rest, and wait only for jobs that write files. Safe to call twice."""
        self._closed = True
        for channel, (job, _) in self._running.items():
            if not job.writes:
                self.drop(channel)
        for job, thread in self._running.values():
            if job.writes:
                thread.join()
        self.executor.shutdown(wait=False, cancel_futures=True)

    def _start(self, channel: str, job: Job) -> None:
        job.wake = lambda: self._post(lambda: self._deliver_preview(channel, job))
        thread = threading.Thread(target=self._work, args=(channel, job), name=f"job {channel}", daemon=True)
        self._running[channel] = (job, thread)
        thread.start()

    def _work(self, channel: str, job: Job) -> None:
        _give_way()
        try:
            with Runner(self.executor, job.progress).running():
                outcome = job.work(job)
        except Exception as error:
            outcome = error
            if isinstance(error, Cancelled | CancelledError | ScaleinvError | MemoryError):
                # Its frames hold this one, and so all their arrays would wait for a full collection.
                error.__traceback__ = error.__context__ = error.__cause__ = None
        self._post(lambda: self._finish(channel, job, outcome))

    def _post(self, call: Callable[[], None]) -> None:
        if not self._closed:
            self._posted.emit(call)

    @Slot(object)
    def _on_posted(self, call: Callable[[], None]) -> None:
        if not self._closed:
            call()

    def _deliver_preview(self, channel: str, job: Job) -> None:
        # A superseded job's preview is still newer than the screen, which keeps a drag live.
        if job.previews and (not job.stopped or channel in self._waiting):
            job.on_preview(job.previews.pop())

    def _finish(self, channel: str, job: Job, outcome: Any) -> None:
        del self._running[channel]
        job.wake = lambda: None
        if channel in self._waiting:
            self._start(channel, self._waiting.pop(channel))
            if not isinstance(outcome, Exception):
                job.on_preview(outcome)
        if not (job.stopped or isinstance(outcome, Cancelled | CancelledError)):
            self._deliver(job, outcome)
        self.ended.emit(job, not isinstance(outcome, Exception))

    def _deliver(self, job: Job, outcome: Any) -> None:
        if isinstance(outcome, ScaleinvError):
            job.on_error(str(outcome))
        elif isinstance(outcome, MemoryError):
            job.on_error("out of memory")
        elif isinstance(outcome, Exception):
            job.on_error(f"unexpected error: {outcome}")
            self.crashed.emit(outcome)
        else:
            job.on_result(outcome)
