"""A whole set's summaries at once. Those of a part are picked from the set's, so that a tick needs no pass."""

from dataclasses import dataclass
from typing import Any

from scaleinv.compute.passes import identified
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Batch
from scaleinv.compute.worker import Task
from scaleinv.memory import MEMORY, MISSING, key_of
from scaleinv.model.sample import Sample


@dataclass(frozen=True, eq=False)
class Pass:
    """What one pass found, by each sample's identity: its fingerprint and summary, or None if it cannot be used."""

    found: dict[str, tuple[int, Any] | None]


@dataclass(frozen=True, eq=False)
class Summaries:
    """Of the usable samples, in order. They are looked up each time, so that the cache counts them once."""

    samples: list[Sample]
    source: Pass

    @property
    def fingerprints(self) -> list[int]:
        return self._column(0)

    @property
    def values(self) -> list[Any]:
        return self._column(1)

    def _column(self, place: int) -> list[Any]:
        found: dict[str, Any] = self.source.found
        return [found[sample.identity][place] for sample in self.samples]


def summaries(batch: Batch, what: str, task: Task) -> Summaries:
    """What `each` would give."""
    key = key_of(Pass, batch.preparation, task)
    MEMORY.get(key)  # the last pass must stay within reach while any part of it is in use
    return _summaries(batch, what, task, key)


@remembered
def _summaries(batch: Batch, what: str, task: Task, key: str) -> Summaries:
    last = MEMORY.get(key)
    is_covered = last is not MISSING and all(sample.identity in last.found for sample in batch.samples)
    if is_covered and (usable := _usable(batch, last)):
        return Summaries(usable, last)
    last = _pass(batch, what, task)
    MEMORY.put(key, last)
    return Summaries(_usable(batch, last), last)


def _usable(batch: Batch, source: Pass) -> list[Sample]:
    """A sample that is listed twice comes once."""
    return list(dict.fromkeys([sample for sample in batch.samples if source.found[sample.identity]]))


@remembered
def _pass(batch: Batch, what: str, task: Task) -> Pass:
    found: dict[str, tuple[int, Any] | None] = dict.fromkeys(sample.identity for sample in batch.samples)
    for sample, pixels, summary in identified(batch, what, *task):
        found[sample.identity] = pixels, summary
    return Pass(found)
