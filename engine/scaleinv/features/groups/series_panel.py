"""One measure against time, frame, slice or a label that is a number."""

from dataclasses import dataclass, replace
from itertools import chain, compress, repeat
from typing import ClassVar

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.groups.measures import Measure
from scaleinv.features.groups.series_axes import SeriesAxis, all_axes, axes
from scaleinv.features.groups.table import ImageTable, image_table, offered_columns
from scaleinv.features.shared.length_columns import handy_unit
from scaleinv.figures.description import Axis, Curve, Figure, Plot, number, tick_text
from scaleinv.figures.parts import counted
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import mean_of, unit_means
from scaleinv.model.options import option, refuse_unknown
from scaleinv.model.sample import Labels


@dataclass(frozen=True)
class Series(Measure):
    name: ClassVar = "series"
    measure: str = option(
        "hurst",
        "Measure",
        "Which measure to draw.",
        suggestions=lambda study: {c.key: c.heading for c in offered_columns(study)},
    )
    against: str | None = option(
        None,
        "Against",
        "A stack's seconds, frame, slice or page, or a label that is a number.",
        suggestions=lambda study: {name: f"against {name}" if name else "Automatic" for name in (None, *axes(study))},
    )


def draw(study: Study, shown: Series) -> Figure:
    axis, column, table = _chosen_axis(study, shown.against), shown.column, image_table(study)
    if not np.isfinite(table.values.get(column.key, np.nan)).any():
        raise ScaleinvError(f"no image has a value of {column.heading}; choose another measure")
    x, against = axis.values, axis.name
    parting = _parting(table, axis)
    lines: dict[tuple[str, ...], list[int]] = {}
    for row in np.flatnonzero(np.isfinite(x + table.values[column.key])).tolist():
        entry = table.entries[row]
        others = (f"{name} {place}" for name, place in table.places[row].items() if name in parting)
        lines.setdefault((entry.labels.group if against != "group" else "", *others), []).append(row)
    if not lines:
        raise ScaleinvError(f"no image has both a value of {column.heading} and a {against}")
    varying = [len(set(words)) > 1 for words in zip(*lines, strict=False)]
    heading, unit = handy_unit(column.heading, table.values[column.key])
    table = replace(table, values=table.values | {column.key: table.values[column.key] / unit})
    curves = [
        _curve(table, column.key, x, np.array(rows), ", ".join(compress(words, chain(varying, repeat(True)))), series)
        for series, (words, rows) in enumerate(sorted(lines.items(), key=lambda line: line[0][0]))
    ]
    units = counted(len({table.units[row] for rows in lines.values() for row in rows}), "independent unit")
    note = f"The mean of the units at each {against}, of {units} in all. Bands are 95%; a lone sample has its own."
    plot = Plot("", Axis(axis.label, ticks=_ticks(x)), Axis(heading), curves)
    answer = _answer(curves, heading, axis)
    return Figure(
        [plot],
        f"{note} {axis.note}".strip(),
        answer=f"{answer}{'; Details has a caution' if axis.note else ''}.",
    )


def _chosen_axis(study: Study, against: str | None) -> SeriesAxis:
    found, known = all_axes(study), axes(study)
    if against in found and against not in known and found[against].note:
        raise ScaleinvError(f"there is no series in {against}. {found[against].note}")
    if not known:
        notes = "".join(f". In {name}: {axis.note}".rstrip(".") for name, axis in found.items() if _is_own(name, axis))
        raise ScaleinvError(
            "a series needs a stack, or a label that is a number, such as a dose or a day; for frames in separate "
            f"files, tick Advanced → Numbered files are a film (--film){notes}"
        )
    refuse_unknown("axis", [against or known[0]], known)
    return found[against or known[0]]


def _parting(table: ImageTable, axis: SeriesAxis) -> set[str]:
    """The axes of a stack whose places each have a line. One that would leave only lone points does not."""
    along: dict[tuple[str, int], set[float]] = {}
    for row in np.flatnonzero(np.isfinite(axis.values)):
        for place in table.places[row].items():
            along.setdefault(place, set()).add(axis.values[row])
    return {name for (name, _), values in along.items() if len(values) > 1} - {"page", axis.follows}


def _is_own(name: str, axis: SeriesAxis) -> bool:
    """Whether it is a column of the user's, with a reason why it could not be used."""
    return bool(axis.note) and name not in Labels().as_dict()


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


def _answer(curves: list[Curve], heading: str, axis: SeriesAxis) -> str:
    if len(curves) > 1:
        return f"{heading} at each {axis.name}, in {len(curves):,} separate lines"
    ends = [(number(curves[0].y[at]), tick_text(curves[0].x[at])) for at in (0, -1)]
    first, last = (f"{value} at {axis.name} {place} {axis.unit}".strip() for value, place in ends)
    return f"{heading} goes from {first} to {last}"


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
