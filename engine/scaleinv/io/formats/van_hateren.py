"""The van Hateren natural images: big-endian 16-bit samples with no header."""

from pathlib import Path

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.raster import Header, Raster, pick

ROWS, COLUMNS = 1024, 1536
FILE_BYTES = 2 * ROWS * COLUMNS
BANDS = 16


def probe(path: Path) -> list[Header]:
    size = path.stat().st_size
    if size != FILE_BYTES:
        raise ImageError(f"a van Hateren image has {FILE_BYTES:,} bytes, but this file has {size:,}")
    return [Header((ROWS, COLUMNS), "16-bit grey", "uint16")]


def read(path: Path, page: int) -> Raster:
    pick(probe(path), page)
    values = np.empty((ROWS, COLUMNS), np.uint16)
    # The bytes are swapped a band at a time, while they are in cache, which also saves a copy of the image.
    with path.open("rb") as file:
        for band in values.reshape(BANDS, -1):
            band[:] = np.frombuffer(file.read(band.nbytes), ">u2")
    return Raster([values])
