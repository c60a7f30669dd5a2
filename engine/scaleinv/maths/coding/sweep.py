"""The compiled loop of the predictive code, which visits 2×2 blocks in the order of decoding.

Encoding and decoding are the same loop, so they cannot drift apart.
Import this module inside the function that needs it, as for `kernels`.
"""

import numpy as np

from scaleinv.maths.coding.context import (
    BANDS,
    BRIGHTNESS,
    CUES,
    ERRORS,
    HIDDEN,
    MEMBERS,
    NEAR_MEMBERS,
    NEAR_TERMS,
    NEIGHBOURS,
    OWN,
    OWN_ERRORS,
    PARENT_ERRORS,
    REACH,
    SLOPES,
    TERMS,
    WHITE,
)
from scaleinv.maths.compiling import Array, compiler

# This share of the probability is spread evenly, so that no possible integer has none.
EVEN_SHARE = 1e-5
LEAST_SPREAD = 0.02  # in steps of the integer
# How fast the weights follow what has been decoded: the pool's for each member, the tail's, and the prediction's.
POOL_RATE, TAIL_RATE, PREDICTION_RATE = 0.0006, 0.002, 0.004

OUTPUT_SHARE = 0.1  # of the network's rate
_TERMS, _MEMBERS = np.array(NEAR_TERMS), np.array(NEAR_MEMBERS)

fast, inlined = compiler(fastmath=True), compiler(fastmath=True, inline="always")


@fast
def _below(k: int, low: int, high: int, centre: float, spread: float, tail: float) -> tuple[float, float, float, float]:
    """The probability of an integer under k; and its derivatives by centre / spread, ln spread and `tail`.

    The law mixes Student's t with 8 and with 2 degrees of freedom (Abramowitz & Stegun 26.7.4). The two ends of the
    range take all that lies beyond them.
    """
    if k <= low or k > high:
        return 1.0 if k > high else 0.0, 0.0, 0.0, 0.0
    z = (k - 0.5 - centre) / spread
    # Each law's distribution function is (1 + A)/2, where A is `light` or `heavy`.
    root = 1 / np.sqrt(8 + z * z)
    c = 8 * root * root
    light = z * root * (1 + c * (1 / 2 + c * (3 / 8 + c * 5 / 16)))
    heavy_root = 1 / np.sqrt(2 + z * z)
    heavy = z * heavy_root
    mixed = (1 + light + tail * (heavy - light)) / 2
    density = (1 - tail) * 35 / 32 * root * c**4 + tail * heavy_root**3
    share = (1 - EVEN_SHARE) * mixed + EVEN_SHARE * (k - low) / (high + 1 - low)
    return share, -density, -z * density, (heavy - light) / 2


@fast
def _integer_at(share: float, low: int, high: int, centre: float, spread: float, tail: float) -> int:
    """The integer whose range of probability holds `share`, by bisection from the likeliest ones."""
    first, last = low, high
    guess = int(centre - 3 * spread)
    while first < last:
        guess = min(max(guess, first + 1), last)
        if _below(guess, low, high, centre, spread, tail)[0] <= share:
            first = guess
        else:
            last = guess - 1
        middle = (first + last + 1) // 2
        twice_as_far = 2 * first - int(centre - 6 * spread)
        guess = min(middle, max(first + 1, twice_as_far))
    return first


@fast
def _possible(band: int, total: int, top: int, left: int, most: int) -> tuple[int, int, int, int]:
    """The least and greatest integer that leave all four children from 0 to `most`; and its step and offset.

    The integers are the top row's sum, the left column's, and the top left child. Haar's detail is step·k − offset.
    """
    if band == 0:
        return max(total - 2 * most, 0), min(total, 2 * most), 2, total
    upper_low, upper_high = max(top - most, 0), min(top, most)
    lower_low, lower_high = max(total - top - most, 0), min(total - top, most)
    if band == 1:
        return upper_low + lower_low, upper_high + lower_high, 2, total
    return max(upper_low, left - lower_high), min(upper_high, left - lower_low), 4, 2 * (top + left) - total


@inlined
def _gather(details: Array, errors: Array, coarse: Array, y: int, x: int, terms: Array, members: Array) -> None:
    """All three arrays are padded by REACH."""
    for k in range(NEIGHBOURS // BANDS):
        row, column = y + k // (2 * REACH + 1), x + k % (2 * REACH + 1)
        for band in range(BANDS):
            terms[BANDS * k + band] = details[row, column, band]
            members[ERRORS + BANDS * k + band] = errors[row, column, band]
    middle = coarse[y + REACH, x + REACH]
    for k in range(OWN - NEIGHBOURS):
        place = k + (k >= 12)
        terms[NEIGHBOURS + k] = coarse[y + place // 5, x + place % 5] - middle
    for k, place in enumerate((7, 11, 12, 16)):
        members[SLOPES + k] = abs(terms[NEIGHBOURS + place]) / 4
    members[BRIGHTNESS] = np.sqrt(middle) / 16
    for band in range(BANDS):
        terms[OWN + band] = 0
    members[OWN_ERRORS] = members[OWN_ERRORS + 1] = 0


@inlined
def _take_cues(terms: Array, members: Array, guess: np.float32, pooled: np.float32, grey: float, cues: Array) -> None:
    """All but the last three, which tell the block's place under its parent, and its level."""
    unit = np.float32(0.25 / (pooled + LEAST_SPREAD))
    for k in range(len(_TERMS)):
        cues[k] = terms[_TERMS[k]] * unit
    for k in range(len(_MEMBERS)):
        cues[len(_TERMS) + k] = 2 * members[_MEMBERS[k]] * unit - np.float32(0.5)
    cues[CUES - 8], cues[CUES - 7] = 2 * guess * unit, 1
    for k in range(CUES - 7):
        cues[k] *= np.float32(2) / (np.float32(1) + abs(cues[k]))
    # How near the spread is to reaching black, white, and a single grey level.
    cues[CUES - 6] = 4 / (1 + 4 * grey * unit) - 0.5
    cues[CUES - 5] = 4 / (1 + 4 * (WHITE - grey) * unit)
    cues[CUES - 4] = 2 / (1 + pooled / 2) - 1


@fast
def _corrections(network: Array, cues: Array, hidden: Array) -> tuple[float, float]:
    """To the prediction, in units of the pool; and to the logarithm of the spread."""
    shift = stretch = np.float32(0)
    for unit in range(len(hidden)):
        total = np.float32(0)
        for k in range(CUES):
            total += network[unit, k] * cues[k]
        hidden[unit] = max(total, np.float32(0))
        shift += hidden[unit] * network[HIDDEN, unit]
        stretch += hidden[unit] * network[HIDDEN + 1, unit]
    return min(max(float(shift), -4.0), 4.0), min(max(float(stretch), -3.0), 3.0)


@fast
def _teach(network: Array, cues: Array, hidden: Array, shift: np.float32, stretch: np.float32) -> None:
    """One step of back-propagation. The last two rows of weights are those of the outputs."""
    for unit in range(len(hidden)):
        if hidden[unit] > 0:
            back = shift * network[HIDDEN, unit] + stretch * network[HIDDEN + 1, unit]
            network[HIDDEN, unit] += np.float32(OUTPUT_SHARE) * shift * hidden[unit]
            network[HIDDEN + 1, unit] += np.float32(OUTPUT_SHARE) * stretch * hidden[unit]
            for k in range(CUES):
                network[unit, k] += back * cues[k]


@fast
def sweep(
    rows: tuple[int, int],
    area: int,
    usual: float,
    sums: Array,
    coarse: Array,
    above: Array,
    integers: Array,
    code: Array,
    details: Array,
    errors: Array,
    found: Array,
    weighted: Array,
    predictor: Array,
    local: Array,
    pool: Array,
    tails: Array,
    network: Array,
    count: int,
    predicts: bool,
    decoding: bool,
    adapts: bool,
    network_rate: float,
) -> None:
    """Turn these rows' `integers` into `code`, which comes in as uniform noise; or `code` into `integers`.

    Each child is a sum of `area` pixels, and the pool has `count` members, of which the first is `usual`.
    `found` gets each integer's probability,
    prediction and spread, and `weighted` each block's terms over its spread. Weights adapt in place.
    """
    terms, members = np.zeros(TERMS, np.float32), np.ones(MEMBERS, np.float32)
    cues, hidden = np.zeros(CUES, np.float32), np.zeros(HIDDEN, np.float32)
    members[0], cues[CUES - 1] = usual, 2 / np.sqrt(area) - 1
    for y in range(rows[0], rows[1]):
        for x in range(sums.shape[1]):
            energy, spreads = np.float32(0), 0.0
            cues[CUES - 3], cues[CUES - 2] = y % 2 - 0.5, x % 2 - 0.5
            if count > ERRORS:
                _gather(details, errors, coarse, y, x, terms, members)
                for k in range(2 * BANDS):
                    members[PARENT_ERRORS + k] = above[y // 2, x // 2, 2 * BANDS + k]
                for k in range(OWN):
                    energy += terms[k] * terms[k]
            for band in range(BANDS):
                guess = np.float32(0)
                if predicts:
                    for k in range(TERMS):
                        guess += (predictor[band, k] + local[band, k]) * terms[k]
                members[1], members[2] = above[y // 2, x // 2, band], above[y // 2, x // 2, BANDS + band]
                members[MEMBERS - 1] = abs(guess)
                pooled = np.float32(1e-6)
                for k in range(count):
                    pooled += pool[band, k] * members[k]

                low, high, step, offset = _possible(
                    band, sums[y, x], integers[y, x, 0], integers[y, x, 1], WHITE * area
                )
                scale = float(pooled)
                if predicts:
                    _take_cues(terms, members, guess, pooled, coarse[y + REACH, x + REACH] / 4, cues)
                    shift, stretch = _corrections(network[band], cues, hidden)
                    guess, scale = guess + np.float32(shift * pooled), scale * np.exp(stretch)
                centre, spread = (float(guess) * area + offset) / step, scale * area / step + LEAST_SPREAD
                tail = tails[band]
                if decoding:
                    integers[y, x, band] = _integer_at(code[y, x, band], low, high, centre, spread, tail)
                integer = integers[y, x, band]
                start, end = (
                    _below(integer, low, high, centre, spread, tail),
                    _below(integer + 1, low, high, centre, spread, tail),
                )
                chance = end[0] - start[0]
                if not decoding:
                    code[y, x, band] = start[0] + chance * code[y, x, band]

                detail, scale = (step * integer - offset) / area, spread * step / area
                details[y + REACH, x + REACH, band] = terms[OWN + band] = detail
                errors[y + REACH, x + REACH, band] = abs(detail - guess)
                found[0, y, x, band], found[1, y, x, band], found[2, y, x, band] = chance, guess, scale
                spreads += scale + step / area / 4

                # Steps up the gradient of the log probability.
                if network_rate > 0 and low < high:
                    shift, stretch = (end[1] - start[1]) / chance, (end[2] - start[2]) / chance
                    widen = np.float32(POOL_RATE * count * stretch / pooled)
                    for k in range(count):
                        weight = pool[band, k]
                        pool[band, k] = max(weight + widen * weight * weight * members[k], np.float32(1e-4))
                    heavier = TAIL_RATE * tail * (1 - tail) * (end[3] - start[3]) / chance
                    tails[band] = min(max(tail + heavier, 0.01), 0.9)
                    if predicts:
                        _teach(
                            network[band],
                            cues,
                            hidden,
                            np.float32(network_rate * shift),
                            np.float32(network_rate * stretch),
                        )
                    if predicts and adapts:
                        nudge = np.float32(PREDICTION_RATE * shift * scale / (energy + 100 * scale * scale))
                        for k in range(OWN + band):
                            local[band, k] += nudge * terms[k]
                if band < BANDS - 1:
                    members[OWN_ERRORS + band] = abs(detail - guess)
            if predicts and adapts:
                trust = np.float32(BANDS / spreads)
                for k in range(TERMS):
                    weighted[y - rows[0], x, k] = terms[k] * trust
