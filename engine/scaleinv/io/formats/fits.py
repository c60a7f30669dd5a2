"""FITS: every plane of every image HDU is an image."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from astropy import log
from astropy.io import fits

from scaleinv.errors import ImageError
from scaleinv.io.formats.arrays import ImageArray, NotAnImage, image_array, locate
from scaleinv.io.formats.stacks import unzipped
from scaleinv.io.quiet import mute_while_reading
from scaleinv.io.raster import TRUNCATED, Header, Raster

STORED_DTYPES = {8: "uint8", 16: "int16", 32: "int32", 64: "int64", -32: "float32", -64: "float64"}
BLOCK_BYTES = 2880

mute_while_reading(log)  # astropy must create its logger itself, so this waits for the import.


def probe(path: Path) -> list[Header]:
    with _open(path) as images:
        return [header for array, _ in images for header in array.headers("FITS")]


def read(path: Path, page: int) -> Raster:
    with _open(path) as images:
        array, index = locate([array for array, _ in images], page)
        hdu = next(hdu for candidate, hdu in images if candidate is array)
        stored = np.asarray(hdu.section[(*index, slice(None))])[::-1]  # FITS rows run bottom-up.
        blank = hdu.header.get("BLANK") if stored.dtype.kind != "f" else None
        scale, zero = _scaling(hdu)
    samples = _physical(stored, array.dtype, scale, zero)
    if not isinstance(blank, int):
        return Raster([samples])
    return Raster([samples], alpha=stored != blank)


@contextmanager
def _open(path: Path) -> Iterator[list[tuple[ImageArray, Any]]]:
    # astropy's own scaling rounds to float32, and ignores BLANK in unsigned data.
    with unzipped(path) as file, fits.open(file, memmap=False, do_not_scale_image_data=True) as hdus:
        images = []
        for hdu in hdus:
            if not hdu.is_image or isinstance(hdu, fits.GroupsHDU) or not hdu.shape:
                continue
            name = str(hdu.header.get("EXTNAME", ""))
            try:
                images.append((image_array(name, _dtype(hdu), hdu.shape, channels_last=False), hdu))
            except NotAnImage:
                continue
        _check_length(hdus[-1], path)
        if not images:
            raise ImageError("the FITS file holds no 2-D image, only headers, tables or 1-D data")
        yield images


def _check_length(last: Any, path: Path) -> None:
    place = last.fileinfo()
    padded_end = place["datLoc"] + place["datSpan"]
    # Some programs leave the padding off the last block. Compressed data report their unpacked size.
    end = padded_end - BLOCK_BYTES if isinstance(last, fits.CompImageHDU) else place["datLoc"] + last.size
    with unzipped(path) as file:
        size = file.seek(0, 2)
        file.seek(padded_end)
        header_was_cut = file.read(1) == b"X"  # the start of XTENSION
    if size < end or header_was_cut:
        raise ImageError(TRUNCATED)


def _scaling(hdu: Any) -> tuple[float, float]:
    return hdu.header.get("BSCALE", 1), hdu.header.get("BZERO", 0)


def _dtype(hdu: Any) -> np.dtype:
    stored = np.dtype(STORED_DTYPES[hdu.header["BITPIX"]])
    if _scaling(hdu) == (1, 0):
        return stored
    if stored.kind == "i" and _scaling(hdu) == (1, -np.iinfo(stored).min):
        return np.dtype(f"u{stored.itemsize}")  # how FITS spells unsigned
    return np.dtype(np.float64)


def _physical(stored: np.ndarray, dtype: np.dtype, scale: float, zero: float) -> np.ndarray:
    if (scale, zero) == (1, 0):
        return stored
    samples = stored.astype(dtype)
    samples *= dtype.type(scale)
    samples += dtype.type(zero)  # Wraps around to the right unsigned value.
    return samples
