"""A NumPy .npy file."""

import math
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy_format

from scaleinv.errors import ImageError
from scaleinv.io.formats.arrays import ImageArray, locate, numpy_image_array
from scaleinv.io.raster import TRUNCATED, Header, Raster


def probe(path: Path) -> list[Header]:
    with path.open("rb") as file:
        array = read_header(file, path.stat().st_size)
    return array.headers("NumPy")


def read(path: Path, page: int) -> Raster:
    with path.open("rb") as file:
        array = read_header(file, path.stat().st_size)
    _, index = locate([array], page)
    # Mapping a stack reads only the page that is wanted.
    samples = np.load(path, mmap_mode="r" if array.stack else None, allow_pickle=False)
    return array.raster(np.array(samples[index]) if array.stack else samples)


def read_header(file: IO[bytes], size: int, name: str = "") -> ImageArray:
    version = npy_format.read_magic(file)
    parse = npy_format.read_array_header_1_0 if version == (1, 0) else npy_format.read_array_header_2_0
    shape, _, dtype = parse(file)
    array = numpy_image_array(name, dtype, shape)
    if file.tell() + math.prod(shape) * dtype.itemsize > size:
        raise ImageError(TRUNCATED)
    return array
