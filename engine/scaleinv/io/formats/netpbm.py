"""PBM, PGM, PPM and PFM."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from netpbmfile import NetpbmFile

from scaleinv.errors import ImageError
from scaleinv.io.raster import TRUNCATED, Colour, Header, Raster, checked_shape, describe, interleaved, pick

NAMES = {
    "P1": "PBM",
    "P2": "PGM",
    "P3": "PPM",
    "P4": "PBM",
    "P5": "PGM",
    "P6": "PPM",
    "Pf": "PFM",
    "PF": "PFM",
}
WRITTEN_AS_TEXT = ("P1", "P2", "P3")


def probe(path: Path) -> list[Header]:
    with _open(path) as image:
        bits = None if image.dtype.kind == "f" else image.maxval.bit_length()
        kind = describe(NAMES[image.magicnumber], image.dtype, _colour(image).value, bits)
        return [Header((image.height, image.width), kind, image.dtype.name.replace("bool", "uint8"))]


def read(path: Path, page: int) -> Raster:
    with _open(path) as image:
        samples = pick([image], page).asarray().reshape(image.height, image.width, image.depth)
        if image.dtype.kind == "f":
            return interleaved(samples[::-1], _colour(image))  # PFM rows run bottom-up.
        if image.dtype.kind == "b":
            samples = np.logical_not(samples)  # In PBM, 1 is black.
        return interleaved(samples, _colour(image), white=image.maxval)


def _colour(image: NetpbmFile) -> Colour:
    return Colour.RGB if image.depth == 3 else Colour.GREY


@contextmanager
def _open(path: Path) -> Iterator[NetpbmFile]:
    with path.open("rb") as file:
        image = NetpbmFile(file)
        if image.magicnumber not in NAMES:
            raise ImageError(f"the Netpbm variant {image.magicnumber} is not read; save it as PNG or TIFF")
        checked_shape(image.height, image.width)
        if image.dtype.kind == "f":
            # netpbmfile takes sample bytes that look like line ends as more of the header.
            header_end = image.header.index("\n", len(image.header.rstrip())) + 1
            image.dataoffset -= len(image.header) - header_end
        if image.magicnumber not in WRITTEN_AS_TEXT:
            _check_length(image, file, path.stat().st_size)
        yield image


def _check_length(image: NetpbmFile, file: BinaryIO, size: int) -> None:
    row_bytes = image.width * image.depth * image.dtype.itemsize
    end = image.dataoffset + image.height * ((image.width + 7) // 8 if image.dtype.kind == "b" else row_bytes)
    if size < end:
        raise ImageError(TRUNCATED)
    file.seek(end)
    if size > end and (image.header.endswith("\r") or file.read(64).strip(b" \r\n\0")):
        raise ImageError("the file holds more data than its header describes; save one image per file")
