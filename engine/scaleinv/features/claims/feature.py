"""What this feature registers."""

from typing import Any

from scaleinv.compute.study import Study
from scaleinv.features.claims import panel
from scaleinv.features.claims.analysis import claims, unlit_share
from scaleinv.features.contract import Feature


def _claims(study: Study) -> dict[str, Any]:
    return {
        row.claim.key: {
            "claim": row.claim.words,
            "paper": row.claim.paper,
            "measure": row.claim.measure,
            "accepted": row.claim.accepted,
            **row.ours.as_dict(),
            "control": row.control and row.control.as_dict(),
            "control_kind": row.claim.control_kind,
            "verdict": row.verdict,
            "remark": row.remark,
            "also_on_noise": row.also_on_noise,
            **({"share_without_lighting": unlit_share(study).as_dict()} if row.claim.key == "edge" else {}),
        }
        for row in claims(study)
    }


FEATURE = Feature([panel.PANEL], {"claims": _claims})
