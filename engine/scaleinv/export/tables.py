"""The numbers behind a figure, as CSV."""

import csv
import io
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from scaleinv.figures.description import Figure, Pane, Picture, Plot, Table, letter
from scaleinv.maths.arrays import Array

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def has_numbers(figure: Figure) -> bool:
    return any(not isinstance(pane, Picture) or pane.axes for pane in figure.panes)


def figure_csv(figure: Figure, record: str) -> bytes:
    """One rectangular table: a row for each point or table row, and `record` in the last cell of the first."""
    panes = [figure.numbers] if figure.numbers else figure.panes
    rows = [
        {"panel": letter(place) if len(panes) > 1 else None, **row}
        for place, pane in enumerate(panes)
        for row in _rows(pane)
    ]
    filled = (name for row in rows for name, value in row.items() if csv_cell(value) != "")
    wanted = set(figure.numbers.columns if figure.numbers else filled)
    columns = [name for name in dict.fromkeys(name for row in rows for name in row) if name in wanted]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*map(csv_cell, columns), "made with"])
    for number, row in enumerate(rows):
        writer.writerow([*(csv_cell(row.get(name)) for name in columns), "" if number else record])
    # The mark tells spreadsheets that τ and file names are UTF-8.
    return text.getvalue().encode("utf-8-sig", "replace")


def grid_csv(values: Array, record: str) -> bytes:
    stream = io.BytesIO()
    np.savetxt(stream, values, "%.9g" if values.dtype == np.float32 else "%.17g", ",", header=record.replace(",", ";"))
    return stream.getvalue()


def _rows(pane: Pane) -> Iterator[dict[str, Any]]:
    if isinstance(pane, Plot) and pane.numbers:
        yield from _rows(pane.numbers)
    elif isinstance(pane, Table):
        table = pane.numbers or pane
        yield from (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    elif isinstance(pane, Plot):
        for curve in pane.curves:
            series = curve.name or curve.label
            for k, (x, y) in enumerate(zip(curve.x, curve.y, strict=True)):
                extras = {"name": curve.names, "low": curve.low, "high": curve.high, "x margin": curve.x_margin}
                point = {"series": series, "x quantity": pane.x.label, "x": x, "y quantity": pane.y.label, "y": y}
                yield point | {name: None if values is None else values[k] for name, values in extras.items()}
    elif pane.axes:
        x_axis, y_axis = pane.axes
        ys, xs = (
            np.interp(np.arange(count) + 0.5, (0, count), axis.limits or (0, 1))
            for axis, count in zip((y_axis, x_axis), pane.values.shape, strict=True)
        )
        for (row, column), value in np.ndenumerate(pane.values):
            point = {"x quantity": x_axis.label, "x": xs[column], "y quantity": y_axis.label, "y": ys[row]}
            yield {"series": pane.quantity, **point, "value": value}


def csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet would run such text as a formula; the apostrophe keeps it text.
        return f"'{value}" if value.lstrip(" ").startswith(FORMULA_STARTS) else value
    value = value.item() if isinstance(value, np.generic) else value
    return "" if value is None or not math.isfinite(value) else value
