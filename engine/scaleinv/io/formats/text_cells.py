"""How a text file spells its cells: the delimiter, the decimal mark, and what stands for no number."""

import csv
import math
import re
from collections.abc import Sequence

from scaleinv.errors import ImageError

Line = tuple[int, str]  # with its number in the file

NO_DATA = frozenset({"", "na", "n/a", "#n/a", "null", "none"})
# What a program writes where a number failed, in any language: #DIV/0!, #ЗНАЧ!, ####, Err:502, 1.#QNAN, ****, --.
FAILED = re.compile(r"#[^\s\d.+-].*|-?1[.,]#\w+|[^\W\d]+ ?: ?[57]\d\d|[-*?–—.]+")
SPACE_GROUPED = re.compile(r"[-+]?\d{1,3}([ \u00a0\u202f'’]\d{3})+([.,]\d+)?")
MARKED_NUMBER = re.compile(r"[-+−]?[\d \u00a0\u202f'’]*[.,][\d.,]*\d([eE][-+]?\d+)?")
EITHER_MARK = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
OTHER_MARK = {".": ",", ",": "."}


def delimiter_of(line: str) -> str:
    """Of a line of data. A space stands for any run of spaces."""
    line = re.sub(r'"[^"]*"', "0", line).strip(" ")
    for delimiter in ";\t|":
        if delimiter in line:
            return delimiter
    has_decimal_commas = " " in line and all(re.fullmatch(r"[^,]+(,\d[^,]*)?", cell) for cell in line.split())
    return "," if "," in line and not has_decimal_commas else " "


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = line.replace("\t", " ").strip()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def decimal_mark(lines: Sequence[Line], delimiter: str) -> str:
    """One number such as 0,25 or 1.234,5 settles it; 1,234 does not."""
    unsettled: dict[str, tuple[int, str]] = {}
    for at, line in lines:
        if "." in line or ("," in line and (delimiter != "," or '"' in line)):
            for cell in filter(MARKED_NUMBER.fullmatch, split(line, delimiter)):
                mark = max(".,", key=cell.rfind)
                if EITHER_MARK.fullmatch(cell):
                    unsettled.setdefault(mark, (at, cell))
                elif cell.count(mark) == 1:
                    return mark
                elif GROUPED[OTHER_MARK[mark]].fullmatch(cell):
                    return OTHER_MARK[mark]
    if not unsettled:
        return "."
    mark, (at, cell) = next(iter(unsettled.items()))
    if len(unsettled) == 1:
        if delimiter + mark in (",.", " ."):
            return mark
        # Three decimals throughout leave no bare integers, as grouped thousands do.
        cells = (cell.lstrip("-") for _, line in lines for cell in split(line, delimiter)[1:])
        if delimiter + mark in (";,", " ,", ";.", "\t.", "|.") and not any(map(str.isdigit, cells)):
            return mark
    raise ImageError(
        f"line {at}: the '{mark}' in {cell} may mark decimals or thousands; "
        "save the grid as comma-separated values with decimal points and no thousands separators"
    )


def number(cell: str, decimal: str) -> float | None:
    """NaN for no data, and None for anything else that is not a number."""
    if cell.lower() in NO_DATA:
        return math.nan
    cell = cell.replace("−", "-")
    if OTHER_MARK[decimal] in cell and GROUPED[decimal].fullmatch(cell):
        cell = cell.replace(OTHER_MARK[decimal], "")
    elif SPACE_GROUPED.fullmatch(cell):
        cell = re.sub(r"[\s'’]", "", cell)
    if OTHER_MARK[decimal] in cell or "_" in cell:  # Python would read the label 1_2 as 12.
        return None
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def is_word(cell: str) -> bool:
    """Whether it can be a title or a label: it is no number, nor in the place of one."""
    return number(cell, ".") is None and number(cell, ",") is None and not FAILED.fullmatch(cell)
