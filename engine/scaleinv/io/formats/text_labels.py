"""Tells a table's pixels from the indices and coordinates along its edges, or refuses it."""

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.formats.text_table import Table
from scaleinv.io.raster import ONE_DIMENSIONAL

# Fewer cells than these can be evenly spaced, or in order, by chance.
FEWEST_EVEN, FEWEST_ORDERED = 5, 12
INDEX_NAMES = frozenset({"", "row", "rows", "index", "id", "unnamed: 0"})


def pixels_of(table: Table) -> np.ndarray:
    grid, header, words = table.values, table.header, table.words
    _refuse_points(table)
    has_names = len(words) - (table.first_line in words) == len(grid) - 1
    has_heading_row = not header and _corner_marks_labels(table, has_names)
    # pandas leaves the corner blank, and R leaves it out.
    has_room = bool(header) and (header[0].lower() in INDEX_NAMES or sum(map(bool, header)) == grid.shape[1] - 1)
    has_index = has_names or has_heading_row or (has_room and _is_monotonic(grid[:, 0]))
    if header and not header[0] and not has_index:
        raise ImageError("the first column has no heading and may be labels or pixels; name it or delete it")
    for line, word in words.items():
        if not has_names and not (has_heading_row and line == table.first_line):
            raise ImageError(f"line {line}, first cell: {word[:30]!r} is not a number")

    grid = grid[int(has_heading_row) :, int(has_index) :]
    if not header and not has_heading_row and _is_numbering(grid):
        grid = grid[1:]
    if not has_index and _is_numbering(grid.T):
        grid = grid[:, 1:]
    if min(grid.shape) < 2:
        raise ImageError(ONE_DIMENSIONAL)
    edges = {"first row": grid, "first column": grid.T, "last row": grid[::-1], "last column": grid.T[::-1]}
    for name, inwards in edges.items():
        # The corner may belong to the other axis.
        if _may_be_coordinates(inwards[:3]) or _may_be_coordinates(inwards[:3, 1:]):
            raise ImageError(
                f"the {name} runs {', '.join(f'{value:g}' for value in inwards[0, :3])}… and may be labels or pixels; "
                "delete it if it is labels, or save the grid as .npy"
            )
    return grid


def _refuse_points(table: Table) -> None:
    """A row for each point: it has columns named x and y, or its first two hold every pair of their values."""
    initials = [name.lower().replace("_", " ").replace("(", " ").replace("[", " ").split()[:1] for name in table.header]
    pairs = table.values[:, :2]
    across, down = (len(np.unique(column)) for column in pairs.T[[0, -1]])
    is_lattice = min(across, down) > 2 and across * down == len(pairs) == len(np.unique(pairs, axis=0))
    if is_lattice or initials.count(["x"]) == initials.count(["y"]) == 1:
        raise ImageError("it is a table of points, such as x, y, z, and not an image; save it as a grid")


def _corner_marks_labels(table: Table, has_names: bool) -> bool:
    """Whether a blank or named corner has coordinates beside and below it."""
    is_named = table.first_line in table.words
    across, down = table.values[0, 1:], table.values[1:, 0]
    if (table.corner and not is_named) or min(table.values.shape) < 3:
        return False
    if has_names:
        return not is_named
    if not (_is_monotonic(across) and _is_monotonic(down)):
        return False
    if is_named or (_counts(across) and _counts(down)):
        return True
    raise ImageError(
        "the first cell is blank, so the first row and column may be labels or pixels; "
        "delete them if they are labels, or write NaN in that cell"
    )


def _is_numbering(grid: np.ndarray) -> bool:
    """Whether the first row counts the cells of irregular data."""
    if len(grid) < 2 or grid.shape[1] < FEWEST_EVEN or not _counts(grid[0]):
        return False
    return _straightness(grid[1]) < 1


def _may_be_coordinates(rows: np.ndarray) -> bool:
    """Whether the first row runs like an axis, and the picture does not. In a ramp or a tilt the next rows do too."""
    edge, inner = rows[:2]
    known = edge[np.isfinite(edge)]
    if len(np.unique(known)) < max(FEWEST_EVEN, len(edge) ** 0.5):
        return False
    # Rounding makes steps uneven, and a second frame starts them again.
    steps = np.diff(known)
    step = np.median(steps)
    is_even = step != 0 and np.mean(abs(steps - step) <= 0.1 * abs(step)) > 0.8
    if not is_even and (len(known) < FEWEST_ORDERED or _straightness(known) < 1):
        return False
    if _counts(edge) and not np.allclose(np.diff(inner), 1):
        return True
    stands_apart = len(rows) > 2 and _distance(edge, inner) > 5 * _distance(inner, rows[2])
    return (
        stands_apart
        or _roughness(inner) > 5 * _roughness(edge) + 0.1 * abs(step)
        or (_straightness(inner) < 0.5 * _straightness(edge))
    )


def _distance(one: np.ndarray, other: np.ndarray) -> float:
    gaps = abs(one - other)
    return float(gaps[np.isfinite(gaps)].mean()) if np.isfinite(gaps).any() else np.nan


def _roughness(values: np.ndarray) -> float:
    steps = np.diff(values)
    return _distance(steps[1:], steps[:-1])


def _straightness(values: np.ndarray) -> float:
    """1 if the values never turn back, and near 0 if they wander."""
    steps = np.diff(values[np.isfinite(values)])
    return 1.0 if (steps >= 0).all() or (steps <= 0).all() else float(abs(steps.sum()) / abs(steps).sum())


def _counts(values: np.ndarray) -> bool:
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _is_monotonic(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())
