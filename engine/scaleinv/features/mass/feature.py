"""What this feature registers."""

from typing import Any

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.boxes import counts, is_counted, mass_dimensions
from scaleinv.features.contract import Column, Feature, Values
from scaleinv.features.mass import panel
from scaleinv.maths.exponents.mass import DENSITY
from scaleinv.model.sample import Sample

LACUNARITY_SIDE = 8  # pixels, for the table


def _mass_dimensions(study: Study) -> dict[str, Any]:
    found = mass_dimensions(study)
    first = found.images[0]
    return {
        "q": found.orders,
        **found.dimensions.as_dict(),
        "alpha": found.alpha.as_dict(),
        "f": found.f.as_dict(),
        "lacunarity": {"side_px": found.sides, **found.lacunarity.as_dict()},
        "counted": found.kind,
        "shape": study.settings.shape,
        "sides_px": first.boxes.sides[first.fit.used][[0, -1]],
        "warning": found.warning,
        "images": len(found.images),
        "units": found.units,
    }


def _values(study: Study) -> dict[Sample, dict[str, Any]]:
    rows: dict[Sample, dict[str, Any]] = {}
    for sample, one in counts(study).items():
        if isinstance(one, str) or (one.boxes.kind == DENSITY and study.settings.count != DENSITY):
            rows[sample] = {"reason": one if isinstance(one, str) else "it is not two-valued"}
            continue
        rows[sample] = {
            "reason": f"it is too small for boxes of {LACUNARITY_SIDE} pixels",
            "white_counted": one.boxes.kind == "white",
        }
        for order in (0, 1, 2):
            rows[sample] |= one.own("dimensions")[np.searchsorted(one.boxes.orders, order)].as_columns(f"d{order}")
        for place in np.flatnonzero(one.boxes.sides == LACUNARITY_SIDE):
            rows[sample] |= one.own("lacunarity")[place].as_columns("lacunarity")
    return rows


COLUMNS = [
    Column("d0", "D₀", tested=True, interval=True),
    Column("d1", "D₁", tested=True, interval=True),
    Column("d2", "D₂", tested=True, interval=True),
    Column("lacunarity", "lacunarity", tested=True, interval=True),
    Column("white_counted", "white counted", decimals=0),
]
FEATURE = Feature([panel.PANEL], {"mass_dimensions": _mass_dimensions}, Values(COLUMNS, _values, is_counted))
