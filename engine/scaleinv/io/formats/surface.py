"""Profilometer and AFM files, read by the optional SurfaceTopography."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.formats.choice import NANOSCOPE_MARKS, ZYGO_MARKS
from scaleinv.io.lengths import metres
from scaleinv.io.raster import Header, Raster, checked_shape, pick, pixel_of

NOT_INSTALLED = 'profilometer and AFM files need an extra reader; in the Scaleinv clone, run: pip install ".[surfaces]"'
# Left to detect a format, the library also tries those without a signature, which accept almost any bytes.
FORMAT_OF_SUFFIX = {
    **dict.fromkeys(("tif", "tiff"), "ps"),
    **dict.fromkeys(("vk3", "vk4", "vk6", "vk7"), "vk"),
    **{"spm": "di", "nid": "ezd", "bcrf": "bcr"},
}


def probe(path: Path) -> list[Header]:
    with _open(path) as (name, channels):
        return [_header(name, channel) for channel in channels]


def read(path: Path, page: int) -> Raster:
    with _open(path) as (_, channels):
        heights = pick(channels, page).topography().heights()
    # The library indexes by x, then by y from the top.
    return Raster([np.ma.filled(heights.astype(np.float64, copy=False), np.nan).T])


@contextmanager
def _open(path: Path) -> Iterator[tuple[str, list[Any]]]:
    try:
        from SurfaceTopography import open_topography
    except ImportError as error:
        raise ImageError(NOT_INSTALLED) from error

    with open_topography(str(path), format=_format(path)) as reader:
        maps = [channel for channel in reader.channels if channel.dim == 2 and channel.is_uniform]
        if not maps:
            raise ImageError("the file holds line profiles or scattered points, not a map")
        # Phase and error signals would otherwise be pooled with the heights.
        yield reader.name(), [channel for channel in maps if _is_height(channel)] or maps


def _format(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(16)
    if head.startswith(ZYGO_MARKS + NANOSCOPE_MARKS):
        return "metropro" if head.startswith(ZYGO_MARKS) else "di"
    suffix = path.suffix.lower()[1:]
    return FORMAT_OF_SUFFIX.get(suffix, suffix)


def _is_height(channel: Any) -> bool:
    return isinstance(channel.unit, str) and channel.data_kind.name == "HEIGHT"


def _header(format_name: str, channel: Any) -> Header:
    columns, rows = channel.nb_grid_pts
    shape = checked_shape(rows, columns)
    lateral = channel.unit[0] if isinstance(channel.unit, tuple) else channel.unit
    unit = metres(lateral or "") or 0
    width, height = channel.physical_sizes or (0, 0)
    content = f"heights in {channel.unit}" if _is_height(channel) else "not heights"
    pixel = pixel_of(unit * width / columns, unit * height / rows)
    return Header(shape, f"{format_name}, {content}", "float64", str(channel.name), pixel=pixel)
