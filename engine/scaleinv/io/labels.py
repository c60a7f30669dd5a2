"""The whole numbers in a label image, which must not be mixed into a luminance."""

from pathlib import Path

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.formats import JPEG_SUFFIXES
from scaleinv.io.raster import Colour, Palette
from scaleinv.io.reading import read_raster


def read_labels(path: str, page: int) -> tuple[np.ndarray, bool]:
    """Each pixel's label, with 0 for none, and whether they are colours, as 0xRRGGBB."""
    if Path(path).suffix.lower() in JPEG_SUFFIXES:
        raise ImageError("JPEG does not keep labels exact; save them as TIFF or PNG")
    raster = read_raster(path, page)
    first, *others = raster.channels
    coloured = False
    if raster.palette and (is_inverting(raster.palette) or _first_is_ground(raster.palette)):
        labels = raster.palette.indices
    elif all(np.array_equal(first, other) for other in others):
        labels = _whole(first if raster.missing is None else np.where(first == raster.missing, 0, first))
    elif raster.colour is Colour.RGB and first.dtype.kind == "u" and first.itemsize <= 2:
        red, green, blue = (
            plane.astype(np.int32 if first.itemsize == 1 else np.int64) for plane in raster.channels[:3]
        )
        bits = 8 * first.itemsize
        labels, coloured = np.left_shift(red, 2 * bits) | np.left_shift(green, bits) | blue, True
    else:
        raise ImageError("it has several channels, so it is not a label image")
    if raster.alpha is not None:
        labels = np.where(raster.alpha > 0, labels, 0)
    return np.array(labels, labels.dtype.newbyteorder("="), order="C"), coloured


def is_inverting(palette: Palette) -> bool:
    """ImageJ shows a mask through such a table: what it marks is stored as 255, and looks black."""
    count = len(palette.colours)
    return count >= 256 and bool((palette.colours == np.arange(count)[::-1, None]).all())


def _first_is_ground(palette: Palette) -> bool:
    """Programs that shrink a file reorder its palette, and then black is the ground."""
    black = np.flatnonzero(~palette.colours.any(axis=1))
    return bool(np.count_nonzero(palette.indices == 0) >= np.count_nonzero(np.isin(palette.indices, black)))


def _whole(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind != "f":
        return values.astype(np.uint8) if values.dtype.kind == "b" else values
    values = np.where(np.isfinite(values), values, 0)
    if (values % 1).any() or np.abs(values).max() >= 2**31:
        raise ImageError("its values are not whole numbers, so it is not a label image")
    return values.astype(np.int32)
