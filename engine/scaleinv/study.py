"""A set of images with its settings: the one place that reads images and spreads work over them."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.maths.arrays import octave_of
from scaleinv.maths.contrast import Field
from scaleinv.maths.family import Mother
from scaleinv.memo import MISSING, Memo
from scaleinv.settings import Settings
from scaleinv.sources import Preparation, Source, default_size

T = TypeVar("T")

# Called with (what, done, total); a total of 0 only asks whether to go on. Raise Cancelled to stop.
Progress = Callable[[str, int, int], None]
IN_FLIGHT = 8


@dataclass(frozen=True)
class Skipped:
    reason: str


@dataclass(frozen=True, eq=False)
class Study:
    sources: Sequence[Source]
    settings: Settings = field(default_factory=Settings)
    progress: Progress = lambda what, done, total: None
    executor: Executor | None = None
    memo: Memo = field(default_factory=lambda: Memo(96))
    held: Mother | None = None  # stands in for the learnt wavelet
    skipped: dict[Source, str] = field(default_factory=dict)

    @cached_property
    def size(self) -> int:
        """N, the side of a window."""
        return self.settings.size or default_size(self.sources)

    @property
    def finest_level(self) -> int:
        return octave_of(self.size) - 1

    @cached_property
    def preparation(self) -> Preparation:
        settings = self.settings
        seed = settings.seed if settings.scramble else None
        return Preparation(
            settings.contrast, settings.window, self.size, settings.channel, settings.srgb, settings.whiten, seed
        )

    @property
    def inputs(self) -> list[str]:
        """The files that this study reads, which no export may overwrite."""
        wavelet = self.settings.wavelet or ""
        masks = [source.region.mask_path for source in self.sources if source.region and source.region.mask_path]
        return (
            [source.path for source in self.sources if not source.made_from]
            + masks
            + [wavelet] * wavelet.lower().endswith(".npy")
        )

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
        return (self._members, self.preparation, key)

    @cached_property
    def _members(self) -> frozenset[tuple[Source, ...]]:
        # A frozenset keeps its hash, where a long tuple would work it out at every look-up.
        return frozenset([tuple(self.sources)])

    def remember_for(self, source: Source, key: Hashable, compute: Callable[[], T]) -> T:
        """The same for a result that depends on one image only."""
        return self.memo.remember((source.identity, self.preparation, key), compute, self.tick)

    def field_of(self, source: Source) -> Field:
        try:
            return self.remember_for(source, "field", lambda: self.preparation.field(source))
        except ImageError as error:
            raise ScaleinvError(f"{source.name}: {error}") from error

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
        self, what: str, summarise: Callable[..., T], *arguments: Hashable, bulky: bool = False
    ) -> Iterator[tuple[Source, T]]:
        """`summarise(field, *arguments)` for each usable image, in order, so sums do not depend on timing.

        Summaries are remembered unless `bulky`. Images that cannot be used go to `skipped`.
        """
        task = (self.preparation, summarise, arguments)
        used = 0
        for done, (source, summary) in enumerate(self._summaries(task, bulky), 1):
            if isinstance(summary, Skipped):
                self.skipped[source] = summary.reason
            else:
                used += 1
                yield source, summary
            self.progress(what, done, len(self.sources))
        if not used:
            raise ScaleinvError(self._why_empty())

    def prefetch(self, what: str, *tasks: tuple[Any, ...]) -> None:
        """Make several summaries, each given as (summarise, *arguments), from one reading of each image."""
        keys = [(self.preparation, summarise, tuple(arguments)) for summarise, *arguments in tasks]
        lacking = [s for s in self.sources if any(self.memo.get((s.identity, key)) is MISSING for key in keys)]
        if lacking:
            for source, summaries in self.of(lacking).each(what, _several, *tasks, bulky=True):
                for key, summary in zip(keys, summaries, strict=True):
                    self.memo.put((source.identity, key), summary)

    def _summaries(self, task: tuple[Any, ...], bulky: bool) -> Iterator[tuple[Source, Any]]:
        queue: deque[tuple[Source, Any]] = deque()

        def finish_oldest() -> tuple[Source, Any]:
            source, summary = queue.popleft()
            if isinstance(summary, Future):
                while not wait([summary], 0.02).done:
                    self.tick()
                summary = summary.result()
                if not bulky:
                    self.memo.put((source.identity, task), summary)
            return source, summary

        try:
            for source in self.sources:
                summary = self.memo.get((source.identity, task))
                queue.append((source, self._start(source, task) if summary is MISSING else summary))
                if len(queue) >= (IN_FLIGHT if self.executor else 1):
                    yield finish_oldest()
            while queue:
                yield finish_oldest()
        finally:
            for _, summary in queue:
                if isinstance(summary, Future):
                    summary.cancel()

    def _start(self, source: Source, task: tuple[Any, ...]) -> Future[Any]:
        self.tick()
        if self.executor:
            return self.executor.submit(summarise_source, source, *task)
        future: Future[Any] = Future()
        future.set_result(summarise_source(source, *task))
        return future

    def _why_empty(self) -> str:
        if not self.sources:
            return "there are no images to analyse"
        first = self.sources[0]
        return f"no image can be used ({first.name}: {self.skipped[first]})"


def _several(field: Field, *tasks: tuple[Any, ...]) -> list[Any]:
    return [summarise(field, *arguments) for summarise, *arguments in tasks]


def summarise_source(
    source: Source, preparation: Preparation, summarise: Callable[..., T], arguments: tuple[Hashable, ...]
) -> T | Skipped:
    try:
        return summarise(preparation.field(source), *arguments)
    except ImageError as error:
        return Skipped(str(error))
