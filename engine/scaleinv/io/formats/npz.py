"""A NumPy .npz archive. Arrays that are not images are passed over."""

from pathlib import Path
from zipfile import ZipFile

import numpy as np

from scaleinv.io.formats.arrays import ImageArray, NotAnImage, locate, no_images
from scaleinv.io.formats.npy import read_header
from scaleinv.io.formats.stacks import load_stack
from scaleinv.io.raster import Header, Raster


def probe(path: Path) -> list[Header]:
    return [header for array in _arrays(path) for header in array.headers("NumPy")]


def read(path: Path, page: int) -> Raster:
    array, index = locate(_arrays(path), page)
    return array.raster(load_stack(path, array.name, _load)[index] if index else _load(path, array.name))


def _arrays(path: Path) -> list[ImageArray]:
    arrays, refusals = [], {}
    with ZipFile(path) as archive:
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            if name == member.filename:
                continue
            try:
                with archive.open(member) as file:
                    arrays.append(read_header(file, member.file_size, name))
            except NotAnImage as refusal:
                refusals[name] = refusal
    if not arrays:
        raise no_images(refusals)
    return arrays


def _load(path: Path, name: str) -> np.ndarray:
    with np.load(path, allow_pickle=False) as archive:
        return archive[f"{name}.npy"]
