"""Which pages of a TIFF file make up which image."""

import math
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from tifffile import TiffFile

from scaleinv.errors import ImageError
from scaleinv.io.raster import TRUNCATED, Position

PREVIEW_NAMES = ("thumbnail", "label", "macro", "overview")
OME_STEPS = ("PhysicalSizeX", "PhysicalSizeY", "TimeIncrement")
AXIS_NAMES = {"T": "frame", "Z": "slice"}


class Plane(NamedTuple):
    """A page's directory. In a contiguous stack one directory serves all, its data `shift` bytes on."""

    directory: int
    shift: int = 0


class TiffImage(NamedTuple):
    planes: tuple[Plane, ...]  # several where each channel has its own page
    depth_index: int = 0
    position: Position = ()
    series: int = 0


def open_tiff(path: Path) -> TiffFile:
    # These formats' own readers reach into other files, or make up pages that have no directory.
    return TiffFile(path, _multifile=False, is_mmstack=False, is_ndtiff=False, is_scanimage=False)


def find_layout(tiff: TiffFile) -> list[TiffImage]:
    _check_no_pages_lost(tiff)
    images: list[TiffImage] = []
    # Without metadata to go by, tifffile's series reorder pages and take smaller ones for pyramid levels.
    if all(series.kind in ("generic", "uniform") for series in tiff.series):
        for page in _full_size_pages(tiff):
            _check_data_present(tiff, page)
            images += [TiffImage((Plane(page.offset),), depth) for depth in range(page.imagedepth)]
        return images
    levels = [level for s in tiff.series for level in (s.levels if s.kind == "shaped" else [s])]
    for series in [series for series in levels if not _is_preview(series)] or levels[:1]:
        number = next((at for at, one in enumerate(tiff.series) if one is series), 0)
        images += [image._replace(series=number) for image in _series_images(tiff, series)]
    return images


def ome_images(tiff: TiffFile) -> list[ElementTree.Element]:
    """The Pixels element of each series, or none if the series do not match the metadata."""
    if not tiff.is_ome or any(series.kind != "ome" for series in tiff.series):
        return []
    images = ElementTree.fromstring(tiff.ome_metadata or "").findall("{*}Image/{*}Pixels")
    if len(images) == len(tiff.series):
        return images
    # Images kept in other files have no series here, but what all agree on still holds.
    steps = [{key: value for key, value in one.items() if key.startswith(OME_STEPS)} for one in images]
    agreed = steps and all(one == steps[0] for one in steps)
    return [ElementTree.Element("Pixels", steps[0])] * len(tiff.series) if agreed else []


def _full_size_pages(tiff: TiffFile) -> list[Any]:
    pages = [page.aspage() for page in tiff.pages]
    # Cameras put a thumbnail first and hang the picture below it.
    below = [child.aspage() for page in pages if page.is_reduced for child in page.pages or ()]
    return [page for page in pages + below if not (page.is_reduced or page.is_mask)] or pages[:1]


def _is_preview(series: Any) -> bool:
    return series.keyframe.is_reduced or series.keyframe.is_mask or series.name.lower() in PREVIEW_NAMES


def _series_images(tiff: TiffFile, series: Any) -> Iterator[TiffImage]:
    first = series.keyframe
    count = series.size // first.size
    if series.dataoffset is not None:
        _check_data_present(tiff, first, (count - 1) * first.nbytes)
        planes = [Plane(first.offset, index * first.nbytes) for index in range(count)]
    else:
        planes = []
        for page in series:
            if page is None:
                raise ImageError("the file is truncated: pages that its metadata list are missing")
            _check_data_present(tiff, page)
            planes.append(Plane(page.offset))
    positions = _positions(series, len(planes))
    for group in _group_channels(series, len(planes)):
        for depth in range(first.imagedepth):
            yield TiffImage(tuple(planes[index] for index in group), depth, positions[group[0]])


def _positions(series: Any, count: int) -> list[Position]:
    """Of each page, if the axes before its own account for them all."""
    shape = series.shape[: max(len(series.shape) - len(series.keyframe.shape), 0)]
    if math.prod(shape) != count:
        return [()] * count
    return [
        tuple((AXIS_NAMES[axis], at) for axis, at in zip(series.axes, index, strict=False) if axis in AXIS_NAMES)
        for index in np.ndindex(shape)
    ]


def _group_channels(series: Any, count: int) -> np.ndarray:
    """Page numbers with a row for each image and a column for each channel."""
    numbers = np.arange(count)
    axis = series.axes.find("C")
    if axis < 0 or series.keyframe.samplesperpixel > 1 or count % math.prod(series.shape[: axis + 1]):
        return numbers[:, None]
    channels = series.shape[axis]
    return numbers.reshape(math.prod(series.shape[:axis]), channels, -1).swapaxes(1, 2).reshape(-1, channels)


def _check_data_present(tiff: TiffFile, page: Any, shift: int = 0) -> None:
    ends = [start + length for start, length in zip(page.dataoffsets, page.databytecounts, strict=True)]
    if max(ends) + shift > tiff.filehandle.size:
        raise ImageError(TRUNCATED)


def _check_no_pages_lost(tiff: TiffFile) -> None:
    """tifffile only logs a chain of pages that runs off the end of the file."""
    if not tiff.pages:
        raise ImageError(TRUNCATED)
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    if any(struct.unpack(tiff.tiff.offsetformat, tiff.filehandle.read(tiff.tiff.offsetsize))):
        raise ImageError("the file is truncated or damaged: its later pages are missing")
