"""Finds the one block of numbers among a text file's titles and notes, and has NumPy parse it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.formats.text_cells import FAILED, Line, decimal_mark, delimiter_of, is_word, number, split
from scaleinv.io.raster import ONE_DIMENSIONAL

COMMENT = re.compile(r'\s*"?[#%]')
SAMPLED_LINES = 50
FEWEST_COLUMNS = 8  # of anything that is also this many times longer than it is wide


@dataclass(frozen=True)
class Table:
    values: np.ndarray  # NaN for blanks and words
    first_line: int
    header: list[str]  # the headings from the first column on, if there is a row of them
    corner: str  # the first cell
    words: dict[int, str]  # those in the first column, by line


def find_table(text: list[str]) -> Table:
    lines = [(at, line) for at, line in enumerate(text, 1) if line.strip(" ")]
    sample = [line for _, line in lines[:: len(lines) // SAMPLED_LINES + 1]]
    # The lines with most digits are data. One that may be a comment has the last say.
    sample.sort(key=lambda line: (not COMMENT.match(line), sum(map(line.count, "0123456789"))), reverse=True)
    delimiter = delimiter_of(sample[0] if sample else "")
    rows = [split(line, delimiter) for line in sample[:5]]
    width = max((_end(cells) for cells in rows if 2 * sum(map(is_word, cells)) < len(cells)), default=0)
    if not width and delimiter != " " and "file" in split(lines[0][1].lower(), delimiter):
        raise _design()

    def is_data(place: int) -> bool:
        return _is_data(lines[place][1], delimiter, width)

    first = next(filter(is_data, range(len(lines))), None) if width else None
    if first is None:
        raise ImageError("the file holds text but no grid of numbers")
    body = lines[first : next(filter(is_data, reversed(range(len(lines))))) + 1]
    above = (split(line, delimiter) for _, line in reversed(lines[:first]) if not COMMENT.match(line))
    margin = next(column for column, cell in enumerate(split(body[0][1], delimiter)) if cell)
    header = next((cells for cells in above if sum(map(is_word, cells)) >= max(2, width - margin - 1)), [])
    if "file" in map(str.lower, header) and _end(header) >= width:
        raise _design()
    _check_shape(len(body), width)
    _check_unbroken(body, delimiter, width)
    return _parsed(body, delimiter, header)


def _design() -> ImageError:
    return ImageError("it has a 'file' column, so it is a table of labels and not an image")


def _end(cells: list[str]) -> int:
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)


def _is_data(line: str, delimiter: str, width: int) -> bool:
    cells = split(line, delimiter)
    if not (filled := [cell for cell in cells if cell]):
        return False
    words = sum(map(is_word, filled))
    values, is_full = len(filled) - words, _end(cells) >= width
    if COMMENT.match(line):  # A spreadsheet's errors start with # too.
        is_row = len(cells) >= width and values > words and (len(filled) > 1 or cells[0].upper() == "#N/A")
        return is_row and bool(FAILED.fullmatch(cells[0]))
    if not is_full and all(map(FAILED.fullmatch, filled)):  # a rule of dashes
        return False
    if is_full and delimiter != " ":
        return values > 0
    is_caption = words > 0 and values <= 2 and not is_full
    return values > 0 and values >= words + (len(cells) > width) and not is_caption


def _check_shape(rows: int, columns: int) -> None:
    short, long = sorted((rows, columns))
    if 1 < short < FEWEST_COLUMNS and long > FEWEST_COLUMNS * short:
        raise ImageError(f"it is a table of {rows:,} rows and {columns:,} columns, such as x, y, z, and not an image")
    if short < 2:
        raise ImageError(ONE_DIMENSIONAL)


def _check_unbroken(body: list[Line], delimiter: str, width: int) -> None:
    advice = "which may hold several frames; save each in its own file, or delete the line"
    for at, line in body:
        if not line.strip(f'{delimiter} \t"'):
            raise ImageError(f"line {at} is a blank row inside the grid, {advice}")
        if COMMENT.match(line) and not _is_data(line, delimiter, width):
            raise ImageError(f"line {at} is a comment inside the grid, {advice}")
    spacing = min(2, *(after - before for (before, _), (after, _) in pairwise(body)))  # CR CR LF doubles it
    for (before, _), (after, _) in pairwise(body):
        if after - before > spacing:
            raise ImageError(f"line {before + spacing} is a blank row inside the grid, {advice}")


def _parsed(body: list[Line], delimiter: str, header: list[str]) -> Table:
    decimal = decimal_mark(body, delimiter)
    first_line, corner = body[0][0], split(body[0][1], delimiter)
    if decimal == "." or (delimiter != "," and not any("." in line for _, line in body)):
        with suppress(ValueError):  # a blank, a label or a fault, so go cell by cell
            plain = (line.replace(decimal, ".") for _, line in body)
            values = np.loadtxt(plain, delimiter=delimiter.strip(" ") or None, comments=None, quotechar='"', ndmin=2)
            return Table(values, first_line, header, corner[0], {})
    left, right = _filled_columns(body, delimiter)
    values, words = np.empty((len(body), right - left)), {}
    for row, (at, line) in zip(values, body, strict=True):
        cells = split(line, delimiter)[left:right]
        numbers = [number(cell, decimal) for cell in cells]
        if numbers[0] is None and is_word(cells[0]):
            numbers[0], words[at] = np.nan, cells[0]
        if None in numbers:
            column = numbers.index(None)
            raise ImageError(f"line {at}, column {left + column + 1}: {cells[column][:30]!r} is not a number")
        row[:] = numbers
    return Table(values, first_line, header[left:], corner[left], words)


def _filled_columns(body: list[Line], delimiter: str) -> tuple[int, int]:
    """Where they start and end, checked to be one rectangle."""
    filled: set[int] = set()
    lengths, ends = {}, {}
    for at, line in body:
        cells = split(line, delimiter)
        filled.update(column for column, cell in enumerate(cells) if cell)
        lengths[at], ends[at] = len(cells), _end(cells)
    left, right = min(filled), max(filled) + 1
    for at, length in lengths.items():
        if length < right:
            longest = max(ends, key=ends.__getitem__)
            raise ImageError(f"the rows differ in length: line {at} has {length} cells and line {longest} has {right}")
    for at, _ in (body[0], body[-1]):
        if right > 2 and ends[at] == 1:
            raise ImageError(f"line {at} has only its first cell; delete it, or write NaN in the rest")
    if blank := set(range(left, right)) - filled:
        raise ImageError(f"column {min(blank) + 1} is blank inside the grid; delete it, or write NaN in it")
    return left, right
