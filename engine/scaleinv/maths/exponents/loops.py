"""The compiled loops of the exponents. Import it where it is needed, since numba is slow to load."""

from collections.abc import Iterable

import numpy as np

from scaleinv.maths.compiling import Array, compiler
from scaleinv.maths.exponents.scaling_function import LEADER_ORDERS, ORDERS

# Nothing here allocates, since counting the references to each row's views would take half of the time.
kernel = compiler(fastmath=True, _nrt=False)
with_nan = compiler(fastmath={"reassoc", "contract", "nsz"}, _nrt=False)

# So many values stay in the fastest cache, and their sum keeps six digits in single precision.
CHUNK = 4096
# Single precision holds the twelfth powers of sizes between these two, and the sum of a chunk of them.
LEAST_SIZE, LARGEST_SIZE = 2.0**-10, 2.0**9
BATCH, LEADER_ORDER_COUNT = 256, len(LEADER_ORDERS)


@kernel
def smooth(image: Array, taps: Array, stride: int, out: Array, lines: Array) -> None:
    """Convolve along both axes, with the borders mirrored, and keep every `stride`-th sample.

    `taps` run outwards from the middle. They are taken two at a time, so their reach must be even.
    `lines` is room for two rows with that reach on each side.
    """
    rows, columns = image.shape
    reach, middle = len(taps) - 1, taps[0]
    padded, whole = lines[0], lines[1, :columns]
    line = padded[reach : reach + columns]
    for row in range(len(out)):
        y = row * stride
        for k in range(1, reach, 2):
            above, below = image[max(y - k, k - y - 1)], image[min(y + k, 2 * rows - 1 - y - k)]
            higher, lower = image[max(y - k - 1, k - y)], image[min(y + k + 1, 2 * rows - 2 - y - k)]
            _add_taps(line, image[y], middle, k == 1, above, below, taps[k], higher, lower, taps[k + 1])
        for k in range(reach):
            padded[reach - 1 - k], padded[reach + columns + k] = line[k], line[columns - 1 - k]
        target = out[row] if stride == 1 else whole
        for k in range(1, reach, 2):
            left, right = padded[reach - k :], padded[reach + k :]
            far_left, far_right = padded[reach - k - 1 :], padded[reach + k + 1 :]
            _add_taps(target, line, middle, k == 1, left, right, taps[k], far_left, far_right, taps[k + 1])
        if stride > 1:
            for x in range(out.shape[1]):
                out[row, x] = whole[np.uint64(x * stride)]


@kernel
def _add_taps(
    out: Array, here: Array, middle: float, first: bool, a: Array, b: Array, near: float, c: Array, d: Array, far: float
) -> None:
    if first:
        for x in range(len(out)):
            out[x] = middle * here[x] + near * (a[x] + b[x]) + far * (c[x] + d[x])
    else:
        for x in range(len(out)):
            out[x] += near * (a[x] + b[x]) + far * (c[x] + d[x])


@with_nan
def curvatures(image: Array, margin: int, gain: float, out: Array) -> None:
    """gain × √(I_xx² + I_yy² + 2I_xy²) by finite differences, from the pixel (margin, margin) on."""
    factor = np.float32(gain)
    for row in range(len(out)):
        y, target = margin + row, out[row]
        left, here, right = image[y, margin - 1 :], image[y, margin:], image[y, margin + 1 :]
        above, below, below_right = image[y - 1, margin:], image[y + 1, margin:], image[y + 1, margin + 1 :]
        for x in range(len(target)):
            across = (left[x] - here[x]) + (right[x] - here[x])
            down = (above[x] - here[x]) + (below[x] - here[x])
            # One cell's twist weakens at high frequencies just as the second differences do.
            twist = (here[x] - right[x]) - (below[x] - below_right[x])
            target[x] = factor * np.sqrt(across * across + down * down + (twist + twist) * twist)


def power_sums(plane: Array, boxes: Iterable[tuple[slice, ...]], out: Array) -> float:
    """Add Σ|v|^p for p = 0, ½, 1, 2, … 12 over each box to its row of `out`, without NaN. Gives the largest |v|."""
    largest = float(max(np.fmax.reduce(plane, None, initial=0), -np.fmin.reduce(plane, None, initial=0)))
    gain, chunk = LARGEST_SIZE / max(largest, 1e-30), np.empty(CHUNK, plane.dtype)
    scaled = np.zeros(out.shape)
    for sums, (rows, columns) in zip(scaled, boxes, strict=True):
        _box_powers(plane, *rows.indices(len(plane))[:2], *columns.indices(plane.shape[1])[:2], gain, sums, chunk)
    out += scaled * (largest / LARGEST_SIZE) ** ORDERS
    return largest


@with_nan
def _box_powers(
    plane: Array, top: int, bottom: int, left: int, right: int, gain: float, out: Array, chunk: Array
) -> None:
    factor, held = plane.dtype.type(gain), 0
    for y in range(top, bottom):
        for start in range(left, right, CHUNK):
            line = plane[y, start : min(start + CHUNK, right)]
            if held + len(line) > CHUNK:
                _add_powers(chunk[:held], out)
                held = 0
            target, present = chunk[held:], np.int32(0)
            for x in range(len(line)):
                known = line[x] == line[x]
                target[x] = factor * abs(line[x]) if known else plane.dtype.type(0)
                present = np.int32(present + np.int32(known))
            out[0], held = out[0] + present, held + len(line)
    _add_powers(chunk[:held], out)


@kernel
def _add_powers(sizes: Array, out: Array) -> None:
    """A chunk is summed in its own precision. Past order 2, no size counts for less than LEAST_SIZE."""
    number = sizes.dtype.type
    least = number(LEAST_SIZE)
    root = s1 = s2 = s3 = s4 = s5 = s6 = s7 = s8 = s9 = s10 = s11 = s12 = number(0)
    for index in range(len(sizes)):
        size = sizes[index]
        root += np.sqrt(size)
        s1 += size
        s2 += size * size
        a1 = max(size, least)
        a2 = a1 * a1
        a3 = a2 * a1
        a4 = a2 * a2
        a5 = a3 * a2
        a6 = a3 * a3
        s3 += a3
        s4 += a4
        s5 += a5
        s6 += a6
        s7 += a3 * a4
        s8 += a4 * a4
        s9 += a4 * a5
        s10 += a5 * a5
        s11 += a5 * a6
        s12 += a6 * a6
    for place, total in enumerate((root, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12)):
        out[place + 1] += total


def leader_sums(sizes: Array, logs: Array, others: Array, out: Array, labels: Array | None = None) -> None:
    """Add Σ ln^k L for k = 0 … 3; Σ L^q and Σ L^q ln L for q = −4 … −1, −½, 0, ½, 1 … 12; Σ others^k, k = 1, 2.

    With `labels`, each leader goes to the row of `out` that its label names, if there is such a row.
    """
    if labels is None:
        labels, out = np.zeros(len(sizes), np.uint8), out[None]
    waiting, counts = np.empty((len(out), 5, BATCH)), np.zeros(len(out), np.intp)
    _sort_leaders(sizes, logs, others, labels, waiting, counts, out)


@kernel
def _sort_leaders(
    sizes: Array, logs: Array, others: Array, labels: Array, waiting: Array, counts: Array, out: Array
) -> None:
    """Each label's leaders wait until they fill a batch, so that their sums can use whole vectors."""
    for index in range(len(labels)):
        label = labels[index]
        if label < len(out):
            at = counts[label]
            waiting[label, 0, at] = sizes[index]
            waiting[label, 1, at] = logs[index]
            waiting[label, 2, at] = others[index]
            counts[label] = at + 1
            if at + 1 == BATCH:
                _add_leaders(waiting[label], counts[label], out[label])
                counts[label] = 0
    for row in range(len(out)):
        _add_leaders(waiting[row], counts[row], out[row])


@kernel
def _add_leaders(batch: Array, count: int, out: Array) -> None:
    """The last two rows of the batch are room to work in."""
    size, log, other, root, power = batch[0], batch[1], batch[2], batch[3], batch[4]
    first = second = third = total = squares = 0.0
    for index in range(count):
        squared = size[index] * size[index]
        root[index] = np.sqrt(size[index])
        power[index] = 1 / (squared * squared)
        first += log[index]
        second += log[index] * log[index]
        third += log[index] * log[index] * log[index]
        total += other[index]
        squares += other[index] * other[index]
    for place, found in ((0, float(count)), (1, first), (2, second), (3, third), (-2, total), (-1, squares)):
        out[place] += found
    for order in range(LEADER_ORDER_COUNT):
        factor = root if 3 <= order < 7 else size
        total = weighted = 0.0
        for index in range(count):
            total += power[index]
            weighted += power[index] * log[index]
            power[index] *= factor[index]
        out[4 + order] += total
        out[4 + LEADER_ORDER_COUNT + order] += weighted
