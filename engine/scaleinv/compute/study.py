"""All that a result may depend on, as one frozen value."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import geometric_mean
from typing import Any

from scaleinv.compute.worker import Task
from scaleinv.errors import ScaleinvError
from scaleinv.io.lengths import unit_for
from scaleinv.maths.arrays import octave_of
from scaleinv.maths.wavelets.family import Mother
from scaleinv.model.channels import in_channel, offered
from scaleinv.model.document import Document, Pin
from scaleinv.model.image import Image
from scaleinv.model.preparation import Preparation
from scaleinv.model.sample import Entries, Entry, Sample, Samples, Subjects
from scaleinv.model.settings import Settings


@dataclass(frozen=True)
class Batch:
    """The part of a study that decides its pixels and its units. Images' groups and a fit's settings are not in it."""

    samples: Samples
    preparation: Preparation
    subjects: Subjects = field(default_factory=Subjects)
    apart: bool = False  # whether the pages and regions of a file are independent
    filmed: Samples = field(default_factory=Samples)  # among which numbered files are the frames of films
    region_groups: Subjects = field(default_factory=Subjects)  # which keep the small regions of an image apart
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
    whole_unit: str | None = None  # the `length_unit` of the study that this is a part of
    whole: Sequence[Entry] | None = None  # the set whose band and instruments this `part` keeps

    def __post_init__(self) -> None:
        object.__setattr__(self, "entries", in_channel(self.entries, self.settings.channel))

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
    def images(self) -> list[Image]:
        """With the signals of scans that are not measured."""
        return list(dict.fromkeys(entry.image for entry in offered(self.entries)))

    @property
    def size(self) -> int:
        """N, the side of a window."""
        return self.settings.size or self.samples.default_size

    @property
    def finest_level(self) -> int:
        return octave_of(self.size) - 1

    @cached_property
    def pixel_side(self) -> float | None:
        """In metres: the geometric mean of the files' own, if they all give one and the user does not."""
        pixels = [sample.image.pixel for sample in self.samples if not sample.image.problem]
        if self.settings.pixel_size or not (pixels and all(pixels)):
            return None
        return geometric_mean({pixel.side for pixel in set(pixels) if pixel})

    @property
    def length_unit(self) -> str:
        """In which the files' own pixel sizes are given, if they are."""
        if self.whole_unit is not None:
            return self.whole_unit
        return unit_for(self.pixel_side) if self.pixel_side else ""

    @cached_property
    def settings_without_fit(self) -> Settings:
        return self.settings.without_fit

    @cached_property
    def preparation(self) -> Preparation:
        return replace(Preparation.of(self.settings, self.size), crop=self.crop)

    @property
    def batch(self) -> Batch:
        assert isinstance(self.entries, Entries)
        # A part may hold one frame of each film, and alone those would look like the frames of one.
        whole = self.whole if isinstance(self.whole, Entries) else self.entries
        filmed = whole.samples if self.settings.film else Samples()
        entries, apart = self.entries, self.settings.independent
        return Batch(self.samples, self.preparation, entries.subjects, apart, filmed, entries.region_groups)

    @cached_property
    def windowed(self) -> Batch:
        """Without the samples that are smaller than N."""
        fitting = self.samples.holding(self.size)
        if self.samples and not fitting:
            first = self.samples[0]
            raise ScaleinvError(f"no image can be used ({first.name}: {self.preparation.too_small(first)})")
        return replace(self.batch, samples=fitting)

    def varied(self, **changes: Any) -> "Study":
        return replace(self, settings=replace(self.settings, **changes))

    def of(self, entries: Sequence[Entry]) -> "Study":
        """Other images, at the same N and in the same unit."""
        return replace(self.varied(size=self.size), entries=entries, whole_unit=self.length_unit, whole=None)

    def part(self, entries: Sequence[Entry]) -> "Study":
        """Some of its images, which keep the exponents that they have in the whole."""
        return replace(self.of(entries), whole=self.whole or self.entries)

    def name_of(self, sample: Sample) -> str:
        """With its region's."""
        return next((entry.name for entry in self.entries if entry.sample == sample), sample.name)

    def subset(self, most: int) -> "Study":
        """At most so many of the images, evenly spaced."""
        count = min(most, len(self.entries))
        return self.of([self.entries[index * len(self.entries) // count] for index in range(count)])
