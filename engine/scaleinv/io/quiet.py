"""Keeps the decoders' and matplotlib's warnings and log lines off stderr.

`warnings.catch_warnings` swaps state that all threads share, so it cannot be used here. One lasting
filter does the job instead: its category matches any warning, but only on a thread that asks for quiet.
"""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

_reading = ContextVar("reading", default=False)
_filter_lock = threading.Lock()


class _MatchesWhileReading(type):
    def __subclasscheck__(cls, subclass: type) -> bool:
        return _reading.get()


class _DecoderWarning(Warning, metaclass=_MatchesWhileReading):
    pass


def mute_while_reading(logger: logging.Logger) -> None:
    logger.addFilter(lambda record: not _reading.get())


mute_while_reading(logging.getLogger("tifffile"))
mute_while_reading(logging.getLogger("imagecodecs"))
# Pillow logs through one logger per module, and a filter does not cover a logger's children.
logging.getLogger("PIL").addHandler(logging.NullHandler())


@contextmanager
def quietly() -> Iterator[None]:
    with _filter_lock:
        if not warnings.filters or warnings.filters[0][2] is not _DecoderWarning:
            # The earlier copy stays in place until this one is in, so no other reader is left uncovered.
            warnings.filters.insert(0, ("ignore", None, _DecoderWarning, None, 0))  # type: ignore[attr-defined]
    token = _reading.set(True)
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        _reading.reset(token)
