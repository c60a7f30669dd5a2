"""Per-sample summaries on disk, as arrays and plain data. It is only a short cut: any failure counts as a miss.

Each is one file, so there is nothing to lock.
"""

import os
import secrets
import shutil
import sys
import threading
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgpack
import numpy as np
import xxhash
from platformdirs import user_cache_path

from scaleinv.cancelling import checkpoint
from scaleinv.memory import MISSING

DEFAULT_MEGABYTES = 5000
ARRAY, TUPLE, RECORD = range(3)
_volumes: dict[Path, int] = {}
_counting = threading.Lock()


def folder() -> Path:
    return Path(os.environ.get("SCALEINV_CACHE_DIR") or user_cache_path("scaleinv")) / "summaries-1"


def megabytes() -> int:
    """The cap; 0 turns the cache off."""
    text = os.environ.get("SCALEINV_CACHE_MB", "")
    return int(text) if text.isdecimal() else DEFAULT_MEGABYTES


def content_digest(path: str) -> str:
    status = Path(path).stat()
    return _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def get(key: str) -> Any:
    with suppress(Exception):  # a damaged file can make the decoder raise nearly anything
        path = _path(key)
        stored = memoryview(path.read_bytes() if path.is_file() else b"")
        if xxhash.xxh3_64_digest(stored[8:]) == stored[:8]:
            with suppress(OSError):
                os.utime(path)
            return _unpacked(stored[8:])
    return MISSING


def put(key: str, value: Any) -> None:
    content, path = _packed(value), _path(key)
    partial = path.with_name(secrets.token_hex(8))
    with suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        with partial.open("wb") as file:
            file.writelines([xxhash.xxh3_64_digest(content), content])
        partial.replace(path)
        _make_room(len(content) + 8)


def clear() -> int:
    """Remove everything, and say how many bytes that freed."""
    freed = sum(size for _, size, _ in _entries())
    shutil.rmtree(folder(), ignore_errors=True)
    _volumes.clear()
    return freed


def _path(key: str) -> Path:
    name = xxhash.xxh3_128_hexdigest(f"{_code_digest()} {key}".encode())
    return folder() / name[:2] / name[2:]


def _make_room(added: int) -> None:
    cap = megabytes() << 20
    with _counting:
        _volumes[folder()] = _volumes.get(folder(), cap) + added
        if _volumes[folder()] > cap:
            entries = sorted(_entries())
            volume = sum(size for _, size, _ in entries)
            for _, size, path in entries if volume > cap else ():
                if volume > 0.9 * cap:
                    path.unlink(missing_ok=True)
                    volume -= size
            _volumes[folder()] = volume


def _entries() -> list[tuple[int, int, Path]]:
    """When each was last used, its size and its path."""
    entries = []
    for directory, _, names in os.walk(folder()):
        for path in (Path(directory, name) for name in names):
            with suppress(OSError):
                status = path.lstat()
                entries.append((status.st_mtime_ns, status.st_size, path))
    return entries


def _packed(value: Any) -> bytes:
    return msgpack.packb(value, default=_plain, strict_types=True)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return msgpack.ExtType(ARRAY, _packed([value.dtype.str, list(value.shape), value.tobytes()]))
    if isinstance(value, tuple):
        return msgpack.ExtType(TUPLE, _packed(list(value)))
    kind, values = type(value), [getattr(value, item.name) for item in fields(value)]
    return msgpack.ExtType(RECORD, _packed([kind.__module__, kind.__name__, *values]))


def _unpacked(content: bytes | memoryview) -> Any:
    return msgpack.unpackb(content, ext_hook=_restored, strict_map_key=False)


def _restored(code: int, content: bytes) -> Any:
    parts = _unpacked(content)
    if code == ARRAY:
        return np.frombuffer(parts[2], parts[0]).reshape(parts[1]).copy()[()]
    if code == TUPLE:
        return tuple(parts)
    kind: Any = getattr(sys.modules[parts[0]], parts[1])
    # Records of the mathematics only hold numbers, so making one runs nothing.
    if not (is_dataclass(kind) and kind.__module__.startswith("scaleinv.maths.") and isinstance(kind, type)):
        raise TypeError(kind)
    return kind(*parts[2:])


@lru_cache(maxsize=8192)
def _digest(path: str, *stamp: int) -> str:
    digest = xxhash.xxh3_128()
    with Path(path).open("rb", buffering=0) as file:
        while chunk := file.read(1 << 18):
            checkpoint()
            digest.update(chunk)
    return digest.hexdigest()


@cache
def _code_digest() -> str:
    """Summaries made by other code, or with other versions of any library, are never used."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    # The names of these folders hold the versions, and listing them is far quicker than asking each library.
    libraries = sorted(one.name for folder in sys.path for one in Path(folder).glob("*.*-info"))
    return xxhash.xxh3_128_hexdigest(b"".join(sources) + repr(libraries).encode())
