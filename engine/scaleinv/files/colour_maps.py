"""The colour maps that are known by name, and which of them drew some colours."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial import KDTree

STEPS = np.arange(256.0)
FINE_STEPS = np.linspace(0, 255, 255 * 8 + 1)
MOST_QUALITATIVE_COLOURS = 20
FAR_STEPS = 40
EXACT_ERROR = 1.5  # Truncating three samples to 8 bits moves a colour about this far.
# Two readings agree if, in deviations, they differ by less than this once scale and offset are taken out.
AGREEMENT = 0.05


@dataclass(frozen=True)
class Match:
    name: str
    colours: KDTree
    places: np.ndarray  # NaN where the colour occurs twice in the map
    tolerance: float

    def locate(self, colours: np.ndarray) -> np.ndarray:
        """Each colour's place along the map, or NaN."""
        _, nearest = self.colours.query(colours, distance_upper_bound=self.tolerance)
        return np.append(self.places, np.nan)[nearest]


@cache
def known_maps() -> dict[str, KDTree]:
    from matplotlib import colormaps

    place = FINE_STEPS[:, None] / 255
    tables = {
        "classic jet": 1.5 - np.abs(4 * place - [3, 2, 1]),
        "classic hot": (8 * place - [0, 3, 6]) / [3, 3, 2],
    }
    for name in colormaps:
        if not name.endswith("_r"):
            table = colormaps[name](np.arange(colormaps[name].N))[:, :3]
            if len(table) > MOST_QUALITATIVE_COLOURS:
                table = np.column_stack([np.interp(FINE_STEPS, np.linspace(0, 255, len(row)), row) for row in table.T])
            tables[name] = table
    return {name: KDTree(255 * table.clip(0, 1)) for name, table in tables.items()}


def matches(colours: np.ndarray, largest_error: float) -> list[Match]:
    """The maps that fit as well as any does, best first."""
    few = colours[:: 1 + len(colours) // 300]
    errors = {
        name: float(np.quantile(tree.query(few, distance_upper_bound=4 * largest_error)[0], 0.8, method="lower"))
        for name, tree in known_maps().items()
    }
    limit = min(largest_error, max(EXACT_ERROR, 1.2 * min(errors.values())))
    return [_match(name, errors[name], few) for name in sorted(errors, key=errors.__getitem__) if errors[name] <= limit]


def agree(first: np.ndarray, second: np.ndarray) -> bool:
    both = np.isfinite(first + second)
    return bool(1 - np.corrcoef(first[both], second[both])[0, 1] ** 2 < AGREEMENT**2)


def _match(name: str, error: float, colours: np.ndarray) -> Match:
    tree, places = known_maps()[name], FINE_STEPS
    if tree.n <= MOST_QUALITATIVE_COLOURS:  # Its colours name classes, and have no order.
        return Match(name, tree, np.full(tree.n, np.nan), EXACT_ERROR)
    # Most pictures hold the 256 steps cut to 8 bits, and these give back whole numbers.
    for to_bytes in (np.floor, np.rint):
        steps = KDTree(to_bytes(known_maps()[name].data[::8] + 1e-9))
        if np.mean(steps.query(colours)[0] < 0.01) > 0.8:
            tree, places = steps, STEPS
    pairs = tree.query_pairs(max(EXACT_ERROR, 2 * error), output_type="ndarray")
    twins = pairs[np.ptp(places[pairs], axis=1) > FAR_STEPS]
    places = places.copy()
    places[twins.ravel()] = np.nan
    return Match(name, tree, places, 4 if error <= EXACT_ERROR else 12 + 5 * error)
