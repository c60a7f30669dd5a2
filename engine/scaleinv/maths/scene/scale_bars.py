"""Bars burnt in with the image's lightest or darkest value, with their lettering and their box."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from scaleinv.maths.arrays import Array, strips
from scaleinv.maths.scene.sampling import is_textured, median

Box: TypeAlias = tuple[slice, slice]

SHORTEST, SLENDER, SMALLEST_SIDE = 20, 3.5, 96
# More than these are a pattern in the scene.
MOST_BARS, MOST_EDGES = 4, 200
# The shares of the image's range by which JPEG moves the ink, and by which a bar stands out.
TOLERANCE, FAINTEST = 0.12, 0.18
MARGIN, WIDEST_STROKE = 2, 15
# With more than this share as light or dark as the ink, a neighbourhood may hold bars and letters by chance.
BUSY = 0.05


def scale_bars(image: Array, lows: Array, highs: Array) -> list[Box]:
    """The boxes of any bars in the darkest or lightest value, and of their labels. `lows` and `highs` are by row."""
    if min(image.shape) < SMALLEST_SIDE:
        return []
    low, high = np.fmin.reduce(lows), np.fmax.reduce(highs)
    annotations: list[list[Box]] = []
    for ink, extremes in ((low, lows), (high, highs)):
        rows = np.flatnonzero(extremes == ink)
        if len(rows) < SHORTEST and np.count_nonzero(image[rows] == ink) < SHORTEST:
            continue
        if not np.isfinite(span := float(high) - float(low)) or not is_textured(image):
            return []
        near = slice(max(rows[0] - 8, 0), rows[-1] + 9)
        for tolerance in (0, TOLERANCE * span):
            inked = image[near] > float(low) + tolerance if ink == low else image[near] < float(high) - tolerance
            np.logical_not(inked, out=inked)  # so that a gap does not break a bar
            bars = [(_moved(y, near.start), x) for y, x in _level_bars(inked)]
            bars += [(_moved(y, near.start), x) for x, y in _level_bars(inked.T)]
            del inked
            found = [parts for bar in bars if (parts := _annotation(image, bar, float(ink), span, not tolerance))]
            if 0 < len(found) <= MOST_BARS:
                annotations += found
                break
    # The margin between a bar and the edge of its box looks like a bar of the other ink.
    return [
        box
        for parts in annotations
        if not any(len(other) > len(parts) and _holds(_grown(other[-1], MARGIN), parts[0]) for other in annotations)
        for box in parts
    ]


def _holds(outer: Box, inner: Box) -> bool:
    return all(a.start <= b.start and b.stop <= a.stop for a, b in zip(outer, inner, strict=True))


def _moved(span: slice, by: int) -> slice:
    return slice(span.start + by, span.stop + by)


def _grown(box: Box, by: int) -> Box:
    y, x = (slice(max(span.start - by, 0), span.stop + by) for span in box)
    return y, x


def _bounds(chosen: Array) -> Box:
    y, x = (np.flatnonzero(chosen.any(axis)) for axis in (1, 0))
    return slice(y[0], y[-1] + 1), slice(x[0], x[-1] + 1)


def _straight_edges(inked: Array) -> Iterator[tuple[int, int]]:
    """Where each run of 16 or more inked pixels starts that has none above it."""
    for rows in strips(inked, 1 << 21):
        edge = inked[1:][rows] > inked[:-1][rows]
        for shift in (1, 2, 4, 8):
            edge = edge[:, shift:] & edge[:, :-shift]
        for y in np.flatnonzero(edge.any(1)):
            yield from (
                (rows.start + int(y) + 1, int(x)) for x in np.flatnonzero(np.diff(edge[y], prepend=False) & edge[y])
            )


def _level_bars(inked: Array) -> list[Box]:
    """Slender solid rectangles that lie along the rows, clear of the borders."""
    bars: list[Box] = []
    for _, (top, x) in zip(range(MOST_EDGES), _straight_edges(inked), strict=False):
        # A run that reaches the border gets no length from argmin.
        before, after = int(inked[top, x::-1].argmin()), int(inked[top, x:].argmin())
        along = slice(x - before + 1, x + after)
        if not before or not after or (length := before + after - 1) < SHORTEST:
            continue
        shares = inked[top - 1 : top + int(length / SLENDER) + 1, along].mean(1)
        thickness = int(np.argmin(shares[1:] > 0.9))
        bar = slice(top, top + thickness), along
        if thickness >= 2 and max(shares[0], shares[thickness + 1]) < 0.3 and bar not in bars:
            bars.append(bar)
    return bars


def _annotation(image: Array, bar: Box, ink: float, span: float, exact: bool) -> list[Box]:
    """Boxes for the bar, its lettering and its backing, in that order; none if it is part of the scene."""
    thickness, length = sorted(image[bar].shape)
    if thickness > max(12, min(image.shape) / 16) or length < min(image.shape) / 40:
        return []
    window = _grown(bar, min(max(96, length, min(image.shape) // 8), 512))
    distance = np.abs(image[window].astype(np.float32) - np.float32(ink))
    local = _moved(bar[0], -window[0].start), _moved(bar[1], -window[1].start)
    rings = [np.zeros(distance.shape, bool) for _ in range(4)]
    for by, ring in enumerate(rings):
        ring[_grown(local, by)] = True
    first, second, third = (distance[rings[k] & ~rings[k - 1]] for k in (1, 2, 3))
    contrast = median(second)
    if not contrast > max(0.8 * median(third), FAINTEST * span) or not median(distance[local]) < contrast / 15:
        return []
    distance /= contrast
    # Paint ends at once and all round; a glint on a twig fades, and runs on into others.
    sharp = (first > 0.5 * contrast).mean() > 0.85 and median(first) > 0.85 * contrast
    alone = (distance[~rings[3]] < 0.3).mean() < BUSY
    if not (sharp or alone) or (second < 0.3 * contrast).mean() > (0.1 if sharp else 0):
        return []
    letters, backing = _lettering(distance, local), _backing(distance, local)
    plain = sharp and exact and length >= 5 * thickness and not (distance[local] > 0).any()
    if not (plain or (letters and (alone or backing))):
        return []
    parts = [_grown(local, MARGIN), *letters, *backing]
    return [(_moved(y, window[0].start), _moved(x, window[1].start)) for y, x in parts]


def _lettering(distance: Array, box: Box) -> list[Box]:
    """One box around the small sharp marks near the bar. Distance is 0 for ink and 1 for the bar's background."""
    from scipy import ndimage

    if len(distance[box]) > distance[box].shape[1]:
        return [(y, x) for x, y in _lettering(distance.T, (box[1], box[0]))]
    bar = np.zeros(distance.shape, bool)
    bar[_grown(box, 1)] = True
    if (gaps := np.isnan(distance)).any():
        distance = np.where(gaps, ndimage.median_filter(np.where(gaps, 1, distance), 3), distance)
    pure = distance < 0.1
    # Against each stroke's own background, since the scene under the text changes.
    background = ndimage.grey_closing(distance, WIDEST_STROKE)
    distance = np.where(background > 0.2, distance / background, 1)
    labels, count = ndimage.label((distance < 0.55) & ~bar, np.ones((3, 3)))
    areas = np.bincount(labels.ravel())
    cores = np.bincount(labels[distance < 0.35], minlength=count + 1)
    sharp = np.bincount(labels[ndimage.maximum_filter(distance, 3) > 0.7], minlength=count + 1)
    outline = np.bincount(labels[ndimage.minimum_filter(labels, 3) == 0], minlength=count + 1)
    sizes = np.array([0, *(max(labels[mark].shape) for mark in ndimage.find_objects(labels))])
    is_letter = (sizes >= 4) & (sizes < min(distance.shape) / 2) & (cores >= areas / 5) & (sharp >= 0.75 * outline)
    # A lit twig is sharp too, but it seldom reaches the ink's value.
    is_letter &= np.bincount(labels[pure], minlength=count + 1) > 0
    near = np.unique(labels[_grown(box, min(distance.shape) // 5)])
    near = near[is_letter[near]]
    if not len(near):
        return []
    size = max(int(sizes[near[areas[near] >= areas[near].max() / 2]].max()), 8)
    # Beside marks as tall as it is long, the bar is itself the stem of a letter.
    if size > distance[box].shape[1]:
        return []
    # Specks are the scene's, and the dots of letters fall inside the box anyway.
    is_letter &= (sizes >= size / 3) & (sizes <= 2 * size)
    groups, _ = ndimage.label(ndimage.maximum_filter(is_letter[labels] | bar, 2 * size + 1))
    letters = is_letter[labels] & (groups == groups[bar][0])
    within = np.zeros_like(bar)
    within[_grown(box, 3 * size)] = True
    if not (letters := letters & within).any():
        return []
    # The rest of the line: letters beyond a wide space, or that touch a like part of the scene.
    line, _ = _bounds(letters)
    letters[line] |= within[line] & (is_letter[labels[line]] | (pure[line] & (distance[line] < 0.35)))
    return [_grown(_bounds(letters), MARGIN + size // 8)]


def _backing(distance: Array, bar: Box) -> list[Box]:
    """The plain rectangle that the bar is drawn on, if there is one."""
    from scipy import ndimage

    boxes = []
    for tolerance in (1e-6, TOLERANCE, 2 * TOLERANCE):
        plain = np.abs(distance - 1) < tolerance
        labels, _ = ndimage.label(plain)
        beside = labels[_grown(bar, 3)]
        if not beside.any():
            continue
        ground = labels == np.bincount(beside[beside > 0]).argmax()
        y, x = _bounds(ground)
        # Parts of the scene with the same value may hang on to the box.
        while min((part := ground[y, x]).shape) > 4:
            shares = np.array([part[0].mean(), part[-1].mean(), part[:, 0].mean(), part[:, -1].mean()])
            if shares.min() > 0.8:
                outline = np.zeros_like(plain)
                outline[_grown((y, x), 2)], outline[y, x] = True, False
                inside, outside = (median(np.abs(distance[where] - 1)) for where in ((y, x), outline))
                if _holds((y, x), _grown(bar, 1)) and inside < tolerance / 2 and outside > max(tolerance, 6 * inside):
                    boxes.append(_grown((y, x), MARGIN))
                break
            top, bottom, left, right = (shares == shares.min()).astype(int)
            y, x = slice(y.start + top, y.stop - bottom), slice(x.start + left, x.stop - right)
    return boxes
