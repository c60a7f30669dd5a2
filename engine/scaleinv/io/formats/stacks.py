"""Remembers work on a whole file, so that reading a stack page by page is not quadratic."""

import io
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import BinaryIO

import numpy as np

from scaleinv.io.formats.gzipped import Unpacked, index_of
from scaleinv.memory import MEMORY


def file_version(path: Path, *details: Hashable) -> Hashable:
    """A key that changes when the file does."""
    status = path.stat()
    return path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, details


def load_stack(path: Path, name: str, load: Callable[[Path, str], np.ndarray]) -> np.ndarray:
    stack = MEMORY.remember(file_version(path, name, load), lambda: load(path, name))
    stack.flags.writeable = False
    return stack


def unzipped(path: Path) -> BinaryIO:
    """The file, or what it unpacks to if it ends in .gz."""
    if path.suffix.lower() != ".gz":
        return path.open("rb")
    return io.BufferedReader(Unpacked(MEMORY.remember(file_version(path, index_of), lambda: index_of(path))))
