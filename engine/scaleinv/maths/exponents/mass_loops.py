"""The compiled loops of box counting. Import this inside the function that needs it, since numba loads slowly."""

import numpy as np

from scaleinv.maths.compiling import Array, compiler

exact = compiler()
summing = compiler(fastmath={"reassoc"})


@exact
def accumulate(values: Array) -> None:
    """Running totals down and then across, in place."""
    columns = np.zeros(values.shape[1])
    for y in range(len(values)):
        line, total = values[y], 0.0
        for x in range(len(line)):
            columns[x] += line[x]
            total += columns[x]
            line[x] = total


@exact
def in_boxes(totals: Array, top: int, left: int, side: int, down: int, across: int, out: Array) -> None:
    """From running totals, the sums in boxes that start at (top, left) and are `down` and `across` apart."""
    for row in range(len(out)):
        upper, lower, target = totals[top + row * down], totals[top + row * down + side], out[row]
        for column in range(len(target)):
            near, far = np.uint64(left + column * across), np.uint64(left + column * across + side)
            target[column] = (lower[far] - upper[far]) - (lower[near] - upper[near])


@summing
def add_powers(masses: Array, logs: Array, least: float, sums: Array) -> None:
    """Add Σμ^q to sums[0] and Σμ^q ln μ to sums[1], for q = −2, −1, 0, ½, 1, 2, 3, 4 and the masses over `least`."""
    for row in range(len(masses)):
        line, line_logs = masses[row], logs[row]
        a0 = a1 = a2 = a3 = a4 = a5 = a6 = a7 = b0 = b1 = b2 = b3 = b4 = b5 = b6 = b7 = 0.0
        for x in range(len(line)):
            held = 1.0 if line[x] > least else 0.0
            mass, log = line[x] * held, line_logs[x]
            inverse, root, square = held / max(mass, least), np.sqrt(mass), mass * mass
            a0, b0 = a0 + inverse * inverse, b0 + inverse * inverse * log
            a1, b1 = a1 + inverse, b1 + inverse * log
            a2, b2 = a2 + held, b2 + held * log
            a3, b3 = a3 + root, b3 + root * log
            a4, b4 = a4 + mass, b4 + mass * log
            a5, b5 = a5 + square, b5 + square * log
            a6, b6 = a6 + square * mass, b6 + square * mass * log
            a7, b7 = a7 + square * square, b7 + square * square * log
        powers, weighted = (a0, a1, a2, a3, a4, a5, a6, a7), (b0, b1, b2, b3, b4, b5, b6, b7)
        for order in range(len(powers)):
            sums[0, order] += powers[order]
            sums[1, order] += weighted[order]
