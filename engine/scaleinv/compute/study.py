"""All that a result may depend on, as one frozen value."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from scaleinv.compute.worker import Task
from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import octave_of
from scaleinv.maths.wavelets.family import Mother
from scaleinv.model.document import Document, Pin
from scaleinv.model.preparation import Preparation
from scaleinv.model.sample import Entries, Entry, Sample, Samples
from scaleinv.model.settings import Settings


@dataclass(frozen=True)
class Batch:
    """The part of a study that decides its pixels. Labels and the settings of a fit are not in it."""

    samples: Samples
    preparation: Preparation
    also: tuple[Task, ...] = field(default=(), compare=False)  # done from the same reading, and kept for later

    @property
    def size(self) -> int:
        return self.preparation.size


@dataclass(frozen=True)
class Study:
    entries: Sequence[Entry]
    settings: Settings = field(default_factory=Settings)
    saved: Mother | None = None  # the wavelet named "saved"
    held: Mother | None = None  # stands in for the learnt wavelet
    selected: Sample | None = field(default=None, compare=False)  # for the panels that show one sample
    crop: int | None = field(default=None, kw_only=True)  # for a quick control: the side of each image's middle
    pins: tuple[Pin, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.entries, Entries):
            object.__setattr__(self, "entries", Entries(self.entries))

    @classmethod
    def from_document(cls, document: Document) -> "Study":
        return cls(
            document.ticked, document.settings, document.saved_wavelet, None, document.selected_sample, document.pins
        )

    @property
    def samples(self) -> Samples:
        assert isinstance(self.entries, Entries)
        return self.entries.samples

    @property
    def size(self) -> int:
        """N, the side of a window."""
        return self.settings.size or self.samples.default_size

    @property
    def finest_level(self) -> int:
        return octave_of(self.size) - 1

    @cached_property
    def preparation(self) -> Preparation:
        return replace(Preparation.of(self.settings, self.size), crop=self.crop)

    @property
    def batch(self) -> Batch:
        return Batch(self.samples, self.preparation)

    @cached_property
    def windowed(self) -> Batch:
        """Without the samples that are smaller than N."""
        fitting = self.samples.holding(self.size)
        if self.samples and not fitting:
            first = self.samples[0]
            raise ScaleinvError(f"no image can be used ({first.name}: {self.preparation.too_small(first)})")
        return Batch(fitting, self.preparation)

    def varied(self, **changes: Any) -> "Study":
        return replace(self, settings=replace(self.settings, **changes))

    def of(self, entries: Sequence[Entry]) -> "Study":
        """Other images, at the same N."""
        return replace(self.varied(size=self.size), entries=entries)

    def subset(self, most: int) -> "Study":
        """At most so many of the images, evenly spaced."""
        count = min(most, len(self.entries))
        return self.of([self.entries[index * len(self.entries) // count] for index in range(count)])
