"""What this feature registers."""

from typing import Any

from scaleinv.compute.study import Study
from scaleinv.features.contest import panel, ranking_panel
from scaleinv.features.contest.analysis import CRITERIA, contest, winner
from scaleinv.features.contract import Feature


def _contest(study: Study) -> dict[str, Any]:
    entries = contest(study)
    return {
        name: {
            **{key: one.as_dict() for key, one in entry.scores.items()},
            "minus": {
                rival: {key: entry.minus(other, key).as_dict() for key in CRITERIA}
                for rival, other in entries.items()
                if rival != name
            },
            "wins": [key for key in CRITERIA if winner(entries, key) == name],
        }
        for name, entry in entries.items()
    }


FEATURE = Feature([panel.PANEL, ranking_panel.PANEL], {"contest": _contest})
