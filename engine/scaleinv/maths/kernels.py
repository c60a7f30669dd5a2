"""The hot loops, compiled by numba on first use and cached on disk.

They release the GIL and assume C-contiguous input, which must be finite unless a kernel is `with_nan`.
Import this module inside the function that needs it: loading numba is slower than opening the window.
"""

import numpy as np

from scaleinv.maths.compiling import Array, compiler

# Without counting references to arrays there is far less code to compile, but nothing can be allocated.
kernel = compiler(fastmath=True, _nrt=False)
with_nan = compiler(fastmath={"reassoc"}, _nrt=False)
allocating = compiler(fastmath=True)


@kernel
def project_smallest(image: Array, pair: Array, scale: float, out: Array) -> None:
    """`project` for blocks of side 2."""
    a1, a2, a3 = pair[0, 0, 1] * scale, pair[0, 1, 0] * scale, pair[0, 1, 1] * scale
    b1, b2, b3 = pair[1, 0, 1] * scale, pair[1, 1, 0] * scale, pair[1, 1, 1] * scale
    for row in range(out.shape[1]):
        for k in range(out.shape[2]):
            w = image[2 * row, 2 * k]
            x, y, z = image[2 * row, 2 * k + 1] - w, image[2 * row + 1, 2 * k] - w, image[2 * row + 1, 2 * k + 1] - w
            out[0, row, k] = x * a1 + y * a2 + z * a3
            out[1, row, k] = x * b1 + y * b2 + z * b3


@kernel
def project_small(image: Array, pair: Array, scale: float, out: Array) -> None:
    """`project` for blocks of side 4, whose loops the compiler unrolls."""
    for row in range(out.shape[1]):
        for k in range(out.shape[2]):
            a = b = image.dtype.type(0)
            base = image[4 * row, 4 * k]
            for y in range(4):
                for x in range(4):
                    v = image[4 * row + y, 4 * k + x] - base
                    a += v * pair[0, y, x]
                    b += v * pair[1, y, x]
            out[0, row, k], out[1, row, k] = a * scale, b * scale


@kernel
def project(image: Array, pair: Array, scale: float, out: Array) -> None:
    """out[r, k] = scale · Σ image · pair[r] over block k. Two patterns share each load of the image.

    The patterns have mean 0, so a block's first pixel can be taken off it: a flat block then gives exactly 0.
    """
    side = pair.shape[1]
    for row in range(out.shape[1]):
        first, second, corners = out[0, row], out[1, row], image[row * side]
        for k in range(len(first)):
            first[k] = second[k] = 0
        for y in range(0, side, 4):
            a0, a1, a2, a3 = pair[0, y], pair[0, y + 1], pair[0, y + 2], pair[0, y + 3]
            b0, b1, b2, b3 = pair[1, y], pair[1, y + 1], pair[1, y + 2], pair[1, y + 3]
            top = row * side + y
            i0, i1, i2, i3 = image[top], image[top + 1], image[top + 2], image[top + 3]
            for k in range(len(first)):
                a = b = image.dtype.type(0)
                base = corners[np.uint64(k * side)]
                for x in range(side):
                    at = np.uint64(k * side + x)  # unsigned, or each index is checked for a wrap from the end
                    v0, v1, v2, v3 = i0[at] - base, i1[at] - base, i2[at] - base, i3[at] - base
                    a += v0 * a0[x] + v1 * a1[x] + v2 * a2[x] + v3 * a3[x]
                    b += v0 * b0[x] + v1 * b1[x] + v2 * b2[x] + v3 * b3[x]
                first[k] += a * scale
                second[k] += b * scale


@kernel
def add_blocks(image: Array, pair: Array, weights: Array) -> None:
    """The transpose of `project`: add Σ_r weights[r, k] · pair[r] on block k."""
    side = pair.shape[1]
    for row in range(weights.shape[1]):
        first, second = weights[0, row], weights[1, row]
        for y in range(side):
            line, a, b = image[row * side + y], pair[0, y], pair[1, y]
            # Rows of the smallest blocks are too short to be worth a loop.
            if side == 2:
                a0, a1, b0, b1 = a[0], a[1], b[0], b[1]
                for k in range(len(first)):
                    u, v = first[k], second[k]
                    line[2 * k] += u * a0 + v * b0
                    line[2 * k + 1] += u * a1 + v * b1
            elif side == 4:
                for k in range(len(first)):
                    u, v = first[k], second[k]
                    for x in range(4):
                        line[4 * k + x] += u * a[x] + v * b[x]
            else:
                for k in range(len(first)):
                    u, v = first[k], second[k]
                    for x in range(side):
                        line[np.uint64(k * side + x)] += u * a[x] + v * b[x]


@kernel
def box_sums(values: Array, height: int, width: int, columns: Array, out: Array) -> None:
    """The sum over a height×width box at each position, by running sums in `columns`, which start at 0."""
    for y in range(height - 1):
        line = values[y]
        for x in range(len(columns)):
            columns[x] += line[x]
    for top in range(len(out)):
        entering, leaving, target = values[top + height - 1], values[top], out[top]
        for x in range(len(columns)):
            columns[x] += entering[x]
        total, ahead = 0.0, columns[width - 1 :]
        for x in range(width - 1):
            total += columns[x]
        for x in range(len(target)):
            target[x] = total + ahead[x]
            total += ahead[x] - columns[x]
        for x in range(len(columns)):
            columns[x] -= leaving[x]


@allocating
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
def tapered_steps(image: Array, taper: Array, down: int, mean: float, out: Array) -> tuple[float, float, float]:
    """Each step down, or across, less the mean and times the lesser taper w of its two pixels. Gives Σout, Σw, Σw²."""
    rise = weight = squares = 0.0
    for y in range(len(out)):
        here, there, first, second = image[y], image[y + down, 1 - down :], taper[y], taper[y + down, 1 - down :]
        target, a, b, c = out[y], np.float32(0), np.float32(0), np.float32(0)
        for x in range(len(target)):
            w = min(first[x], second[x])
            target[x] = (there[x] - here[x] - np.float32(mean)) * w
            a, b, c = a + target[x], b + w, c + w * w
        rise, weight, squares = rise + float(a), weight + float(b), squares + float(c)
    return rise, weight, squares


@kernel
def add_rings(spectrum: Array, rings: Array, sectors: Array, gains: Array, sums: Array) -> None:
    """Add each mode's power, times its gain, to sums[ring, sector, half]. The tables hold only the first half."""
    rows = len(spectrum)
    for y in range(len(rings)):
        upper, lower, ring, sector, gain = spectrum[y], spectrum[-y], rings[y], sectors[y], gains[y]
        twin = np.float32(0 < y < rows - y)
        for x in range(len(ring)):
            a, b = upper[x], lower[x]
            sums[ring[x], sector[x], 0] += gain[x] * (a.real**2 + a.imag**2)
            sums[ring[x], sector[x], 1] += gain[x] * twin * (b.real**2 + b.imag**2)


@allocating
def rotate(square: Array, radians: float) -> Array:
    """Counter-clockwise about the centre, bilinear, with 0 for what comes from outside."""
    last = len(square) - 1
    out = np.zeros_like(square)
    cosine, sine, centre = np.cos(radians), np.sin(radians), last / 2
    for row in range(last + 1):
        for column in range(last + 1):
            y = centre + cosine * (row - centre) + sine * (column - centre)
            x = centre - sine * (row - centre) + cosine * (column - centre)
            if 0 <= y <= last and 0 <= x <= last:
                top, left = min(int(y), last - 1), min(int(x), last - 1)
                down, across = y - top, x - left
                upper = square[top, left] + across * (square[top, left + 1] - square[top, left])
                lower = square[top + 1, left] + across * (square[top + 1, left + 1] - square[top + 1, left])
                out[row, column] = upper + down * (lower - upper)
    return out


@with_nan
def deviation_sums(values: Array, low: float, scale: float) -> tuple[float, float]:
    """Σv and Σv² for v = (value − low) · scale, leaving out NaN."""
    total = squares = 0.0
    for index in range(len(values)):
        v = float(np.float64(values[index]) - low) * scale
        v = v if v == v else 0.0
        total += v
        squares += v * v
    return total, squares


@with_nan
def standardise(values: Array, offset: float, scale: float, out: Array) -> None:
    """(value − offset) · scale in double precision, with 0 for NaN."""
    for index in range(len(values)):
        v = float(np.float64(values[index]) - offset) * scale
        out[index] = v if v == v else 0.0


@with_nan
def halve(image: Array, out: Array) -> None:
    """The mean of each 2×2 block."""
    quarter = image.dtype.type(0.25)
    for row in range(len(out)):
        upper, lower, target = image[2 * row], image[2 * row + 1], out[row]
        for k in range(len(target)):
            target[k] = (upper[2 * k] + upper[2 * k + 1] + lower[2 * k] + lower[2 * k + 1]) * quarter
