"""Per-image summaries on disk, keyed by content. It is only ever a short cut: any failure counts as a miss."""

import io
import os
import pickle
import shutil
import sqlite3
import threading
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from platformdirs import user_cache_path

from scaleinv.memo import MISSING

FORMAT = 1
DEFAULT_MEGABYTES = 5000
_stores: dict[tuple[Path, int], Any] = {}
_opening = threading.Lock()


def folder() -> Path:
    return Path(os.environ.get("SCALEINV_CACHE_DIR") or user_cache_path("scaleinv")) / f"summaries-{FORMAT}"


def megabytes() -> int:
    """The cap; 0 turns the cache off."""
    text = os.environ.get("SCALEINV_CACHE_MB", "")
    return int(text) if text.isdecimal() else DEFAULT_MEGABYTES


def content_digest(path: str) -> str:
    status = Path(path).stat()
    return _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def key(*parts: Any) -> str:
    return xxhash.xxh3_128_hexdigest(f"{_code_digest()} {_described(parts)}".encode(errors="surrogatepass"))


def get(name: str) -> Any:
    with suppress(Exception):  # a damaged file can make the store raise nearly anything
        stored = _store().get(name)
        if stored is not None and xxhash.xxh3_64_digest(memoryview(stored)[8:]) == stored[:8]:
            return pickle.loads(memoryview(stored)[8:])
    return MISSING


def put(name: str, value: Any) -> None:
    content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    try:
        store = _store()
        content, large = xxhash.xxh3_64_digest(content) + content, len(content) > store.disk_min_file_size
        # Given bytes, the store would write a file line by line.
        store.set(name, io.BytesIO(content) if large else content, read=large)
        # By itself the store drops only ten entries a write, too few when large ones follow small ones.
        if store.volume() > store.size_limit:
            store.cull()
    except sqlite3.DatabaseError as error:
        if not isinstance(error, sqlite3.OperationalError):  # damaged, and not just busy or full
            clear()
    except Exception:
        pass


def clear() -> int:
    """Remove everything, and say how many bytes that freed."""
    with _opening:
        for store in _stores.values():
            store.close()
        _stores.clear()
        freed = 0
        with suppress(OSError):
            freed = sum(path.stat().st_size for path in folder().rglob("*") if path.is_file())
        shutil.rmtree(folder(), ignore_errors=True)
    return freed


def _store() -> Any:
    from diskcache import Cache

    place = (folder(), megabytes())
    with _opening:
        if place not in _stores:
            folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            _stores[place] = Cache(
                folder(), timeout=2, size_limit=megabytes() << 20, sqlite_mmap_size=0, sqlite_cache_size=256
            )
        return _stores[place]


@lru_cache(maxsize=8192)
def _digest(path: str, *stamp: int) -> str:
    digest = xxhash.xxh3_128()
    with Path(path).open("rb", buffering=0) as file:
        while chunk := file.read(1 << 18):
            digest.update(chunk)
    return digest.hexdigest()


@cache
def _code_digest() -> str:
    """Summaries made by other code are never used."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return xxhash.xxh3_128_hexdigest(b"".join(sources) + np.__version__.encode())


def _described(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_described, value))})"
    return f"{value.__module__}.{value.__qualname__}" if callable(value) else repr(value)
