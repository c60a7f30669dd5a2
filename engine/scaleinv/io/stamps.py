"""Telling whether a file has changed, or any file beside it that alters how it is read."""

import os

from scaleinv.io.formats import TEXT_SUFFIXES

MAP_SUFFIXES = (*TEXT_SUFFIXES, ".tif", ".tiff")


def sidecars(path: str) -> list[str]:
    """Those that exist: a map's projection, and GDAL's notes on it."""
    if not path.lower().endswith(MAP_SUFFIXES):
        return []
    candidates = f"{path.rpartition('.')[0]}.prj", f"{path}.aux.xml"
    return [one for one in candidates if os.path.isfile(one)]  # noqa: PTH113 (a Path for each of many files is slow)


def stamp(path: str) -> tuple[int, int]:
    """A file's size and times; zeros if it is missing. Copies can keep the time of writing, but not that of change."""
    try:
        status, *others = map(os.stat, [path, *sidecars(path)])
    except (OSError, ValueError):
        return (0, 0)
    times = 0
    for one in (*others, status):
        times = times << 128 | one.st_mtime_ns << 64 | one.st_ctime_ns
    return (status.st_size, times)
