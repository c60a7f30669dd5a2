"""The compiled loop of the learnt normalisation, which visits coefficients in the order of decoding.

Encoding and decoding are the same loop, and both go on from the decoded value, so they cannot drift apart.
Import this module inside the function that needs it, as for `kernels`.
"""

import numpy as np

from scaleinv.maths.coding.pool import BANDS, BINS, CUES, FLOOR, KNOTS, MEMBERS, OTHER, OWN, PARENT, REACH
from scaleinv.maths.compiling import Array, compiler

# No fastmath: masked coefficients are NaN here.
exact = compiler()


@compiler(inline="always")
def _gather(sizes: Array, parents: Array, band: int, y: int, x: int, members: Array) -> None:
    """`sizes` is padded by REACH and `parents` by 1. The order is the one that `pool` describes."""
    for k in range(OWN):
        members[k] = sizes[band, y + k // (2 * REACH + 1), x + k % (2 * REACH + 1)]
    down, across = 2 * (y % 2) - 1, 2 * (x % 2) - 1
    for dy in range(3):
        for dx in range(3):
            for other in range(BANDS - 1):
                size = sizes[other, y + REACH + dy - 1, x + REACH + dx - 1]
                members[OWN + 9 * other + 3 * dy + dx] = size if other < band else 0.0
            for turn in range(BANDS):
                row, column = y // 2 + 1 + (dy - 1) * down, x // 2 + 1 + (dx - 1) * across
                members[PARENT - 4 + 9 * turn + 3 * dy + dx] = parents[(band + turn) % BANDS, row, column]
    members[MEMBERS - 1] = 1e-3


@exact
def pool_members(sizes: Array, parents: Array, band: int, rows: Array, columns: Array) -> Array:
    members = np.empty((len(rows), MEMBERS), np.float32)
    for k in range(len(rows)):
        _gather(sizes, parents, band, rows[k], columns[k], members[k])
    return members


@compiler(fastmath=True)
def _weighted(members: Array, weights: Array) -> float:
    total = FLOOR
    for k in range(MEMBERS):
        total += members[k] * weights[k]
    return total


@compiler(fastmath=True)
def _shares(members: Array, pool: float, table: Array, places: Array, shares: Array) -> None:
    """The expected share of each bin. Each cue adds logits, read between two knots of its table."""
    for cue in range(CUES):
        size = pool if cue == 0 else members[(PARENT, OWN - 1, OWN - 2 * REACH - 1, OTHER)[cue - 1]]
        # The pool is read on a scale of its own, and the rest relative to it.
        place = np.log(pool) / 10 + 0.9 if cue == 0 else size / (size + pool)
        places[cue] = min(max(place, 0.0), 0.999999) * (KNOTS - 1)
    for b in range(BINS):
        shares[b] = 0
    for cue in range(CUES):
        knot = int(places[cue])
        part = places[cue] - knot
        for b in range(BINS):
            shares[b] += table[cue, knot, b] + part * (table[cue, knot + 1, b] - table[cue, knot, b])
    total = 0.0
    for b in range(BINS):
        # A quick stand-in for exp that never quite reaches 0, so every bin can be decoded.
        base = max(1 + shares[b] / 8, 0.4)
        shares[b] = ((base * base) ** 2) ** 2
        total += shares[b]
    for b in range(BINS):
        shares[b] /= total


@compiler(fastmath=True)
def _adapt(table: Array, places: Array, shares: Array, seen: int, rate: float) -> None:
    shares[seen] -= 1
    for cue in range(CUES):
        knot = int(places[cue])
        upper = rate * (places[cue] - knot)
        for b in range(BINS):
            table[cue, knot, b] -= (rate - upper) * shares[b]
            table[cue, knot + 1, b] -= upper * shares[b]


@exact
def sweep(
    alpha: Array,
    code: Array,
    pools: Array,
    sizes: Array,
    parents: Array,
    weights: Array,
    edges: Array,
    tables: Array,
    rate: float,
    decoding: bool,
) -> None:
    """Fill `code` from `alpha`, or the reverse. `alpha` ends as decoded, and `tables` as adapted."""
    members, places, shares = np.empty(MEMBERS), np.empty(CUES), np.empty(BINS)
    for band in range(len(alpha)):
        for y in range(alpha.shape[1]):
            for x in range(alpha.shape[2]):
                _gather(sizes, parents, band, y, x, members)
                pools[band, y, x] = pool = _weighted(members, weights[band])
                given = code[band, y, x] if decoding else alpha[band, y, x]
                if np.isnan(given):
                    alpha[band, y, x] = code[band, y, x] = np.nan
                    continue
                _shares(members, pool, tables[band], places, shares)
                if not decoding:
                    squashed, below, b = abs(given) / (abs(given) + pool), 0.0, 0
                    while b < BINS - 1 and squashed >= edges[b + 1]:
                        below += shares[b]
                        b += 1
                    rank = below + shares[b] * (squashed - edges[b]) / (edges[b + 1] - edges[b])
                    code[band, y, x] = np.copysign(rank, given)
                rank, b = abs(code[band, y, x]), 0
                while b < BINS - 1 and rank >= shares[b]:
                    rank -= shares[b]
                    b += 1
                squashed = min(edges[b] + rank / shares[b] * (edges[b + 1] - edges[b]), 1 - 1e-15)
                sizes[band, y + REACH, x + REACH] = size = pool * squashed / (1 - squashed)
                alpha[band, y, x] = np.copysign(size, given)
                _adapt(tables[band], places, shares, b, rate)
