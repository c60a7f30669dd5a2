"""What this feature registers."""

from dataclasses import replace
from operator import attrgetter
from typing import Any

from scaleinv.compute.passes import shown_field
from scaleinv.compute.study import Study
from scaleinv.estimators.code.reconstruction import singular_manifold
from scaleinv.features.contract import Feature
from scaleinv.features.reconstruction import manifold_panel, panel

MANIFOLD_SHARES = (0.05, 0.1, 0.2, 0.4)


def _manifold(study: Study) -> dict[str, Any]:
    # Only the numbers are kept: the arrays of a very large image would fill the memory.
    sample, numbers = shown_field(replace(study, selected=None))[0], attrgetter("share", "threshold", "snr")
    rows = [numbers(singular_manifold(study, sample, share)) for share in MANIFOLD_SHARES]
    shares, thresholds, snrs = zip(*rows, strict=True)
    return {"image": sample.image.path, "share": shares, "threshold": thresholds, "snr": snrs}


FEATURE = Feature([panel.PANEL, manifold_panel.PANEL], {"manifold": _manifold})
