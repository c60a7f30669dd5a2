"""How an image's local contrast depends on its brightness, as it does behind a tone curve."""

from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array, strips

# The quantiles of normal scores from −2.5 to 2.5, so that the tails get bins of their own.
BIN_EDGES = (0.006, 0.023, 0.067, 0.159, 0.309, 0.5, 0.691, 0.841, 0.933, 0.977, 0.994)
FEWEST_IN_A_BIN = 40
TABLE = 4096


@dataclass(frozen=True, eq=False)
class Tone:
    low: float
    high: float
    logs: Array  # the mean of ln L at even steps of brightness, about its overall mean

    @classmethod
    def fitted(cls, brightness: Array, logs: Array) -> "Tone":
        """`logs` is NaN where there is no leader."""
        used = np.flatnonzero(~np.isnan(logs))
        used = used[:: len(used) // 12_000 | 1]
        if len(used) < 2 * FEWEST_IN_A_BIN:
            return NO_TONE
        order = used[np.argsort(brightness.ravel()[used])]
        levels, values = (part.ravel()[order].astype(float) for part in (brightness, logs))
        edges = np.array(BIN_EDGES) * len(order)
        starts = np.r_[0, edges[np.minimum(edges, len(order) - edges) >= FEWEST_IN_A_BIN].astype(int)]
        centres, means = np.add.reduceat([levels, values - values.mean()], starts, 1) / np.diff(
            starts, append=len(order)
        )
        low, high = levels[0], max(levels[-1], levels[0] + 1e-6)
        return cls(low, high, np.interp(np.linspace(low, high, TABLE), centres, means).astype(np.float32))

    def at(self, brightness: Array) -> Array:
        places = (brightness - np.float32(self.low)) * np.float32((TABLE - 1) / (self.high - self.low))
        return self.logs.take(np.fmax(places + 0.5, 0).astype(np.intp), mode="clip")

    def undone(self, values: Array) -> Array:
        """Through the curve that makes contrast the same at every brightness."""
        levels, slopes = np.linspace(self.low, self.high, TABLE), np.exp(-self.logs.astype(float))
        curve, out = np.cumsum(slopes) * (levels[1] - levels[0]), np.empty_like(values)
        for rows in strips(values):
            part = values[rows]
            beyond = slopes[0] * np.minimum(part - self.low, 0) + slopes[-1] * np.maximum(part - self.high, 0)
            out[rows] = np.interp(part, levels, curve - curve[TABLE // 2]) + beyond
        return out


NO_TONE = Tone(0.0, 1.0, np.zeros(TABLE, np.float32))
