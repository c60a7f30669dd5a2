"""Everything that a user has chosen, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from scaleinv.region import Region
from scaleinv.settings import Settings
from scaleinv.sources import Source
from scaleinv.views.view import Focus

SETTING_NAMES = frozenset(item.name for item in fields(Settings))
FOCUS_NAMES = frozenset(item.name for item in fields(Focus))


@dataclass(frozen=True)
class Document:
    sources: tuple[Source, ...] = ()
    unticked: frozenset[int] = frozenset()  # places in `sources`
    settings: Settings = field(default_factory=Settings)
    focus: Focus = field(default_factory=Focus)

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
        settings = {name: changes.pop(name) for name in SETTING_NAMES & changes.keys()}
        focus = {name: changes.pop(name) for name in FOCUS_NAMES & changes.keys()}
        parts = {"settings": replace(self.settings, **settings), "focus": replace(self.focus, **focus)}
        document = replace(self, **{**parts, **changes})
        if "corner_at" in gestures:
            corners = (*document.focus.corners, gestures["corner_at"])
            document = document.changed(corners=corners)
            if len(corners) >= 3:
                gestures["region"] = Region.polygon(corners)
        return document._with_region(gestures["region"]) if "region" in gestures else document

    def with_replaced(self, replacements: Mapping[Source, Source]) -> "Document":
        image = self.focus.image and replacements.get(self.focus.image, self.focus.image)
        sources = tuple(replacements.get(source, source) for source in self.sources)
        return replace(self, sources=sources, focus=replace(self.focus, image=image))

    def _with_region(self, region: Region | None) -> "Document":
        first = next((source for source in self.ticked if not source.problem), None)
        targets = self.sources if self.focus.region_for_all else filter(None, [self.focus.image or first])
        return self.with_replaced({source: replace(source, region=region) for source in targets})
