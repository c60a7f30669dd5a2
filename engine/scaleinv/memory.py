"""The one cache in memory. A key is derived from a function and its frozen arguments."""

import gc
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache, partial
from types import FunctionType, ModuleType
from typing import Any, TypeAlias, TypeVar

import numpy as np
import xxhash

T = TypeVar("T")
MISSING: Any = object()
BUDGET_MEGABYTES = 400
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


@dataclass(eq=False, slots=True)
class _Kept:
    key: Hashable
    value: Any
    size: int  # without that of its parts
    conditions: Conditions
    parts: tuple["_Kept", ...]  # the other remembered values that it holds, at any depth
    is_part: bool = False


class Memory:
    """The least recently used goes first. A remembered value that others hold counts once, and outlasts them."""

    def __init__(self, megabytes: int) -> None:
        self._budget, self._used = megabytes << 20, 0
        self._values: OrderedDict[Hashable, _Kept] = OrderedDict()
        self._by_id: dict[int, _Kept] = {}  # of the remembered values
        self._busy: dict[Hashable, int] = {}  # the thread that is computing each
        self._changed = threading.Condition()

    def get(self, key: Hashable) -> Any:
        with self._changed:
            kept = self._values.get(key)
            return self._used_now(kept) if kept else MISSING

    def put(self, key: Hashable, value: Any, conditions: Conditions | None = None) -> None:
        """With `conditions`, even none, it is a remembered value, which may become a part of later ones."""
        with self._changed:
            if key in self._values:
                self._drop(self._values[key])
            tally = _Tally(self._by_id)
            size = ENTRY_BYTES + _size(value, tally)
            if size + sum(part.size for part in tally.parts) > self._budget:
                return
            kept = self._values[key] = _Kept(key, value, size, conditions or {}, tuple(tally.parts))
            for part in kept.parts:
                part.is_part = True
            if conditions is not None:
                self._by_id.setdefault(id(value), kept)
            self._used += size
            self._used_now(kept)
            while self._used > self._budget:
                self._forget(next(iter(self._values.values())))

    def drop_larger_than(self, size: int) -> None:
        with self._changed:
            for kept in [one for one in self._values.values() if one.size > size]:
                if kept.key in self._values:
                    self._drop(kept)

    def clear(self) -> None:
        with self._changed:
            self._values.clear()
            self._by_id.clear()
            self._used = 0

    def _used_now(self, kept: _Kept) -> Any:
        self._values.move_to_end(kept.key)
        for part in kept.parts:
            self._values.move_to_end(part.key)
        return kept.value

    def _drop(self, kept: _Kept) -> None:
        """Out of turn, and so with all that hold it."""
        holders = [one for one in self._values.values() if kept in one.parts] if kept.is_part else []
        for one in (*holders, kept):
            self._forget(one)

    def _forget(self, kept: _Kept) -> None:
        del self._values[kept.key]
        self._used -= kept.size
        if self._by_id.get(id(kept.value)) is kept:
            del self._by_id[id(kept.value)]

    def remember(self, key: Hashable, compute: Callable[[], T], waiting: Callable[[], None] = lambda: None) -> T:
        """Compute once: a second caller waits for the first, and takes over if that one is cancelled."""
        me = threading.get_ident()
        while True:
            with self._changed:
                if (kept := self._values.get(key)) and all(holds() for holds in kept.conditions.values()):
                    _inherit(kept.conditions)
                    return self._used_now(kept)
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


@dataclass
class _Tally:
    remembered: Mapping[int, _Kept]  # by id; they have been counted already
    seen: set[int] = field(default_factory=set)
    parts: dict[_Kept, None] = field(default_factory=dict)  # those of them that were met, each before its own parts

    def meet(self, kept: _Kept) -> None:
        for part in (kept, *kept.parts):
            self.parts.pop(part, None)
            self.parts[part] = None


def _size(value: Any, counted: _Tally) -> int:
    """The bytes that keeping it keeps. What it holds twice counts once."""
    if id(value) in counted.seen:
        return 0
    own = sys.getsizeof(value)
    if isinstance(value, (bytes, SELF_DESCRIBING)):
        return own
    counted.seen.add(id(value))
    if kept := counted.remembered.get(id(value)):
        counted.meet(kept)
        return 0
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


def _sizes(items: list[Any], counted: _Tally) -> int:
    measured = items[:: len(items) // MOST_MEASURED + 1]
    if len(measured) < len(items):  # the rest may not be remembered, so these must count in full
        counted = _Tally({}, counted.seen)
    return sum(_size(item, counted) for item in measured) * len(items) // max(len(measured), 1)
