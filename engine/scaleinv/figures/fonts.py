"""The fonts that a figure can be printed in. The first call reads the system's, so keep it off the window's thread."""

from contextlib import suppress
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from scaleinv.errors import ScaleinvError
from scaleinv.figures.description import Figure, Picture, Plot

FONT = "DejaVu Sans"  # comes with matplotlib
# matplotlib's fonts for formulas, and systems' hidden ones.
NOT_FOR_TEXT = (".", "cm", "STIXSize", "STIXNonUnicode", "DejaVu Sans Display", "DejaVu Serif Display", "Last Resort")
# Tried first for letters that the chosen font lacks, before every other one.
USUAL_FOR_CJK = ("Noto Sans CJK JP", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Hiragino Sans", "PingFang SC")


class MissingLetters(UserWarning):
    """No installed font has some letters of a figure."""


@cache
def installed_fonts() -> list[str]:
    """The families, in alphabetical order."""
    from matplotlib import font_manager

    fonts = font_manager.fontManager
    # matplotlib keeps its list on disk, and never notices a font that was installed or removed since.
    system = set(font_manager.findSystemFonts())
    fonts.ttflist = [font for font in fonts.ttflist if font.fname in system or Path(font.fname).is_file()]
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


def words_of(figure: Figure, caption: bool = False) -> str:
    """All the text that is printed, apart from numbers."""
    words = [figure.note * caption, *figure.row_titles, *figure.column_titles]
    for pane in figure.printed:
        words.append(pane.title)
        if isinstance(pane, Plot):
            words += [one.label for marks in (pane.curves, pane.spans) for one in marks]
            words += [text for axis in (pane.x, pane.y) for text in (axis.label, *axis.names)]
            words += [label.text for label in pane.labels]
        elif isinstance(pane, Picture):
            words += [(pane.over or pane).quantity, pane.ruler.unit if pane.ruler else ""]
            words += [*(one.name for one in pane.outlines), *(axis.label for axis in pane.axes or ())]
        else:
            words += [cell for row in (pane.columns, *pane.rows) for cell in row if isinstance(cell, str)]
    return " ".join(words)


def families_for(text: str, font: str = "") -> tuple[list[str], str]:
    """The families that print `text`, each standing in for those before it, and the letters that none has."""
    families = list(dict.fromkeys([family_named(font), FONT]))
    lacking = {one for one in set(text) if one.isprintable()}.difference(*map(_letters, families))
    for family in sorted(installed_fonts(), key=lambda name: name not in USUAL_FOR_CJK) if lacking else ():
        if lacking and lacking & _letters(family):
            families.append(family)
            lacking -= _letters(family)
    return families, "".join(sorted(lacking))


def font_warning(text: str, font: str = "") -> str:
    """What to tell the user if some of `text` cannot be printed, or else nothing."""
    if not (lacking := families_for(text, font)[1]):
        return ""
    shown = f"{lacking[:8]}{'…' * (len(lacking) > 8)} (U+{ord(lacking[0]):04X})"
    return f"no installed font has {shown}, so boxes are printed; for Chinese or Japanese, install Noto Sans CJK"


def font_file(family: str) -> Any:
    """Its path, which in a collection of fonts also has a `face_index`."""
    from matplotlib import font_manager

    return font_manager.findfont(font_manager.FontProperties(family=[family], style="normal", weight="normal"))


@lru_cache(maxsize=8)
def _letters(family: str) -> frozenset[str]:
    from matplotlib import font_manager

    with suppress(OSError, RuntimeError):
        return frozenset(map(chr, font_manager.get_font(font_file(family)).get_charmap()))
    return frozenset()
