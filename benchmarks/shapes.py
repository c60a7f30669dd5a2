"""Sets and densities with known dimensions."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage


def _product(motif, depth):
    whole = np.ones((1, 1))
    for _ in range(depth):
        whole = np.kron(whole, motif)
    return whole


def _drawn(points, side):
    picture = Image.new("1", (side, side))
    ImageDraw.Draw(picture).line([(z.real, z.imag) for z in points], 1)
    return np.array(picture)


def gasket(angle):
    return turned(_product([[1, 1], [1, 0]], 9) > 0, angle)


def carpet(angle):
    return turned(_product([[1, 1, 1], [1, 0, 1], [1, 1, 1]], 6) > 0, angle)


def koch(angle, side=640):
    points = np.array([-0.48, 0.48], complex)
    for _ in range(6):
        steps = np.diff(points)[:, None] * [0, 1 / 3, 0.5 + 0.5j / np.sqrt(3), 2 / 3]
        points = np.r_[(points[:-1, None] + steps).ravel(), points[-1]]
    return _drawn(side * (points * np.exp(1j * np.radians(angle)) + 0.5 + 0.5j), side)


def line(angle, side=512):
    return _drawn(side * (np.array([-0.45, 0.45]) * np.exp(1j * np.radians(angle)) + 0.5 + 0.5j), side)


def disc(angle, side=400):
    return np.hypot(*(np.indices((side, side)) - side / 2 + angle / 90)) < 0.45 * side


def turned(image, angle):
    return ndimage.rotate(image, angle, order=0) if angle else image


SETS = {
    "Gasket": (gasket, np.log(3) / np.log(2)),
    "Carpet": (carpet, np.log(8) / np.log(3)),
    "Koch curve": (koch, np.log(4) / np.log(3)),
    "Line": (line, 1.0),
    "Filled disc": (disc, 2.0),
}


def binomial(weights, depth=9, rng=None):
    """Each square shares its mass among its four quarters by these weights, in random order if there is an `rng`."""
    mass = np.ones((1, 1))
    for _ in range(depth):
        shares = np.broadcast_to(weights, (*mass.shape, 4))
        shares = rng.permuted(shares, axis=-1) if rng else shares
        mass = (mass[..., None] * shares).reshape(*mass.shape, 2, 2).swapaxes(1, 2).reshape(2 * len(mass), -1)
    return mass


def binomial_dimensions(weights, orders):
    p = np.asarray(weights)
    return np.array([-p @ np.log2(p) if q == 1 else np.log2(np.sum(p**q)) / (1 - q) for q in orders])
