"""Chooses a file's reader: by its extension, or by its first bytes where the extension does not tell."""

import re
from pathlib import Path

from scaleinv.io.formats import ASCII_GRID, DICOM, FORMATS, SURFACE, TEXT_SUFFIXES, Format, suffix_of

HEAD_BYTES = 132
SURFACE_MARKS = {  # by SurfaceTopography's name for the format
    "metropro": (b"\x88\x1b\x03\x6f", b"\x88\x1b\x03\x70", b"\x88\x1b\x03\x71"),
    "di": (b"\\*File list", b"\\*EC File list"),
    "wsxm": (b"WSxM file copyright",),
    "asc": (b"Wyko ASCII Data File",),
}
GRID_HEADER = re.compile(
    rb"(\xef\xbb\xbf)?\s*((ncols|nrows|[xy]llcorner|[xy]llcenter|cellsize)[ \t]+|(north|south|east|west):\s*)[-+.\d]",
    re.I,
)


def format_of(path: Path) -> Format | None:
    suffix = suffix_of(path.name)
    named = FORMATS.get(suffix)
    if named is not None and suffix not in TEXT_SUFFIXES:
        return named
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if head[128:] == b"DICM":
        return DICOM
    if marked_surface_format(head):
        return SURFACE
    return ASCII_GRID if GRID_HEADER.match(head) else named


def marked_surface_format(head: bytes) -> str | None:
    return next((name for name, marks in SURFACE_MARKS.items() if head.startswith(marks)), None)
