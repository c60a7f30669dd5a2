"""The compiled searches of `glitches`. Import it where it is needed, since numba is slow to load.

A `sign` is 1 for a raised scar and −1 for a sunken one. A `tilt` is the usual step from one row to the next.
"""

import numpy as np

from scaleinv.maths.compiling import Array, compiler
from scaleinv.maths.scene.glitch_limits import ISOLATION, REACH, SHARP, SHORTEST, THICKEST

# Nothing here allocates, and counting references to each view would take most of the time.
loop = compiler(_nrt=False)


@loop
def mark_scars(image: Array, kinds: Array, down: float, across: float, least: float, kind: int) -> None:
    """`down` and `across` are the usual steps."""
    # Slicing with a step gives both directions one type, so that the search is compiled once.
    _mark_along_rows(image[::1, ::1], kinds[::1, ::1], down, least, kind)
    _mark_along_rows(image.T[::1, ::1], kinds.T[::1, ::1], across, least, kind)


@loop
def _mark_along_rows(image: Array, kinds: Array, tilt: float, least: float, kind: int) -> None:
    rows, columns = image.shape
    # A few rows at a time stay in cache, whichever way the image is stored.
    for top in range(0, rows, 64):
        # Every scar crosses one of these columns, just below a wall or the frame.
        for x in range(0, columns, SHORTEST):
            column = image[:, x]
            above = np.float64(column[max(top - 1, 0)])
            for y in range(top, min(top + 64, rows)):
                step, above = np.float64(column[y]) - above - tilt, np.float64(column[y])
                if y and not abs(step) > least:
                    continue
                for sign in (-1.0, 1.0):
                    if y == 0 or (sign * step > 0 and _is_wall(column, y, -1, sign, tilt, least)):
                        for row in range(y, min(y + THICKEST, rows)):
                            if not kinds[row, x] and _is_walled(column, row, sign, tilt, least):
                                _follow_scar(image, kinds, row, x, sign, tilt, least, kind)


@loop
def _follow_scar(image: Array, kinds: Array, y: int, x: int, sign: float, tilt: float, least: float, kind: int) -> None:
    """Marks the scar whose walled stretch holds this pixel, if there is one."""
    start, stop, columns = x, x + 1, image.shape[1]
    while start > 0 and _is_walled(image[:, start - 1], y, sign, tilt, least):
        start -= 1
        if start == x - SHORTEST and not kinds[y, start]:  # it is followed from there
            return
    while stop < columns and _is_walled(image[:, stop], y, sign, tilt, least):
        stop += 1
    if stop - start < SHORTEST:
        return
    # A wire drifts out of its row, and a whole line's offset has no end.
    sudden = _ends_at_once(image, y, start, stop, sign, tilt, least)
    while stop < columns and _stands_out(image[:, stop], y, sign, tilt, least / 2):
        stop += 1
    while start > 0 and _stands_out(image[:, start - 1], y, sign, tilt, least / 2):
        start -= 1
    if sudden or _ends_at_once(image, y, start, stop, sign, tilt, least):
        for column in range(start, stop):
            kinds[y, column] = kinds[y, column] or kind


@loop
def _drop(line: Array, k: int, way: int, tilt: float) -> float:
    """From a pixel to the next in the direction `way`, or 0 beyond the frame."""
    if not (0 <= k < len(line) and 0 <= k + way < len(line)):
        return 0.0
    return float(np.float64(line[k]) - np.float64(line[k + way]) + way * tilt)


@loop
def _is_wall(column: Array, y: int, way: int, sign: float, tilt: float, least: float) -> bool:
    """A steep drop that stops at once."""
    return sign * _drop(column, y, way, tilt) > max(least, SHARP * sign * _drop(column, y + way, way, tilt))


@loop
def _is_walled(column: Array, y: int, sign: float, tilt: float, least: float) -> bool:
    """Whether it stands out, between two walls that are close enough. The frame serves as a wall."""
    thickness = 1
    for way in (1, -1):
        row = y
        while 0 <= row + way < len(column) and not _is_wall(column, row, way, sign, tilt, least):
            row, thickness = row + way, thickness + 1
            if thickness > THICKEST:
                return False
    return _stands_out(column, y, sign, tilt, least / 2)


@loop
def _stands_out(column: Array, y: int, sign: float, tilt: float, by: float) -> bool:
    """From most rows nearby. The ground between two scars does not."""
    votes = 0
    for row in range(max(y - REACH, 0), min(y + REACH + 1, len(column))):
        height = sign * (np.float64(column[y]) - np.float64(column[row]) + (row - y) * tilt)
        votes += int(height > by) - int(height <= by)
    return votes > 0


@loop
def _ends_at_once(image: Array, y: int, start: int, stop: int, sign: float, tilt: float, least: float) -> bool:
    """Whether either end is a steep drop to the ground, far larger than the steps before and after it."""
    line = image[y]
    for end, way in ((start, -1), (stop - 1, 1)):
        drop = sign * _drop(line, end, way, 0.0)
        beside = max(abs(_drop(line, end - way, way, 0.0)), abs(_drop(line, end + way, way, 0.0)))
        if drop > max(least, SHARP * beside) and not _stands_out(image[:, end + way], y, sign, tilt, drop / 2):
            return True
    return False


@loop
def mark_spikes(image: Array, kinds: Array, down: float, across: float, least: float, kind: int) -> None:
    """A spike has a steep step on its left or its right."""
    # Multiplying by this keeps to single precision where that holds the values, which is twice as quick.
    one, usual, limit = np.float32(1), np.float32(across), np.float32(least)
    for y in range(len(image)):
        for start in range(0, image.shape[1] - 1, 256):
            # This loop is vectorised, and rules out most stretches.
            line, following, steep = image[y, start:], image[y, start + 1 : start + 257], False
            for k in range(len(following)):
                steep |= abs(one * following[k] - line[k] - usual) > limit
            for k in range(len(following) if steep else 0):
                if abs(one * following[k] - line[k] - usual) > limit:
                    for x in range(start + k, start + k + 2):
                        if not kinds[y, x] and _is_spike(image, kinds, y, x, down, across, least, kind):
                            kinds[y, x] = kind


@loop
def _is_spike(image: Array, kinds: Array, y: int, x: int, down: float, across: float, least: float, kind: int) -> bool:
    """Against the rest of its 5×5 square, less the highest and the lowest, which may be spikes too."""
    lowest = low = np.inf
    highest = high = -np.inf
    count = 0
    for row in range(max(y - 2, 0), min(y + 3, len(image))):
        for column in range(max(x - 2, 0), min(x + 3, image.shape[1])):
            value = np.float64(image[row, column]) - np.float64(image[y, x]) - (row - y) * down - (column - x) * across
            # Spikes that are already marked still count, or the order of the search would matter.
            if (row != y or column != x) and (kinds[row, column] == 0 or kinds[row, column] == kind) and value == value:
                lowest, low = min(lowest, value), min(low, max(lowest, value))
                highest, high = max(highest, value), max(high, min(highest, value))
                count += 1
                if max(low, -high) <= max(least, ISOLATION * (high - low)):
                    return False
    # A corner has eight neighbours. Fewer say too little of the ground.
    return count >= 8
