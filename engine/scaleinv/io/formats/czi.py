"""Zeiss CZI: each frame and slice of each scene is an image, with its tiles put together."""

from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.formats.microscopy import kind_of, library, only_name, position_of, raster_of
from scaleinv.io.raster import Header, Raster, checked_shape, pick, pixel_of

IN_A_PAGE = "CYX0"  # 0 is the samples of a colour
SLOWEST_FIRST = "STZ"
READ_COMPRESSIONS = (0, 1, 4)  # none, JPEG and JPEG XR

Index = tuple[tuple[str, int], ...]


def probe(path: Path) -> list[Header]:
    with library("czifile").CziFile(str(path)) as file:
        pages, metadata, times = _pages(file), _metadata(file), _times(file)
    sizes = (metadata.findtext(f"Metadata/Scaling/Items/Distance[@Id='{axis}']/Value") for axis in "XY")
    pixel, channel = pixel_of(*(float(size or 0) for size in sizes)), only_name(_names(metadata))
    lengths = {axis: len({dict(index)[axis] for index in pages}) for axis, _ in next(iter(pages))}
    headers = []
    for index, tiles in pages.items():
        dtype, is_colour, frame = np.dtype(tiles[0].dtype).base, tiles[0].shape[-1] > 1, dict(index).get("T", 0)
        kind = kind_of("Zeiss CZI", dtype, len({_start(tile, "C") for tile in tiles}), is_colour)
        seconds = times[frame] - times[0] if frame < len(times) > 1 else None
        position, name = position_of(dict(index), lengths), "" if is_colour else channel
        headers.append(Header(_bounds(tiles)[1], kind, dtype.name, "", position, pixel, channel=name, seconds=seconds))
    return headers


def read(path: Path, page: int) -> Raster:
    with library("czifile").CziFile(str(path)) as file:
        tiles = pick(list(_pages(file).values()), page)
        if any(tile.compression not in READ_COMPRESSIONS for tile in tiles):
            raise ImageError("its compression, such as Zstandard, is not read; save it uncompressed or as OME-TIFF")
        planes = []
        for channel in sorted({_start(tile, "C") for tile in tiles}):
            samples = _mosaic([tile for tile in tiles if _start(tile, "C") == channel], *_bounds(tiles))
            planes += list(np.moveaxis(samples, 2, 0)[:3])
        return raster_of(planes, _names(_metadata(file)), tiles[0].shape[-1] > 1)


def _pages(file: Any) -> dict[Index, list[Any]]:
    """The tiles of each page, without the smaller copies in a pyramid."""
    pages = defaultdict(list)
    for tile in sorted(file.subblock_directory, key=lambda tile: tile.mosaic_index or 0):
        if tile.stored_shape == tile.shape:
            axes = sorted(set(tile.axes) - set(IN_A_PAGE), key=lambda axis: (SLOWEST_FIRST.find(axis), axis))
            if any(_length(tile, axis) > 1 for axis in (*axes, "C")):
                raise ImageError("it is a line scan, or has several planes in a block; export it as OME-TIFF")
            pages[tuple((axis, _start(tile, axis)) for axis in axes)].append(tile)
    if not pages:
        raise ImageError("it holds no image at full resolution; export it as OME-TIFF")
    return dict(sorted(pages.items()))


def _start(tile: Any, axis: str) -> int:
    return int(tile.start[tile.axes.index(axis)]) if axis in tile.axes else 0


def _length(tile: Any, axis: str) -> int:
    return int(tile.shape[tile.axes.index(axis)]) if axis in tile.axes else 1


def _bounds(tiles: list[Any]) -> tuple[tuple[int, int], tuple[int, int]]:
    """The top left corner, and the shape."""
    top, left = (min(_start(tile, axis) for tile in tiles) for axis in "YX")
    bottom, right = (max(_start(tile, axis) + _length(tile, axis) for tile in tiles) for axis in "YX")
    return (top, left), checked_shape(bottom - top, right - left)


def _mosaic(tiles: list[Any], corner: tuple[int, int], shape: tuple[int, int]) -> np.ndarray:
    """Rows × columns × samples, with NaN where no tile was taken."""
    samples = np.zeros((*shape, tiles[0].shape[-1]), np.dtype(tiles[0].dtype).base)
    taken = np.zeros(shape, bool)
    for tile in tiles:
        top, left = _start(tile, "Y") - corner[0], _start(tile, "X") - corner[1]
        rows, columns = _length(tile, "Y"), _length(tile, "X")
        box = np.s_[top : top + rows, left : left + columns]
        samples[box] = tile.data_segment().data().reshape(rows, columns, -1)
        taken[box] = True
    return samples if taken.all() else np.where(taken[..., None], samples, np.float32("nan"))


def _metadata(file: Any) -> ElementTree.Element:
    return ElementTree.fromstring(file.metadata() or "<none/>")


def _names(metadata: ElementTree.Element) -> list[str]:
    channels = metadata.findall("Metadata/Information/Image/Dimensions/Channels/Channel")
    return [channel.get("Name", "") for channel in channels]


def _times(file: Any) -> list[float]:
    stamps = (one for one in file.attachment_directory if one.content_file_type == "CZTIMS")
    return next(([float(time) for time in one.data_segment().data()] for one in stamps), [])
