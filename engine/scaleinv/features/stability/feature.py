"""What this feature registers."""

from dataclasses import replace
from typing import Any

from scaleinv.compute.passes import shown_field
from scaleinv.compute.study import Study
from scaleinv.features.contract import Feature
from scaleinv.features.stability import panel
from scaleinv.features.stability.analysis import NOISES, SHIFTS, probe


def _stability(study: Study) -> dict[str, Any]:
    sample, _ = shown_field(replace(study, selected=None))
    tried = probe(study, sample, study.finest_level - 2)
    pictures = {name: tried.rebuilt(tried.window, name == "overcomplete") for name in ("plain", "overcomplete")}
    return {
        "image": sample.image.path,
        "side": tried.side,
        "noise": {noise: tried.movement(noise, 0) for noise in NOISES},
        "shift": {shift: tried.movement(0, shift) for shift in SHIFTS},
        "blockiness": {name: tried.blockiness(picture) for name, picture in pictures.items()},
    }


FEATURE = Feature([panel.PANEL], {"stability": _stability})
