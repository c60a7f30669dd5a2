"""Map rasters through GDAL, which knows every way in which they mark gaps."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import rasterio

from scaleinv.io.raster import Pixel, pixel_of

# No file beside the one named is opened: a mask or an overview there could point anywhere.
SETTINGS = {"GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR", "GDAL_PAM_ENABLED": "NO", "PROJ_NETWORK": "OFF"}
EQUATORIAL_RADIUS, ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669437999014  # WGS 84

logging.getLogger("rasterio").addHandler(logging.NullHandler())


@contextmanager
def open_map(source: Any, driver: str, **options: str) -> Iterator[Any]:
    with rasterio.Env(**SETTINGS), rasterio.open(source, driver=driver, **options) as dataset:
        yield dataset


def band_values(dataset: Any, band: int) -> np.ndarray:
    """Scaled, with NaN in the gaps."""
    values, scale, offset = dataset.read(band), dataset.scales[band - 1], dataset.offsets[band - 1]
    if (scale, offset) != (1, 0):
        values = values.astype(np.float64) * scale + offset
    gaps = dataset.read_masks(band) == 0
    if gaps.any():
        values = values.astype(np.result_type(values.dtype, np.float32), copy=False)
        values[gaps] = np.nan
    return values


def map_pixel(dataset: Any, crs: Any) -> Pixel | None:
    """For degrees, the size on the ground at the middle latitude."""
    step = dataset.transform
    if not crs or step.is_identity:
        return None
    east = north = crs.units_factor[1]
    if crs.is_geographic:
        latitude = north * (step.f + (step.d * dataset.width + step.e * dataset.height) / 2)
        if abs(latitude) >= math.pi / 2:
            return None
        flattened = 1 - ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
        east *= EQUATORIAL_RADIUS * math.cos(latitude) / flattened**0.5
        north *= EQUATORIAL_RADIUS * (1 - ECCENTRICITY_SQUARED) / flattened**1.5
    return pixel_of(math.hypot(east * step.a, north * step.d), math.hypot(east * step.b, north * step.e))
