"""Everything that a user has chosen, as one immutable value."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, TypeAlias, TypeVar

from scaleinv.maths.wavelets.family import Mother
from scaleinv.model.channels import offered
from scaleinv.model.composition import Composition
from scaleinv.model.locating import carried
from scaleinv.model.options import Options, option_text
from scaleinv.model.sample import Entry, Sample
from scaleinv.model.settings import Settings, with_implied


@dataclass(frozen=True)
class Controls(Options):
    """A panel's own choices, which change no result of the set. Panels with the same class move together."""

    name: ClassVar[str] = ""  # under which a project stores them
    is_work: ClassVar[bool] = False  # whether they make something, and so are undone, and asked about if unsaved


MOST_PINS = 3
UNCHANGED = "the same as now"
C = TypeVar("C", bound=Controls)
Edit: TypeAlias = Callable[["Document"], "Document"]


@dataclass(frozen=True)
class Pin:
    """A set and its settings as they once were, to compare with."""

    entries: tuple[Entry, ...]
    settings: Settings
    number: int = field(default=0, compare=False)  # by which figures know it, since its place changes

    def described(self, entries: Sequence[Entry], settings: Settings) -> str:
        """By what tells it from these."""
        changed = ((name, value) for name, value in vars(self.settings).items() if value != getattr(settings, name))
        words = [f"{name.replace('_', ' ')} {_spelt(value)}" for name, value in changed]
        entries = offered(entries)
        if self.entries != tuple(entries):
            relabelled = [one.sample for one in self.entries] == [one.sample for one in entries]
            words.append("other labels" if relabelled else f"a set of {len(self.entries):,}")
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
    compositions: tuple[Composition, ...] = ()  # the one edited last comes last

    def same_work(self, other: "Document") -> bool:
        """Alike in all that changes a number, a composed figure or a stimulus."""
        mine, theirs = ((one.entries, one.unticked, one.settings, one.pins, one.compositions) for one in (self, other))
        return mine == theirs and self.work_controls == other.work_controls

    @property
    def work_controls(self) -> dict[str, Controls]:
        """Those that are work, and that have been changed."""
        return {name: one for name, one in self.controls.items() if one.is_work and one != type(one)()}

    @property
    def inputs(self) -> list[str]:
        """Every file that an analysis reads, which no export may overwrite. An earlier export is never read."""
        paths = [one.settings.wavelet_file for one in self.pins] + [self.settings.wavelet_file]
        for sample in self.all_samples:
            paths += [
                "" if sample.image.made_from or sample.image.is_export else sample.image.path,
                sample.region.mask_path if sample.region else "",
            ]
        return [path for path in dict.fromkeys(paths) if path]

    @property
    def all_samples(self) -> Iterator[Sample]:
        return (entry.sample for rows in (self.entries, *(pin.entries for pin in self.pins)) for entry in rows)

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
        return replace(self, settings=replace(self.settings, **with_implied(changes)))

    def with_pin(self) -> "Document":
        pin = Pin(self.ticked, self.settings)
        return self if pin in self.pins or not pin.entries else self.with_other_pin(pin)

    def with_other_pin(self, pin: Pin) -> "Document":
        """When there are too many, the oldest that no figure draws gives way, or else the oldest."""
        drawn, pins = {number for one in self.compositions for number in one.pins}, list(self.pins)
        # A figure whose pin is gone must not take this one for it.
        number = max([0, *drawn, *(one.number for one in pins)]) + 1
        if len(pins) >= MOST_PINS:
            del pins[next((place for place, one in enumerate(pins) if one.number not in drawn), 0)]
        return replace(self, pins=(*pins, replace(pin, number=number)))

    def composition(self, name: str) -> Composition | None:
        return next((one for one in self.compositions if one.name == name), None)

    def with_composition(self, composition: Composition) -> "Document":
        """It takes the place of any that has its name."""
        if composition == self.composition(composition.name):
            return self
        return replace(self, compositions=(*self.without_composition(composition.name).compositions, composition))

    def without_composition(self, name: str) -> "Document":
        return replace(self, compositions=tuple(one for one in self.compositions if one.name != name))

    def with_panes_following(self, before: "Document") -> "Document":
        """Its rows are those of `before`, some of whose files have been found in another place."""
        rows = zip(before.entries, self.entries, strict=True)
        moves = {old.image.path: new.image.path for old, new in rows if old.image.path != new.image.path}
        followed = (one.with_paths(lambda path: moves.get(path, path)) for one in self.compositions)
        return replace(self, compositions=tuple(followed)) if moves else self

    def with_selected(self, sample: Sample) -> "Document":
        places = (place for place, entry in enumerate(self.entries) if entry.sample == sample)
        return self if sample == self.selected_sample else replace(self, selected=next(places, self.selected))

    def with_samples(self, change: Callable[[Sample], Sample]) -> "Document":
        def rows(entries: Sequence[Entry]) -> tuple[Entry, ...]:
            return tuple(e if (now := change(e.sample)) is e.sample else Entry(now, e.labels) for e in entries)

        pins = tuple(replace(pin, entries=rows(pin.entries)) for pin in self.pins)
        return replace(self, entries=rows(self.entries), pins=pins).with_panes_following(self)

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


def moving(kind: type[Controls], /, **changes: Any) -> Edit:
    return lambda document: document.with_controls(replace(document.controls_of(kind), **changes))


def selecting(sample: Sample) -> Edit:
    return lambda document: document.with_selected(sample)
