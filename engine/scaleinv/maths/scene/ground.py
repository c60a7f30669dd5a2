"""The ground on which objects lie: how it is lit, and whether it is plain."""

import numpy as np

from scaleinv.maths.arrays import Array

GROUND_DEGREE = 4  # enough for a tilt and a vignette together, and too stiff to follow an object
FITTED_SIDE = 96  # about so many rows and columns are fitted
ROUNDS = 12
GLANCE_SIDE = 400
# Objects on a plain ground: there are several, they cover little, and few pixels are neither they nor ground.
FEWEST_OBJECTS, MOST_COVER, LEAST_CONTRAST, MOST_BETWEEN = 4, 0.4, 10, 1.5


def polynomial_terms(rows: Array, columns: Array, shape: tuple[int, ...], degree: int) -> Array:
    """xⁱyʲ for i + j ≤ degree at each place, with x and y from −1 to 1 across the image."""
    y, x = 2 * rows / shape[0] - 1, 2 * columns / shape[1] - 1
    return np.stack([y**j * x**i for j, i in _powers(degree)], axis=-1)


def polynomial_image(weights: Array, shape: tuple[int, ...], degree: int) -> Array:
    table = np.zeros((degree + 1, degree + 1))
    table[tuple(np.transpose(_powers(degree)))] = weights
    y, x = (np.vander(2 * np.arange(side) / side - 1, degree + 1, increasing=True) for side in shape)
    return (y @ table).astype(np.float32) @ x.T.astype(np.float32)


def _powers(degree: int) -> list[tuple[int, int]]:
    return [(j, i) for j in range(degree + 1) for i in range(degree + 1 - j)]


def ground_under(values: Array, degree: int = GROUND_DEGREE) -> Array:
    """A polynomial fitted to the pixels that do not stand out above it. The degree rises as they become known."""
    down, across = (max(side // FITTED_SIDE, 1) for side in values.shape)
    rows, columns = np.nonzero(np.isfinite(values[::down, ::across]))
    rows, columns = rows * down, columns * across
    if not len(rows):
        return np.zeros(values.shape, np.float32)
    levels, is_ground = values[rows, columns].astype(float), np.ones(len(rows), bool)
    for reached in sorted({min(degree, step) for step in (1, 2, GROUND_DEGREE)}):
        terms = polynomial_terms(rows, columns, values.shape, reached)
        for _ in range(ROUNDS // 3):
            fitted = terms[is_ground]
            weights = np.linalg.lstsq(fitted.T @ fitted, fitted.T @ levels[is_ground], rcond=None)[0]
            excess = levels - terms @ weights
            low, middle = np.quantile(excess[is_ground], [0.16, 0.5])  # a standard deviation apart
            is_ground = excess <= middle + 2.5 * (middle - low)
    return polynomial_image(weights, values.shape, degree)


def kind_of_outliers(values: Array) -> str:
    """Whether the pixels that lie furthest from the median are "bright" or "dark"."""
    low, middle, high = np.nanquantile(values, [0.005, 0.5, 0.995])
    return "bright" if high - middle >= middle - low else "dark"


def objects_on_plain_ground(values: Array) -> str:
    """At a glance: "bright", "dark", or "" for any other picture."""
    step = -(-max(values.shape) // GLANCE_SIDE)
    glance = values[::step, ::step].astype(np.float32)
    known = glance[np.isfinite(glance)]
    if known.size < glance.size / 2 or min(glance.shape) < 16:
        return ""
    kind = kind_of_outliers(known)
    signed = (glance - np.median(known)) * (1 if kind == "bright" else -1)
    return kind if _stand_apart(np.nan_to_num(signed - ground_under(signed))) else ""


def _stand_apart(excess: Array) -> bool:
    """Whether what is over the ground is several separate objects, with little between their level and the ground's."""
    from scipy import ndimage

    excess = ndimage.uniform_filter(excess, 3)  # grain does not make a ground less plain
    low, middle, high = np.quantile(excess, [0.01, 0.5, 0.99])
    if high - middle <= LEAST_CONTRAST * (middle - low):
        return False
    marked, off_ground = excess > middle + (high - middle) / 4, np.abs(excess - middle) > (high - middle) / 12
    if off_ground.mean() > MOST_COVER or (off_ground & ~marked).sum() > MOST_BETWEEN * marked.sum():
        return False
    areas = np.bincount(ndimage.label(marked)[0].ravel())[1:]
    return bool(np.count_nonzero(areas >= 9) >= FEWEST_OBJECTS and areas.max() < areas.sum() / 2)
