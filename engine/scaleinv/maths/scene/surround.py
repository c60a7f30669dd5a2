"""The plain ground around one field of view. It is judged on a coarse grid, and then traced pixel by pixel."""

import numpy as np

from scaleinv.maths.arrays import Array, strips
from scaleinv.maths.scene.bands import RINGING, sides
from scaleinv.maths.scene.sampling import is_textured, median, quantile, sample, spaced

GRID, CORNER, SMALLEST_SIDE = 384, 4, 32
# The share of the contrast with the field that noise and ringing in the ground may reach.
TOLERANCE = 0.2
# Less than this, on a ground that is not exactly flat, is an object and not a field of view.
SMALLEST_NOISY_FIELD = 0.2
# The main field's share of all that is not ground (the rest is labels), and of its own convex hull.
MAIN_SHARE, CONVEX = 0.95, 0.85
# How many times more the level changes across the rim than over the same distance in the field.
ABRUPT = 3
WIDEST_RIM = 1 / 24
# A convex field crosses each border at most twice; labels add a few.
MOST_CROSSINGS = 12


def surround(image: Array) -> Array | bool:
    """True outside the field and on its soft rim; plain False if there is no surround."""
    if min(image.shape) < SMALLEST_SIDE:
        return False
    corners = np.array([image[::y, ::x][:CORNER, :CORNER].ravel() for y in (1, -1) for x in (1, -1)], float)
    levels = quantile(corners, 0.5)
    flat = quantile(np.abs(corners - levels[:, None]), 0.7) == 0
    glimpse = sample(image, 32)
    for ground in np.unique(levels[flat]):
        count = int((flat & (levels == ground)).sum())
        # Two light corners may be a clipped sky.
        fewest = 2 if (glimpse > ground).any() else 3
        if count >= fewest and (outside := _outside(image, ground, 0, count)) is not None:
            return outside
    # Noisy grounds are dark; a light one is flat in its corners even after JPEG.
    light = flat.sum() >= 3 and np.ptp(levels[flat]) == 0 and median(levels) > median(glimpse[8:-8, 8:-8])
    darkest = corners[levels <= np.sort(levels)[1]]
    ground = median(levels if light else darkest)
    noise = 0 if light else 1.25 * float(np.abs(darkest - ground)[darkest == darkest].sum()) / max(darkest.size, 1)
    above = ground - glimpse if light else glimpse - ground
    contrast = median(above[above > 4 * noise])
    tolerance = max(TOLERANCE * contrast, 3.5 * noise)
    count = int((np.abs(levels - ground) < tolerance / 2).sum())
    # Three dark corners with some variation may be a tree and the land under it.
    if count < (4 if noise else 2) or not tolerance < contrast / 2 or (above < -tolerance).mean() > 0.01:
        return False
    border = [lines[0] for lines in sides(above)]
    crossings = sum(np.count_nonzero(np.diff(line[line == line] > tolerance)) for line in border)
    if crossings > MOST_CROSSINGS or (np.concatenate(border) < tolerance / 2).mean() < 0.2:
        return False
    if (above > tolerance).mean() < SMALLEST_NOISY_FIELD:
        return False
    # A plain shape with the ground's own noise is no picture; there the edge is the subject.
    if np.ptp(np.quantile(above[above > tolerance], [0.16, 0.84])) < 3 * noise:
        return False
    outside = _outside(image, ground, tolerance, count)
    return False if outside is None else outside


def _main_field(unlike: Array, gaps: Array) -> Array | None:
    """The one solid piece that holds nearly all that is unlike the ground, with its holes filled."""
    from scipy import ndimage

    solid = ndimage.binary_opening(np.pad(unlike | gaps, 1, "edge"), np.ones((3, 3)))[1:-1, 1:-1]
    labels, count = ndimage.label(solid)
    sizes = np.bincount(labels[unlike], minlength=count + 1)[1:]
    if not count or sizes.max() < max(MAIN_SHARE * sizes.sum(), SMALLEST_SIDE**2 / 4):
        return None
    return ndimage.binary_fill_holes(labels == 1 + sizes.argmax())


def _outside(image: Array, ground: float, tolerance: float, corners: int) -> Array | None:
    """The pixels around one textured field with a sharp rim, or None if the ground may be part of the scene."""
    from scipy import ndimage

    rows, columns = (spaced(length, GRID) for length in image.shape)
    coarse = sample(image, GRID)
    unlike = np.abs(coarse - ground) > tolerance
    gaps = np.isnan(coarse)
    if (field := _main_field(unlike, gaps)) is None:
        return None
    y, x = np.nonzero(ndimage.binary_erosion(field, iterations=2))
    if (~field).mean() < 0.01 or not is_textured(image, rows[y], columns[x]):
        return None
    hull = _convex_hull(field, rows, columns)
    solidity = field.sum() / hull.sum()
    profiles = _rim_profiles(image, field, ground, tolerance)
    width, abrupt = _rim(profiles)
    low, high = np.quantile(coarse[field & ~gaps], [0.02, 0.98])
    # Clipping cannot leave a flat area in the middle of the range, nor can rounding beside a rough field.
    unexplained = not tolerance and low < ground < high and (np.diff(profiles[:, 1:6]) != 0).mean() > 0.7
    if not (abrupt or unexplained) or (~field & unlike).sum() > (1 - MAIN_SHARE) * 2 * (~field).sum():
        return None
    # Faint specks all along the edge are JPEG's ringing, which only a tolerance takes in.
    specks = ~field & unlike & (np.abs(coarse - ground) < TOLERANCE * median(np.abs(profiles - ground)))
    if not (tolerance or unexplained) and specks.sum() > len(profiles) / 10:
        return None
    drawn = not tolerance and width <= 1
    # In a small image, a wide rim cannot be told from vignetting.
    if width > min(image.shape) * WIDEST_RIM or (min(image.shape) < 2 * SMALLEST_SIDE and (tolerance or width)):
        return None
    # Two dark corners may be a shadow, unless the outline is as even as an aperture's.
    if corners == 2 and (solidity < 0.98 or ground >= high):
        return None
    if not drawn and (solidity < CONVEX or (not tolerance and width > 3 and not unexplained)):
        return None
    cells = 2 + width * len(rows) // image.shape[0]
    if not unexplained:
        field |= _dark_scene(hull & ~field, field, np.nan_to_num(np.abs(coarse - ground)), tolerance, cells)
    outside = _trace(image, field, ground, tolerance)
    # The rim was mostly crossed at a slant, which makes it seem wider.
    reach = round(0.75 * width) + RINGING if tolerance or width else 0
    for axis in (0, 1):
        ndimage.maximum_filter1d(outside, 2 * reach + 1, axis, output=outside)
    return outside


def _convex_hull(field: Array, rows: Array, columns: Array) -> Array:
    """The grid points within the field's extent in each of 720 directions."""
    used = field.any(1)
    y = np.tile(rows[used], 2)
    x = np.concatenate([columns[field[used].argmax(1)], columns[::-1][field[used, ::-1].argmax(1)]])
    angles = (np.arange(720) + 0.5) * np.pi / 360
    down, across = np.sin(angles), np.cos(angles)
    limits = ((y[:, None] * down + x[:, None] * across).max(0) + 1e-6 - rows[:, None] * down) / across
    return (columns >= limits[:, across < 0].max(1)[:, None]) & (columns <= limits[:, across > 0].min(1)[:, None])


def _dark_scene(notches: Array, field: Array, contrast: Array, tolerance: float, cells: int) -> Array:
    """The notches in the field's outline that the scene fades into, or that are not as plain as the ground."""
    from scipy import ndimage

    labels, count = ndimage.label(notches)
    beside = ndimage.maximum_filter(contrast, 2 * cells + 1)
    edge = ndimage.binary_dilation(field) & ~field
    sharp = beside > median(beside[edge]) / 2
    areas, plain, edges, sharp_edges = (
        np.bincount(labels[chosen], minlength=count + 1)
        for chosen in (notches, contrast <= tolerance / 2, edge, edge & sharp)
    )
    return notches & ((plain < areas / 2) | (sharp_edges < 0.7 * edges))[labels]


def _rim_profiles(image: Array, field: Array, ground: float, tolerance: float) -> Array:
    """Runs of pixels from the last of the ground inwards, from all four sides."""
    length = max(16, min(image.shape) // 12)
    profiles = []
    for lines, inside in zip(sides(image), sides(field), strict=True):
        depths, places = (spaced(size, GRID) for size in lines.shape)
        first = inside.argmax(0)
        crossing = np.flatnonzero(first > 0)
        first = first[crossing]
        stride = int(np.diff(depths).max())
        along = depths[first - 1, None] + np.arange(-stride, stride + length)
        runs = lines[along.clip(0, len(lines) - 1), places[crossing, None]].astype(float)
        start = (np.abs(runs[:, 1 : 2 * stride + 1] - ground) > tolerance).argmax(1)
        profiles.append(np.take_along_axis(runs, start[:, None] + np.arange(length), 1))
    return np.concatenate(profiles)


def _rim(profiles: Array) -> tuple[int, bool]:
    """For how many pixels the level goes on changing faster than in the field, and whether that makes an edge."""
    if len(profiles) < 3:
        return 0, False
    half = profiles.shape[1] // 2
    steps = quantile(np.abs(np.diff(profiles)).T, 0.5)
    deep = np.abs(np.diff(profiles[:, half:]))
    usual = max(median(deep), float(quantile(np.where(deep > 0, deep, np.nan).ravel(), 0)))
    peak = int(steps[:half].argmax())
    width = peak + int(np.argmin(steps[peak + 1 :] > max(1.5 * usual, steps[peak] / 12)))
    if width + 1 >= half:
        return width, False
    rise = median(np.abs(profiles[:, width + 1] - profiles[:, 0]))
    return width, rise > ABRUPT * max(usual, median(np.abs(profiles[:, half + width + 1] - profiles[:, half])))


def _trace(image: Array, field: Array, ground: float, tolerance: float) -> Array:
    """The grid decides away from the field's edge, and each pixel's own value near it."""
    from scipy import ndimage

    square = np.ones((3, 3))
    zones = ndimage.binary_dilation(field, square, 2).astype(np.uint8)
    zones += ndimage.binary_erosion(field, square, border_value=1)
    down, across = (_nearest(length) for length in image.shape)
    outside = np.empty(image.shape, bool)
    for rows in strips(image):
        zone = zones[down[rows]][:, across]
        outside[rows] = (zone == 0) | ((zone == 1) & (np.abs(image[rows].astype(float) - ground) <= tolerance))
    return outside


def _nearest(length: int) -> Array:
    """Each pixel's nearest grid line; a tie goes towards the middle."""
    grid, pixels = spaced(length, GRID), np.arange(length)
    return np.searchsorted((grid[1:] + grid[:-1]) / 2, pixels + np.where(pixels < length / 2, 0.25, -0.25))
