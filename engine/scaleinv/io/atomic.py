"""Writing files so that a failure loses nothing and an input is never overwritten."""

import json
import os
import secrets
import stat
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, TypeAlias

from scaleinv.errors import ScaleinvError

Writer: TypeAlias = Callable[[IO[bytes]], object]
ABANDONED_SECONDS = 24 * 3600  # no run holds a temporary file for this long


def refuse_inputs(target: Path, inputs: Iterable[str]) -> None:
    # os.path.exists, since Path.exists raises for an input that may not be read.
    if target.exists() and any(os.path.exists(path) and target.samefile(path) for path in inputs):  # noqa: PTH110
        raise ScaleinvError(f"{target} is one of the inputs; choose another name")


def check_writable(path: str | os.PathLike[str], inputs: Iterable[str] = ()) -> None:
    """Refuse now what writing would refuse after the work. It leaves nothing behind."""
    with _explained(path):
        target = _target(path, inputs)
        folder = next((parent for parent in target.parents if parent.exists()), target.parent)
        with _temporary(folder) as trial:
            trial.touch()


@contextmanager
def atomic_file(path: str | os.PathLike[str], inputs: Iterable[str] = ()) -> Iterator[IO[bytes]]:
    """A stream to a temporary file, which takes the place of `path` only once it is whole."""
    with _explained(path):
        target = _target(path, inputs)
        with _temporary(target.parent) as temporary:
            with _filling(temporary, target) as stream:
                yield stream
            temporary.replace(target)


def write_together(files: Mapping[Path, Writer | None], inputs: Collection[str] = ()) -> None:
    """Write all of them or none, so that a new file never lies beside an old one. None removes a file."""
    with ExitStack() as temporaries:
        aside, placed = [], []
        for path, write in files.items():
            with _explained(path):
                target = _target(path, inputs)
                # An old file that a killed run leaves aside may be the only copy, so its name is never swept.
                new, old = (temporaries.enter_context(_temporary(target.parent, kind)) for kind in ("part", "old"))
                if target.exists():
                    aside.append((path, target, old))
                if write:
                    with _filling(new, target) as stream:
                        write(stream)
                    placed.append((path, new, target))
        with ExitStack() as undoing:
            for path, source, destination in aside + placed:
                with _explained(path):
                    source.replace(destination)
                undoing.callback(destination.replace, source)
            undoing.pop_all()


def json_writer(content: Any) -> Writer:
    return lambda stream: stream.write(json.dumps(content, indent=1, allow_nan=False).encode() + b"\n")


def _target(path: str | os.PathLike[str], inputs: Iterable[str]) -> Path:
    target = Path(os.path.realpath(path))
    refuse_inputs(target, inputs)
    if target.exists() and not target.is_file():
        raise ScaleinvError(f"cannot write {path}: it is not a plain file")
    if target.exists() and not os.access(target, os.W_OK):
        raise ScaleinvError(f"cannot write {path}: it is read-only")
    return target


@contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ScaleinvError(f"cannot write {path}: {error.strerror or error}") from error


@lru_cache(maxsize=256)
def _sweep(folder: Path, hour: int) -> None:
    """Remove what killed runs left. A batch of many files lists its folder only once an hour."""
    with suppress(OSError):
        for path in folder.glob(f".scaleinv-{'[0-9a-f]' * 8}.part"):
            with suppress(OSError):
                if time.time() - path.lstat().st_mtime > ABANDONED_SECONDS:
                    path.unlink()


@contextmanager
def _temporary(folder: Path, kind: str = "part") -> Iterator[Path]:
    _sweep(folder, int(time.time() // 3600))
    path = folder / f".scaleinv-{secrets.token_hex(4)}.{kind}"
    try:
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


@contextmanager
def _filling(temporary: Path, target: Path) -> Iterator[IO[bytes]]:
    target.parent.mkdir(parents=True, exist_ok=True)
    with temporary.open("w+b") as stream:
        # Before it holds anything, so that private results are never open to others.
        with suppress(OSError):  # there is no old file, or the disk has no modes
            old = target.stat()
            if hasattr(os, "chown"):
                with suppress(OSError):
                    os.chown(temporary, -1, old.st_gid)
            temporary.chmod(stat.S_IMODE(old.st_mode))
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
