"""The colour maps that are known by name, and which of them drew some colours."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.spatial import KDTree

MAP_STEPS = np.arange(256.0)
FINE_STEPS = np.linspace(0, 255, 255 * 8 + 1)
MOST_QUALITATIVE_COLOURS = 20
FAR_STEPS = 40
EXACT_ERROR = 1.5  # Truncating three samples to 8 bits moves a colour about this far.
# Two readings agree if, in deviations, they differ by less than this once scale and offset are taken out.
AGREEMENT = 0.05


# JPEG keeps luma far better than chroma, so scattered colours are placed mostly by their luma.
LUMA_FIRST = np.eye(3) + 7 * np.array([[0.299], [0.587], [0.114]])


@dataclass(frozen=True)
class Match:
    name: str
    error: float  # Four colours in five are this close to the map.
    colours: KDTree
    places: np.ndarray  # NaN where the colour occurs twice in the map

    @property
    def tolerance(self) -> float:
        return 4 if self.error == 0 else 20 + 6 * self.error

    def locate(self, colours: np.ndarray) -> np.ndarray:
        """Each colour's place along the map, or NaN."""
        distance, nearest = self.colours.query(colours, distance_upper_bound=self.tolerance)
        on_map = np.isfinite(distance)
        if self.error > EXACT_ERROR:
            nearest[on_map] = self._by_luma.query(colours[on_map] @ LUMA_FIRST)[1]
        return np.append(self.places, np.nan)[nearest]

    def ambiguous_share(self, colours: np.ndarray) -> float:
        distance, nearest = self.colours.query(colours)
        return float(np.mean(np.isnan(self.places[nearest]) & (distance < self.tolerance)))

    def agrees_with(self, other: "Match", colours: np.ndarray) -> bool:
        readings = np.array([self.locate(colours), other.locate(colours)])
        return bool(1 - np.corrcoef(readings[:, np.isfinite(readings).all(0)])[0, 1] ** 2 < AGREEMENT**2)

    @cached_property
    def _by_luma(self) -> KDTree:
        return KDTree(self.colours.data @ LUMA_FIRST)


@cache
def known_maps() -> dict[str, KDTree]:
    from matplotlib import colormaps

    place = np.linspace(0, 1, len(FINE_STEPS))[:, None]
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


def matches(colours: np.ndarray, scatter: float) -> list[Match]:
    """The maps within `scatter` of the colours that fit as well as any does, best first."""
    colours, limit = colours[:: 1 + len(colours) // 400], max(EXACT_ERROR, scatter)
    misses = {name: tree.query(colours, distance_upper_bound=3 * limit)[0] for name, tree in known_maps().items()}
    errors = {name: float(np.quantile(miss, 0.8, method="lower")) for name, miss in misses.items()}
    limit = min(limit, max(EXACT_ERROR, 1.1 * min(errors.values())))
    names = sorted((name for name in errors if errors[name] <= limit), key=errors.__getitem__)
    covered = {name: np.mean(misses[name] < 3 * limit) for name in names}
    found = [_match(name, errors[name], colours) for name in names if covered[name] > max(covered.values()) - 0.02]
    return [match for match in found if match.error == 0] or found


def _match(name: str, error: float, colours: np.ndarray) -> Match:
    tree, places = known_maps()[name], FINE_STEPS
    if tree.n <= MOST_QUALITATIVE_COLOURS:  # Its colours name classes, and have no order.
        return Match(name, error, tree, np.full(tree.n, np.nan))
    error = max(error, 0.1)  # Only the map's own steps count as a perfect fit.
    # Most pictures hold those 256 steps, often cut to 8 bits, and they give back whole numbers.
    for stored in (np.floor, np.rint, np.asarray):
        steps = KDTree(stored(known_maps()[name].data[::8]))
        if np.mean(steps.query(colours)[0] < 0.01) > 0.65:
            tree, places, error = steps, MAP_STEPS, 0
    pairs = tree.query_pairs(max(EXACT_ERROR, 2 * error), output_type="ndarray")
    places = places.copy()
    places[pairs[np.ptp(places[pairs], axis=1) > FAR_STEPS]] = np.nan
    return Match(name, error, tree, places)
