"""The size of a TIFF file's pixels. Its resolution tags alone say how to print it, and give only their shape."""

from xml.etree.ElementTree import Element

from tifffile import TiffFile, TiffPage

from scaleinv.io.lengths import metres
from scaleinv.io.raster import Pixel, pixel_of

# ImageJ and Bio-Formats take a printer's resolution for a calibration, and save it as one.
PRINTER_DPI = (72, 96, 100, 120, 144, 150, 180, 200, 240, 300, 350, 360, 400, 600, 720, 1200)
DEFAULT_DPI = (72, 96, 300)  # in a metric unit, the others could well be true sizes
INCH = 0.0254


def imagej_pixel(tiff: TiffFile) -> Pixel | None:
    fields = tiff.imagej_metadata or {}
    unit = metres(str(fields.get("unit", "")))
    across, down = tiff.pages.first.resolution
    if not (unit and across > 0 and down > 0 and "XResolution" in tiff.pages.first.tags):
        return None
    pixel = pixel_of(unit / across, (metres(str(fields.get("yunit", fields["unit"]))) or 0) / down)
    return _unless_printed(pixel, PRINTER_DPI if unit == INCH else DEFAULT_DPI)


def resolution_aspect(page: TiffPage) -> float:
    tagged = "XResolution" in page.tags and "YResolution" in page.tags
    across, down = page.resolution
    return down / across if tagged and across > 0 and down > 0 else 1.0


def ome_pixel(image: Element) -> Pixel | None:
    width, height = ((metres(_ome_unit(image, axis)) or 0) * _ome_size(image, axis) for axis in "XY")
    return _unless_printed(pixel_of(width, height), DEFAULT_DPI)


def ome_aspect(image: Element) -> float:
    sides = pixel_of(_ome_size(image, "X"), _ome_size(image, "Y"))
    return sides.width / sides.height if sides and _ome_unit(image, "X") == _ome_unit(image, "Y") else 1.0


def _unless_printed(pixel: Pixel | None, usual: tuple[int, ...]) -> Pixel | None:
    printed = pixel and any(max(abs(INCH / side - dpi) for side in (pixel.width, pixel.height)) < 0.02 for dpi in usual)
    return None if printed else pixel


def _ome_unit(image: Element, axis: str) -> str:
    return image.get(f"PhysicalSize{axis}Unit", "µm")


def _ome_size(image: Element, axis: str) -> float:
    try:
        return float(image.get(f"PhysicalSize{axis}", 0))
    except ValueError:
        return 0
