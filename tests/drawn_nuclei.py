"""Fields of nuclei whose number and places are known."""

import numpy as np
from scipy import ndimage
from skimage.draw import ellipse


def drawn_nuclei(across, seed=0, pitch=56, radius=10):
    """An image and its labels. A fifth of the nuclei touch another, and the light falls to a third in one corner."""
    rng, side = np.random.default_rng(seed), across * pitch
    labels, glow = np.zeros((side, side), int), np.zeros((side, side))
    for place, cell in enumerate(np.ndindex(across, across)):
        centre, size = (np.array(cell) + 0.5) * pitch + rng.uniform(-3, 3, 2), radius * rng.uniform(0.8, 1.15)
        angle = rng.uniform(0, np.pi)
        step = 0.85 * size * np.array([np.cos(angle), np.sin(angle)])
        for y, x in [centre - step, centre + step] if place % 9 == 4 else [centre]:
            pixels = ellipse(y, x, size, size * rng.uniform(1, 1.25), rotation=angle + rng.uniform(-0.5, 0.5))
            labels[pixels], glow[pixels] = labels.max() + 1, rng.uniform(0.7, 1.3)
    y, x = np.mgrid[:side, :side] / side
    light = np.exp(-1.1 * ((x - 0.3) ** 2 + (y - 0.3) ** 2))
    texture = 1 + 0.5 * ndimage.gaussian_filter(rng.normal(size=glow.shape), 1.5)
    return rng.poisson(200 * light * (0.6 + ndimage.gaussian_filter(glow * texture, 1))).astype(np.uint16), labels


def overlaps(true, found):
    """For each true label, its intersection over union with the found one that covers most of it."""
    scores = []
    for label in np.unique(true[true > 0]):
        inside = true == label
        match = found == np.bincount(found[inside].astype(int))[1:].argmax() + 1 if found[inside].any() else ~inside
        scores.append((inside & match).sum() / (inside | match).sum())
    return np.array(scores)
