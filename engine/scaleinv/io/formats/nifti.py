"""NIfTI: each slice of each frame is an image, with the first axis to the right and the second upwards."""

import logging
import math
from pathlib import Path
from typing import Any

import nibabel
import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.formats.arrays import ImageArray, image_array, locate
from scaleinv.io.formats.stacks import unzipped
from scaleinv.io.quiet import mute_while_reading
from scaleinv.io.raster import TRUNCATED, Header, Raster, describe, pixel_of

AXIS_NAMES = ("slice", "frame", "component", "axis 6", "axis 7")
UNITS = {1: 1.0, 2: 1e-3, 3: 1e-6}  # by the low three bits of xyzt_units
SECONDS = {8: 1.0, 16: 1e-3, 24: 1e-6}  # by the next three

mute_while_reading(logging.getLogger("nibabel.global"))


def probe(path: Path) -> list[Header]:
    with unzipped(path) as file:
        volume = _volume(file)
    array, (across, up, *others) = _layout(volume)
    units, sizes = int(volume.header["xyzt_units"]), [float(size) for size in volume.header.get_zooms()]
    unit, shape = UNITS.get(units & 7, 0), pixel_of(sizes[across], sizes[up])
    pixel, aspect = pixel_of(unit * sizes[across], unit * sizes[up]), shape.width / shape.height if shape else 1.0
    interval = SECONDS.get(units & 56, 0) * sizes[3] if sizes[3:] else 0
    scaled = (volume.dataobj.slope, volume.dataobj.inter) != (1, 0)
    kind, dtype = describe("NIfTI", array.dtype, "grey"), "float64" if scaled else array.dtype.name
    named = [(at, AXIS_NAMES[len(others) - 1 - at]) for at, length in enumerate(array.stack) if length > 1]
    headers = []
    for index in np.ndindex(array.stack):
        places = {name: index[at] for at, name in named}
        seconds = interval * places["frame"] if "frame" in places and 0 < interval < math.inf else None
        position = tuple(places.items())
        headers.append(Header(array.shape, kind, dtype, position=position, pixel=pixel, aspect=aspect, seconds=seconds))
    return headers


def read(path: Path, page: int) -> Raster:
    with unzipped(path) as file:
        volume = _volume(file)
        array, (_, _, *others) = _layout(volume)
        places = dict(zip(reversed(others), locate([array], page)[1], strict=True))
        samples = volume.dataobj[tuple(places.get(axis, slice(None)) for axis in range(len(volume.shape)))]
    return Raster([samples.T[::-1]])


def _volume(file: Any) -> Any:
    kind = nibabel.Nifti2Image if nibabel.Nifti2Header.may_contain_header(file.read(540)) else nibabel.Nifti1Image
    volume: Any = kind.from_file_map(kind.make_file_map({"image": file}), mmap=False)
    if file.seek(0, 2) < volume.dataobj.offset + math.prod(volume.shape) * volume.get_data_dtype().itemsize:
        raise ImageError(TRUNCATED)
    return volume


def _layout(volume: Any) -> tuple[ImageArray, list[int]]:
    """With the file's axes in the order across, up, then the stack's from the fastest."""
    axes = list(range(len(volume.shape)))
    axes[:3] = sorted(axes[:3], key=lambda axis: volume.shape[axis] == 1)  # A lone slice may lie along any axis.
    shape = tuple(volume.shape[axis] for axis in reversed(axes))
    return image_array("", volume.get_data_dtype(), shape, channels_last=False), axes
