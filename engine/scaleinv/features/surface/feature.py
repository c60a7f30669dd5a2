"""What this feature registers."""

from math import nan
from typing import Any

from scaleinv.compute.study import Study
from scaleinv.features.contract import Column, Feature, Methods, Values
from scaleinv.features.surface import panel
from scaleinv.features.surface.analysis import Scans, has_heights, scans, surface
from scaleinv.features.surface.wording import JACOBS, height_methods
from scaleinv.model.sample import Sample


def _surface(study: Study) -> dict[str, Any] | None:
    if not has_heights(study):
        return None
    found = surface(study)
    groups = {name: _described(one) for name, one in found.groups.items()} if len(found.groups) > 1 else {}
    skipped = [{**sample.image.location, "reason": reason} for sample, reason in found.left_out.items()]
    return {"levelling": study.settings.levelling, **_described(found.whole), "groups": groups, "skipped": skipped}


def _described(found: Scans) -> dict[str, Any]:
    model, spectrum, roll_off = found.model, found.spectrum, None
    if model and model.length and found.sized:
        roll_off = {"hurst": model.hurst.as_dict(), "correlation_length": model.length.as_dict()}
    return {
        **_parameters(found),
        "psd": {"q": spectrum.q, "value": spectrum.power} if found.sized else None,
        "roll_off": roll_off,
        "hurst": model.hurst.as_dict() if model else None,
        "no_fit": found.refusal,
        "magnifications": [_magnification(one) for one in found.magnifications if one.sized],
        "left_out": found.left_out,
    }


def _parameters(found: Scans) -> dict[str, Any]:
    sq, sa, slope = (one.as_dict() for one in found.parameters)
    counts = {"images": len(found.scans), "units": found.unit_count}
    return {"sq": sq, "sa": sa, "rms_slope": slope if found.sized else None, **counts}


def _magnification(found: Scans) -> dict[str, Any]:
    along = {name: dict(zip(("distance", "rms"), found.differences(k), strict=True)) for k, name in enumerate("xy")}
    return {"pixel_size": found.pixel, **_parameters(found), "height_difference": along}


def _values(study: Study) -> dict[Sample, dict[str, Any]]:
    measured, left_out = scans(study)
    values: dict[Sample, dict[str, Any]] = {sample: {"reason": reason} for sample, reason in left_out.items()}
    for sample, scan in measured.items():
        values[sample] = {column.key: value for column, value in zip(COLUMNS, scan.values, strict=True)}
        values[sample]["reason"] = "" if scan.sized else "the slope needs a pixel size"
    return values


def _methods(study: Study) -> Methods:
    return Methods([height_methods(study)], [JACOBS])


# They have no degree: no allowance makes up for scans of different sizes, so such groups get no probability.
COLUMNS = [
    Column("sq_m", "Sq (m)", tested=True, degree=nan),
    Column("sa_m", "Sa (m)", tested=True, degree=nan),
    Column("rms_slope", "RMS slope", tested=True, degree=nan, decimals=4),
]
FEATURE = Feature([panel.PANEL], {"surface": _surface}, Values(COLUMNS, _values, has_heights), methods=_methods)
