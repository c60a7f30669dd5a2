"""Leica LIF: each frame, slice and tile of each series is an image."""

from pathlib import Path
from typing import Any

import numpy as np

from scaleinv.io.formats.microscopy import indices, kind_of, library, position_of, raster_of
from scaleinv.io.lengths import metres
from scaleinv.io.raster import Header, Raster, checked_shape, pick, pixel_of

IN_A_PAGE = ("C", "Y", "X", "S")  # S is the samples of a colour
DIMENSION_IDS = {"X": 1, "Y": 2, "T": 4}


def probe(path: Path) -> list[Header]:
    with library("liffile").LifFile(path) as file:
        return [header for series in _series(file) for header in _headers(series)]


def read(path: Path, page: int) -> Raster:
    with library("liffile").LifFile(path) as file:
        series, index = pick([(one, index) for one in _series(file) for index in indices(_stack(one))], page)
        channels = [{"C": channel} for channel in range(series.sizes["C"])] if "C" in series.sizes else [{}]
        frames = [np.atleast_3d(series.frame(**index, **channel)) for channel in channels]
        return raster_of([plane for frame in frames for plane in np.moveaxis(frame, 2, 0)], (), "S" in series.sizes)


def _series(file: Any) -> list[Any]:
    """Without lifetime histograms, line scans and sections in depth."""
    pictures = (series for series in file.images if not series.is_flim)
    return [series for series in pictures if [axis for axis in series.dims if axis != "S"][-2:] == ["Y", "X"]]


def _stack(series: Any) -> dict[str, int]:
    return {axis: length for axis, length in series.sizes.items() if axis not in IN_A_PAGE}


def _headers(series: Any) -> list[Header]:
    sizes, stack = series.sizes, _stack(series)
    shape = checked_shape(sizes["Y"], sizes["X"])
    kind = kind_of("Leica LIF", series.dtype, sizes.get("C", 1), "S" in sizes)
    (width, x_unit), (height, y_unit), (interval, time_unit) = (_step(series, axis) for axis in "XYT")
    pixel = pixel_of(width * (metres(x_unit) or 0), height * (metres(y_unit) or 0))
    headers = []
    for index in indices(stack):
        position = position_of(index, stack)
        name = ", ".join([series.path, *(f"{axis} {place}" for axis, place in position)])
        seconds = index["T"] * interval if interval and time_unit == "s" else None
        headers.append(Header(shape, kind, series.dtype.name, name, position, pixel, seconds=seconds))
    return headers


def _step(series: Any, axis: str) -> tuple[float, str]:
    """With its unit. A dimension's length runs from its first element to its last."""
    if axis not in series.sizes:
        return 0, ""
    found = series.xml_element.find(f"./Data/Image/ImageDescription/Dimensions/*[@DimID='{DIMENSION_IDS[axis]}']")
    return abs(float(found.get("Length"))) / (series.sizes[axis] - 1), found.get("Unit")
