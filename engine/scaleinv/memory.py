"""The one cache in memory. A key is derived from a function and its frozen arguments."""

import gc
import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from contextvars import ContextVar
from dataclasses import fields, is_dataclass
from functools import cache, partial
from types import FunctionType, ModuleType
from typing import Any, TypeAlias, TypeVar

import numpy as np
import xxhash
from cachetools import LRUCache

T = TypeVar("T")
MISSING: Any = object()
BUDGET_MEGABYTES = 512
ENTRY_BYTES = 600  # a key, and its places in the cache's tables
SELF_DESCRIBING = (str, int, float, type(None), np.generic, np.dtype)
MOST_MEASURED = 32  # items of one collection; they stand for the rest
# Checks that what a value was made from, beyond its key, still holds; each by a name.
Conditions: TypeAlias = dict[Hashable, Callable[[], bool]]
_conditions: ContextVar[Conditions | None] = ContextVar("conditions", default=None)


def only_while(name: Hashable, holds: Callable[[], bool]) -> None:
    """Whatever is being computed, and all that is later made from it, is remembered only while this holds."""
    _inherit({name: holds})


def _inherit(conditions: Conditions) -> None:
    if (own := _conditions.get()) is not None:
        own.update(conditions)


class Memory:
    def __init__(self, megabytes: int) -> None:
        self._values: LRUCache[Hashable, tuple[Any, int, Conditions]] = LRUCache(megabytes << 20, lambda kept: kept[1])
        self._busy: dict[Hashable, int] = {}  # the thread that is computing each
        self._changed = threading.Condition()

    def get(self, key: Hashable) -> Any:
        with self._changed:
            return self._values.get(key, (MISSING,))[0]

    def put(self, key: Hashable, value: Any, conditions: Conditions | None = None) -> None:
        if (size := ENTRY_BYTES + _size(value, set())) <= self._values.maxsize:
            with self._changed:
                self._values[key] = (value, size, conditions or {})

    def drop_larger_than(self, size: int) -> None:
        with self._changed:
            for key in [key for key, kept in self._values.items() if kept[1] > size]:
                del self._values[key]

    def clear(self) -> None:
        with self._changed:
            self._values.clear()

    def remember(self, key: Hashable, compute: Callable[[], T], waiting: Callable[[], None] = lambda: None) -> T:
        """Compute once: a second caller waits for the first, and takes over if that one is cancelled."""
        me = threading.get_ident()
        while True:
            with self._changed:
                if (kept := self._values.get(key)) and all(holds() for holds in kept[2].values()):
                    _inherit(kept[2])
                    return kept[0]
                if self._busy.setdefault(key, me) == me:  # a thread cannot wait for itself
                    break
                self._changed.wait(0.02)
            waiting()
        conditions: Conditions = {}
        token = _conditions.set(conditions)
        try:
            value = compute()
            self.put(key, value, conditions)
            return value
        finally:
            _conditions.reset(token)
            _inherit(conditions)  # even after a failure, which a caller may remember
            with self._changed:
                self._busy.pop(key, None)
                self._changed.notify_all()


MEMORY = Memory(BUDGET_MEGABYTES)


def key_of(*values: Any) -> str:
    return xxhash.xxh3_128_hexdigest(_described(values).encode(errors="surrogatepass"))


def _described(value: Any) -> str:
    """All that tells a value from any other. One that is large says so itself, as its `identity`."""
    if isinstance(value, SELF_DESCRIBING):
        return repr(value)
    if hasattr(value, "identity"):
        return value.identity
    if isinstance(value, tuple):
        return f"({', '.join(map(_described, value))})"
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{xxhash.xxh3_128_hexdigest(np.ascontiguousarray(value).data)}"
    if is_dataclass(value) and not isinstance(value, type):
        name, compared = _layout(type(value))
        return f"{name}({', '.join([_described(getattr(value, item)) for item in compared])})"
    if "<" in getattr(value, "__qualname__", "<"):  # a lambda or a closure, whose name does not say what it does
        raise TypeError(f"{value!r} cannot be part of a key")
    return f"{value.__module__}.{value.__qualname__}"


@cache
def _layout(kind: Any) -> tuple[str, list[str]]:
    return _described(kind), [item.name for item in fields(kind) if item.compare]


def _size(value: Any, counted: set[int]) -> int:
    """The bytes that keeping it keeps. What it holds twice counts once."""
    if id(value) in counted:
        return 0
    own = sys.getsizeof(value)
    if isinstance(value, (bytes, SELF_DESCRIBING)):
        return own
    counted.add(id(value))
    if isinstance(value, np.ndarray):  # its own size includes its data, unless it is a view that keeps another's
        return own if value.base is None else own + _size(value.base, counted)
    if isinstance(value, memoryview):
        return own + _size(value.obj, counted)
    if isinstance(value, Mapping):
        return own + _sizes(list(value), counted) + _sizes(list(value.values()), counted)
    if isinstance(value, list | tuple | set | frozenset):
        return own + _sizes(list(value), counted)
    if hasattr(type(value), "identity") and not hasattr(value, "nbytes"):  # an input, which its owner keeps anyway
        return own
    if isinstance(value, partial):
        return own + _sizes([value.func, *value.args, *value.keywords.values()], counted)
    if isinstance(value, FunctionType):
        return own + _sizes([part for cell in value.__closure__ or () for part in gc.get_referents(cell)], counted)
    if isinstance(value, type | ModuleType):
        return 0
    parts = list(getattr(value, "__dict__", {}).values())
    parts += [getattr(value, name, None) for name in getattr(value, "__slots__", ())]
    # One that grows after it is stored says how large it will be.
    return own + max(8 * len(parts) + _sizes(parts, counted), getattr(value, "nbytes", 0))


def _sizes(items: list[Any], counted: set[int]) -> int:
    measured = items[:: len(items) // MOST_MEASURED + 1]
    return sum(_size(item, counted) for item in measured) * len(items) // max(len(measured), 1)
