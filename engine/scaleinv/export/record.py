"""What every export carries so that it can be made again."""

import json
from pathlib import Path
from typing import Any

from scaleinv import features
from scaleinv.compute.passes import skipped
from scaleinv.compute.study import Study
from scaleinv.export.results import plain, provenance
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.model.document import Controls


def record(study: Study, panel: str, controls: Controls, note: str = "") -> str:
    """One line of ASCII JSON. It names files but not their folders, since exports are passed on."""
    shown, content = dict(vars(controls)), record_of_set(study)
    if features.panel(panel).selects:
        shown["image"] = study.selected and study.selected.name
    if study.pins and features.panel(panel).compares:
        content["pins"] = [pin.described(study.entries, study.settings) for pin in study.pins]
    if features.panel(panel).selects and study.selected and study.selected.region:
        region = study.selected.region
        data = {name: value for name, value in region.as_data().items() if name not in ("pixels", "found_by")}
        shown["region"] = data | ({"mask": Path(region.mask_path).name} if region.mask_path else {})
    return json.dumps(plain(content | {"panel": panel, "shown": shown, "note": note}))


def record_of_set(study: Study) -> dict[str, Any]:
    """The part that is the same for every panel."""
    content, unusable = provenance(study), skipped(study.batch)
    if study.settings.wavelet_file:
        content["settings"]["wavelet"] = Path(study.settings.wavelet_file).name
    recipes = [one.image.made_from for one in study.samples if isinstance(one.image.made_from, Recipe)]
    synthetic: dict[str, list[int]] = {}
    for recipe in recipes:
        synthetic.setdefault(f"{recipe.title}, side {recipe.side}", []).append(recipe.seed)
    used = sum(sample not in unusable for sample in study.samples)
    return plain({"application": "scaleinv", **content, "images": used, "synthetic_seeds": synthetic})
