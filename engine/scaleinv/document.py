"""Everything that a user has chosen, as one immutable value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from scaleinv.maths.family import Mother
from scaleinv.region import Region
from scaleinv.settings import Settings, with_one_range
from scaleinv.sources import Source, input_files
from scaleinv.views.view import Focus

SETTING_NAMES = frozenset(item.name for item in fields(Settings))
FOCUS_NAMES = frozenset(item.name for item in fields(Focus))


@dataclass(frozen=True)
class Document:
    sources: tuple[Source, ...] = ()
    unticked: frozenset[int] = frozenset()  # places in `sources`
    settings: Settings = field(default_factory=Settings)
    focus: Focus = field(default_factory=Focus)
    saved_wavelet: Mother | None = None  # the Ψ that had been learnt when a project was saved

    def same_work(self, other: "Document") -> bool:
        """Alike in all that changes a number."""
        mine, theirs = ((one.sources, one.unticked, one.settings) for one in (self, other))
        return mine == theirs

    @property
    def inputs(self) -> list[str]:
        return input_files(self.sources, self.settings)

    @property
    def ticked(self) -> tuple[Source, ...]:
        if not self.unticked:
            return self.sources
        return tuple(source for place, source in enumerate(self.sources) if place not in self.unticked)

    def value(self, name: str) -> Any:
        return getattr(self.settings if name in SETTING_NAMES else self.focus, name)

    def changed(self, **changes: Any) -> "Document":
        """Names of settings, of focus and of the document itself can be mixed freely.

        `region` sets the current image's region, and `corner_at` adds a corner to its polygon.
        """
        gestures = {name: changes.pop(name) for name in ("region", "corner_at") if name in changes}
        if changes.get("image", self.focus.image) != self.focus.image:
            changes.setdefault("corners", ())
        settings = with_one_range({name: changes.pop(name) for name in SETTING_NAMES & changes.keys()})
        if (scales := self.settings.scales) and "pixel_size" in settings:  # the same pixels, in the new unit
            factor = (settings["pixel_size"] or 1) / (self.settings.pixel_size or 1)
            settings.setdefault("scales", (scales[0] * factor, scales[1] * factor))
        focus = {name: changes.pop(name) for name in FOCUS_NAMES & changes.keys()}
        parts = {"settings": replace(self.settings, **settings), "focus": replace(self.focus, **focus)}
        document = replace(self, **{**parts, **changes})
        if "corner_at" in gestures:
            corners = (*document.focus.corners, gestures["corner_at"])
            document = document.changed(corners=corners)
            if len(corners) >= 3:
                gestures["region"] = Region.polygon(corners)
        return document._with_region(gestures["region"]) if "region" in gestures else document

    def with_added(self, sources: Sequence[Source]) -> "Document":
        """A file that is in the set already keeps its place, group and region, and is read anew."""
        new = {(source.path, source.page): source for source in sources}
        again = {old: new.pop((old.path, old.page)) for old in self.sources if (old.path, old.page) in new}
        kept = self.with_replaced({old: replace(now, group=old.group, region=old.region) for old, now in again.items()})
        return replace(kept, sources=(*kept.sources, *new.values()))

    def with_replaced(self, replacements: Mapping[Source, Source]) -> "Document":
        image = self.focus.image and replacements.get(self.focus.image, self.focus.image)
        sources = tuple(replacements.get(source, source) for source in self.sources)
        return replace(self, sources=sources, focus=replace(self.focus, image=image))

    def _with_region(self, region: Region | None) -> "Document":
        first = next((source for source in self.ticked if not source.problem), None)
        targets = self.sources if self.focus.region_for_all else filter(None, [self.focus.image or first])
        return self.with_replaced({source: replace(source, region=region) for source in targets})
