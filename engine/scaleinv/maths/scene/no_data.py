"""Values that stand for "not measured", although no tag says so."""

from collections import Counter
from itertools import product

import numpy as np

from scaleinv.maths.arrays import Array, strips
from scaleinv.maths.scene.sampling import FEWEST_LEVELS, is_textured, sample, spaced

CONVENTIONAL = (-999, -9999, -99999, -999999, -32767, -32768, 9999, 32767, 65535, -(2**31), 2**31 - 1, 2**32 - 1)
GLIMPSE = 48
MOST_AT_EACH_END = 2
FEWEST_REPEATS, FEWEST_STEPS = 3, 8
# The empty stretch between such a value and the rest, in units of the rest's range.
LEAST_GAP, LEAST_GAP_IN_A_HEAVY_TAIL = 0.5, 5
# A tail is heavy if the whole range is this many times that of the middle 80%.
HEAVY_TAIL = 6


def is_conventional(value: float) -> bool:
    return value in CONVENTIONAL or abs(value) > 1e30


def no_data_values(image: Array, lows: Array, highs: Array) -> list[float]:
    """Exact values, repeated or conventional, that lie far outside all the others."""
    glimpse = sample(image, GLIMPSE)
    levels = np.unique(glimpse[glimpse == glimpse])
    if len(levels) < FEWEST_LEVELS:
        return []
    low, high = levels[MOST_AT_EACH_END], levels[-1 - MOST_AT_EACH_END]
    reach = LEAST_GAP * (high - low)
    if np.fmin.reduce(lows) > low - reach and np.fmax.reduce(highs) < high + reach:
        return []
    counts: Counter[float] = Counter()
    outlying = np.flatnonzero((lows <= low) | (highs >= high))
    for part in strips(image[: len(outlying)], 1 << 18):
        rows = image[outlying[part]]
        values, repeats = np.unique(
            rows[(rows <= rows.dtype.type(low)) | (rows >= rows.dtype.type(high))], return_counts=True
        )
        # Only the outermost few values can matter.
        ends = np.arange(len(values))
        ends = ends[(ends <= MOST_AT_EACH_END) | (ends >= len(values) - 1 - MOST_AT_EACH_END)]
        counts.update(dict(zip(values[ends].tolist(), repeats[ends].tolist(), strict=True)))
    ordered, best = sorted(counts), list[float]()
    for below, above in product(range(MOST_AT_EACH_END + 1), repeat=2):
        suspects = ordered[:below] + ordered[len(ordered) - above :]
        if len(suspects) > len(best) and all(counts[v] >= FEWEST_REPEATS or is_conventional(v) for v in suspects):
            best = suspects if _stand_apart(suspects, ordered[below], ordered[-1 - above], image, glimpse) else best
    return best


def _stand_apart(suspects: list[float], low: float, high: float, image: Array, glimpse: Array) -> bool:
    """Whether the suspect values are too far from the rest, which run from `low` to `high`, to be data."""
    gap = min(max(low - value, value - high) for value in suspects)
    if not gap > LEAST_GAP * (high - low):
        return False
    rest = (glimpse >= low) & (glimpse <= high)
    heavy = high - low > HEAVY_TAIL * np.ptp(np.quantile(glimpse[rest], [0.1, 0.9]))
    if all(map(is_conventional, suspects)):
        # Saturated stars have such a value too, but fainter ones fill the gap.
        return not heavy or gap > high - low
    # Among few levels, a gap may be a few codes that the sensor skips.
    if gap < (high - low) * (LEAST_GAP_IN_A_HEAVY_TAIL if heavy else FEWEST_STEPS / len(np.unique(glimpse[rest]))):
        return False
    y, x = np.nonzero(rest)
    return is_textured(image, spaced(image.shape[0], GLIMPSE)[y], spaced(image.shape[1], GLIMPSE)[x])
