"""Everything that a user has chosen, as one immutable value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, TypeAlias, TypeVar

from scaleinv.maths.wavelets.family import Mother
from scaleinv.model.locating import carried
from scaleinv.model.options import Options, option_text
from scaleinv.model.sample import Entry, Sample
from scaleinv.model.settings import Settings, with_implied


@dataclass(frozen=True)
class Controls(Options):
    """A panel's own choices, which only change what it shows. Panels with the same class move together."""

    name: ClassVar[str] = ""  # under which a project stores them


MOST_PINS = 3
UNCHANGED = "the same as now"
C = TypeVar("C", bound=Controls)
Edit: TypeAlias = Callable[["Document"], "Document"]


@dataclass(frozen=True)
class Pin:
    """A set and its settings as they once were, to compare with."""

    entries: tuple[Entry, ...]
    settings: Settings

    def described(self, entries: Sequence[Entry], settings: Settings) -> str:
        """By what tells it from these."""
        changed = ((name, value) for name, value in vars(self.settings).items() if value != getattr(settings, name))
        words = [f"{name.replace('_', ' ')} {_spelt(value)}" for name, value in changed]
        if self.entries != tuple(entries):
            words.append(f"a set of {len(self.entries):,}")
        return ", ".join(words) or UNCHANGED


def _spelt(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {True: "on", False: "off", None: "automatic"}[value]
    return Path(option_text(value)).name


@dataclass(frozen=True)
class Document:
    entries: tuple[Entry, ...] = ()
    unticked: frozenset[int] = frozenset()  # places in `entries`
    settings: Settings = field(default_factory=Settings)
    controls: Mapping[str, Controls] = field(default_factory=dict)  # by name
    selected: int | None = None  # None is the first entry that can be used
    saved_wavelet: Mother | None = None  # the Ψ that had been learnt when a project was saved
    pins: tuple[Pin, ...] = ()

    def same_work(self, other: "Document") -> bool:
        """Alike in all that changes a number."""
        mine, theirs = ((one.entries, one.unticked, one.settings, one.pins) for one in (self, other))
        return mine == theirs

    @property
    def inputs(self) -> list[str]:
        """Every file that an analysis reads, which no export may overwrite. An earlier export is never read."""
        paths = [one.settings.wavelet_file for one in self.pins] + [self.settings.wavelet_file]
        for sample in (entry.sample for rows in (self.entries, *(pin.entries for pin in self.pins)) for entry in rows):
            paths += [
                "" if sample.image.made_from or sample.image.is_export else sample.image.path,
                sample.region.mask_path if sample.region else "",
            ]
        return [path for path in dict.fromkeys(paths) if path]

    @property
    def ticked(self) -> tuple[Entry, ...]:
        return tuple(entry for place, entry in enumerate(self.entries) if place not in self.unticked)

    @property
    def selected_sample(self) -> Sample | None:
        return None if self.selected is None else self.entries[self.selected].sample

    def controls_of(self, kind: type[C]) -> C:
        found = self.controls.get(kind.name)
        return found if isinstance(found, kind) else kind()

    def with_controls(self, controls: Controls) -> "Document":
        return replace(self, controls={**self.controls, controls.name: controls})

    def with_settings(self, **changes: Any) -> "Document":
        changes = with_implied(changes)
        if (scales := self.settings.scales) and "pixel_size" in changes:  # the same pixels, in the new unit
            factor = (changes["pixel_size"] or 1) / (self.settings.pixel_size or 1)
            changes.setdefault("scales", (scales[0] * factor, scales[1] * factor))
        return replace(self, settings=replace(self.settings, **changes))

    def with_pin(self) -> "Document":
        """The oldest gives way when there are too many."""
        pin = Pin(self.ticked, self.settings)
        return self if pin in self.pins or not pin.entries else replace(self, pins=(*self.pins, pin)[-MOST_PINS:])

    def with_selected(self, sample: Sample) -> "Document":
        places = (place for place, entry in enumerate(self.entries) if entry.sample == sample)
        return self if sample == self.selected_sample else replace(self, selected=next(places, self.selected))

    def with_samples(self, change: Callable[[Sample], Sample]) -> "Document":
        return replace(self, entries=tuple(replace(entry, sample=change(entry.sample)) for entry in self.entries))

    def with_added(self, entries: Sequence[Entry]) -> "Document":
        """A file that is in the set already keeps its place, labels and regions, and is read anew."""
        images = {(entry.image.path, entry.image.page): entry.image for entry in entries}
        known = {(entry.image.path, entry.image.page) for entry in self.entries}
        kept = self.with_samples(
            lambda one: carried(one, new) if (new := images.get((one.image.path, one.image.page))) else one
        )
        added = (entry for entry in entries if (entry.image.path, entry.image.page) not in known)
        return replace(kept, entries=(*kept.entries, *added))


def setting(**changes: Any) -> Edit:
    return lambda document: document.with_settings(**changes)


def moving(kind: type[Controls], **changes: Any) -> Edit:
    return lambda document: document.with_controls(replace(document.controls_of(kind), **changes))


def selecting(sample: Sample) -> Edit:
    return lambda document: document.with_selected(sample)
