"""Profilometer and AFM files, read by the optional SurfaceTopography."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.channels import HEIGHTS, NOT_HEIGHTS, OTHER_SIGNAL, Signal
from scaleinv.io.formats.choice import HEAD_BYTES, marked_surface_format
from scaleinv.io.lengths import metres
from scaleinv.io.raster import Header, Raster, checked_shape, pick, pixel_of

NOT_INSTALLED = 'profilometer and AFM files need an extra reader; in the Scaleinv clone, run: pip install ".[surfaces]"'
# Left to detect a format, the library also tries those without a signature, which accept almost any bytes.
FORMAT_OF_SUFFIX = {
    **dict.fromkeys(("tif", "tiff"), "ps"),
    **dict.fromkeys(("vk3", "vk4", "vk6", "vk7"), "vk"),
    **dict.fromkeys(("stp", "top", "tom", "cur"), "wsxm"),
    **{"spm": "di", "nid": "ezd", "bcrf": "bcr", "apx": "plu", "hfm": "xyz", "zip": "nmm"},
}
# The library takes the spacing in these for millimetres, which makes a microscope's field 160 m wide.
UNRELIABLE_SIZES = ("nms",)
SRTM_BYTES = (2 * 1201**2, 2 * 3601**2)  # a tile has no header, so only its size tells
HEIGHT_SIGNAL = re.compile(r"height|höhe|topo|\bz\b|^z[ _-]?sens", re.I)


def probe(path: Path) -> list[Header]:
    with _open(path) as (reader, channels):
        heights = _heights(channels)
        return [_header(reader, channel, is_height) for channel, is_height in zip(channels, heights, strict=True)]


def read(path: Path, page: int) -> Raster:
    with _open(path) as (_, channels):
        channel = pick(channels, page)
        # The library insists on a size, which does not alter the values.
        sizes = None if channel.physical_sizes else channel.nb_grid_pts
        values = channel.topography(physical_sizes=sizes).heights()
    # It indexes by x, then by y from the top.
    plane = np.ma.filled(values.astype(np.float64, copy=False), np.nan).T
    offered = tuple(dict.fromkeys(map(_name, channels)))
    return Signal([plane], name=_name(channel), is_height=_heights(channels)[page], offered=offered)


@contextmanager
def _open(path: Path) -> Iterator[tuple[Any, list[Any]]]:
    try:
        from SurfaceTopography import open_topography
    except ImportError as error:
        raise ImageError(NOT_INSTALLED) from error

    if path.suffix.lower() == ".hgt" and path.stat().st_size not in SRTM_BYTES:
        raise ImageError("the file is truncated or not an SRTM tile, which is 1201 or 3601 pixels square")
    with open_topography(str(path), format=_format(path)) as reader:
        maps = [channel for channel in reader.channels if channel.dim == 2 and channel.is_uniform]
        if not maps:
            raise ImageError("the file holds line profiles or scattered points, not a map")
        # Projects and designs store page numbers, so this order must not change.
        yield reader, sorted(maps, key=lambda channel: not _is_length(channel))


def _format(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    suffix = path.suffix.lower()[1:]
    return marked_surface_format(head) or FORMAT_OF_SUFFIX.get(suffix, suffix)


def _is_length(channel: Any) -> bool:
    return isinstance(channel.unit, str) and channel.data_kind.name == "HEIGHT"


def _heights(channels: list[Any]) -> list[bool]:
    """Which are heights: those so named or, if none is, the lengths that are not named as something else."""
    possible = [channel.data_kind.name == "HEIGHT" and not OTHER_SIGNAL.search(_name(channel)) for channel in channels]
    pairs = list(zip(channels, possible, strict=True))
    named = [may_be and bool(HEIGHT_SIGNAL.search(_name(channel))) for channel, may_be in pairs]
    return named if any(named) else [may_be and not isinstance(channel.unit, tuple) for channel, may_be in pairs]


def _name(channel: Any) -> str:
    """The library calls the only map of many formats its default."""
    name = str(channel.name).strip()
    return "Height" if name.lower() in ("", "default") and channel.data_kind.name == "HEIGHT" else name


def _header(reader: Any, channel: Any, is_height: bool) -> Header:
    columns, rows = channel.nb_grid_pts
    shape = checked_shape(rows, columns)
    lateral = channel.unit[0] if isinstance(channel.unit, tuple) else channel.unit
    unit = metres(lateral or "") or 0
    width, height = channel.physical_sizes or (0, 0)
    heights = f"{HEIGHTS} in {channel.unit}" if _is_length(channel) else HEIGHTS
    kind = f"{reader.name()}, {heights if is_height else NOT_HEIGHTS}"
    pixel = None if reader.format() in UNRELIABLE_SIZES else pixel_of(unit * width / columns, unit * height / rows)
    height_unit = metres(channel.unit) if is_height and _is_length(channel) else None
    return Header(shape, kind, "float64", _name(channel), pixel=pixel, channel=_name(channel), height_unit=height_unit)
