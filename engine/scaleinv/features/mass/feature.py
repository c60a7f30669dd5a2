"""What this feature registers."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.boxes import counts, is_counted, mass_dimensions
from scaleinv.estimators.scaling.band import chosen_range
from scaleinv.features.contract import Column, Feature, Methods, Values
from scaleinv.features.mass import panel
from scaleinv.features.shared.scaling_keys import estimate_text
from scaleinv.figures.parts import counted_units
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


def _methods(study: Study) -> Methods:
    if not is_counted(study):
        return Methods()
    found, settings = mass_dimensions(study), study.settings
    cut = f", after a threshold made {settings.threshold:.0%} black" if settings.count == "threshold" else ""
    what = "each image as a density" if found.kind == DENSITY else f"the {found.kind} pixels{cut}"
    if shape := settings.shape:
        what = f"the {'filled shape' if shape == 'filled' else shape} of each object or set{cut}"
    bends = not chosen_range(study) and any(one.boxes.bends for one in found.images)
    sentences = [
        f"The dimensions D_q and the lacunarity of {counted_units(len(found.images), found.units)} come from boxes at "
        f"many positions of the grid, counting {what}.",
        "The fit for a lone object allowed for its pixels and its outline." if bends else "",
        found.warning,
    ]
    return Methods(sentences)


def _summary(results: Mapping[str, Any]) -> Iterator[str]:
    if (mass := results.get("mass_dimensions")) and mass["counted"] != DENSITY:
        value = estimate_text(mass["value"][0], mass["low"][0], mass["high"][0])
        yield f"D0 = {value}, of the {mass['counted']} set. {mass['warning']}".strip()


COLUMNS = [
    Column("d0", "D₀", tested=True, interval=True),
    Column("d1", "D₁", tested=True, interval=True),
    Column("d2", "D₂", tested=True, interval=True),
    Column("lacunarity", "lacunarity", tested=True, interval=True),
    Column("white_counted", "white counted", decimals=0),
]
FEATURE = Feature(
    [panel.PANEL],
    {"mass_dimensions": _mass_dimensions},
    Values(COLUMNS, _values, is_counted),
    methods=_methods,
    summary=_summary,
)
