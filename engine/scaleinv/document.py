"""Everything that a user has chosen, as one immutable value."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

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
        """Names of settings, of focus and of the document itself can be mixed freely."""
        settings = {name: changes.pop(name) for name in SETTING_NAMES & changes.keys()}
        focus = {name: changes.pop(name) for name in FOCUS_NAMES & changes.keys()}
        parts = {"settings": replace(self.settings, **settings), "focus": replace(self.focus, **focus)}
        return replace(self, **{**parts, **changes})
