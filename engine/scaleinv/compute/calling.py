"""What a caller's own program needs around the engine: its BLAS left as it was, and arrays that it may change."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
_thread_pools = cache(ThreadpoolController)
_limit, _counting = ExitStack(), threading.Lock()
_callers = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Split among threads, a matrix product's last digits would depend on the number of cores.

    The limit is the whole process's, so the first of overlapping calls sets it and the last lifts it.
    """
    global _callers
    with _counting:
        if not _callers:
            _limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _counting:
            _callers -= 1
            if not _callers:
                _limit.close()


def handed_out(value: T, shared: tuple[type, ...]) -> T:
    """The same with copies of its arrays and containers, since the cache keeps the originals.

    Inputs, and instances of the `shared` types, stay as they are.
    """
    arrays: dict[int, Any] = {}  # one that is held twice stays one

    def copied(part: Any) -> Any:
        if isinstance(part, np.ndarray):
            if id(part) not in arrays:
                arrays[id(part)] = part.copy()
            return arrays[id(part)]
        if type(part) in (list, tuple):
            return type(part)(map(copied, part))
        if type(part) is dict:
            return {key: copied(item) for key, item in part.items()}
        if not is_dataclass(part) or isinstance(part, (type, *shared)) or hasattr(type(part), "identity"):
            return part
        twin = copy(part)
        vars(twin).update(copied(vars(part)))
        return twin

    return copied(value)
