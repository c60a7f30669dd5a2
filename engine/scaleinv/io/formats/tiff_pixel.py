"""The size of a TIFF file's pixels. Its resolution tags alone say how to print it, and are not a pixel size."""

from tifffile import TiffFile

from scaleinv.io.lengths import metres
from scaleinv.io.raster import Pixel


def imagej_pixel(tiff: TiffFile) -> Pixel | None:
    unit = metres(str((tiff.imagej_metadata or {}).get("unit", "")))
    across, down = tiff.pages.first.resolution
    return Pixel(unit / across, unit / down) if unit and across > 0 and down > 0 else None
