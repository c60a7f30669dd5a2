"""The fonts that a figure can be printed in. The first call reads the system's, so keep it off the window's thread."""

from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from os.path import isfile

from scaleinv.errors import ScaleinvError

FONT = "DejaVu Sans"  # comes with matplotlib
# matplotlib's fonts for formulas, and systems' hidden ones.
NOT_FOR_TEXT = (".", "cm", "STIXSize", "STIXNonUnicode", "DejaVu Sans Display", "DejaVu Serif Display", "Last Resort")


@cache
def installed_fonts() -> list[str]:
    """The families, in alphabetical order."""
    from matplotlib import font_manager

    fonts = font_manager.fontManager
    # matplotlib keeps its list on disk, and never notices a font that was installed or removed since.
    system = set(font_manager.findSystemFonts())
    fonts.ttflist = [font for font in fonts.ttflist if font.fname in system or isfile(font.fname)]
    for path in sorted(system - {font.fname for font in fonts.ttflist}):
        with suppress(OSError, RuntimeError, ValueError):
            fonts.addfont(path)
    return sorted({font.name for font in fonts.ttflist if not font.name.startswith(NOT_FOR_TEXT)}, key=str.casefold)


def family_named(name: str) -> str:
    if not name:
        return FONT
    known = {family.casefold(): family for family in installed_fonts()}
    if name.casefold() not in known:
        like = get_close_matches(name, installed_fonts(), 3, 0.5) or [FONT]
        raise ScaleinvError(f"the font {name!r} is not installed; try {' or '.join(map(repr, like))}")
    return known[name.casefold()]
