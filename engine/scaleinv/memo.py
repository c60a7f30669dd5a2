"""Results remembered by their inputs, under a memory cap, shared between threads."""

import sys
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

T = TypeVar("T")
MISSING: Any = object()


class Memo:
    def __init__(self, megabytes: int) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(megabytes << 20, getsizeof=_size)
        self._busy: set[Hashable] = set()
        self._changed = threading.Condition()

    def get(self, key: Hashable) -> Any:
        with self._changed:
            return self._values.get(key, MISSING)

    def put(self, key: Hashable, value: Any) -> None:
        with self._changed:
            if _size(value) <= self._values.maxsize:
                self._values[key] = value

    def remember(self, key: Hashable, compute: Callable[[], T], tick: Callable[[], None] = lambda: None) -> T:
        """Compute once: a second caller waits for the first, and takes over if that one is cancelled."""
        while True:
            with self._changed:
                if key in self._values:
                    return self._values[key]
                if key not in self._busy:
                    self._busy.add(key)
                    break
                self._changed.wait(0.02)
            tick()
        try:
            value = compute()
            self.put(key, value)
            return value
        finally:
            with self._changed:
                self._busy.discard(key)
                self._changed.notify_all()


def _size(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return (value.base if isinstance(value.base, np.ndarray) else value).nbytes + 200
    if isinstance(value, str | int | float):
        return sys.getsizeof(value)
    if isinstance(value, dict):
        value = list(value.values())
    elif hasattr(value, "__dict__"):
        return sum(map(_size, vars(value).values()))
    if isinstance(value, list | tuple) and value:
        # Long sequences hold one kind of thing, so a few items stand for the rest.
        return sum(map(_size, value[:16])) * len(value) // len(value[:16])
    return sys.getsizeof(value)
