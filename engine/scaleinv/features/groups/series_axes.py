"""What Series can be drawn against: a place in a stack or a recording, its time, or a label that is a number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Study
from scaleinv.compute.units import places_of
from scaleinv.maths.arrays import Array
from scaleinv.model.label_numbers import read_column

STACK_AXES = ("frame", "slice")
TIME = "seconds"
LAST_AXES = ("page", "group", "subject", "region")


@dataclass(frozen=True, eq=False)
class SeriesAxis:
    name: str
    values: Array  # for each entry; NaN where it has none
    unit: str = ""
    note: str = ""  # what is ambiguous or left out
    follows: str = ""  # the axis of a stack that it runs along

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def varies(self) -> bool:
        return len(np.unique(self.values[np.isfinite(self.values)])) > 1


def axes(study: Study) -> list[str]:
    """What varies as a number from sample to sample, with the likeliest first."""
    found = all_axes(study)
    varying = [name for name, axis in found.items() if axis.varies]
    if "page" in varying and set(varying) & set(STACK_AXES):
        varying.remove("page")

    def order(name: str) -> tuple[bool, bool, bool, str]:
        times_every_frame = name == TIME and bool(found[name].follows) and not found[name].note
        return not times_every_frame, name not in STACK_AXES, name in LAST_AXES, name

    return sorted(varying, key=order)


@remembered
def all_axes(study: Study) -> dict[str, SeriesAxis]:
    batch, found = study.batch, {}
    labels = [entry.labels.as_dict() for entry in study.entries]
    for name in dict.fromkeys(name for own in labels for name in own):
        texts = [own.get(name, "") for own in labels]
        column = read_column(texts)
        found[name] = SeriesAxis(
            name, np.array([column.values.get(text, np.nan) for text in texts]), column.unit, column.note
        )
    places = [places_of(batch, sample) for sample in study.samples]
    for name in {name for own in places for name in own}:
        if name in found and found[name].varies and not any(name in one.image.places for one in study.samples):
            continue  # The user's own numbering of separate files stands.
        labelled = found[name].values if name in found else np.full(len(places), np.nan)
        values = [own.get(name, label) for own, label in zip(places, labelled, strict=True)]
        found[name] = SeriesAxis(name, np.array(values, float), follows=name)
    seconds = [sample.image.seconds for sample in study.samples]
    if "frame" in found and TIME not in found and any(seconds):
        found[TIME] = _time_axis(found["frame"].values, seconds)
    return found


def _time_axis(frames: Array, seconds: Sequence[float | None]) -> SeriesAxis:
    times = np.array(seconds, float)
    timed = np.isfinite(frames + times)
    times[timed] = _without_jitter(frames[timed], times[timed])
    untimed = np.count_nonzero(np.isfinite(frames) & ~timed)
    note = f"Frames whose files give no time ({untimed:,}) are left out." if untimed else ""
    return SeriesAxis("time", times, "s", note, follows="frame")


def _without_jitter(frames: Array, times: Array) -> Array:
    """Each frame's mean time, if all its own lie within a quarter of a step of it, so that films at one pace meet."""
    numbers = np.unique(frames, return_inverse=True)[1]
    means = np.bincount(numbers, times) / np.bincount(numbers)
    if len(means) > 1 and np.abs(times - means[numbers]).max() < np.diff(means).min() / 4:
        return means[numbers]
    return times.round(9)  # 3 × 0.1 s and 2 × 0.15 s are one time
