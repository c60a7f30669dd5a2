"""The way in to every format, and the one place where a failure becomes a plain sentence."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from scaleinv.errors import Cancelled, ImageError
from scaleinv.io.false_colour.reading import values
from scaleinv.io.formats import Reader
from scaleinv.io.formats.choice import format_of
from scaleinv.io.luminance import luminance, primaries
from scaleinv.io.quiet import quietly
from scaleinv.io.raster import Header, Raster


def probe(path: str | os.PathLike[str]) -> list[Header]:
    """One header for each image in the file, without decoding where the format allows."""
    path = Path(path)
    with _reader_for(path) as reader:
        headers = reader.probe(path)
    if not headers:
        raise ImageError("the file holds no image")
    return headers


def read_samples(
    path: str | os.PathLike[str], page: int = 0, *, channel: str = "luminance", srgb: bool = False
) -> np.ndarray:
    """The values of `read_image` in their cheapest exact type: integer, float32 or float64."""
    path = Path(path)
    with _reader_for(path) as reader:
        return luminance(reader.read(path, page), channel, srgb)


def read_values(
    path: str | os.PathLike[str], page: int = 0, *, channel: str = "luminance", srgb: bool = False
) -> tuple[np.ndarray, str]:
    """What `read_samples` gives and "", or for a false-colour rendering the values drawn and the map's name.

    Those values are float32 places along the map, with NaN off it. A map that cannot be undone is an ImageError.
    """
    path = Path(path)
    with _reader_for(path) as reader:
        return values(reader.read(path, page), channel, srgb)


def read_image(
    path: str | os.PathLike[str], page: int = 0, *, channel: str = "luminance", srgb: bool = False
) -> np.ndarray:
    """Upright float64 luminance in the stored units, with NaN where there is no data.

    `channel` is "luminance", "red", "green", "blue" or a number from 1, which a grey image ignores;
    or CIELAB's "lightness", "red-green" or "blue-yellow".
    `srgb` undoes the sRGB curve before the channels are mixed, and keeps the full scale.
    """
    return read_samples(path, page, channel=channel, srgb=srgb).astype(np.float64, copy=False)


def read_primaries(path: str | os.PathLike[str], page: int = 0, step: int = 1) -> np.ndarray | None:
    """Red, green and blue along the last axis, for every `step`-th pixel; None for an image without colour."""
    path = Path(path)
    with _reader_for(path) as reader:
        return primaries(reader.read(path, page), step)


def read_raster(path: str | os.PathLike[str], page: int = 0) -> Raster:
    """The samples as they are stored, with their channels apart."""
    path = Path(path)
    with _reader_for(path) as reader:
        return reader.read(path, page)


@contextmanager
def _reader_for(path: Path) -> Iterator[Reader]:
    _check_file(path)
    try:
        file_format = format_of(path)
    except OSError as error:
        raise _system_error(error) from error
    if file_format is None:
        suffix = f"'{path.suffix}' files" if path.suffix else "files without an extension"
        raise ImageError(f"unknown file type: {suffix} are not read; save it as TIFF, PNG or .npy")
    try:
        with quietly():
            reader = file_format.reader()
        # Entered afresh because importing a library can put its own warning filters first.
        with quietly():
            yield reader
    except (ImageError, ImportError, Cancelled):
        raise
    except MemoryError as error:
        raise ImageError("there is not enough memory to read the image") from error
    except Exception as error:  # Decoders meet bad bytes with exceptions of every type.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise _system_error(error) from error
        raise ImageError(f"the file is truncated, damaged or not {file_format.description}") from error


def _check_file(path: Path) -> None:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()  # find_images passes on a folder it could not list, to get the reason.
    except OSError as error:
        raise _system_error(error) from error
    except ValueError as error:
        raise ImageError("the file name is not valid") from error
    if stat.S_ISDIR(status.st_mode):
        raise ImageError("this is a folder, not an image file")
    if not stat.S_ISREG(status.st_mode):
        raise ImageError("this is a pipe or a device, not an ordinary file")
    if status.st_size == 0:
        raise ImageError("the file is empty")


def _system_error(error: OSError) -> ImageError:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return ImageError("the file does not exist")
    if isinstance(error, PermissionError):
        return ImageError("permission to read it was denied")
    return ImageError(f"the file cannot be read: {os.strerror(error.errno or errno.EIO).lower()}")
