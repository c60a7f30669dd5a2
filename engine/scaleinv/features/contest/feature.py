"""What this feature registers."""

from typing import Any

from scaleinv.compute.study import Study
from scaleinv.features.contest import panel, ranking_panel
from scaleinv.features.contest.analysis import contest
from scaleinv.features.contract import Feature


def _contest(study: Study) -> dict[str, Any]:
    return {name: {key: one.as_dict() for key, one in entry.scores.items()} for name, entry in contest(study).items()}


FEATURE = Feature([panel.PANEL, ranking_panel.PANEL], {"contest": _contest})
