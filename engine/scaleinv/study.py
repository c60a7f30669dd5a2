"""A set of images with its settings: the one place that reads images and spreads work over them."""

import os
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Executor, wait
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar, cast

from scaleinv import cache
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.maths.arrays import octave_of
from scaleinv.maths.contrast import Field
from scaleinv.maths.family import Mother
from scaleinv.memo import MISSING, Memo
from scaleinv.settings import Settings
from scaleinv.sources import SMALLEST_MEASURED, ImageSet, Preparation, Source, input_files
from scaleinv.summaries import Skipped, Task, summarise_source

T = TypeVar("T")

# Called with (what, done, total); a total of 0 only asks whether to go on. Raise Cancelled to stop.
Progress = Callable[[str, int, int], None]
IN_FLIGHT = max(8, 2 * (os.cpu_count() or 1))
PIXELS_IN_FLIGHT = 40_000_000


@dataclass(frozen=True, eq=False)
class Study:
    sources: Sequence[Source]
    settings: Settings = field(default_factory=Settings)
    progress: Progress = lambda what, done, total: None
    executor: Executor | None = None
    memo: Memo = field(default_factory=lambda: Memo(96))  # results for the set, and whole images
    summaries: Memo = field(default_factory=lambda: Memo(24))
    saved: Mother | None = None  # the wavelet named "saved"
    held: Mother | None = None  # stands in for the learnt wavelet
    skipped: dict[Source, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.sources, ImageSet):
            object.__setattr__(self, "sources", ImageSet(self.sources))

    @property
    def default_size(self) -> int:
        return cast(ImageSet, self.sources).default_size

    @property
    def size(self) -> int:
        """N, the side of a window."""
        return self.settings.size or self.default_size

    @property
    def finest_level(self) -> int:
        return octave_of(self.size) - 1

    @cached_property
    def preparation(self) -> Preparation:
        settings = self.settings
        return Preparation(
            contrast=settings.contrast,
            window=settings.window,
            size=self.size,
            channel=settings.channel,
            srgb=settings.srgb,
            whiten=settings.whiten,
            scramble_seed=settings.seed if settings.scramble else None,
            reads_colour_maps=not settings.as_recorded,
            finds_clutter=not (settings.as_recorded or settings.keep_clutter),
        )

    @property
    def inputs(self) -> list[str]:
        return input_files(self.sources, self.settings)

    def varied(self, **changes: Any) -> "Study":
        """The same images and caches under other settings."""
        return replace(self, settings=replace(self.settings, **changes), skipped={})

    def subset(self, most: int) -> "Study":
        """At most so many of the images, evenly spaced, at the same N."""
        count = min(most, len(self.sources))
        return self.of([self.sources[index * len(self.sources) // count] for index in range(count)])

    def of(self, sources: Sequence[Source]) -> "Study":
        return replace(self.varied(size=self.size), sources=tuple(sources))

    def tick(self) -> None:
        self.progress("", 0, 0)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A result for this set; `key` names it and every input beyond the images and their preparation."""
        value, skipped = self.memo.remember(self.key(key), lambda: (compute(), dict(self.skipped)), self.tick)
        self.skipped.update(skipped)
        return value

    def key(self, key: Hashable) -> Hashable:
        return (self.sources, self.preparation, self.saved, key)

    def remember_for(self, source: Source, key: Hashable, compute: Callable[[], T]) -> T:
        """The same for a result that depends on one image only."""
        return self.memo.remember((source.identity, self.preparation, key), compute, self.tick)

    def field_of(self, source: Source) -> Field:
        """For the panels that work in windows."""
        try:
            if self.too_small(source):
                raise ImageError(self.too_small(source))
            return self.remember_for(source, "field", lambda: self.preparation.field(source))
        except ImageError as error:
            raise ScaleinvError(f"{source.name}: {error}") from error

    def too_small(self, source: Source) -> str:
        """Why an image has exponents but no windows, or nothing."""
        return self.preparation.too_small(source) if min(source.shape) >= SMALLEST_MEASURED else ""

    def first_field(self) -> tuple[Source, Field]:
        """The first image that can be used."""
        failure = ScaleinvError("there are no images to analyse")
        for source in self.sources:
            self.tick()
            try:
                return source, self.field_of(source)
            except ScaleinvError as error:
                failure = error
        raise failure

    def each(
        self,
        what: str,
        summarise: Callable[..., T],
        *arguments: Hashable,
        bulky: bool = False,
        also: Sequence[Task] = (),
        windowed: bool = True,
    ) -> Iterator[tuple[Source, T]]:
        """`summarise(field, *arguments)` for each usable image, in order, so sums do not depend on timing.

        Summaries are kept on disk, and in memory too unless `bulky`. Images that cannot be used go to
        `skipped`. The tasks in `also` are done from the same reading of an image, and kept for later.
        Work that is `windowed` passes over the images that are smaller than N.
        """
        used, tasks = 0, [(summarise, *arguments), *also]
        sources = [source for source in self.sources if not (windowed and self.too_small(source))]
        for done, (source, summary) in enumerate(self._summaries(sources, tasks, bulky), 1):
            if isinstance(summary, Skipped):
                self.skipped[source] = summary.reason
            else:
                used += 1
                yield source, summary
            self.progress(what, done, len(sources))
        if not used:
            raise ScaleinvError(self._why_empty())

    def prefetch(self, what: str, first: Task, *others: Task) -> None:
        """Make several summaries from one reading of each image."""
        self.remember(("prefetch", first, others), lambda: deque(self.each(what, *first, also=others), 0))

    def _summaries(self, sources: list[Source], tasks: list[Task], bulky: bool) -> Iterator[tuple[Source, Any]]:
        names = [cache.key(self.preparation, task) for task in tasks]
        queue: deque[tuple[Source, Any]] = deque()

        def finish_oldest() -> tuple[Source, Any]:
            source, summary = queue.popleft()
            if not isinstance(summary, _Pending):
                return source, summary
            summaries = summary.result(self.tick)
            for name, value in list(zip(names, summaries, strict=True))[bulky:]:
                self.summaries.put((source.identity, name), value)
            return source, summaries[0]

        try:
            for source in sources:
                known = [self.summaries.get((source.identity, name)) for name in names]
                lacking = any(summary is MISSING for summary in known)
                queue.append((source, _Pending(self, source, tasks) if lacking else known[0]))
                # Very large images are taken one at a time, so that memory holds only one.
                room = min(IN_FLIGHT, PIXELS_IN_FLIGHT // max(source.shape[0] * source.shape[1], 1))
                while len(queue) >= max(room if self.executor else 1, 1):
                    yield finish_oldest()
            while queue:
                yield finish_oldest()
        finally:
            for _, summary in queue:
                if isinstance(summary, _Pending) and summary.future:
                    summary.future.cancel()

    def _why_empty(self) -> str:
        if not self.sources:
            return "there are no images to analyse"
        first = self.sources[0]
        return f"no image can be used ({first.name}: {self.skipped.get(first) or self.too_small(first)})"


class _Pending:
    """One image's work: on the executor if there is one, else done when its result is asked for."""

    def __init__(self, study: Study, source: Source, tasks: list[Task]) -> None:
        study.tick()
        self._work = (source, study.preparation, tasks)
        self.future = study.executor.submit(summarise_source, *self._work) if study.executor else None

    def result(self, tick: Callable[[], None]) -> list[Any]:
        if self.future is None:
            return summarise_source(*self._work)
        while not wait([self.future], 0.02).done:
            tick()
        return self.future.result()
