"""Numbers as people write them. A column is read as a whole, since one cell cannot say what its comma means."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from math import isfinite

MOST_NAMED = 4
QUANTITY = re.compile(
    r"(?P<number>[+-]?[.,]?\d(?:[\d.,' ]*\d)?[.,]?(?:[eE][+-]?\d{1,3})?) ?(?P<unit>(?:[%‰°]|[^\W\d_])[^\s\d]*)?"
)
PREFIXES = {"p": -12, "n": -9, "μ": -6, "u": -6, "mc": -6, "m": -3, "c": -2, "": 0, "k": 3}  # powers of ten
PREFIXED_UNITS = ("g", "l", "L", "m", "M", "mol", "s", "Gy", "Hz", "Pa", "V", "A", "W", "J", "N", "U")
SECONDS = {
    **dict.fromkeys(("sec", "second", "seconds"), 1),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    **dict.fromkeys(("wk", "week", "weeks"), 604800),
}


@dataclass(frozen=True, eq=False)
class NumberColumn:
    values: dict[str, float]  # by the text of the cell, for those that are numbers
    unit: str = ""  # of all the values
    left_out: tuple[str, ...] = ()  # the other texts, but for blanks
    doubts: tuple[str, ...] = ()  # sentences on what could be read in another way

    @property
    def note(self) -> str:
        """What a reader of the values must be told, if anything."""
        left_out = [f"Left out, as no clear number: {_listed(self.left_out)}."] if self.left_out else []
        return " ".join([*self.doubts, *left_out])


def read_column(cells: Iterable[str]) -> NumberColumn:
    texts = sorted({cell for cell in cells if cell.strip()})
    matches = {text: found for text in texts if (found := QUANTITY.fullmatch(_plain(text)))}
    matches = {text: found for text, found in matches.items() if not (found["unit"] or " ")[0].isnumeric()}  # 10², 1½
    numbers, mark_doubts = _numbers({text: found["number"] for text, found in matches.items()})
    units = {text: matches[text]["unit"] or "" for text in numbers}
    numbers, unit, unit_doubts = _in_one_unit(numbers, units)
    values = {text: float(number) for text, number in numbers.items() if isfinite(float(number))}
    left_out = tuple(text for text in texts if text not in values)
    return NumberColumn(values, unit, left_out, (*mark_doubts, *unit_doubts))


def typed_number(text: str) -> float:
    """One number, with either decimal mark. Raises ValueError, also for 1,000, which may be one or a thousand."""
    point, comma = (_reading(_plain(text), mark) for mark in ".,")
    if "," in text and point is not None and comma is not None:
        raise ValueError(f"“{text}” may be {float(comma):g} or {float(point):g}; write one of those")
    number = comma if point is None else point
    if number is None or not isfinite(float(number)):
        raise ValueError(f"“{text}” is not a number")
    return float(number)


def _plain(text: str) -> str:
    signs = str.maketrans("−–’\N{MICRO SIGN}", "--'\N{GREEK SMALL LETTER MU}")
    narrow = re.sub("[\uff01-\uff5e]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)  # not ², to keep 10²
    return " ".join(unicodedata.normalize("NFC", narrow).translate(signs).split())


def _reading(number: str, mark: str) -> Decimal | None:
    """With this decimal mark. The other, a space or an apostrophe may part the thousands."""
    between = ",' " if mark == "." else ".' "
    whole = rf"\d*|[1-9]\d{{0,2}}(?:[{between}]\d{{3}})+"
    if not re.fullmatch(rf"[+-]?(?=[.,]?\d)(?:{whole})(?:[{mark}]\d*)?(?:[eE][+-]?\d{{1,3}})?", number):
        return None
    return Decimal(re.sub(f"[{between}]", "", number).replace(mark, "."))


def _numbers(written: dict[str, str]) -> tuple[dict[str, Decimal], list[str]]:
    """A cell that only one decimal mark fits decides for those that both fit."""
    point, comma = (
        {text: value for text, number in written.items() if (value := _reading(number, mark)) is not None}
        for mark in ".,"
    )
    unclear = [text for text in point if text in comma and point[text] != comma[text]]
    has_points, has_commas = point.keys() - comma.keys(), comma.keys() - point.keys()
    if has_points and has_commas and unclear:
        clear = {text: value for text, value in (point | comma).items() if text not in unclear}
        return clear, ["Both points and commas mark decimals; use one of them."]
    if has_commas:
        return point | comma, []
    if has_points or not unclear:
        return point, []
    # Nobody writes one as 1.000 in a column that has 250 as 250.
    has_bare = any(number.isdecimal() and point[text] for text, number in written.items())
    taken, other = (comma, point) if has_bare and any(written[t].endswith(".000") for t in unclear) else (point, comma)
    first = unclear[0]
    return taken, [
        f"“{first}” is read as {float(taken[first]):.12g}; if it means {float(other[first]):.12g}, write that."
    ]


def _in_one_unit(numbers: dict[str, Decimal], units: dict[str, str]) -> tuple[dict[str, Decimal], str, list[str]]:
    """The smallest of their units. Zero needs none."""
    sizes = {unit: _size(unit) for unit in sorted(set(units.values())) if unit}
    if not sizes:
        return numbers, "", []
    if len({kind for kind, _ in sizes.values()}) > 1:
        return {}, "", [f"The units {_listed(sizes)} cannot be put on one axis."]
    unit = min(sizes, key=lambda name: sizes[name][1])
    converted = {text: number * sizes[units[text] or unit][1] / sizes[unit][1] for text, number in numbers.items()}
    bare = [text for text, number in numbers.items() if number and not units[text]]
    if not bare:
        return converted, unit, []
    if len({size for _, size in sizes.values()}) == 1:
        return converted, unit, [f"With no unit, taken to be in {unit}: {_listed(bare)}."]
    clear = {text: number for text, number in converted.items() if text not in bare}
    return clear, unit, ["Where units differ, each number needs its own."]


def _size(unit: str) -> tuple[str, Decimal]:
    """The unit that it is a multiple of, and the multiple: mg/kg is a millionth of g/g."""
    above, slash, below = unit.partition("/")
    if slash:
        (upper, times), (lower, per) = _size(above), _size(below)
        return f"{upper}/{lower}", times / per
    if unit.lower() in SECONDS and (len(unit) > 1 or unit.islower()):
        return "s", Decimal(SECONDS[unit.lower()])
    for prefix, power in PREFIXES.items():
        if unit.startswith(prefix) and (base := unit.removeprefix(prefix)) in PREFIXED_UNITS:
            return "L" if base == "l" else base, Decimal(10) ** power
    return unit, Decimal(1)


def _listed(texts: Collection[str]) -> str:
    named = ", ".join(f"“{text}”" for text in list(texts)[:MOST_NAMED])
    return f"{named} and {len(texts) - MOST_NAMED:,} more" if len(texts) > MOST_NAMED else named
