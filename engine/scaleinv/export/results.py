"""The numbers of a study as plain data: the contents of results.json."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from scaleinv import features
from scaleinv.compute.passes import skipped
from scaleinv.compute.side_by_side import side_by_side
from scaleinv.compute.study import Study
from scaleinv.compute.worker import Task
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.boxes import has_sets, weighing
from scaleinv.estimators.learning import learn
from scaleinv.estimators.tasks import rings_task
from scaleinv.maths.exponents.masses import counted_boxes
from scaleinv.maths.spectra.oriented import oriented_sums
from scaleinv.model.image import printable
from scaleinv.model.options import refuse_unknown
from scaleinv.model.sample import Entry
from scaleinv.version import VERSION

RESULTS_FORMAT = 1
SMALL_SET, SMALL_IMAGE = 64, 4_000_000  # images, and pixels


def result_keys() -> dict[str, Callable[[Study], Any]]:
    return {key: compute for feature in features.features() for key, compute in feature.results.items()}


def results(study: Study, only: Iterable[str] | None = None, threads: int = 1) -> dict[str, Any]:
    """Every key, or `only` those named.

    A key that these images cannot support goes under "unavailable" with its reason. That is an
    error instead for τ_p, the main result of all but two-valued images, and for a key that was asked for by name.
    With more `threads`, several keys of a small set are computed at once, and any of them reports progress.
    """
    known = result_keys()
    keys = list(known if only is None else only)
    refuse_unknown("result", keys, known)
    sections, unavailable = {}, {}
    if only is None:
        _read_once(study)
    # Each thread holds images of its own, and a large set keeps the cores busy anyway.
    small = len(study.samples) <= SMALL_SET and all(math.prod(one.image.shape) <= SMALL_IMAGE for one in study.samples)
    with side_by_side([partial(known[key], study) for key in keys], threads if small else 1) as outcomes:
        for key, outcome in zip(keys, outcomes, strict=True):
            try:
                sections[key] = outcome()
            except ScaleinvError as error:
                if only is not None or (key == "tau" and not (study.settings.shape or has_sets(study))):
                    raise
                unavailable[key] = str(error)
    unusable = skipped(study.batch)
    images = [_image(entry, unusable.get(entry.sample)) for entry in study.entries]
    return plain({**provenance(study), "images": images, **sections, "unavailable": unavailable})


def _read_once(study: Study) -> None:
    """What the keys need from every image, apart from the learnt wavelet's coefficients."""
    tasks: list[Task] = [(counted_boxes, weighing(study))]
    if not study.settings.wavelet:
        tasks += [rings_task(study.settings), (oriented_sums,)]
    with suppress(ScaleinvError):
        learn(study, tasks)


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
