"""Turns the files and folders that the user names into a list of image files."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from scaleinv.errors import ScaleinvError
from scaleinv.io.formats import FORMATS, SUFFIXES, TEXT_SUFFIXES, suffix_of
from scaleinv.io.formats.choice import format_of
from scaleinv.io.own_exports import is_export

MAX_FILES = 200_000
ENTRIES_PER_TICK = 256
SYSTEM_FOLDERS = frozenset({"__macosx", "@eadir", "$recycle.bin", "system volume information"})
PROSE_NAME = re.compile(r"(read_?me|licen[cs]e|copying|changelog|notice|authors|credits)(\b|_)", re.I)
PROSE_SAMPLE_BYTES = 2048


def find_images(paths: Iterable[str | os.PathLike[str]], tick: Callable[[], None] = lambda: None) -> list[Path]:
    """Absolute paths, each file once, with folders walked in natural order.

    A file named outright is always kept, and so is a folder that cannot be listed, so that `probe`
    can say what is wrong with it. `tick` is called now and then, and may raise to cancel.
    """
    found: dict[str, str] = {}
    visited: set[str] = set()
    for given in paths:
        tick()
        path = Path(given).absolute()
        if ".." in path.parts:  # Only the file system knows where ".." leads after a link.
            path = Path(os.path.realpath(path.parent), path.name) if path.name != ".." else path.resolve()
        is_folder = os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises when access is denied)
        for name, real in _walk(str(path), visited, tick) if is_folder else [(str(path), _real(str(path)))]:
            found.setdefault(os.path.normcase(real), name)
            _check_count(len(found))
    return [Path(name) for name in found.values()]


def _walk(root: str, visited: set[str], tick: Callable[[], None]) -> Iterator[tuple[str, str]]:
    """Each file as it was reached, with the path that its links lead to."""
    pending = [(root, _real(root), True)]
    while pending:
        path, real, is_folder = pending.pop()
        if not is_folder:
            yield path, real
        elif real not in visited:
            visited.add(real)
            entries = _list_folder(path, tick)
            if entries is None:
                yield path, real
                continue
            for entry, is_folder in reversed(entries):
                target = _real(entry.path) if is_folder or entry.is_symlink() else real + os.sep + entry.name
                pending.append((entry.path, target, is_folder))


def _list_folder(folder: str, tick: Callable[[], None]) -> list[tuple[os.DirEntry[str], bool]] | None:
    """The images and subfolders, sorted, each with whether it is a folder; None if access fails."""
    from natsort import natsorted, ns

    tick()
    try:
        listing = os.scandir(folder)
    except OSError:
        return None
    entries = []
    images = 0
    with listing:
        for number, entry in enumerate(listing, 1):
            if number % ENTRIES_PER_TICK == 0:
                tick()
            if entry.name.startswith(".") or entry.name.lower() in SYSTEM_FOLDERS:
                continue
            if _is_folder(entry):
                entries.append((entry, True))
            elif _is_image(entry):
                entries.append((entry, False))
                images += 1
                _check_count(images)
    return natsorted(sorted(entries, key=lambda pair: pair[0].name), lambda pair: pair[0].name, alg=ns.IGNORECASE)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _is_image(entry: os.DirEntry[str]) -> bool:
    suffix, path = suffix_of(entry.name), Path(entry.path)
    if suffix not in SUFFIXES:
        return suffix not in FORMATS and _has_known_content(entry)
    try:
        if not entry.is_file():
            entry.stat()  # Raises for a broken link, which is kept; pipes and devices are not.
            return False
        if is_export(path) or (entry.name == "wavelet.npy" and path.with_name("results.json").is_file()):
            return False
        return suffix not in TEXT_SUFFIXES or not _is_prose(entry) or format_of(path) != FORMATS[suffix]
    except OSError:
        return True  # Kept so that the user hears why it cannot be read.


def _has_known_content(entry: os.DirEntry[str]) -> bool:
    """Scanners and microscopes name their files with numbers, or with no extension."""
    try:
        return entry.name.upper() != "DICOMDIR" and entry.is_file() and format_of(Path(entry.path)) is not None
    except OSError:
        return False


def _is_prose(entry: os.DirEntry[str]) -> bool:
    if PROSE_NAME.match(entry.name):
        return True
    # The end is sampled because a grid may start with a long title or header.
    with Path(entry.path).open("rb") as file:
        file.seek(max(0, entry.stat().st_size - PROSE_SAMPLE_BYTES))
        tail = file.read().replace(b"\0", b"")
    uncommented = re.sub(rb"(?m)^#.*", b"", tail)
    sample = re.sub(rb"(?i)nan?|inf|n/a|e[-+\d]", b"", uncommented if re.search(rb"\d", uncommented) else tail)
    return len(re.findall(rb"[A-Za-z\x80-\xff]", sample)) > len(re.findall(rb"\d", sample))


def _real(path: str) -> str:
    try:
        return os.path.realpath(path)
    except ValueError:  # Not a possible file name, which probe will report.
        return path


def _check_count(count: int) -> None:
    if count > MAX_FILES:
        raise ScaleinvError(f"There are more than {MAX_FILES:,} image files here; choose a smaller folder.")
