"""What this feature registers."""

from contextlib import suppress
from typing import Any

from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.choice import pyramid_estimator
from scaleinv.estimators.tasks import cells_for
from scaleinv.features.contract import Column, Feature, Values
from scaleinv.features.directions import panel
from scaleinv.features.directions.analysis import TOO_SMALL, by_orientation, directions
from scaleinv.maths.exponents.oriented import ORIENTATIONS, ORIENTED_ORDERS
from scaleinv.maths.exponents.sectors import ANGLES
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
    return {
        sample: {"anisotropy": test.ratio, "axis_degrees": test.axis, "isotropy_probability": test.probability}
        if (test := one.isotropy)
        else {"reason": one.problem or TOO_SMALL}
        for sample, one in pyramid_estimator(study.settings).measurements(study.batch, cells_for(study.samples))
    }


COLUMNS = [
    Column("anisotropy", "anisotropy", decimals=2),
    Column("axis_degrees", "axis (°)", decimals=0),
    Column("isotropy_probability", "p, isotropy"),
]
FEATURE = Feature(
    [panel.PANEL], {"directions": _directions}, Values(COLUMNS, _values, lambda study: not study.settings.wavelet)
)
