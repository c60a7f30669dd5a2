"""What the electron microscopes of FEI (Thermo Fisher) and Zeiss write in their own TIFF tags."""

from typing import Any

from tifffile import TiffPage

from scaleinv.io.lengths import metres
from scaleinv.io.raster import Pixel, pixel_of

FEI_TAGS, ZEISS_TAG = (34680, 34682), 34118
ZEISS_SCREEN_WIDTH = 1024  # its plain "Pixel Size" is for this many, however many were stored


def sem_pixel(page: TiffPage) -> Pixel | None:
    if fei := _fei_sections(page):
        scan = fei.get("Scan", {})
        return pixel_of(_number(scan.get("PixelWidth")), _number(scan.get("PixelHeight", scan.get("PixelWidth"))))
    zeiss = _fields(page, ZEISS_TAG)
    on_screen = _zeiss_length(zeiss, "ap_pixel_size")
    side = _zeiss_length(zeiss, "ap_image_pixel_size") or on_screen * ZEISS_SCREEN_WIDTH / page.imagewidth
    return pixel_of(side, side)


def scanned_rows(page: TiffPage) -> int:
    """Those above FEI's data bar."""
    rows = _number(_fei_sections(page).get("Image", {}).get("ResolutionY"))
    return int(rows) if 1 <= rows < page.imagelength else page.imagelength


def _fei_sections(page: TiffPage) -> dict[str, Any]:
    """None for a picture that has been resized or cut since, of which they may no longer be true."""
    sections = {name: section for tag in FEI_TAGS for name, section in _fields(page, tag).items()}
    return sections if sections.get("Image", {}).get("ResolutionX", page.imagewidth) == page.imagewidth else {}


def _fields(page: TiffPage, tag: int) -> dict[str, Any]:
    fields = page.tags.valueof(tag)
    return fields if isinstance(fields, dict) else {}


def _zeiss_length(fields: dict[str, Any], key: str) -> float:
    match fields.get(key):
        case (_, value, unit):
            return _number(value) * (metres(unit) or 0)
    return 0.0


def _number(value: object) -> float:
    return float(value) if isinstance(value, int | float) else 0.0
