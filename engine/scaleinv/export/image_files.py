"""Saving one image in its own units."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scaleinv.errors import ScaleinvError
from scaleinv.io.atomic import atomic_file, check_writable, write_together
from scaleinv.maths.arrays import Array

IMAGE_SUFFIXES = (".npy", ".png", ".tif", ".tiff")
NOT_FOR_PNG = "a PNG cannot hold this image's units or its mask; write a .tif or .npy instead"


def check_image_path(path: Path, inputs: Sequence[str] = (), stored_as: str = "uint8") -> None:
    if path.suffix.lower() not in IMAGE_SUFFIXES:
        raise ScaleinvError(f"the output must end in .npy, .png or .tif, not {path.name!r}")
    if path.suffix.lower() == ".png" and stored_as not in ("bool", "uint8", "uint16"):
        raise ScaleinvError(NOT_FOR_PNG)
    check_writable(path, inputs)


def write_image(
    path: Path, values: Array, inputs: Sequence[str] = (), stored_as: str = "float64", record: str = ""
) -> None:
    """.npy and .tif keep floats. A PNG is rounded and clipped to `stored_as`, the original's sample type.

    `record` goes inside the file, or beside a .npy file, which has no place for it.
    """
    suffix = path.suffix.lower()
    check_image_path(path, inputs, stored_as)
    if suffix == ".npy":
        beside = (lambda stream: stream.write(record.encode())) if record else None
        return write_together({path: lambda stream: np.save(stream, values), Path(f"{path}.json"): beside}, inputs)
    with atomic_file(path, inputs) as stream:
        if suffix == ".png":
            import imageio.v3 as imageio
            from PIL.PngImagePlugin import PngInfo

            text = PngInfo()
            text.add_text("Description", record)
            imageio.imwrite(stream, _png_samples(values, stored_as), extension=".png", pnginfo=text)
        else:
            import tifffile

            fits = 1e-30 < float(max(np.nanmax(values, initial=0), -np.nanmin(values, initial=0))) < 1e38
            # tifffile takes a description that mentions "shape", as the settings do, for its own.
            described = record and json.dumps(json.loads(record) | {"shape": values.shape})
            tifffile.imwrite(
                stream,
                values.astype(np.float32 if fits else np.float64, copy=False),
                photometric="minisblack",
                description=described,
                metadata=None,
            )


def _png_samples(values: Array, stored_as: str) -> Array:
    if np.isnan(values).any():
        raise ScaleinvError(NOT_FOR_PNG)
    dtype = np.dtype("uint8" if stored_as == "bool" else stored_as)
    return np.clip(np.rint(values), 0, np.iinfo(dtype).max).astype(dtype)
