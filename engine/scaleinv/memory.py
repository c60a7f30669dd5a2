"""The one cache in memory. A key is derived from a function and its frozen arguments."""

import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np
import xxhash
from cachetools import LRUCache

T = TypeVar("T")
MISSING: Any = object()
BUDGET_MEGABYTES = 512


class Memory:
    def __init__(self, megabytes: int) -> None:
        self._values: LRUCache[Hashable, tuple[Any, int]] = LRUCache(megabytes << 20, getsizeof=lambda pair: pair[1])
        self._busy: dict[Hashable, int] = {}  # the thread that is computing each
        self._changed = threading.Condition()

    def get(self, key: Hashable) -> Any:
        with self._changed:
            return self._values.get(key, (MISSING,))[0]

    def put(self, key: Hashable, value: Any) -> None:
        if (size := 200 + _size(value)) <= self._values.maxsize:
            with self._changed:
                self._values[key] = (value, size)

    def clear(self) -> None:
        with self._changed:
            self._values.clear()

    def remember(self, key: Hashable, compute: Callable[[], T], waiting: Callable[[], None] = lambda: None) -> T:
        """Compute once: a second caller waits for the first, and takes over if that one is cancelled."""
        while True:
            with self._changed:
                if key in self._values:
                    return self._values[key][0]
                if (
                    self._busy.get(key, threading.get_ident()) == threading.get_ident()
                ):  # a thread cannot wait for itself
                    self._busy[key] = threading.get_ident()
                    break
                self._changed.wait(0.02)
            waiting()
        try:
            value = compute()
            self.put(key, value)
            return value
        finally:
            with self._changed:
                self._busy.pop(key, None)
                self._changed.notify_all()


MEMORY = Memory(BUDGET_MEGABYTES)


def key_of(*values: Any) -> str:
    return xxhash.xxh3_128_hexdigest(_described(values).encode(errors="surrogatepass"))


def _described(value: Any) -> str:
    """All that tells a value from any other. One that is large says so itself, as its `identity`."""
    if value is None or isinstance(value, str | int | float | np.generic | np.dtype):
        return repr(value)
    if hasattr(value, "identity"):
        return value.identity
    if isinstance(value, tuple):
        return f"({', '.join(map(_described, value))})"
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{xxhash.xxh3_128_hexdigest(np.ascontiguousarray(value).data)}"
    if is_dataclass(value) and not isinstance(value, type):
        return _described((type(value), *(getattr(value, item.name) for item in fields(value) if item.compare)))
    if "<" in getattr(value, "__qualname__", "<"):  # a lambda or a closure, whose name does not say what it does
        raise TypeError(f"{value!r} cannot be part of a key")
    return f"{value.__module__}.{value.__qualname__}"


def _size(value: Any) -> int:
    if hasattr(type(value), "identity") and not hasattr(value, "nbytes"):  # an input, which its owner keeps anyway
        return 200
    if isinstance(value, np.ndarray):
        return (value.base if isinstance(value.base, np.ndarray) else value).nbytes + 200
    if hasattr(value, "nbytes"):
        return value.nbytes
    if isinstance(value, Mapping):
        value = list(value.values())
    elif hasattr(value, "__dict__") and not isinstance(value, tuple) and not callable(value):
        return sum(map(_size, list(vars(value).values())))
    if isinstance(value, list | tuple) and value:
        # Long sequences hold one kind of thing, so a few items stand for the rest.
        return sum(map(_size, value[:16])) * len(value) // len(value[:16])
    return sys.getsizeof(value)
