"""Compiling with numba, whose cache on disk may only ever cost speed."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar

from numba import njit
from numba.core.caching import FunctionCache
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


class _ForgivingCache(FunctionCache):
    """With the public `cache=True`, one truncated file makes every call raise, in every later run too.

    numba has no public way to catch that or to name the file, so this replaces its private `_cache`.
    """

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # a damaged file can raise nearly anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def compiler(**options: Any) -> Callable[[Function], Function]:
    """A decorator for loops that release the GIL."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}  # the last two compile sooner

    def compiled(function: Function) -> Function:
        dispatcher: Any = njit(**options)(function)
        with suppress(RuntimeError, OSError):  # no folder can be written
            dispatcher._cache = _ForgivingCache(function)
        return dispatcher

    return compiled
