"""The size of a TIFF file's pixels. Its resolution tags alone say how to print it, and are not a pixel size."""

from xml.etree import ElementTree

from tifffile import TiffFile

from scaleinv.io.lengths import metres
from scaleinv.io.raster import Pixel, pixel_of

# ImageJ takes a printer's resolution for a calibration, and saves it as one.
PRINTER_DPI = (72, 96, 100, 120, 144, 150, 180, 200, 240, 300, 350, 360, 400, 600, 720, 1200)
INCH = 0.0254


def imagej_pixel(tiff: TiffFile) -> Pixel | None:
    fields = tiff.imagej_metadata or {}
    unit = metres(str(fields.get("unit", "")))
    across, down = tiff.pages.first.resolution
    if not (unit and across > 0 and down > 0 and "XResolution" in tiff.pages.first.tags):
        return None
    dpi = INCH * across / unit
    printed = PRINTER_DPI if unit == INCH else (72, 96, 300) if unit == 1e-2 else ()
    if across == down and any(abs(dpi - usual) < 0.02 for usual in printed):
        return None
    return pixel_of(unit / across, (metres(str(fields.get("yunit", fields["unit"]))) or 0) / down)


def ome_pixels(tiff: TiffFile) -> list[Pixel | None]:
    """One for each series, or none if the series do not match the metadata."""
    if not tiff.is_ome or any(series.kind != "ome" for series in tiff.series):
        return []
    images = ElementTree.fromstring(tiff.ome_metadata or "").findall("{*}Image/{*}Pixels")
    pixels = [pixel_of(_ome_length(image, "X"), _ome_length(image, "Y")) for image in images]
    if len(set(pixels)) == 1:
        return pixels[:1] * len(tiff.series)
    return pixels if len(pixels) == len(tiff.series) else []


def _ome_length(image: ElementTree.Element, axis: str) -> float:
    unit = metres(image.get(f"PhysicalSize{axis}Unit", "µm")) or 0
    try:
        return unit * float(image.get(f"PhysicalSize{axis}", 0))
    except ValueError:
        return 0
