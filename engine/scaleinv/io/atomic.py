"""Writing a file so that a failure loses nothing and an input is never overwritten."""

import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from scaleinv.errors import ScaleinvError


def refuse_inputs(target: Path, inputs: Iterable[str]) -> None:
    if target.exists() and any(Path(path).exists() and target.samefile(path) for path in inputs):
        raise ScaleinvError(f"{target} is one of the inputs; choose another name")


@contextmanager
def atomic_file(path: str | os.PathLike[str], inputs: Iterable[str] = ()) -> Iterator[IO[bytes]]:
    """A stream to a temporary file, which takes the place of `path` only once it is whole."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".scaleinv-{secrets.token_hex(4)}.part")
    try:
        refuse_inputs(target, inputs)
        if target.exists() and not target.is_file():
            raise ScaleinvError(f"cannot write {path}: it is not a plain file")
        target.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("w+b") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    except OSError as error:
        raise ScaleinvError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_json(path: Path, content: Any, inputs: Iterable[str] = ()) -> None:
    with atomic_file(path, inputs) as stream:
        stream.write(json.dumps(content, indent=1, allow_nan=False).encode() + b"\n")
