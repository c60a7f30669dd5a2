"""The numbers of a study as plain data: the contents of results.json."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from scaleinv.analyses.sections import SECTIONS, location
from scaleinv.errors import ScaleinvError
from scaleinv.sources import Source, printable
from scaleinv.study import Study
from scaleinv.version import VERSION

FORMAT = 1


def results(study: Study, only: Iterable[str] | None = None) -> dict[str, Any]:
    """Every key, or `only` those named.

    A key that these images cannot support goes under "unavailable" with its reason. That is an
    error instead for τ_p, the main result, and for a key that was asked for by name.
    """
    keys = list(SECTIONS if only is None else only)
    if unknown := [key for key in keys if key not in SECTIONS]:
        raise ScaleinvError(f"unknown result {unknown[0]!r}; choose from {', '.join(SECTIONS)}")
    sections, unavailable = {}, {}
    for key in keys:
        try:
            sections[key] = SECTIONS[key](study)
        except ScaleinvError as error:
            if only is not None or key == "tau":
                raise
            unavailable[key] = str(error)
    images = [_image(source, study.skipped.get(source)) for source in study.sources]
    return plain({**provenance(study), "images": images, **sections, "unavailable": unavailable})


def provenance(study: Study) -> dict[str, Any]:
    settings = {**asdict(study.settings), "size": study.size}
    return {"format": FORMAT, "version": VERSION, "settings": settings}


def _image(source: Source, reason: str | None) -> dict[str, Any]:
    return {**location(source), "status": "skipped" if reason else "ok", "reason": reason or ""}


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
