"""A grid of numbers saved as text."""

from pathlib import Path

import charset_normalizer
import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.formats.text_grid import find_grid
from scaleinv.io.formats.text_rows import parse_rows
from scaleinv.io.raster import Header, Raster, checked_shape, pick

MAX_TEXT_BYTES = 1 << 30
# Only labels can be outside ASCII, so Latin-1 stands in for every 8-bit code page.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "latin_1"]


def probe(path: Path) -> list[Header]:
    rows, columns = _load(path).shape
    return [Header((rows, columns), "Text grid", "float64")]


def read(path: Path, page: int) -> Raster:
    return Raster([_load(pick([path], page))])


def _load(path: Path) -> np.ndarray:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise ImageError("the text file is too large (over 1 GB); save the grid as .npy or TIFF")
    decoded = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=10).best()
    if decoded is None or "\0" in str(decoded):
        raise ImageError("the file is binary, not a grid of numbers written as text")
    grid = find_grid(parse_rows(str(decoded)))
    checked_shape(*grid.shape)
    return grid
