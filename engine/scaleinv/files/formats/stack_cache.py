"""Remembers work on a whole file, so that reading a stack page by page is not quadratic."""

import threading
from collections.abc import Callable, Hashable
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached

MAX_CACHED_BYTES = 512 << 20


def file_version(path: Path, *details: Hashable) -> Hashable:
    """A cache key that changes when the file does."""
    status = path.stat()
    return path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, details


@cached(LRUCache(MAX_CACHED_BYTES, lambda stack: stack.nbytes), key=file_version, lock=threading.Lock())
def load_stack(path: Path, name: str, load: Callable[[Path, str], np.ndarray]) -> np.ndarray:
    stack = load(path, name)
    stack.flags.writeable = False
    return stack
