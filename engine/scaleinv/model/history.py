"""Undo and redo, over whole documents."""

from collections import deque
from dataclasses import replace
from time import monotonic

from scaleinv.model.document import Document
from scaleinv.model.options import Options, options_of, value_type
from scaleinv.model.settings import Settings

UNDO_STEPS = 200
# Changes of one setting that come faster than this are one drag, and so one step.
DRAG_SECONDS = 0.4


class History:
    def __init__(self) -> None:
        self.past: deque[Document] = deque(maxlen=UNDO_STEPS)
        self.future: list[Document] = []
        self._last: tuple[set[tuple[type, str]], float] = (set(), 0.0)

    def record(self, before: Document, after: Document) -> None:
        if after.same_work(before):
            return
        changed = _changed_options(before, after)
        dragged = changed and all(_can_be_dragged(kind, name) for kind, name in changed)
        if not (dragged and changed == self._last[0] and monotonic() - self._last[1] < DRAG_SECONDS):
            self.past.append(before)
        self.future.clear()
        self._last = (changed, monotonic())

    def undo(self, current: Document) -> Document:
        return self._step(current, self.past, self.future)

    def redo(self, current: Document) -> Document:
        return self._step(current, self.future, self.past)

    def _step(
        self, current: Document, take: deque[Document] | list[Document], keep: deque[Document] | list[Document]
    ) -> Document:
        if not take:
            return current
        self._last = (set(), 0.0)
        keep.append(current)
        document = take.pop()
        selected = current.selected if len(document.entries) == len(current.entries) else document.selected
        views = {name: one for name, one in current.controls.items() if not one.is_work}
        return replace(document, controls=views | document.work_controls, selected=selected)


def _changed_options(before: Document, after: Document) -> set[tuple[type, str]]:
    kinds = {type(one) for one in (before.work_controls | after.work_controls).values()}
    pairs: list[tuple[Options, Options]] = [(before.settings, after.settings)]
    pairs += [(before.controls_of(kind), after.controls_of(kind)) for kind in kinds]
    return {(type(new), name) for old, new in pairs for name, value in vars(new).items() if value != getattr(old, name)}


def _can_be_dragged(kind: type, name: str) -> bool:
    if kind is Settings:
        return bool(options_of(Settings)[name].steps) or name in ("levels", "scales")
    return value_type(kind, name) is float
