"""Splits text into rows of numbers, whichever delimiter and decimal mark it was saved with."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scaleinv.errors import ImageError

Line = tuple[int, str]

COMMENT = re.compile(r'\s*"?(%|#(?!N/A|[A-Z/0]+[!?]))')
NO_DATA = frozenset({"na", "n/a", "#n/a", "null", "none"})
SPACE_GROUPED = re.compile(r"[-+]?\d{1,3}([ \u00a0\u202f'’]\d{3})+([.,]\d+)?")
MARKED_NUMBER = re.compile(r"[-+−]?[\d \u00a0\u202f'’]*[.,][\d.,]*\d([eE][-+]?\d+)?")
EITHER_MARK = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
OTHER_MARK = {".": ",", ",": "."}
SAMPLED_LINES = 50


@dataclass(frozen=True)
class Row:
    line: int
    values: np.ndarray  # NaN for blanks and words
    filled: np.ndarray  # which cells are not blank
    words: dict[int, str]  # the cells that are not numbers, by column

    @cached_property
    def numbers(self) -> int:
        return int(self.filled.sum()) - len(self.words)

    @cached_property
    def start(self) -> int:
        return int(self.filled.argmax())

    @cached_property
    def end(self) -> int:
        return len(self.filled) - int(self.filled[::-1].argmax()) if self.filled.any() else 0


def parse_rows(text: str) -> list[Row]:
    lines = [
        (number, line.rstrip("\n"))
        for number, line in enumerate(io.StringIO(text.strip("\ufeff\x1a"), newline=None), 1)
        if line.strip(" \n") and not COMMENT.match(line)
    ]
    delimiter = _delimiter(lines)
    decimal = _decimal_mark(lines, delimiter)
    return [_row(number, _split(line, delimiter), decimal) for number, line in lines]


def _delimiter(lines: list[Line]) -> str:
    """Judged from the line with most digits, which is data. A space stands for any run of spaces."""
    sample = [line for _, line in lines[:: max(1, len(lines) // SAMPLED_LINES)]]
    line = max(sample, key=lambda line: sum(map(str.isdigit, line)), default="")
    line = re.sub(r'"[^"]*"', "0", line).strip(" ")
    for delimiter in ";\t|":
        if delimiter in line:
            return delimiter
    has_decimal_commas = " " in line and all(re.fullmatch(r"[^,]+(,\d[^,]*)?", cell) for cell in line.split())
    return "," if "," in line and not has_decimal_commas else " "


def _split(line: str, delimiter: str) -> list[str]:
    if '"' in line:
        line = line.strip() if delimiter == " " else line
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return line.split(None if delimiter == " " else delimiter)


def _cells_with_marks(lines: list[Line], delimiter: str) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        if "." in line or ("," in line and (delimiter != "," or '"' in line)):
            cells = map(str.strip, _split(line, delimiter))
            yield from ((number, cell) for cell in cells if MARKED_NUMBER.fullmatch(cell))


def _decimal_mark(lines: list[Line], delimiter: str) -> str:
    """One number such as 0,25 or 1.234,5 settles it; 1,234 does not."""
    unsettled: dict[str, tuple[int, str]] = {}
    for number, cell in _cells_with_marks(lines, delimiter):
        mark = max(".,", key=cell.rfind)
        if EITHER_MARK.fullmatch(cell):
            unsettled.setdefault(mark, (number, cell))
        elif cell.count(mark) == 1:
            return mark
        elif GROUPED[OTHER_MARK[mark]].fullmatch(cell):
            return OTHER_MARK[mark]
    if not unsettled:
        return "."
    mark, (number, cell) = next(iter(unsettled.items()))
    if len(unsettled) == 1:
        if delimiter + mark in (",.", " ."):
            return mark
        # Three decimals throughout leave no bare integers, as grouped thousands do.
        cells = (cell.strip(" -") for _, line in lines for cell in _split(line, delimiter)[1:])
        if delimiter + mark in (";,", " ,", ";.", "\t.", "|.") and not any(map(str.isdigit, cells)):
            return mark
    raise ImageError(
        f"line {number}: the '{mark}' in {cell} may mark decimals or thousands; "
        "save the grid as comma-separated values with decimal points and no thousands separators"
    )


def _row(line: int, cells: list[str], decimal: str) -> Row:
    joined = "\n".join(cells)
    if OTHER_MARK[decimal] not in joined and "_" not in joined:
        try:
            values = np.array(joined.replace(",", ".").split("\n"), np.float64)
            return Row(line, values, np.ones(len(values), bool), {})
        except ValueError:
            pass  # A blank or a label, so go cell by cell.
    cells = [cell.strip() for cell in cells]
    numbers = [_number(cell, decimal) if cell else np.nan for cell in cells]
    words = {column: cells[column] for column, number in enumerate(numbers) if number is None}
    return Row(line, np.array(numbers, np.float64), np.array([bool(cell) for cell in cells], bool), words)


def _number(cell: str, decimal: str) -> float | None:
    if cell.lower() in NO_DATA:
        return np.nan
    cell = cell.replace("−", "-")
    if GROUPED[decimal].fullmatch(cell):
        cell = cell.replace(OTHER_MARK[decimal], "")
    elif SPACE_GROUPED.fullmatch(cell):
        cell = re.sub(r"[\s'’]", "", cell)
    if OTHER_MARK[decimal] in cell or "_" in cell:  # Python would read the label 1_2 as 12.
        return None
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None
