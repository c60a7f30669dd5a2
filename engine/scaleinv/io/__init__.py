"""Finds image files and reads them as luminance. Decoders are imported on first use."""

from scaleinv.io.discovery import find_images
from scaleinv.io.formats import SUFFIXES
from scaleinv.io.raster import FIGURE_MARK, Header
from scaleinv.io.reading import probe, read_image, read_samples, read_values
from scaleinv.io.stamps import sidecars, stamp

__all__ = [
    "FIGURE_MARK",
    "SUFFIXES",
    "Header",
    "find_images",
    "probe",
    "read_image",
    "read_samples",
    "read_values",
    "sidecars",
    "stamp",
]
