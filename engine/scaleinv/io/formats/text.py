"""A grid of numbers saved as text."""

import re
from pathlib import Path

import charset_normalizer
import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.formats.text_header import channel_in, height_unit_in, pixel_in
from scaleinv.io.formats.text_labels import pixels_of
from scaleinv.io.formats.text_table import find_table
from scaleinv.io.raster import Header, Raster, checked_shape, pick

MAX_TEXT_BYTES = 1 << 30
# Only labels can be outside ASCII, so Latin-1 stands in for every 8-bit code page.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "latin_1"]
NOT_GRIDS = {
    r'"application"+: "+scaleinv"': "it was exported by Scaleinv, and is not an image to measure",
    # Read as a plain grid, its no-data value would become pixels.
    r"(?i)^\W*(nodata_value\W|null: )": "its header names a no-data value; write NaN in those cells, or save a GeoTIFF",
}


def probe(path: Path) -> list[Header]:
    grid, above = _load(path)
    shape = checked_shape(*grid.shape)
    pixel, unit = pixel_in(above, *shape), height_unit_in(above)
    return [Header(shape, "Text grid", "float64", pixel=pixel, channel=channel_in(above), height_unit=unit)]


def read(path: Path, page: int) -> Raster:
    return Raster([_load(pick([path], page))[0]])


def _load(path: Path) -> tuple[np.ndarray, list[str]]:
    """The grid, and the lines above it."""
    lines = _lines(path)
    for pattern, cause in NOT_GRIDS.items():
        if any(re.search(pattern, line[:4096]) for line in lines[:12]):
            raise ImageError(cause)
    table = find_table(lines)
    return pixels_of(table), lines[: table.first_line - 1]


def _lines(path: Path) -> list[str]:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise ImageError("the text file is too large (over 1 GB); save the grid as .npy or TIFF")
    decoded = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=10).best()
    if decoded is None or "\0" in str(decoded):
        raise ImageError("the file is binary, not a grid of numbers written as text")
    return str(decoded).strip("\ufeff\x1a").replace("\r\n", "\n").replace("\r", "\n").split("\n")
