"""The pages of a TIFF that are maps, whose samples, gaps and cell size are left to GDAL."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
from tifffile import TiffFile, TiffPage

from scaleinv.io.formats.aux_xml import no_data_beside
from scaleinv.io.raster import Pixel

# Cell size, tie points, transformation, coordinate system, and GDAL's metadata and no-data value.
MAP_TAGS = (33550, 33922, 34264, 34735, 42112, 42113)


def is_map(tiff: TiffFile, page: TiffPage) -> bool:
    if any(tag in page.tags for tag in MAP_TAGS):
        return True
    return page.offset == tiff.pages.first.offset and any(other.aspage().is_mask for other in _second(tiff))


def map_planes(path: Path, page: TiffPage, *, measured: bool) -> tuple[list[np.ndarray], np.ndarray | None]:
    """The bands, and where they hold data. `measured` bands are not colours, and each has its own gaps as NaN."""
    from scaleinv.io.formats.gdal import band_values

    no_data = no_data_beside(path)
    with _open(path, page) as dataset:
        if measured:
            return [band_values(dataset, band, no_data.get(band)) for band in dataset.indexes], None
        bands, valid = list(dataset.read()), dataset.dataset_mask() > 0
    if no_data:
        valid &= np.any([bands[band - 1] != value for band, value in no_data.items() if band <= len(bands)], axis=0)
    return bands, valid


def geotiff_cell(path: Path, page: TiffPage) -> tuple[Pixel | None, float]:
    """Its size, and its width over its height on the map."""
    from scaleinv.io.formats.ground import map_aspect, map_pixel

    with _open(path, page) as dataset:
        return map_pixel(dataset, dataset.crs), map_aspect(dataset)


def _second(tiff: TiffFile) -> list[Any]:
    try:
        return [tiff.pages[1]]
    except IndexError:
        return []


def _open(path: Path, page: TiffPage) -> AbstractContextManager[Any]:
    from scaleinv.io.formats.gdal import open_map

    # An absolute path cannot be taken for an address.
    prefix = "" if page.offset == page.parent.pages.first.offset else f"GTIFF_DIR:off:{page.offset}:"
    return open_map(f"{prefix}{path.absolute()}", "GTiff")
