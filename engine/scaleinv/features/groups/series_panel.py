"""One measure against frame, slice or a label that is a number."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, compress, repeat
from math import isfinite
from typing import ClassVar

import numpy as np

from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.groups.measures import Measure
from scaleinv.features.groups.table import ImageTable, columns, image_table
from scaleinv.figures.description import Axis, Curve, Figure, Plot, number, tick_text
from scaleinv.figures.parts import counted
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import mean_of, unit_means
from scaleinv.model.options import option, refuse_unknown, typed_number
from scaleinv.model.sample import Entry

STACK_AXES = ("frame", "slice")


@dataclass(frozen=True)
class Series(Measure):
    name: ClassVar = "series"
    measure: str = option(
        "hurst", "Measure", "Which measure to draw.", suggestions=lambda study: {c.key: c.heading for c in columns()}
    )
    against: str | None = option(
        None,
        "Against",
        "A stack's frame, slice or page, or a label that is a number.",
        suggestions=lambda study: {name: f"against {name}" if name else "Automatic" for name in (None, *axes(study))},
    )


def axes(study: Study) -> list[str]:
    """What varies as a number from sample to sample."""
    return _axes(study.entries)


@remembered
def _axes(entries: Sequence[Entry]) -> list[str]:
    values: dict[str, set[float]] = {}
    for image_places, labels in {(tuple(one.image.places.items()), one.labels) for one in entries}:
        for name, value in _numbers(dict(image_places), labels.as_dict()).items():
            values.setdefault(name, set()).add(value)
    varying = [name for name, found in values.items() if len(found) > 1]
    if "page" in varying and set(varying) & set(STACK_AXES):
        varying.remove("page")
    last = ("page", "group", "subject", "region")
    return sorted(varying, key=lambda name: (name not in STACK_AXES, name in last, name))


def _numbers(places: dict[str, int], labels: dict[str, str]) -> dict[str, float]:
    found = {}
    for name, text in labels.items():
        with suppress(ValueError):
            if isfinite(value := typed_number(text)):
                found[name] = value
    return found | places


def draw(study: Study, shown: Series) -> Figure:
    if not (known := axes(study)):
        raise ScaleinvError("a series needs a stack, or a label that is a number, such as a dose or a day")
    against, column, table = shown.against or known[0], shown.column, image_table(study)
    refuse_unknown("axis", [against], known)
    if not np.isfinite(table.values.get(column.key, np.nan)).any():
        raise ScaleinvError(f"no image has a value of {column.heading}; choose another measure")
    x = np.array([_numbers(one.image.places, one.labels.as_dict()).get(against, np.nan) for one in table.entries])
    lines: dict[tuple[str, ...], list[int]] = {}
    for row in np.flatnonzero(np.isfinite(x + table.values[column.key])).tolist():
        entry = table.entries[row]
        others = (f"{axis} {place}" for axis, place in entry.image.position if axis != against)
        lines.setdefault((entry.labels.group if against != "group" else "", *others), []).append(row)
    if not lines:
        raise ScaleinvError(f"no image has both a value of {column.heading} and a {against}")
    varying = [len(set(words)) > 1 for words in zip(*lines, strict=False)]
    curves = [
        _curve(table, column.key, x, np.array(rows), ", ".join(compress(words, chain(varying, repeat(True)))), series)
        for series, (words, rows) in enumerate(sorted(lines.items(), key=lambda line: line[0][0]))
    ]
    units = counted(len({table.units[row] for rows in lines.values() for row in rows}), "independent unit")
    note = f"The mean of the units at each {against}, of {units} in all. Bands are 95%; a lone sample has its own."
    plot = Plot("", Axis(against, ticks=_ticks(x)), Axis(column.heading), curves)
    return Figure([plot], note, answer=_answer(curves, column.heading, against))


def _curve(table: ImageTable, key: str, x: Array, rows: Array, label: str, series: int) -> Curve:
    places, points = np.unique(x[rows]), []
    for place in places:
        here = rows[x[rows] == place]
        own = [table.values.get(name, np.nan * x)[here[0]] for name in (key, f"{key}_low", f"{key}_high")]
        mean = mean_of(unit_means(table.values[key][here], table.units[here]))
        points.append(own if len(here) == 1 else list(mean.as_dict().values()))
    value, low, high = np.transpose(points)
    return Curve(places, value, label, series, "joined", low, high)


def _ticks(x: Array) -> list[float] | None:
    places = np.unique(x[np.isfinite(x)])
    return places.tolist() if len(places) <= 6 and np.diff(places).min() > np.ptp(places) / 12 else None


def _answer(curves: list[Curve], heading: str, against: str) -> str:
    if len(curves) > 1:
        return f"{heading} at each {against}, in {len(curves):,} separate lines."
    first, last = (f"{number(curves[0].y[at])} at {against} {tick_text(curves[0].x[at])}" for at in (0, -1))
    return f"{heading} goes from {first} to {last}."


PANEL = Panel(
    "series",
    "Series",
    "One measure along a stack, or against a label that is a number. Groups, frames and slices keep their own lines.",
    draw,
    ("Compare", 1, 0),
    Series,
    in_report=InReport(21, wanted=lambda study: bool(axes(study))),
    fits=True,
    learns=False,
)
