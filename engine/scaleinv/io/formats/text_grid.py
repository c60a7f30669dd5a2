"""Finds the pixels among the titles, headers and row labels of a table."""

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.formats.text_rows import Row

# Fewer cells than this can be evenly spaced by chance.
MIN_TELLING_LENGTH = 5
INDEX_NAMES = frozenset({"row", "rows", "index", "id", "unnamed: 0"})


def find_grid(rows: list[Row]) -> np.ndarray:
    above, body = _split_off_notes(rows)
    left, right = min(row.start for row in body), max(row.end for row in body)
    _check_rows(body, right)
    grid = np.array([row.values[left:right] for row in body])
    header = next((row for row in reversed(above) if len(row.words) >= max(2, right - left - 1)), None)
    first, *others = body

    has_row_names = bool(others) and all(left in row.words for row in others)
    has_index = has_row_names or (
        header is not None and _leaves_room_for_index(header, left, right) and _is_monotonic(grid[:, 0])
    )
    has_numeric_header = header is None and _corner_marks_labels(first, left, grid, has_row_names)
    has_index = has_index or has_numeric_header
    if header is not None and header.start > left and not has_index:
        raise ImageError("the first column has no heading and may be labels or pixels; name it or delete it")
    _check_no_words(body[has_numeric_header:], left + has_index)
    _check_no_blank_column(body, left, right)

    if header is None and not has_numeric_header:
        has_numeric_header = _is_numbering(grid[:, has_index:], "row")
    if not has_index:
        has_index = _is_numbering(grid[has_numeric_header:].T, "column")
    grid = grid[has_numeric_header:, has_index:]
    if min(grid.shape) < 2:
        raise ImageError("the data are 1-D or a single number; an image needs rows and columns")
    for row in above:
        if row.words.get(0, "").lower() == "nodata_value":  # Esri ASCII grids
            grid[grid == row.values[1]] = np.nan
    return grid


def _split_off_notes(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """The rows above the numbers, and the numbers without the notes below them."""
    ends = [row.end for row in rows if row.numbers > len(row.words)]
    width = max(ends, default=0)

    def is_note(row: Row) -> bool:
        is_short_caption = bool(row.words) and row.end < width and row.numbers <= 2
        return not row.numbers or len(row.words) > row.numbers or is_short_caption

    data = [index for index, row in enumerate(rows) if not is_note(row)]
    if not data:
        raise ImageError("the file holds text but no grid of numbers")
    last = max(index for index, row in enumerate(rows) if row.numbers)
    return rows[: data[0]], rows[data[0] : last + 1]


def _check_rows(body: list[Row], right: int) -> None:
    for row in body:
        if not row.end:
            raise ImageError(f"line {row.line} is a blank row inside the grid; delete it, or write NaN in it")
    for row in body:
        if len(row.values) < right:
            longest = max(body, key=lambda other: other.end)
            raise ImageError(
                f"the rows differ in length: line {row.line} has {len(row.values)} cells "
                f"and line {longest.line} has {right}"
            )
    for row in (body[0], body[-1]):
        if right > 2 and row.end == 1:
            raise ImageError(f"line {row.line} has only its first cell; delete it, or write NaN in the rest")


def _check_no_words(body: list[Row], left: int) -> None:
    for row in body:
        for column, word in row.words.items():
            if column >= left:
                raise ImageError(f"line {row.line}, column {column + 1}: {word[:30]!r} is not a number")


def _check_no_blank_column(body: list[Row], left: int, right: int) -> None:
    filled = np.any([row.filled[left:right] for row in body], axis=0)
    if not filled.all():
        column = left + int(filled.argmin()) + 1
        raise ImageError(f"column {column} is blank inside the grid; delete it, or write NaN in it")


def _leaves_room_for_index(header: Row, left: int, right: int) -> bool:
    """pandas leaves the corner blank, and R leaves it out."""
    return header.start > left or header.end == right - 1 or header.words.get(left, "").lower() in INDEX_NAMES


def _corner_marks_labels(first: Row, left: int, grid: np.ndarray, has_row_names: bool) -> bool:
    """Whether a blank or named corner has coordinates beside and below it."""
    is_named = left in first.words
    if (first.filled[left] and not is_named) or min(grid.shape) < 3:
        return False
    across, down = grid[0, 1:], grid[1:, 0]
    if has_row_names:
        return not is_named
    if not (_is_monotonic(across) and _is_monotonic(down)):
        return False
    if is_named or (_counts(across) and _counts(down)):
        return True
    raise ImageError(
        "the first cell is blank, so the first row and column may be labels or pixels; "
        "delete them if they are labels, or write NaN in that cell"
    )


def _is_numbering(grid: np.ndarray, what: str) -> bool:
    """Whether the first row only numbers the cells. A ramp counts too, but so does its next row."""
    if len(grid) < 2 or grid.shape[1] < MIN_TELLING_LENGTH:
        return False
    edge, inner = grid[:2]
    steps = np.diff(edge)
    if steps[0] == 0 or not np.allclose(steps, steps[0], atol=0) or np.allclose(np.diff(inner), steps):
        return False
    inner_steps = np.diff(inner[np.isfinite(inner)])
    is_smooth = (inner_steps >= 0).all() or (inner_steps <= 0).all()
    if not is_smooth and _counts(edge):
        return True
    if is_smooth and not _counts(edge):
        return False
    raise ImageError(
        f"the first {what} runs {edge[0]:g}, {edge[1]:g}, {edge[2]:g}… and may be labels or pixels; "
        "delete it if it is labels, or save the grid as .npy"
    )


def _counts(values: np.ndarray) -> bool:
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _is_monotonic(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())
