"""A sample is an image, or a region of one. Its labels stand beside it, so relabelling recomputes nothing."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from scaleinv.maths.arrays import Array, floor_power_of_two
from scaleinv.memory import key_of
from scaleinv.model.image import Image
from scaleinv.model.missing_labels import is_missing
from scaleinv.model.recordings import Member, film_members, series_members
from scaleinv.model.region import Region
from scaleinv.model.settings import SIZES

LARGEST_DEFAULT_SIZE = 512


@dataclass(frozen=True)
class Sample:
    image: Image
    region: Region | None = None

    @cached_property
    def identity(self) -> str:
        return key_of(self.image, self.region)

    def __hash__(self) -> int:
        return hash((self.image.path, self.image.page, self.region))

    @property
    def name(self) -> str:
        return self.image.name

    @cached_property
    def cut(self) -> tuple[slice, slice] | None:
        """The rows and columns of the box to which it is cut, if it is."""
        if not (self.region and self.region.bounds):
            return None
        left, top, right, bottom = self.region.box(self.image.shape)
        return slice(top, bottom), slice(left, right)

    @cached_property
    def shape(self) -> tuple[int, int]:
        cut = self.cut
        return (cut[0].stop - cut[0].start, cut[1].stop - cut[1].start) if cut else self.image.shape

    def framed(self, values: Array) -> Array:
        """Values of its own shape, put back in its image's frame with NaN around them."""
        if not self.cut or values.shape != self.shape:
            return values
        frame = np.full(self.image.shape, np.nan, values.dtype)
        frame[self.cut] = values
        return frame


@dataclass(frozen=True)
class Labels:
    group: str = ""
    subject: str = ""
    region: str = ""  # its name
    others: tuple[tuple[str, str], ...] = ()  # the user's own columns, each with its text

    def as_dict(self) -> dict[str, str]:
        return {"region": self.region, "group": self.group, "subject": self.subject, **dict(self.others)}

    def with_text(self, column: str, text: str) -> "Labels":
        if column == "subject" and is_missing(text):  # or all that lack one would be one animal
            text = ""
        if column in ("group", "subject", "region"):
            return replace(self, **{column: text})  # type: ignore[arg-type]
        return replace(self, others=tuple({**dict(self.others), column: text}.items()))


@dataclass(frozen=True)
class Entry:
    """One row of a set."""

    sample: Sample
    labels: Labels = field(default_factory=Labels)

    @property
    def image(self) -> Image:
        return self.sample.image

    @property
    def name(self) -> str:
        return f"{self.image.name}, {self.labels.region}" if self.labels.region else self.image.name


class Subjects(dict[Sample, str]):
    """Of the samples that have one."""

    @cached_property
    def identity(self) -> str:
        return key_of(*self.items())


class Groups(tuple[str, ...]):
    """Each sample's."""

    @cached_property
    def identity(self) -> str:
        return key_of(repr(tuple(self))) if len(set(self)) > 1 else "one group"


class Samples(tuple[Sample, ...]):
    """They work out once what every look-up would otherwise go through them all for."""

    @cached_property
    def identity(self) -> str:
        return key_of("samples", " ".join([one.identity for one in self]))

    @cached_property
    def default_size(self) -> int:
        """The largest N, up to 512, that fits three quarters of them: one icon does not shrink it."""
        rooms = (min(*one.shape, one.region.square) if one.region else min(one.image.shape) for one in self)
        if not (sides := [room for room in rooms if room >= SIZES[0]]):
            return SIZES[0] if self else LARGEST_DEFAULT_SIZE
        return min(floor_power_of_two(np.quantile(sides, 0.25, method="higher")), LARGEST_DEFAULT_SIZE)

    @cached_property
    def has_regions(self) -> bool:
        return any(one.region for one in self)

    @cached_property
    def in_series(self) -> dict[str, Member]:
        return series_members(one.image for one in self)

    @cached_property
    def in_films(self) -> dict[str, Member]:
        return film_members(one.image for one in self)

    def holding(self, side: int) -> "Samples":
        """Without those that can be read but are smaller than a square."""
        kept = [one for one in self if one.image.problem or min(one.shape) >= side]
        return self if len(kept) == len(self) else Samples(kept)


class Entries(tuple[Entry, ...]):
    @cached_property
    def samples(self) -> Samples:
        return Samples(entry.sample for entry in self)

    @cached_property
    def subjects(self) -> Subjects:
        return Subjects({entry.sample: entry.labels.subject for entry in self if entry.labels.subject})

    @cached_property
    def region_groups(self) -> Subjects:
        """Of the regions that are not in the group of their image's first, so most relabelling leaves it alone."""
        firsts: dict[Image, str] = {}
        regions = (entry for entry in self if entry.sample.region)
        apart = (one for one in regions if firsts.setdefault(one.image, one.labels.group) != one.labels.group)
        return Subjects({entry.sample: entry.labels.group for entry in apart})

    @cached_property
    def groups(self) -> "Groups":
        return Groups(entry.labels.group for entry in self)

    @cached_property
    def identity(self) -> str:
        return key_of(self.samples, repr([entry.labels for entry in self]))
