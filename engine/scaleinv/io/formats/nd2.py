"""Nikon ND2: each frame, slice and stage position is an image."""

from pathlib import Path
from typing import Any

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.formats.microscopy import MICROMETRE, kind_of, library, only_name, position_of, raster_of
from scaleinv.io.raster import Header, Pixel, Raster, checked_shape, pick, pixel_of


def probe(path: Path) -> list[Header]:
    with library("nd2").ND2File(path) as file:
        shape = checked_shape(file.sizes["Y"], file.sizes["X"])
        kind = kind_of("Nikon ND2", file.dtype, file.sizes.get("C", 1), file.is_rgb)
        pixel, channel = _pixel(file), "" if file.is_rgb else only_name(_names(file))
        # A recording that was stopped early lists frames that it never took.
        pages = file.loop_indices[: file.attributes.sequenceCount]
        return [
            Header(shape, kind, file.dtype.name, "", position_of(index, file.sizes), pixel, channel=channel, seconds=at)
            for index, at in zip(pages, _seconds(file, len(pages)), strict=True)
        ]


def read(path: Path, page: int) -> Raster:
    with library("nd2").ND2File(path) as file:
        pick(range(file.attributes.sequenceCount), page)
        rows, columns, channels = file.sizes["Y"], file.sizes["X"], file.sizes.get("C", 1)
        # Copied, because the frame is a view of the open file.
        samples = np.array(file.read_frame(page)).reshape(channels, rows, columns, -1)
        if file.is_rgb and channels > 1:
            raise ImageError("it has several colour images in each frame; export the one to measure as TIFF")
        planes = list(np.moveaxis(samples[0], 2, 0)[2::-1]) if file.is_rgb else list(samples[..., 0])  # stored as BGR
        return raster_of(planes, _names(file), file.is_rgb)


def _names(file: Any) -> list[str]:
    return [] if file.is_legacy else [one.channel.name for one in file.metadata.channels]


def _pixel(file: Any) -> Pixel | None:
    """The library gives 1 µm for a file that was never calibrated."""
    if file.is_legacy:
        return None
    volume = file.metadata.channels[0].volume
    if not all(volume.axesCalibrated[:2]) or "time" in volume.axesInterpretation:
        return None
    return pixel_of(*(MICROMETRE * size for size in volume.axesCalibration[:2]))


def _seconds(file: Any, count: int) -> list[float | None]:
    if file.is_legacy or "T" not in file.sizes:
        return [None] * count
    try:
        times = [file.frame_metadata(page).channels[0].time.relativeTimeMs for page in range(count)]
    except IndexError:  # the file holds no times
        return [None] * count
    return [(time - times[0]) / 1000 for time in times]
