"""The numbers of a study as plain data: the contents of results.json."""

import math
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from scaleinv import features
from scaleinv.compute.passes import skipped
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.boxes import has_sets
from scaleinv.model.image import printable
from scaleinv.model.options import refuse_unknown
from scaleinv.model.sample import Entry
from scaleinv.version import VERSION

RESULTS_FORMAT = 1


def result_keys() -> dict[str, Callable[[Study], Any]]:
    return {key: compute for feature in features.features() for key, compute in feature.results.items()}


def results(study: Study, only: Iterable[str] | None = None) -> dict[str, Any]:
    """Every key, or `only` those named.

    A key that these images cannot support goes under "unavailable" with its reason. That is an
    error instead for τ_p, the main result of all but two-valued images, and for a key that was asked for by name.
    """
    known = result_keys()
    keys = list(known if only is None else only)
    refuse_unknown("result", keys, known)
    sections, unavailable = {}, {}
    for key in keys:
        try:
            sections[key] = known[key](study)
        except ScaleinvError as error:
            if only is not None or (key == "tau" and not has_sets(study)):
                raise
            unavailable[key] = str(error)
    unusable = skipped(study.batch)
    images = [_image(entry, unusable.get(entry.sample)) for entry in study.entries]
    return plain({**provenance(study), "images": images, **sections, "unavailable": unavailable})


def provenance(study: Study) -> dict[str, Any]:
    settings = {**asdict(study.settings), "size": study.size}
    return {"format": RESULTS_FORMAT, "version": VERSION, "settings": settings}


def _image(entry: Entry, reason: str | None) -> dict[str, Any]:
    region = {"region": entry.labels.region} if entry.labels.region else {}
    return {**entry.image.location, **region, "status": "skipped" if reason else "ok", "reason": reason or ""}


def plain(value: Any) -> Any:
    """The value as strict JSON types, with null for a number that is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {printable(str(key)): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, str):
        return printable(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
