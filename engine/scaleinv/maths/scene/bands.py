"""Straight bands along the borders: frames, filler lines and data strips. Depths are top, bottom, left, right."""

import numpy as np

from scaleinv.maths.arrays import Array, strips
from scaleinv.maths.scene.sampling import FEWEST_LEVELS, median, quantile, sample, spaced

# A line that changes this often is not constant, or equal to its neighbour, by chance.
FEWEST_CHANGES = 12
DEEPEST_STRIP = 0.4
# How many times more the picture varies along a line than a strip's ground does.
CALM = 4
RINGING = 2
# The sides of four strokes, as in the shortest of labels. A bird or a mast has two.
FEWEST_EDGES = 8


def sides(image: Array) -> tuple[Array, ...]:
    """Views whose first line lies on each border."""
    return image, image[::-1], image.T, image.T[::-1]


def inner_box(image: Array, depths: list[int]) -> tuple[slice, slice]:
    top, bottom, left, right = depths
    return slice(top, max(image.shape[0] - bottom, 0)), slice(left, max(image.shape[1] - right, 0))


def constant_depths(image: Array) -> list[int]:
    """Lines of one value that end at once, all along the picture. A clipped sky ends a few pixels at a time."""
    depths = [next((k for k, line in enumerate(lines) if _varies(line)), len(lines)) for lines in sides(image)]
    picture = image[inner_box(image, depths)]
    if not any(depths) or min(picture.shape) < 2:
        return [0] * 4
    return [
        depth if depth and _is_frame(np.fmax.reduce(outer[:depth], 1), inner[:2].astype(float)) else 0
        for depth, outer, inner in zip(depths, sides(image), sides(picture), strict=True)
    ]


def _is_frame(values: Array, following: Array) -> bool:
    """Paint has a few values, while a clear sky may pass through many, one to a line."""
    return len(np.unique(values)) < FEWEST_LEVELS and _starts_at_once(following, float(values[-1]))


def _varies(line: Array) -> bool:
    return bool(np.fmin.reduce(line) < np.fmax.reduce(line))


def _starts_at_once(lines: Array, value: float) -> bool:
    """Whether the scene in these two lines jumps from a filler's value, and does not fade from it."""
    first, second = lines[:, np.isfinite(lines).all(0)] - value
    if np.count_nonzero(np.diff(first)) < FEWEST_CHANGES or np.count_nonzero(first) < 0.6 * len(first):
        return False
    # A pattern or a window that falls smoothly to this value foretells it.
    jump = median(np.abs(first))
    return median(np.abs(2 * first - second)) > jump / 2 and median(np.abs(second - first)) < 2 * jump


def repeated_depths(image: Array, most: int) -> list[int]:
    """Copies of the picture's outermost line, unless lines repeat further in too, as after enlargement."""
    depths = []
    for lines in sides(image):
        depth = 0
        if not (np.abs(lines[0] - lines[1]) > 0).any():
            near = lines[: 4 * most + 4].astype(float)
            changes = (np.abs(np.diff(near, axis=0)) > 0).sum(1)
            depth = int(np.argmax(changes > 0))
            if depth > most or changes[depth:].min() < max(FEWEST_CHANGES, near.shape[1] / 2):
                depth = 0
        depths.append(depth)
    return depths


def data_strip_depths(image: Array) -> tuple[list[int], list[bool]]:
    """Bands that are mostly one ground and end in a straight edge, and whether each has lettering."""
    found = [_strip(lines) for lines in sides(image)]
    return [depth for depth, _ in found], [lettered for _, lettered in found]


def _levels_and_spreads(lines: Array) -> tuple[Array, Array]:
    levels = quantile(lines, 0.5)
    return levels, quantile(np.abs(lines - levels[:, None]), 0.5)


def _strip(lines: Array) -> tuple[int, bool]:
    """The depth of a data strip that starts at the first line, or 0, and whether it has lettering."""
    deepest, columns = int(DEEPEST_STRIP * len(lines)), spaced(lines.shape[1], 128)
    if deepest < 16 or len(columns) < 48:
        return 0, False
    probes = np.array([0, 2, 5, deepest // 8, deepest // 4, deepest // 2, deepest])
    _, spreads = _levels_and_spreads(lines[probes[:, None], columns].astype(float))
    if not CALM * spreads[:3].min() < spreads[3:].max():
        return 0, False
    near = lines[: deepest + 8, columns].astype(float)
    levels, spreads = _levels_and_spreads(near)
    beyond = np.lib.stride_tricks.sliding_window_view(spreads[1:], 8).min(1)
    for depth in np.flatnonzero(2 * spreads[:deepest] < beyond)[::-1] + 1:
        # The strip's last line is plain from end to end, and the next is not that value nearly anywhere.
        last, following = np.abs(near[depth - 1 : depth + 1] - levels[depth - 1])
        if depth < 6 or not 2 * (plain := quantile(last, 0.9)) < quantile(following, 0.25):
            continue
        band, spread = near[:depth], beyond[depth - 1]
        ground = median(band)
        departure = np.abs(band - ground)
        if not CALM * quantile(departure.ravel(), 0.35) < spread:
            continue
        # A sky brightens towards the horizon by more than it varies along a line.
        if median(np.abs(levels[:depth] - ground)) > plain + median(spreads[:depth]):
            continue
        exact, ink = plain == 0, max(3 * spread, abs(levels[depth] - ground) / 2)
        marked = bool((departure > ink).mean() > 0.002)
        lettered = marked and _has_strokes(lines[:depth], max(ink, np.nanmax(departure) / 2))
        # An even sky over a level horizon is neither lettered nor darker than the rest.
        if lettered or (exact and not marked) or ground < quantile(sample(lines[depth:]).ravel(), 0.02):
            return int(depth if exact else depth + RINGING), lettered
    return 0, False


def _has_strokes(band: Array, ink: float) -> bool:
    """Whether some line crosses many sharp edges, as it does in text and not in a cloud or the sun's glow."""
    # An edge may fall within a pixel, which halves its step.
    edges = (np.abs(np.diff(band[rows].astype(float))) > ink / 2 for rows in strips(band))
    return any(part.sum(1).max() >= FEWEST_EDGES for part in edges)
