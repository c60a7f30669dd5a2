"""What this feature registers."""

from contextlib import suppress
from math import nan
from typing import Any

from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.directions import TOO_SMALL, by_orientation, directions, directions_by_image
from scaleinv.features.contract import Column, Feature, Values
from scaleinv.features.directions import panel
from scaleinv.maths.spectra.oriented import ORIENTATIONS, ORIENTED_ORDERS
from scaleinv.maths.spectra.sectors import ANGLES
from scaleinv.model.sample import Sample


def _directions(study: Study) -> dict[str, Any]:
    found, oriented = directions(study), None
    with suppress(ScaleinvError):
        tau, c2 = by_orientation(study)
        oriented = {"angle": ORIENTATIONS, "p": ORIENTED_ORDERS, "tau": tau.as_dict(), "c2": c2.as_dict()}
    return {
        "angle": ANGLES,
        "hurst": found.hurst.as_dict(),
        "amplitude": found.amplitude.as_dict(),
        "anisotropic": found.anisotropic,
        "anisotropic_share": found.share,
        "probabilities": [one.probability for one in found.tests],
        "axis": found.axis,
        "oriented": oriented,
        "images": len(found.tests),
        "units": found.units,
    }


def _values(study: Study) -> dict[Sample, dict[str, Any]]:
    values: dict[Sample, dict[str, Any]] = {sample: {"reason": TOO_SMALL} for sample in study.samples}
    for sample, one in directions_by_image(study).items():
        test = one.isotropy
        values[sample] = {"anisotropy": test.ratio, "axis_degrees": test.axis, "isotropy_probability": test.probability}
    return values


COLUMNS = [
    Column("anisotropy", "anisotropy", tested=True, degree=nan, decimals=2),
    Column("axis_degrees", "axis (°)", decimals=0),
    Column("isotropy_probability", "p, isotropy"),
]
FEATURE = Feature(
    [panel.PANEL], {"directions": _directions}, Values(COLUMNS, _values, lambda study: not study.settings.wavelet)
)
