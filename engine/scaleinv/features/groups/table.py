"""The tidy table: one row for each sample, with its labels and all that the features measure in it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scaleinv import features
from scaleinv.compute.passes import skipped
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Study
from scaleinv.compute.summaries import summaries
from scaleinv.compute.units import Unit, originals, places_of, unit_of
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.boxes import require_exponents
from scaleinv.estimators.tasks import pyramid_task, rings_task
from scaleinv.features.contract import Column
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import far_from_the_rest
from scaleinv.model.channels import measured_channel
from scaleinv.model.sample import Entry

PLACES = ("page", "frame", "slice")


@dataclass(frozen=True, eq=False)
class ImageTable:
    entries: list[Entry]
    columns: list[Column]
    values: dict[str, Array]  # by measure; NaN where a sample has none
    reasons: list[str]  # for any NaN
    units: Array  # numbered from 0; −1 for a sample that cannot be used
    copied: list[str]  # the name of an earlier sample with the same pixels
    places: list[dict[str, int]]  # in a stack, a series or a film
    channels: list[str]  # what was measured

    @property
    def groups(self) -> Array:
        return np.array([entry.labels.group for entry in self.entries])

    @property
    def outliers(self) -> Array:
        """Far from the rest of its group in c1 or c2."""
        far, groups = np.zeros(len(self.entries), bool), self.groups
        for name in np.unique(groups):
            for values in (self.values["c1"], self.values["c2"]):
                far[groups == name] |= far_from_the_rest(values[groups == name])
        return far

    @property
    def pooled(self) -> Array:
        """Whether each sample's exponents are those of a pool."""
        return self.values.get("pooled_objects", np.ones(len(self.entries))) > 1

    @property
    def own_columns(self) -> list[str]:
        return list(dict.fromkeys(name for entry in self.entries for name, _ in entry.labels.others))

    def rows(self) -> list[dict[str, Any]]:
        """All with the same keys. A column of the user's that has the name of one of ours is headed label_…."""
        stacks = [name for name in PLACES if any(name in places for places in self.places)]
        values, own, outliers = np.column_stack(list(self.values.values())).tolist(), self.own_columns, self.outliers
        rows, sized = [], any(entry.image.pixel for entry in self.entries)
        for place, entry in enumerate(self.entries):
            image, labels, unit = entry.image, entry.labels.as_dict(), int(self.units[place])
            first = {"path": image.path, **{name: self.places[place].get(name) for name in stacks}}
            first |= {name: labels[name] for name in ("region", "group", "subject")}
            last = {
                "channel": self.channels[place],
                **dict(zip(self.values, values[place], strict=True)),
                **({"pixel_size_m": image.pixel and image.pixel.side} if sized else {}),
                "unit": None if unit < 0 else unit,
                "copy_of": self.copied[place],
                "outlier": bool(outliers[place]),
                "reason": self.reasons[place],
            }
            rows.append(first | {f"label_{n}" if n in first or n in last else n: labels.get(n, "") for n in own} | last)
        return rows


def columns() -> list[Column]:
    return [column for feature in features.features() if feature.values for column in feature.values.columns]


def offered_columns(study: Study) -> list[Column]:
    """Without those of a feature that these images do not concern, as heights for photographs."""
    shown = [one for one in features.features() if not one.panels or any(p.applies(study) for p in one.panels)]
    return [column for feature in shown if feature.values for column in feature.values.columns]


@remembered
def image_table(study: Study) -> ImageTable:
    _read_once(study)
    require_exponents(study)
    unusable, entries = skipped(study.batch), list(study.entries)
    values: dict[str, Array] = {}
    reasons = [unusable.get(entry.sample, "") for entry in entries]
    parts = [feature.values for feature in features.features() if feature.values and feature.values.wanted(study)]
    for part in parts:
        try:
            found = part.measure(study)
        except ScaleinvError as error:
            found = {entry.sample: {"reason": str(error)} for entry in entries}
        rows = [found.get(entry.sample, {}) for entry in entries]
        keys = (key for column in part.columns for key in column.keys)
        new = {key: np.array([row.get(key, np.nan) for row in rows], float) for key in keys}
        for place in np.flatnonzero(~np.isfinite(list(new.values())).all(axis=0)):
            reasons[place] = reasons[place] or rows[place].get("reason", "")
        values |= new
    for row, members in enumerate(values.get("pooled_objects", ())):
        if members > 1:
            reasons[row] = (
                f"small, so its exponents are those of its pool of {members:,.0f}; what is blank needs a larger one"
            )
    measured, batch = [column for part in parts for column in part.columns], study.batch
    places = [places_of(batch, entry.sample) for entry in entries]
    channels = [measured_channel(entry.image, study.settings.channel) for entry in entries]
    return ImageTable(entries, measured, values, reasons, *_units(study), places, channels)


def _read_once(study: Study) -> None:
    """The spectrum is taken while each sample is at hand for its exponents."""
    if not study.settings.wavelet:
        summaries(replace(study.batch, also=(rings_task(study.settings),)), "Exponents", pyramid_task(study.settings))


def _units(study: Study) -> tuple[Array, list[str]]:
    """A copy belongs with its original, even in another group, unless it has a subject of its own."""
    batch, names = study.batch, {entry.sample: entry.name for entry in reversed(study.entries)}
    firsts, numbers, units, copied = originals(batch), dict[Unit, int](), [], []
    for entry in study.entries:
        first = firsts.get(entry.sample)
        unit = first and unit_of(batch, entry.sample if entry.labels.subject else first)
        units.append(numbers.setdefault(unit, len(numbers)) if unit else -1)
        copied.append(names[first] if first and first != entry.sample else "")
    return np.array(units), copied
