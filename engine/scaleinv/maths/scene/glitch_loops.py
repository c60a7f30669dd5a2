"""The compiled searches of `glitches`. Import it where it is needed, since numba is slow to load.

A `sign` is 1 for a raised scar and −1 for a sunken one. A `tilt` is the usual step from one row to the next.
Arrays are flat: `down` and `along` lead to the next row and column, so one copy serves both directions.
The functions are few and shallow because numba optimises a function again within each of its callers.
"""

import numpy as np

from scaleinv.maths.compiling import Array, compiler
from scaleinv.maths.scene.glitch_limits import ISOLATION, REACH, SHARP, SHORTEST, THICKEST

ROWS_AT_ONCE = 64
STRETCH = 64

# Nothing here allocates, and counting references would take most of the time.
loop = compiler(_nrt=False)


@loop
def mark_scars(
    pixels: Array, kinds: Array, rows: int, columns: int, down: int, along: int, tilt: float, least: float, kind: int
) -> None:
    # A few rows at a time stay in cache, whichever way the image is stored.
    for top in range(0, rows, ROWS_AT_ONCE):
        # Every scar crosses one of these columns, just below a steep step or the frame.
        for x in range(0, columns, SHORTEST):
            first = top - THICKEST if top else 0
            above = np.float64(pixels[first * down + x * along])
            raised_until = sunken_until = THICKEST
            for y in range(first, min(top + ROWS_AT_ONCE, rows)):
                at = y * down + x * along
                here = np.float64(pixels[np.uint64(at)])
                step, above = here - above - tilt, here
                if abs(step) > least:
                    raised_until = y + THICKEST if step > 0 else raised_until
                    sunken_until = y + THICKEST if step < 0 else sunken_until
                if y >= raised_until and y >= sunken_until:
                    continue
                for sign, until in ((-1.0, sunken_until), (1.0, raised_until)):
                    is_open = top <= y < until and not kinds[at]
                    if is_open and _holds(pixels, at, down, y, rows, sign, tilt, least / 2, least):
                        start, stop = _scar(pixels, kinds, y, x, rows, columns, down, along, sign, tilt, least)
                        for column in range(start, stop):
                            place = y * down + column * along
                            kinds[place] = kinds[place] or kind


@loop
def _scar(
    pixels: Array,
    kinds: Array,
    y: int,
    x: int,
    rows: int,
    columns: int,
    down: int,
    along: int,
    sign: float,
    tilt: float,
    least: float,
) -> tuple[int, int]:
    """The columns of the scar whose walled stretch holds this pixel; none if there is no scar."""
    left, right, origin, sudden = x, x, y * down, False
    # First as far as it has walls, and then as far as it stands out at all.
    for wall in (least, 0.0):
        for way in (-1, 1):
            end = left if way < 0 else right
            while 0 <= end + way < columns:
                at = origin + (end + way) * along
                if not _holds(pixels, at, down, y, rows, sign, tilt, least / 2, wall):
                    break
                end += way
                if wall and end == x - SHORTEST and not kinds[at]:  # it was followed from there
                    return x, x
            left, right = (end, right) if way < 0 else (left, end)
        if right - left + 1 < SHORTEST:
            return x, x
        # A wire drifts out of its row, and a whole line's offset has no end. A scar drops to the ground at once.
        for end, way in ((left, -1), (right, 1)):
            if 0 <= end + way < columns:
                at, step = origin + end * along, way * along
                inner, outer = np.float64(pixels[at]), np.float64(pixels[at + step])
                drop, before = sign * (inner - outer), abs(pixels[at - step] - inner)
                after = abs(outer - pixels[at + 2 * step]) if 0 <= end + 2 * way < columns else 0.0
                if drop > least and not drop <= SHARP * (after if after > before else before):
                    sudden |= not _holds(pixels, at + step, down, y, rows, sign, tilt, drop / 2, np.float64(0))
    return left, right + 1 if sudden else left


@loop
def _holds(
    pixels: Array, at: int, down: int, y: int, rows: int, sign: float, tilt: float, by: float, wall: float
) -> bool:
    """Whether a pixel stands out `by` so much from most rows nearby. The ground between two scars does not.

    Unless `wall` is 0, it must also lie between two drops of that height which stop at once, or the frame.
    """
    thickness = 1
    for way in (1, -1):
        row, here, step = y, at, way * down
        while wall and 0 <= row + way < rows:
            outer = np.float64(pixels[here + step])
            drop = sign * (pixels[here] - outer + way * tilt)
            if drop > wall:
                is_last = not 0 <= row + 2 * way < rows
                if is_last or not drop <= SHARP * sign * (outer - pixels[here + 2 * step] + way * tilt):
                    break
            row, here, thickness = row + way, here + step, thickness + 1
            if thickness > THICKEST:
                return False
    votes, offset = 0, -REACH
    while offset <= REACH:
        if 0 <= y + offset < rows:
            height = sign * (np.float64(pixels[at]) - pixels[at + offset * down] + offset * tilt)
            votes += 1 if height > by else -1 if height <= by else 0
        offset += 1
    return votes > 0


@loop
def mark_spikes(
    pixels: Array, kinds: Array, rows: int, columns: int, down: float, across: float, least: float, kind: int
) -> None:
    """A spike has a steep step on its left or its right. Here `down` and `across` are the usual steps."""
    # Multiplying by this keeps to single precision where that holds the values, which is twice as quick.
    one, usual, limit = np.float32(1), np.float32(across), np.float32(least)
    for start in range(0, len(pixels) - 1, STRETCH):
        # This loop is vectorised, and rules out most stretches.
        count, steep = min(STRETCH, len(pixels) - 1 - start), False
        for k in range(count):
            steep |= abs(one * pixels[np.uint64(start + k + 1)] - pixels[np.uint64(start + k)] - usual) > limit
        for at in range(start, start + count if steep else start):
            if abs(one * pixels[np.uint64(at + 1)] - pixels[np.uint64(at)] - usual) > limit and (at + 1) % columns:
                for place in range(at, at + 2):
                    if not kinds[place] and _is_spike(pixels, kinds, place, rows, columns, down, across, least, kind):
                        kinds[place] = kind


@loop
def _is_spike(
    pixels: Array, kinds: Array, at: int, rows: int, columns: int, down: float, across: float, least: float, kind: int
) -> bool:
    """Against the rest of its 5×5 square, less the highest and the lowest, which may be spikes too."""
    lowest = low = np.inf
    highest = high = -np.inf
    count, y, x = 0, at // columns, at % columns
    for neighbour in range(25):
        dy, dx = neighbour // 5 - 2, neighbour % 5 - 2
        place = at + dy * columns + dx
        if place == at or not (0 <= y + dy < rows and 0 <= x + dx < columns):
            continue
        value = np.float64(pixels[place]) - pixels[at] - dy * down - dx * across
        # Spikes that are already marked still count, or the order of the search would matter.
        if (kinds[place] == 0 or kinds[place] == kind) and value == value:
            if value < low:
                lowest, low = (value, lowest) if value < lowest else (lowest, value)
            if value > high:
                highest, high = (value, highest) if value > highest else (highest, value)
            count += 1
            height = low if low > -high else -high
            if height <= least or height <= ISOLATION * (high - low):
                return False
    # A corner has eight neighbours. Fewer say too little of the ground.
    return count >= 8
