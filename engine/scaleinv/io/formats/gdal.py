"""Map rasters through GDAL, which knows every way in which they mark gaps."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import rasterio

# No file beside the one named is opened: a mask or an overview there could point anywhere.
SETTINGS = {"GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR", "GDAL_PAM_ENABLED": "NO", "PROJ_NETWORK": "OFF"}

logging.getLogger("rasterio").addHandler(logging.NullHandler())


@contextmanager
def open_map(source: Any, driver: str, **options: str) -> Iterator[Any]:
    with rasterio.Env(**SETTINGS), rasterio.open(source, driver=driver, **options) as dataset:
        yield dataset


def band_values(dataset: Any, band: int, no_data: float | None = None) -> np.ndarray:
    """Scaled, with NaN in the gaps, and wherever `no_data` is stored."""
    values, scale, offset = dataset.read(band), dataset.scales[band - 1], dataset.offsets[band - 1]
    gaps = dataset.read_masks(band) == 0
    if no_data is not None:
        gaps |= values == no_data
    if (scale, offset) != (1, 0):
        values = values.astype(np.float64) * scale + offset
    if gaps.any():
        values = values.astype(np.result_type(values.dtype, np.float32), copy=False)
        values[gaps] = np.nan
    return values
