"""Judges cheaply whether some colours lie along one curve. Colours are rows of red, green and blue from 0 to 255."""

from dataclasses import dataclass

import numpy as np

GREY_CHROMA = 6  # Below this, rounding decides the hue.
TINT_CHROMA = 40
ONE_HUE_DEGREES = 35
PIECES = 24
COLOUR_ROUNDING = 0.9  # The most that 8-bit samples and the bend of a piece add to a curve's thickness.


@dataclass(frozen=True)
class Shape:
    thickness: float  # RMS distance from the axis of a typical piece
    length: float  # of the longest unbranched path through the cloud
    stray: float  # Nine colours in ten are this close to that path.
    widest_gap: float  # the longest share of the path that holds hardly any of the middle pixels


def chroma(colours: np.ndarray) -> np.ndarray:
    red, green, blue = np.moveaxis(colours, -1, 0)
    return np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)


def hue_range(colours: np.ndarray, trim: float = 0.02) -> float:
    """In degrees, without a share `trim` at each end. Faint colours count as one tint."""
    strength = chroma(colours)
    if strength.max() < TINT_CHROMA:
        return 0
    hues = colours[strength > TINT_CHROMA / 2] @ np.exp(2j * np.pi * np.arange(3) / 3)
    turns = np.sort(np.angle(hues * hues.sum().conj(), deg=True))
    outliers = int(trim * len(turns))
    return float(turns[-1 - outliers] - turns[outliers])


def spreads(colours: np.ndarray) -> np.ndarray:
    """The deviations along the three principal axes, smallest first."""
    return np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(colours.T))))


def shape_of(colours: np.ndarray, pixels: np.ndarray) -> Shape:
    """Cuts the distinct colours into compact pieces. Those of a curve are needles that lie end to end."""
    colours = colours[:: 1 + len(colours) // 700]
    piece = _pieces(colours)
    members = (piece == np.unique(piece)[:, None]).astype(float)
    sizes = members.sum(1)
    centres = members @ colours / sizes[:, None]
    products = members @ (colours[:, :, None] * colours[:, None]).reshape(-1, 9) / sizes[:, None]
    variances = np.abs(np.linalg.eigvalsh(products.reshape(-1, 3, 3) - centres[:, :, None] * centres[:, None]))
    thickness = np.median(np.repeat(np.sqrt(variances[:, :2].sum(1)), sizes.astype(int)))
    path = _longest_path(centres)
    length = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    distances = np.sort(_project(colours, path)[0])
    places = np.sort(_project(pixels[:: 1 + len(pixels) // 300], path)[1])
    gaps = np.diff(places[(np.linspace(0.05, 0.95, 19) * len(places)).astype(int)])
    return Shape(float(thickness), float(length), distances[len(colours) * 9 // 10], gaps.max() / length)


def _pieces(colours: np.ndarray) -> np.ndarray:
    """Each piece starts from the colour furthest from all before, so the pieces are of one size."""
    squares = (colours**2).sum(1)
    piece, reach = np.zeros(len(colours), int), np.full(len(colours), np.inf)
    for number in range(min(PIECES, max(2, len(colours) // 4))):
        anchor = reach.argmax()
        distance = squares - 2 * (colours @ colours[anchor]) + squares[anchor]
        piece[distance < reach] = number
        reach = np.minimum(reach, distance)
    return piece


def _longest_path(points: np.ndarray) -> np.ndarray:
    """The longest path in the minimum spanning tree. A tree grown from its far end holds it as one branch."""
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    path = [0]
    for _ in range(2):
        root = path[-1]
        branches, lengths = {root: [root]}, {root: 0.0}
        onward = np.full(distances.shape, np.inf)
        last = root
        for _ in points[1:]:
            onward[last] = distances[last]
            onward[:, list(branches)] = np.inf
            parent, last = divmod(int(onward.argmin()), len(points))
            branches[last], lengths[last] = [*branches[parent], last], lengths[parent] + distances[parent, last]
        path = branches[max(lengths, key=lengths.__getitem__)]
    return points[path]


def _project(colours: np.ndarray, path: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each colour is from the path, and how far along it."""
    starts, links = path[:-1], np.diff(path, axis=0)
    squares = (links**2).sum(1)
    along = colours @ links.T - (starts * links).sum(1)
    # The end pieces reach beyond their centres.
    order = np.arange(len(links))
    share = (along / squares).clip(np.where(order == 0, -0.7, 0), np.where(order == order[-1], 1.7, 1))
    from_start = (colours**2).sum(1)[:, None] - 2 * colours @ starts.T + (starts**2).sum(1)
    misses = np.abs(from_start - 2 * share * along + share**2 * squares)
    nearest = np.arange(len(colours)), misses.argmin(1)
    lengths = np.sqrt(squares)
    return np.sqrt(misses[nearest]), (lengths.cumsum() - (1 - share) * lengths)[nearest]
