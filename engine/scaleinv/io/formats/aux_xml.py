"""The no-data values that GDAL and ArcGIS keep in `map.tif.aux.xml`. Nothing that it points to is opened."""

from pathlib import Path
from xml.etree import ElementTree

from scaleinv.errors import ImageError


def no_data_beside(path: Path) -> dict[int, float]:
    """By band, from 1."""
    beside = path.with_name(f"{path.name}.aux.xml")
    if not beside.is_file():
        return {}
    try:
        # Its other text is in any encoding.
        root = ElementTree.fromstring(beside.read_bytes().decode("utf-8-sig", "replace"))
        found = {band.get("band", "1"): band.findtext("NoDataValue") for band in root.findall("PAMRasterBand")}
        return {int(band): float(value.replace(",", ".")) for band, value in found.items() if value}
    except (ElementTree.ParseError, OSError, ValueError) as error:
        raise ImageError(f"{beside.name}, which may mark its gaps, cannot be read; mend or remove it") from error
