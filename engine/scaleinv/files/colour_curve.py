"""Judges cheaply whether some colours lie along one curve. Colours are rows of red, green and blue from 0 to 255."""

from dataclasses import dataclass

import numpy as np

GREY_CHROMA = 6  # Below this, rounding decides the hue.
TINT_CHROMA = 40
TINT_HUE_DEGREES = 35
PIECES = 24
ROUNDING = 0.9  # The most that 8-bit samples and the bend of a piece add to a curve's thickness.


@dataclass(frozen=True)
class Shape:
    thickness: float  # RMS distance from the axis of a typical piece
    length: float
    widest_gap: float


def chroma(colours: np.ndarray) -> np.ndarray:
    red, green, blue = np.moveaxis(colours, -1, 0)
    return np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)


def is_one_hue(colours: np.ndarray) -> bool:
    strength = chroma(colours)
    if strength.max() < TINT_CHROMA:
        return True
    hues = colours[strength > TINT_CHROMA / 2] @ np.exp(2j * np.pi * np.arange(3) / 3)
    turns = np.sort(np.angle(hues * hues.sum().conj(), deg=True))
    outliers = len(turns) // 50
    return bool(turns[-1 - outliers] - turns[outliers] < TINT_HUE_DEGREES)


def spreads(colours: np.ndarray) -> np.ndarray:
    """The deviations along the three principal axes, smallest first."""
    return np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(colours.T))))


def shape_of(colours: np.ndarray) -> Shape:
    """Cuts the cloud into compact pieces; those of a curve are needles."""
    anchors = np.random.default_rng(0).permutation(colours)[: min(PIECES, max(1, len(colours) // 4))]
    nearest = ((anchors**2).sum(1) - 2 * colours @ anchors.T).argmin(1)
    members = (nearest == np.unique(nearest)[:, None]).astype(float)
    sizes = members.sum(1)
    centres = members @ colours / sizes[:, None]
    products = members @ (colours[:, :, None] * colours[:, None]).reshape(-1, 9) / sizes[:, None]
    variances = np.abs(np.linalg.eigvalsh(products.reshape(-1, 3, 3) - centres[:, :, None] * centres[:, None]))
    thickness = np.median(np.repeat(np.sqrt(variances[:, :2].sum(1)), sizes.astype(int)))
    links = _shortest_links(centres)
    return Shape(float(thickness), sum(links), max(links, default=0))


def _shortest_links(points: np.ndarray) -> list[float]:
    """The edges of the minimum spanning tree, which follows a curve."""
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    reach, joined, links = distances[0], np.arange(len(points)) == 0, []
    for _ in points[1:]:
        closest = np.where(joined, np.inf, reach).argmin()
        links.append(float(reach[closest]))
        joined[closest] = True
        reach = np.minimum(reach, distances[closest])
    return links
