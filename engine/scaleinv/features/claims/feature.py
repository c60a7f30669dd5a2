"""What this feature registers."""

from typing import Any

from scaleinv.compute.study import Study
from scaleinv.features.claims import panel
from scaleinv.features.claims.analysis import Finding, claims, overall, readings, unlit_share
from scaleinv.features.contract import Feature


def _claims(study: Study) -> dict[str, Any]:
    section: dict[str, Any] = {
        key: {
            **_reading(first),
            "other_readings": {row.claim.key: _reading(row) for row in others},
            "overall": overall([first, *others]),
        }
        for key, (first, *others) in readings(claims(study)).items()
    }
    section["edge"]["share_without_lighting"] = unlit_share(study).as_dict()
    return section


def _reading(row: Finding) -> dict[str, Any]:
    assert row.control and row.positive
    positive = {**row.positive.ours.as_dict(), "images": row.claim.positive_kind, "verdict": row.positive.verdict}
    return {
        "claim": row.claim.words,
        "paper": row.claim.paper,
        "measure": row.claim.measure,
        "accepted": row.claim.accepted,
        **row.ours.as_dict(),
        "control": row.control.as_dict(),
        "control_kind": row.claim.control_kind,
        "positive_control": positive,
        "verdict": row.verdict,
        "remark": row.remark,
        "also_on_noise": row.also_on_noise,
    }


FEATURE = Feature([panel.PANEL], {"claims": _claims})
