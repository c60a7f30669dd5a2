"""Finding objects: a threshold, and a watershed that parts those that touch."""

from dataclasses import dataclass

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array
from scaleinv.maths.scene.ground import ground_under, polynomial_image, polynomial_terms

SMOOTHING = 1.0  # pixels
ABOVE_NOISE = 4  # standard deviations of the ground, below which nothing is an object
ABOVE_THRESHOLD = 2  # and by how many an object must clear the threshold somewhere
ROUNDING = 1e-4  # of the whole range
FEWEST_TO_SHOW_LIGHT = 30  # objects; five for each term of a quadratic
SMALL_SHARE, SMALLEST_AREA = 0.15, 9  # of a typical object's area, and in pixels
NECK = 0.85  # two parts are two objects if they join at less than this share of the lower one's height
LEAST_DIP = 0.7  # pixels, which the roughness of a digital outline does not reach
MOST_SLENDER = 6  # times the area of its inscribed circle; a worm or a fibre is not cut where it narrows


@dataclass(frozen=True)
class Rule:
    dark: bool = False
    level: float | None = None  # None is automatic
    as_lit: bool = False
    joined: bool = False
    smallest: float | None = None  # an area in pixels; None is automatic
    at_border: bool = False


def find_objects(values: Array, rule: Rule) -> Array:
    """A label image, with 0 for the ground. NaN is outside the picture. The labels need not be consecutive."""
    from scipy import ndimage
    from skimage.measure import label

    known = np.isfinite(values)
    if not known.any():
        return np.zeros(values.shape, np.int32)
    marked, brightness = _marked(values, known, rule)
    checkpoint()
    labels = label(marked, connectivity=2)
    if not marked.any():
        return labels
    if brightness is not None:
        labels = label(_with_holes_filled(marked, SMALL_SHARE * _typical_area(labels)) & known, connectivity=2)
    if not rule.joined:
        labels = _parted(labels, brightness)
    smallest = max(SMALL_SHARE * _typical_area(labels), SMALLEST_AREA) if rule.smallest is None else rule.smallest
    kept = np.bincount(labels.ravel()) >= smallest
    if not rule.at_border:
        kept[np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = False
        if not known.all():  # a lone dead pixel is no border
            kept[labels[ndimage.binary_dilation(ndimage.binary_opening(~known, np.ones((3, 3))))]] = False
    return np.where(kept[labels], labels, 0)


def _marked(values: Array, known: Array, rule: Rule) -> tuple[Array, Array | None]:
    """The objects' pixels; and their height above the ground, if the threshold is automatic."""
    from scipy import ndimage

    if rule.level is not None:
        return known & (values <= rule.level if rule.dark else values >= rule.level), None
    present = values[known]
    low, high = present.min(), present.max()
    if ((present == low) | (present == high)).all():  # a mask is taken as it is
        return (values == (low if rule.dark else high)) & (low < high), None
    scaled = ((values - np.float64(low)) / (np.float64(high) - np.float64(low))).astype(np.float32)
    signed = -scaled if rule.dark else scaled
    excess = signed - ground_under(signed, 0) if rule.as_lit else signed - ground_under(signed)
    excess = ndimage.gaussian_filter(np.where(known, excess, np.float32(0)), SMOOTHING)
    checkpoint()
    if not rule.as_lit:
        excess /= _light_on_objects(excess, _above_threshold(excess, known))
    return _above_threshold(excess, known), excess


def _above_threshold(excess: Array, known: Array) -> Array:
    """Without the specks that clear it by no more than the noise does."""
    from skimage.measure import label

    present = excess[known]
    present = present[:: present.size // 300_000 | 1]
    low, middle = np.quantile(present, [0.16, 0.5])
    ground = min(middle, -low)  # where objects cover most of the image, the median is theirs
    noise = max(ground - low, 0)
    level = _threshold(present, max(ground + ABOVE_NOISE * noise, ROUNDING))
    labels = label(known & (excess > level), connectivity=2)
    clear = np.zeros(labels.max() + 1, bool)
    clear[labels[known & (excess > level + ABOVE_THRESHOLD * noise)]] = True
    return clear[labels]


def _threshold(excess: Array, floor: float) -> float:
    """Otsu's (1979), with the brightest quarter of the objects' pixels capped, so that a few cannot raise it."""
    from skimage.filters import threshold_otsu

    level = max(float(threshold_otsu(excess)), floor)
    for _ in range(3):
        if (excess > level).any():
            level = max(float(threshold_otsu(np.minimum(excess, np.quantile(excess[excess > level], 0.75)))), floor)
    return level


def _light_on_objects(excess: Array, marked: Array) -> Array | float:
    """Dim light dims the objects too. It is a quadratic, fitted to the logarithm of their mean heights."""
    from skimage.measure import label

    rows, columns = np.nonzero(marked)
    labels = label(marked)[rows, columns] - 1
    areas = np.bincount(labels)
    large = areas >= SMALLEST_AREA
    if large.sum() < FEWEST_TO_SHOW_LIGHT:
        return 1.0
    y, x, heights = ((np.bincount(labels, one) / areas)[large] for one in (rows, columns, excess[rows, columns]))
    terms, logs = polynomial_terms(y, x, excess.shape, 2), np.log(heights / np.median(heights))
    weights = np.linalg.lstsq(terms, logs, rcond=None)[0]
    fitted = (terms @ weights).astype(np.float32)
    return np.exp(polynomial_image(weights, excess.shape, 2).clip(fitted.min(), fitted.max()))


def _typical_area(labels: Array) -> float:
    """The median, with each object weighted by its width, so that neither specks nor one clump decide it."""
    areas = np.bincount(labels.ravel())[1:]
    areas = np.sort(areas[areas >= min(SMALLEST_AREA, areas.max())])
    weights = np.cumsum(np.sqrt(areas))
    return float(areas[np.searchsorted(weights, weights[-1] / 2)])


def _with_holes_filled(marked: Array, largest: float) -> Array:
    from skimage.measure import label

    holes = label(~marked, connectivity=1)
    return marked | (np.bincount(holes.ravel()) <= largest)[holes]


def _parted(labels: Array, brightness: Array | None) -> Array:
    """A watershed of the distance to the ground. A dim seam between two objects deepens their neck."""
    from scipy import ndimage
    from skimage.measure import label
    from skimage.segmentation import watershed

    marked = labels > 0
    height, boxes = np.zeros(labels.shape, np.float32), ndimage.find_objects(labels)
    for number, box in enumerate(boxes, 1):
        checkpoint()
        around = tuple(slice(max(part.start - 1, 0), part.stop + 1) for part in box)
        inside = labels[around] == number
        height[around][inside] = ndimage.distance_transform_edt(inside)[inside]
    if brightness is not None:
        own, inside = labels[marked], brightness[marked].clip(0)
        means = np.bincount(own, inside) / np.bincount(own).clip(1)
        height[marked] *= np.sqrt(inside / means[own])
    height = np.where(marked, ndimage.gaussian_filter(height, SMOOTHING), np.float32(0))
    peaks = label(marked & (height == ndimage.maximum_filter(height, 3)), connectivity=2)
    checkpoint()
    summits = np.nonzero(peaks)
    tops, owners = np.zeros(peaks.max() + 1), np.zeros(peaks.max() + 1, int)
    tops[peaks[summits]], owners[peaks[summits]] = height[summits], labels[summits]
    # Most objects have one peak, and need no flooding.
    own_peak = np.zeros(labels.max() + 1, np.int32)
    own_peak[owners] = np.arange(len(owners))
    basins = own_peak[labels]
    for clump in np.flatnonzero(np.bincount(owners) > 1):
        checkpoint()
        box = boxes[clump - 1]
        inside = labels[box] == clump
        basins[box][inside] = watershed(-height[box], peaks[box] * inside, connectivity=2, mask=inside)[inside]
    areas = np.bincount(basins.ravel(), minlength=len(tops))
    return _merged(tops.tolist(), areas.tolist(), _necks(basins, height))[basins]


def _necks(basins: Array, height: Array) -> list[tuple[int, int, float]]:
    """Each pair of basins that touch, with the height of the pass between them. The highest come first."""
    first, rest, every = slice(None, -1), slice(1, None), slice(None)
    found = []
    for here, there in (
        ((first, every), (rest, every)),
        ((every, first), (every, rest)),
        ((first, first), (rest, rest)),
        ((first, rest), (rest, first)),
    ):
        one, other = basins[here], basins[there]
        meet = (one != other) & (one > 0) & (other > 0)
        found.append((one[meet], other[meet], np.minimum(height[here][meet], height[there][meet])))
    ones, others, passes = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-passes, kind="stable")
    pairs = np.minimum(ones, others).astype(np.int64) << 32 | np.maximum(ones, others)
    highest = order[np.sort(np.unique(pairs[order], return_index=True)[1])]
    return list(zip(ones[highest].tolist(), others[highest].tolist(), passes[highest].tolist(), strict=True))


def _merged(tops: list[float], areas: list[int], necks: list[tuple[int, int, float]]) -> Array:
    """For each basin, the highest one that it joins without a real neck."""
    owners = list(range(len(tops)))

    def owner(basin: int) -> int:
        while owners[basin] != basin:
            owners[basin] = owners[owners[basin]]
            basin = owners[basin]
        return basin

    def is_shallow(lower: int, higher: int, neck: float) -> bool:
        return neck > min(NECK * tops[lower], tops[lower] - LEAST_DIP)

    def is_slender(lower: int, higher: int, neck: float) -> bool:
        return higher in slender or lower in slender

    for joins in (is_shallow, is_slender):
        slender = {k for k, top in enumerate(tops) if areas[k] > MOST_SLENDER * np.pi * top**2}
        for one, other, neck in necks:
            lower, higher = sorted((owner(one), owner(other)), key=tops.__getitem__)
            if lower != higher and joins(lower, higher, neck):
                owners[lower] = higher
                areas[higher] += areas[lower]
    return np.array([owner(basin) for basin in range(len(tops))], np.int32)
