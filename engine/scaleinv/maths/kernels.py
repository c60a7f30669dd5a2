"""The hot loops, compiled by numba on first use and cached on disk.

They release the GIL and assume finite, C-contiguous input. Import this module
inside the function that needs it: loading numba takes longer than opening the window.
"""

import numpy as np
from numba import njit

from scaleinv.maths.arrays import Array

kernel = njit(nogil=True, fastmath=True, cache=True)

# From this block side on, one row of a block is long enough to vectorise by itself.
WIDE = 32


@kernel
def project(image: Array, pattern: Array, out: Array) -> None:
    """out[k] = Σ image · pattern over block k. Narrow patterns come repeated to the blocks' full width."""
    side = pattern.shape[0]
    rows, columns = out.shape
    width = columns * side
    buffer = np.empty(width, image.dtype)
    for row in range(rows):
        target = out[row]
        if side >= WIDE:
            for k in range(columns):
                target[k] = 0
            for y in range(side):
                weights = pattern[y]
                for k in range(columns):
                    line = image[row * side + y, k * side : (k + 1) * side]
                    total = image.dtype.type(0)
                    for x in range(side):
                        total += line[x] * weights[x]
                    target[k] += total
            continue
        for x in range(width):
            buffer[x] = 0
        for y in range(0, side, 2):
            upper, lower = image[row * side + y], image[row * side + y + 1]
            upper_weights, lower_weights = pattern[y], pattern[y + 1]
            for x in range(width):
                buffer[x] += upper[x] * upper_weights[x] + lower[x] * lower_weights[x]
        if side == 2:
            for k in range(columns):
                target[k] = buffer[2 * k] + buffer[2 * k + 1]
        else:
            for k in range(width // 4):
                buffer[k] = buffer[4 * k] + buffer[4 * k + 1] + buffer[4 * k + 2] + buffer[4 * k + 3]
            run = side // 4
            for k in range(columns):
                total = image.dtype.type(0)
                for x in range(run):
                    total += buffer[k * run + x]
                target[k] = total


@kernel
def add_blocks(image: Array, pattern: Array, weights: Array) -> None:
    """The transpose of `project`: add weights[k] · pattern on block k."""
    side = pattern.shape[0]
    rows, columns = weights.shape
    width = columns * side
    buffer = np.empty(width, image.dtype)
    for row in range(rows):
        source = weights[row]
        if side >= WIDE:
            for y in range(side):
                shape = pattern[y]
                for k in range(columns):
                    line = image[row * side + y, k * side : (k + 1) * side]
                    weight = source[k]
                    for x in range(side):
                        line[x] += weight * shape[x]
            continue
        for k in range(columns):
            for x in range(side):
                buffer[k * side + x] = source[k]
        for y in range(side):
            line, shape = image[row * side + y], pattern[y]
            for x in range(width):
                line[x] += buffer[x] * shape[x]


@kernel
def filter_bank(image: Array, low: Array, high: Array, top: int, left: int, out: Array) -> None:
    """One separable decimated step, starting at (top, left): out = smooth, horizontal, vertical, diagonal."""
    _, rows, columns = out.shape
    pairs = len(low) // 2
    half = columns + pairs - 1
    smooth, detail = np.empty(2 * half, image.dtype), np.empty(2 * half, image.dtype)
    even, odd = np.empty(half, image.dtype), np.empty(half, image.dtype)
    for row in range(rows):
        for x in range(2 * half):
            smooth[x] = 0
            detail[x] = 0
        for tap in range(pairs):
            upper, lower = image[top + 2 * (row + tap), left:], image[top + 2 * (row + tap) + 1, left:]
            low_a, low_b, high_a, high_b = low[2 * tap], low[2 * tap + 1], high[2 * tap], high[2 * tap + 1]
            for x in range(2 * half):
                smooth[x] += low_a * upper[x] + low_b * lower[x]
                detail[x] += high_a * upper[x] + high_b * lower[x]
        for band in range(2):
            line = smooth if band == 0 else detail
            for x in range(half):
                even[x] = line[2 * x]
                odd[x] = line[2 * x + 1]
            first, second = out[band, row], out[band + 2, row]
            for x in range(columns):
                first[x] = 0
                second[x] = 0
            for tap in range(pairs):
                evens, odds = even[tap:], odd[tap:]
                low_a, low_b = low[2 * tap], low[2 * tap + 1]
                high_a, high_b = high[2 * tap], high[2 * tap + 1]
                for x in range(columns):
                    first[x] += low_a * evens[x] + low_b * odds[x]
                    second[x] += high_a * evens[x] + high_b * odds[x]


@kernel
def power_sums(values: Array) -> tuple[tuple[float, ...], float]:
    """Σ|v|^p for p = 0, ½, 1, 2, … 12, by products and in double precision, and the largest |v|."""
    root = s1 = s2 = s3 = s4 = s5 = s6 = s7 = s8 = s9 = s10 = s11 = s12 = 0.0
    for index in range(len(values)):
        size = abs(values[index])
        root += np.sqrt(size)
        a1 = np.float64(size)
        a2 = a1 * a1
        a3 = a2 * a1
        a4 = a2 * a2
        a5 = a3 * a2
        a6 = a3 * a3
        s1 += a1
        s2 += a2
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
    largest = values.dtype.type(0)
    for index in range(len(values)):
        largest = max(largest, abs(values[index]))
    return (float(len(values)), root, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12), largest


@kernel
def leader_sums(values: Array, logs: Array, out: Array) -> None:
    """Add Σ ln^k L for k = 0 … 3, then Σ L^q and Σ L^q ln L for q = −4 … −1, −½, 0, ½, 1 … 12."""
    orders = 19
    for start in range(0, len(values), 1024):
        size, log = values[start : start + 1024].astype(np.float64), logs[start : start + 1024].astype(np.float64)
        first = second = third = 0.0
        for index in range(len(log)):
            first += log[index]
            second += log[index] * log[index]
            third += log[index] * log[index] * log[index]
        out[:4] += np.array([len(log), first, second, third])
        root, power = np.sqrt(size), 1 / (size * size * size * size)
        for order in range(orders):
            factor = root if 3 <= order < 7 else size
            total = weighted = 0.0
            for index in range(len(log)):
                total += power[index]
                weighted += power[index] * log[index]
                power[index] *= factor[index]
            out[4 + order] += total
            out[4 + orders + order] += weighted
