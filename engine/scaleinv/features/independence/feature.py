"""What this feature registers."""

from contextlib import suppress
from typing import Any

from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.code.halves import halves
from scaleinv.estimators.code.independence import judged
from scaleinv.estimators.code.information import information
from scaleinv.estimators.code.predictive import fitted
from scaleinv.features.contract import Feature
from scaleinv.features.independence import panel, weights_panel


def _information(study: Study) -> dict[int, Any]:
    def named(bits: dict[str, float]) -> dict[str, float]:
        return {"eta" if code == "ratio" else code: value for code, value in bits.items()}

    left: dict[int, Any] = {}
    with suppress(ScaleinvError):
        left = judged(study).pairwise
    return {
        level: {
            **named(result.bits),
            "normalised": left[level]["normalised"]["parent"].value if level in left else None,
            "shuffled": result.shuffled,
            "equal_width": named(result.equal_width_bits),
            "pairs": result.pairs,
            "zero_parents": result.zero_parents,
        }
        for level, result in sorted(information(study).items())
    }


def _independence(study: Study) -> dict[str, Any]:
    found = judged(study)
    left = {
        level: {code: {partner: one.as_dict() for partner, one in partners.items()} for code, partners in codes.items()}
        for level, codes in sorted(found.pairwise.items())
    }
    fitted_on, measured_on = ([one.image.path for one in half.samples] for half in halves(study))
    joint = {
        level: {band: one.as_dict() for band, one in bands.items()} for level, bands in sorted(found.joint.items())
    }
    costs = {
        name: {**one.as_dict(), "minus_predictive": found.excess(name).as_dict()}
        for name, one in found.bits_per_pixel.items()
    }
    return {
        "bits_per_pixel": costs,
        "bits": left,
        "joint": joint,
        "weights": fitted(study).pool[0],
        "fitted_on": fitted_on,
        "measured_on": measured_on,
    }


FEATURE = Feature([panel.PANEL, weights_panel.PANEL], {"information": _information, "independence": _independence})
