"""What this feature registers."""

from typing import Any

from scaleinv.compute.study import Study
from scaleinv.estimators.learning import alignment_control, learn
from scaleinv.features.contract import Feature
from scaleinv.features.wavelet import panel


def _wavelet(study: Study) -> dict[str, Any]:
    learnt = learn(study)
    return {
        "edge_overlap": learnt.psi.edge_overlap,
        "chance_probability": learnt.mean.chance,
        "stands_out": learnt.stands_out,
        "images": learnt.mean.images,
        "units": learnt.mean.units,
        "left_out": [sample.image.path for sample in learnt.mean.left_out],
        "scrambled_edge_overlap": alignment_control(study).psi.edge_overlap if study.settings.align else None,
    }


FEATURE = Feature([panel.PANEL], {"wavelet": _wavelet})
