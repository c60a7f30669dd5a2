"""The compiled loops of `oriented.py`. Import this inside the function that needs it, since numba loads slowly."""

import numpy as np

from scaleinv.maths.compiling import Array, compiler

exact = compiler()
summing = compiler(fastmath={"reassoc"})


@exact
def curvatures(image: Array, top: int, left: int, step: int, out: Array) -> None:
    """out[orientation, row, column] on a lattice. Rows run down, so a line at 45° goes right and up."""
    two, four = np.float32(2), np.float32(4)
    for row in range(out.shape[1]):
        y = top + row * step
        above, here, below = image[y - 1], image[y], image[y + 1]
        for column in range(out.shape[2]):
            at = left + column * step
            before, x, after = np.uint64(at - 1), np.uint64(at), np.uint64(at + 1)
            twice = two * here[x]
            xx, yy = here[after] + here[before] - twice, below[x] + above[x] - twice
            xy = (above[after] + below[before] - below[after] - above[before]) / four
            out[0, row, column], out[2, row, column] = xx, yy
            out[1, row, column], out[3, row, column] = (xx + yy) / two + xy, (xx + yy) / two - xy


@summing
def add_terms(kept: Array, logs: Array, sizes: Array, cells: int, sums: Array) -> None:
    """From [orientation, row, column], add a count, Σ ln L, Σ ln² L and Σ|α|^p to sums[cell, orientation]."""
    _, rows, columns = kept.shape
    for orientation in range(len(kept)):
        for cell in range(cells * cells):
            down, across = cell // cells, cell % cells
            start, end = across * columns // cells, (across + 1) * columns // cells
            count = total = squares = p1 = p2 = p3 = p4 = 0.0
            for row in range(down * rows // cells, (down + 1) * rows // cells):
                used, line_logs = kept[orientation, row, start:end], logs[orientation, row, start:end]
                line = sizes[orientation, row, start:end]
                for x in range(len(line)):
                    weight, log = np.float64(used[x]), line_logs[x]
                    size = np.float64(abs(line[x])) if used[x] else 0.0  # a masked place holds NaN
                    square = size * size
                    count, total, squares = count + weight, total + log, squares + log * log
                    p1, p2, p3, p4 = p1 + size, p2 + square, p3 + square * size, p4 + square * square
            terms = (count, total, squares, p1, p2, p3, p4)
            for place in range(len(terms)):
                sums[cell, orientation, place] += terms[place]
