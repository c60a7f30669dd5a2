"""The pixel size, the unit of heights and the channel's name, from the lines above a text grid."""

import re

from scaleinv.io.channels import OTHER_SIGNAL
from scaleinv.io.lengths import metres
from scaleinv.io.raster import Pixel, pixel_of

NUMBER = r"\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"
# Gwyddion translates the names of its four lines (channel, width, height, value units), but keeps their order.
_LENGTH = rf"# (\w+)\s?[:：] *({NUMBER}) (\S+) *\n"
GWYDDION = re.compile(rf"# [^:：\n]+[:：](.*)\n{_LENGTH}{_LENGTH}# [^:：\n]+[:：] *([^\d\s]\S*( \S+)*)? *")
# "pixel size = 2 nm", "# x-unit: um" or "Pixel size (µm),0.5"
FIELD = re.compile(r'[#%\s"]*([A-Za-z][A-Za-z _-]*)(?:[(\[]([^)\]]+)[)\]])?[ "]*[=:,;\t]\s*(.*)')
LENGTHS = re.compile(rf"({NUMBER}) *([^\d\s/]*?)(?: *[x×] *({NUMBER}) *([^\d\s/]*))?(?: */ *(?:px|pixel))?")
# It may be one or a thousand, so it gives no size. Gwyddion's own commas are always decimal.
THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?![\deE])")
PIXEL_NAMES = ("pixelsize", "pixelspacing", "pixelpitch")
LONGEST_FIELD = 200

Fields = dict[str, tuple[str, str]]  # by name in lower-case letters: the value, and any unit in the name


def channel_in(above: list[str]) -> str:
    found = _gwyddion(above)
    return found[1].strip() if found else _fields(above).get("channel", ("", ""))[0]


def height_unit_in(above: list[str]) -> float | None:
    """The metres that a value of 1 stands for."""
    if OTHER_SIGNAL.search(channel_in(above)):
        return None
    if found := _gwyddion(above):
        return metres(found[8] or "")
    fields = _fields(above)
    factor, unit = fields.get("heightconversionfactor", ("", ""))
    if re.fullmatch(NUMBER, factor.strip()):
        return _length(factor, unit.removeprefix("->")) or None
    return metres(fields.get("valueunits", ("", ""))[0])


def pixel_in(above: list[str], rows: int, columns: int) -> Pixel | None:
    if found := _gwyddion(above):
        return pixel_of(_length(found[3], found[4]) / columns, _length(found[6], found[7]) / rows)
    fields = _fields(above)
    # SPIP gives its lengths in nanometres and does not say so.
    assumed = "nm" if fields.get("fileformat", ("", ""))[0] == "ASCII" and "xpixels" in fields else ""
    width, height = (_step(fields, axis, count, assumed) for axis, count in (("x", columns), ("y", rows)))
    if width or height:
        return pixel_of(width, height)
    return next((pixel_of(*_lengths(*fields[name])) for name in PIXEL_NAMES if name in fields), None)


def _gwyddion(above: list[str]) -> re.Match[str] | None:
    found = GWYDDION.fullmatch("\n".join(filter(str.strip, above)))
    return found if found and found[2].lower() != "height" else None


def _fields(above: list[str]) -> Fields:
    found = (FIELD.fullmatch(line.rstrip(' \t,;"')) for line in above if len(line) <= LONGEST_FIELD)
    return {re.sub(r"[ _-]", "", one[1].lower()): (one[3].strip('"'), one[2] or "") for one in found if one}


def _step(fields: Fields, axis: str, count: int, assumed_unit: str) -> float:
    """A pixel's length along one axis, from its own or from the whole scan's; 0 if neither is given."""
    units = (fields[name][0] for name in (f"{axis}unit", f"unit{axis}", "unitx") if name in fields)
    axis_unit = next(units, assumed_unit)
    pixels_spanned = {f"{axis}pixelsize": 1, f"pixelsize{axis}": 1, f"scale{axis}": 1, f"{axis}length": count}
    for name, pixels in pixels_spanned.items():
        if name in fields:
            value, unit = fields[name]
            return _lengths(value, unit or axis_unit)[0] / pixels
    return 0


def _lengths(value: str, unit: str) -> tuple[float, float]:
    """Width and height from "2 nm" or "2 x 3 nm"; zeros from anything else."""
    found = LENGTHS.fullmatch(value)
    if not found or THOUSANDS.search(value):
        return 0, 0
    last_unit = found[4] or found[2] or unit
    return _length(found[1], found[2] or last_unit), _length(found[3] or found[1], last_unit)


def _length(number: str, unit: str) -> float:
    return float(number.replace(",", ".")) * (metres(unit) or 0)
