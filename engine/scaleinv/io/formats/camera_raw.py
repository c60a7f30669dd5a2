"""A camera's raw file, as linear light. Each 2 × 2 cell of the sensor is one pixel, so nothing is interpolated."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.formats.microscopy import library
from scaleinv.io.raster import Colour, Header, Raster, checked_shape, pick

QUARTER_TURNS = {0: 0, 5: 1, 3: 2, 6: 3}  # anticlockwise, by LibRaw's code


def probe(path: Path) -> list[Header]:
    with _open(path) as raw:
        cell, turns = _cell_side(raw), QUARTER_TURNS.get(raw.sizes.flip, 0)
        rows, columns = (length // cell for length in raw.raw_image_visible.shape)
        shape = checked_shape(columns, rows) if turns % 2 else checked_shape(rows, columns)
        return [Header(shape, f"Camera raw, linear {'RGB' if cell > 1 else 'grey'}", "float32")]


def read(path: Path, page: int) -> Raster:
    with _open(pick([path], page)) as raw:
        cell, counts = _cell_side(raw), raw.raw_image_visible
        rows, columns = (length // cell * cell for length in counts.shape)
        sites: dict[str, list[np.ndarray]] = {}
        for (top, left), colour in np.ndenumerate(raw.raw_colors_visible[:cell, :cell]):
            light = counts[top:rows:cell, left:columns:cell].astype(np.float32) - raw.black_level_per_channel[colour]
            sites.setdefault(chr(raw.color_desc[colour]), []).append(light)
        means = [np.mean(sites[name], axis=0) for name in ("RGB" if cell > 1 else sites)]
        planes = [np.rot90(plane, QUARTER_TURNS.get(raw.sizes.flip, 0)) for plane in means]
    return Raster(planes, Colour.RGB if cell > 1 else Colour.GREY)


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    with path.open("rb") as file, library("rawpy").imread(file) as raw:
        yield raw


def _cell_side(raw: Any) -> int:
    pattern = raw.raw_pattern
    if pattern is not None and pattern.shape == (1, 1):
        return 1
    if pattern is None or pattern.shape != (2, 2) or set(raw.color_desc) != set(b"RGB"):
        raise ImageError("its sensor data are not a Bayer mosaic; develop it to a linear 16-bit TIFF")
    return 2
