"""Each folder here is one feature: its analysis, its panels, its keys of results.json and its table columns."""

from functools import cache
from importlib import import_module
from typing import Any

from scaleinv.features.contract import Feature, Panel
from scaleinv.model.document import Controls
from scaleinv.model.options import refuse_unknown

FOLDERS = (
    "zoom",
    "wavelet",
    "exponents",
    "multifractal",
    "surface",
    "maps",
    "kurtosis",
    "directions",
    "mass",
    "colour",
    "region",
    "claims",
    "spectrum",
    "reconstruction",
    "layers",
    "cascade",
    "information",
    "independence",
    "synthesis",
    "contest",
    "stability",
    "groups",
    "stimuli",
)


@cache
def features() -> list[Feature]:
    return [import_module(f"{__name__}.{folder}.feature").FEATURE for folder in FOLDERS]


def panels() -> dict[str, Panel[Any]]:
    return {one.key: one for feature in features() for one in feature.panels}


def panel(key: str) -> Panel[Any]:
    refuse_unknown("panel", [key], panels())
    return panels()[key]


def control_types() -> dict[str, type[Controls]]:
    """All that a project may hold, by name."""
    kinds = [one.controls for one in panels().values()] + [kind for one in features() for kind in one.controls]
    return {kind.name: kind for kind in kinds}
