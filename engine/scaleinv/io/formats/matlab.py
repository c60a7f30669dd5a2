"""MATLAB .mat files: SciPy reads versions 4 to 7, and h5py version 7.3, which is HDF5."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import matlab
from scipy.io.matlab._mio5 import MatFile5Reader, mclass_info

from scaleinv.io.formats.arrays import ImageArray, NotAnImage, image_array, locate, no_images
from scaleinv.io.formats.stacks import load_stack
from scaleinv.io.raster import Header, Raster, check_real

DTYPES = {
    "double": "float64",
    "single": "float32",
    "logical": "bool",
    "complex": "complex128",
    **{name: name for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")},
}


def probe(path: Path) -> list[Header]:
    return [header for array in _arrays(path) for header in array.headers("MATLAB")]


def read(path: Path, page: int) -> Raster:
    array, index = locate(_arrays(path), page)
    # MATLAB stacks along the last axes, and counts the first of them fastest.
    selection: tuple[Any, ...] = (..., *reversed(index))
    if _is_hdf5(path):
        samples = _load_hdf5(path, array.name, index)
    else:
        samples = (load_stack(path, array.name, _load) if index else _load(path, array.name))[selection]
    check_real(samples.dtype)
    # Whole numbers of class double are stored in a smaller type.
    return array.raster(samples.astype(array.dtype, copy=False))


def _arrays(path: Path) -> list[ImageArray]:
    arrays, refusals = [], {}
    for name, shape, matlab_class in _list_hdf5(path) if _is_hdf5(path) else _list_classic(path):
        if name.startswith(("__", "#")):  # MATLAB's own bookkeeping
            continue
        if matlab_class not in DTYPES:
            refusals[name] = NotAnImage(f"a {matlab_class} is not read; save the matrix as its own variable")
            continue
        is_rgb = shape[2:3] == (3,)
        image_axes = 3 if is_rgb else 2
        reordered = (*reversed(shape[image_axes:]), *shape[:image_axes])
        try:
            arrays.append(image_array(name, np.dtype(DTYPES[matlab_class]), reordered, channels_last=is_rgb))
        except NotAnImage as refusal:
            refusals[name] = refusal
    if not arrays:
        raise no_images(refusals)
    return arrays


def _is_hdf5(path: Path) -> bool:
    with path.open("rb") as file:
        return matlab.matfile_version(file)[0] == 2


def _load(path: Path, name: str) -> np.ndarray:
    # Not mat_dtype=True, which drops an imaginary part.
    return matlab.loadmat(str(path), variable_names=[name])[name]


def _list_classic(path: Path) -> Iterator[tuple[str, tuple[int, ...], str]]:
    """From the variables' headers, by SciPy's private reader, since neither public way serves.

    `whosmat` fails on a string or a table, and calls a sparse logical matrix logical. `varmats_from_mat` reads the
    whole file, which would be done again for every page of a stack.
    """
    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 0:
            yield from matlab.whosmat(file)
            return
        reader = MatFile5Reader(file)
        reader.initialize_read()
        reader.read_file_header()
        while not reader.end_of_stream():
            header, following = reader.read_var_header()
            matlab_class = mclass_info.get(header.mclass, "unknown")
            if header.dims is None:
                yield "object", (), "string, table or other object"
            elif header.name:  # The nameless one holds the objects' contents.
                logical = header.is_logical and matlab_class != "sparse"
                yield header.name.decode("latin-1"), tuple(header.dims), "logical" if logical else matlab_class
            file.seek(following)


def _list_hdf5(path: Path) -> Iterator[tuple[str, tuple[int, ...], str]]:
    import h5py

    with h5py.File(path, "r", locking=False) as file:
        for name, item in file.items():
            matlab_class = np.asarray(item.attrs.get("MATLAB_class", "group")).astype(str).item()
            if not isinstance(item, h5py.Dataset):
                yield name, (), "sparse" if "MATLAB_sparse" in item.attrs else matlab_class
            else:
                yield name, item.shape[::-1], "complex" if item.dtype.names else matlab_class


def _load_hdf5(path: Path, name: str, index: tuple[int, ...]) -> np.ndarray:
    import h5py

    with h5py.File(path, "r", locking=False) as file:
        return file[name][index].T
