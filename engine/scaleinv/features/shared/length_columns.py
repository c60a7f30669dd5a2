"""Showing a column of metres in a unit that suits it."""

import numpy as np

from scaleinv.io.lengths import LENGTHS, unit_for
from scaleinv.maths.arrays import Array


def handy_unit(heading: str, values: Array) -> tuple[str, float]:
    """The heading to show, and what to divide the values by. Only one that ends in (m) changes."""
    if not heading.endswith("(m)") or not np.isfinite(values).any():
        return heading, 1.0
    unit = unit_for(float(np.nanmedian(values)))
    return f"{heading.removesuffix('(m)')}({unit})", LENGTHS[unit]
