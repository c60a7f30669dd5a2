"""What every export carries so that it can be made again."""

import json
from pathlib import Path

from scaleinv.analyses.results import plain, provenance
from scaleinv.maths.synthetic import Recipe
from scaleinv.study import Study
from scaleinv.views import view
from scaleinv.views.view import Focus


def record(study: Study, panel: str, focus: Focus, note: str = "") -> str:
    """One line of ASCII JSON. It names files but not their folders, since exports are passed on."""
    shown = {name: getattr(focus, name) for name in view(panel).reads}
    if shown.get("image"):
        shown["image"] = shown["image"].name
    content = provenance(study)
    if study.settings.wavelet_file:
        content["settings"]["wavelet"] = Path(study.settings.wavelet_file).name
    recipes = [source.made_from for source in study.sources if isinstance(source.made_from, Recipe)]
    synthetic: dict[str, list[int]] = {}
    for recipe in recipes:
        synthetic.setdefault(f"{recipe.title}, side {recipe.side}", []).append(recipe.seed)
    extras = {"panel": panel, "shown": shown, "note": note, "images": len(study.sources), "synthetic_seeds": synthetic}
    return json.dumps(plain({"application": "scaleinv", **content, **extras}))
