"""Esri and GRASS grids of heights, written as text."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.crs import CRS

from scaleinv.errors import ImageError
from scaleinv.io.formats.aux_xml import no_data_beside
from scaleinv.io.formats.gdal import band_values, open_map
from scaleinv.io.formats.ground import map_aspect, map_pixel
from scaleinv.io.raster import Header, Pixel, Raster, checked_shape, pick, pixel_of

MAX_BYTES = 1 << 30
HEADER = re.compile(rb"(\s*(?!nan|inf)[a-z_]+[ \t:][^\r\n]*)+", re.I)
SEXAGESIMAL = re.compile(rb"\d(:\d|[nsew]\s)", re.I)  # GDAL drops the minutes and the hemisphere.
LARGEST_CELL_IN_DEGREES = 0.01


def probe(path: Path) -> list[Header]:
    with _open(path) as (grid, header):
        kind = "GRASS grid" if b":" in header else "Esri grid"
        pixel, note = _pixel(grid, header, path)
        aspect = 1.0 if pixel or SEXAGESIMAL.search(header) else map_aspect(grid)
        return [Header(grid.shape, kind + note, "float64", pixel=pixel, aspect=aspect)]


def read(path: Path, page: int) -> Raster:
    with _open(pick([path], page)) as (grid, _):
        return Raster([band_values(grid, 1, no_data_beside(path).get(1))])


@contextmanager
def _open(path: Path) -> Iterator[tuple[Any, bytes]]:
    if path.stat().st_size > MAX_BYTES:
        raise ImageError("the text file is too large (over 1 GB); save the grid as a GeoTIFF")
    # GDAL would read GRASS's mark for no data as 0.
    content = path.read_bytes().removeprefix(b"\xef\xbb\xbf").lstrip().replace(b"*", b"nan")
    header = found[0] if (found := HEADER.match(content)) else b""
    if re.search(rb"(?i)multiplier:(?!\s*1(\.0*)?\s)", header + b"\n"):
        raise ImageError("a GRASS grid with a multiplier is not read; save it as a GeoTIFF")
    driver = "GRASSASCIIGrid" if b":" in header else "AAIGrid"
    with open_map(io.BytesIO(content), driver, DATATYPE="Float64") as grid:
        rows, columns = checked_shape(*grid.shape)
        _check_cells(content[len(header) :], rows * columns)
        yield grid, header


def _check_cells(body: bytes, expected: int) -> None:
    """GDAL reads a word as 0, and ignores cells that are left over."""
    try:
        count = sum(np.array(line.replace(b",", b".").split(), float).size for line in io.BytesIO(body))
    except ValueError as error:
        raise ImageError("a cell of the grid is not a number") from error
    if count != expected:
        raise ImageError(f"the grid is truncated or damaged: it has {count:,} cells, and its header says {expected:,}")


def _pixel(grid: Any, header: bytes, path: Path) -> tuple[Pixel | None, str]:
    """The header names no unit, so without a .prj file the coordinates decide, and a note says so."""
    projection = path.with_suffix(".prj")
    if SEXAGESIMAL.search(header):
        return None, ""
    if projection.is_file():
        with suppress(OSError, ValueError):
            return map_pixel(grid, CRS.from_wkt(projection.read_text("latin-1"))), ""
        return None, ""
    left, bottom, right, top = grid.bounds
    if max(abs(left), abs(right)) > 361 or max(abs(bottom), abs(top)) > 91:
        return pixel_of(*grid.res), ", metres assumed"
    if max(grid.res) < LARGEST_CELL_IN_DEGREES and (left or bottom):
        return map_pixel(grid, CRS.from_epsg(4326)), ", degrees assumed"
    return None, ""
