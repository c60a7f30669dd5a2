"""Undo and redo, over whole documents."""

from collections import deque
from dataclasses import replace
from time import monotonic

from scaleinv.model.document import Document
from scaleinv.model.options import options_of
from scaleinv.model.settings import Settings

UNDO_STEPS = 200
# Changes of one setting that come faster than this are one drag, and so one step.
DRAG_SECONDS = 0.4


class History:
    def __init__(self) -> None:
        self.past: deque[Document] = deque(maxlen=UNDO_STEPS)
        self.future: list[Document] = []
        self._last: tuple[set[str], float] = (set(), 0.0)

    def record(self, before: Document, after: Document) -> None:
        if after.same_work(before):
            return
        changed = {name for name, value in vars(after.settings).items() if value != getattr(before.settings, name)}
        dragged = changed and all(options_of(Settings)[name].steps or name in ("levels", "scales") for name in changed)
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
        return replace(document, controls=current.controls, selected=selected)
