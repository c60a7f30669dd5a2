"""MRC, from electron microscopes: each section is an image, with its first row at the bottom."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from scaleinv.io.formats.microscopy import kind_of, library
from scaleinv.io.raster import Header, Pixel, Raster, checked_shape, pick, pixel_of

ANGSTROM = 1e-10
IMOD_STAMP = 1146047817
IMOD_FIELDS = slice(10, 12)  # the stamp and the flags, among the header's spare integers


def probe(path: Path) -> list[Header]:
    with _open(path) as (file, sections):
        shape, kind = checked_shape(*sections.shape[1:]), kind_of("MRC", sections.dtype, 1, False)
        pixel, is_volume = _pixel(file), file.is_volume()
        return [
            Header(shape, kind, sections.dtype.name, position=(("slice", page),) if is_volume else (), pixel=pixel)
            for page in range(len(sections))
        ]


def read(path: Path, page: int) -> Raster:
    with _open(path) as (_, sections):
        return Raster([np.array(pick(sections, page)[::-1])])


@contextmanager
def _open(path: Path) -> Iterator[tuple[Any, Any]]:
    with library("mrcfile").mmap(path, "r") as file:
        sections = file.data.reshape(-1, *file.data.shape[-2:])
        stamp, flags = np.frombuffer(file.header.extra2.tobytes(), file.header.nx.dtype)[IMOD_FIELDS]
        # The standard's bytes are signed, but IMOD's are not unless its first flag says so.
        is_unsigned = sections.dtype == np.int8 and stamp == IMOD_STAMP and not flags & 1
        yield file, sections.view(np.uint8) if is_unsigned else sections


def _pixel(file: Any) -> Pixel | None:
    """Programs write 1 Å when they know no size."""
    sizes = dict(enumerate(file.voxel_size.item(), 1))
    width, height = sizes.get(int(file.header.mapc), 0), sizes.get(int(file.header.mapr), 0)
    return None if width == height == 1 else pixel_of(ANGSTROM * width, ANGSTROM * height)
